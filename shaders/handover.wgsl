// Turns the triangles marked for the hardware into an index buffer, in the order of the list of clusters,
// and writes the indirect commands that draw it.
//
// An index is a triangle id and a corner, so one command draws every mesh. There is one for each stream
// of indices. Clusters that do not fit in the buffer are drawn by the stream's second command,
// as instances of a fixed run of 128 triangles, which is slower and loses nothing.

struct DrawCommand {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

@group(0) @binding(30) var<storage> drawn: array<Drawn>;
@group(0) @binding(31) var<storage> handovers: array<Handover>;
@group(0) @binding(32) var<storage> work: array<u32>;
// The fixed run, then this phase's triangles.
@group(0) @binding(33) var<storage, read_write> indices: array<u32>;
@group(0) @binding(34) var<storage, read_write> commands: array<DrawCommand>;

const FIXED_RUN = 3u << TRIANGLE_BITS;

fn listed_clusters() -> u32 {
    return min(atomicLoad(&counters.phases[view.phase].listed), view.cluster_capacity);
}

fn kept_of(place: u32) -> vec4u {
    let words = handovers[place].kept;
    return vec4u(words[0], words[1], words[2], words[3]);
}

fn ones_in(mask: vec4u) -> u32 {
    return dot(countOneBits(mask), vec4u(1u));
}

@compute @workgroup_size(CLUSTER_LANES)
fn count_kept(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let place = workgroup_number(id) * CLUSTER_LANES + lane;
    let listed = listed_clusters();
    if place == 0u {
        prefix.count = STREAMS * listed;
    }
    if place < listed {
        for (var stream = 0u; stream < STREAMS; stream++) {
            prefix.values[stream * listed + place] = select(0u, ones_in(kept_of(place)), stream == stream_of(drawn[place]));
        }
    }
}

// The list is in order of lenses.
fn first_place_of(wanted: u32) -> u32 {
    var low = 0u;
    var high = listed_clusters();
    while LAYERED && low < high {
        let middle = (low + high) / 2u;
        if drawn[middle].flags >> DRAWN_LENS_SHIFT < wanted {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return select(high, 0u, wanted == 0u);
}

// A workgroup to a lens.
@compute @workgroup_size(STREAMS)
fn write_commands(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) stream: u32) {
    let listed = listed_clusters();
    let first = stream * listed + first_place_of(id.x);
    let end = stream * listed + first_place_of(id.x + 1u);
    let fitting_end = last_within(first, end, view.triangle_capacity);
    // With nothing listed, `count_kept` never ran and the sums are stale.
    let count = select(sum_before(fitting_end) - sum_before(first), 0u, listed == 0u);
    let first_index = FIXED_RUN + 3u * min(sum_before(first), view.triangle_capacity);
    let at = 2u * (id.x * STREAMS + stream);
    commands[at] = DrawCommand(3u * count, 1u, first_index, 0, 0u);
    // Instances count from 1, which tells the vertex shader that they come from this command.
    commands[at + 1u] = DrawCommand(FIXED_RUN, end - fitting_end, 0u, 0, stream << SPILL_STREAM_SHIFT | (1u + fitting_end - stream * listed));
    atomicStore(&counters.phases[view.phase].hardware_triangles, select(prefix.total, 0u, listed == 0u));
}

@compute @workgroup_size(BATCH_TRIANGLES)
fn write_indices(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if workgroup_number(id) >= atomicLoad(&counters.phases[view.phase].work) {
        return;
    }
    let batch = work[view.cluster_capacity + workgroup_number(id)];
    let place = batch / CLUSTER_BATCHES;
    let word = vec4u(batch % CLUSTER_BATCHES);
    let kept = kept_of(place);
    let start = sum_before(stream_of(drawn[place]) * listed_clusters() + place);
    if !has(kept[word.x], 1u << lane) || start + ones_in(kept) > view.triangle_capacity {
        return;
    }
    let words = vec4u(0u, 1u, 2u, 3u);
    let earlier = select(select(vec4u(0u), vec4u((1u << lane) - 1u), words == word), vec4u(0xffffffffu), words < word);
    let at = FIXED_RUN + 3u * (start + ones_in(kept & earlier));
    let index = word.x * BATCH_TRIANGLES + lane;
    let first_corner = place << (TRIANGLE_BITS + 2u);
    // Corners in one place are one vertex to the hardware, unless it must interpolate their coordinates.
    let own_corners = (4u * index + 1u) | (4u * index + 2u) << 16u;
    let shared_corners = select(heap[drawn[place].address + index].w, own_corners, has(drawn[place].flags, DRAWN_MASKED));
    // The first corner is the triangle's own, because it carries the id to the fragment shader.
    indices[at] = first_corner | 4u * index;
    indices[at + 1u] = first_corner | (shared_corners & 0xffffu);
    indices[at + 2u] = first_corner | shared_corners >> 16u;
}
