// Answers a camera's queries from its ids. `passes/queries.rs` gives the layout of `answers`.

// Rust twin: `RegionUniform`.
struct Region {
    least: vec2u,
    size: vec2u,
    // Places in `answers`: the length of this region's list, and the first entry of all.
    length_at: u32,
    entries_at: u32,
    capacity: u32,
    unused: u32,
}

@group(0) @binding(30) var<storage, read_write> answers: array<atomic<u32>>;
// How many picks there are, then their pixels.
@group(0) @binding(31) var<storage> picks: array<vec2u>;
@group(0) @binding(32) var<uniform> region: Region;
// Samples by slot. It is all zeros between regions.
@group(0) @binding(33) var<storage, read_write> tallies: array<atomic<u32>>;

const TOTAL_AT = 0u;
const PICKS_AT = 1u;
const PICK_WORDS = 7u;

fn matching(ids: vec4u, id: u32) -> u32 {
    return dot(vec4u(ids == vec4u(id)), vec4u(1u));
}

fn slot_of(id: u32) -> u32 {
    return select(drawn[select(id >> TRIANGLE_BITS, 0u, id == NOTHING)].slot, NOTHING, id == NOTHING);
}

// The instance that owns most of the pixel answers for it.
@compute @workgroup_size(64)
fn pick(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= picks[0].x {
        return;
    }
    let pixel = picks[1u + thread.x];
    var ids = vec4u(NOTHING);
    if all(pixel < view.size) {
        ids = load_ids(pixel);
    }
    let slots = vec4u(slot_of(ids.x), slot_of(ids.y), slot_of(ids.z), slot_of(ids.w));
    var best = 0u;
    for (var sample = 1u; sample < SAMPLES; sample++) {
        best = select(best, sample, matching(slots, slots[sample]) > matching(slots, slots[best]));
    }

    let at = PICKS_AT + PICK_WORDS * thread.x;
    atomicStore(&answers[at], slots[best]);
    if slots[best] == NOTHING {
        return;
    }
    let world = load_triangle(ids[best]).world;
    let position = world * weights_at(world, middle_of(pixel, vec4f(ids == vec4u(ids[best])))).here;
    let across = cross(world[1] - world[0], world[2] - world[0]);
    let normal = select(across, -across, dot(across, sight_line_to(position)) > 0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        atomicStore(&answers[at + 1u + axis], bitcast<u32>(position[axis]));
        atomicStore(&answers[at + 4u + axis], bitcast<u32>(normal[axis]));
    }
}

// A workgroup counts a tile of 16 x 32 pixels by cluster, and then adds each sum to its instance's tally.
const TALLY_LANES = 128u;
const TALLY_ROWS = 4u;
const TALLY_PROBES = 4u;

// A hash table. A key is a cluster's place in the list plus one, or 0 where there is room.
var<workgroup> tile_keys: array<atomic<u32>, TALLY_LANES>;
var<workgroup> tile_sums: array<atomic<u32>, TALLY_LANES>;

// Samples that a thread has met one after the other in one cluster.
struct Run {
    place: u32,
    count: u32,
}

fn bank(run: Run) {
    if run.count == 0u || run.place == NOTHING >> TRIANGLE_BITS {
        return;
    }
    let key = run.place + 1u;
    for (var probe = 0u; probe < TALLY_PROBES; probe++) {
        let cell = (((key * 0x9e3779b9u) >> 16u) + probe) % TALLY_LANES;
        var holder = atomicLoad(&tile_keys[cell]);
        if holder == 0u {
            let claim = atomicCompareExchangeWeak(&tile_keys[cell], 0u, key);
            holder = select(claim.old_value, key, claim.exchanged);
        }
        if holder == key {
            atomicAdd(&tile_sums[cell], run.count);
            return;
        }
    }
    atomicAdd(&tallies[drawn[run.place].slot], run.count);
}

fn extended(run: Run, ids: vec4u) -> Run {
    let places = ids >> vec4u(TRIANGLE_BITS);
    if all(places == vec4u(run.place)) {
        return Run(run.place, run.count + SAMPLES);
    }
    var last = run;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        if places[sample] != last.place {
            bank(last);
            last = Run(places[sample], 0u);
        }
        last.count++;
    }
    return last;
}

fn ids_in_region(offset: vec2u) -> vec4u {
    let ids = load_ids(region.least + min(offset, region.size - 1u));
    return select(vec4u(NOTHING), ids, all(offset < region.size));
}

@compute @workgroup_size(16, 8)
fn tally(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
    // All four loads are under way before any is needed.
    let top = vec2u(thread.x, TALLY_ROWS * thread.y);
    let a = ids_in_region(top);
    let b = ids_in_region(top + vec2u(0u, 1u));
    let c = ids_in_region(top + vec2u(0u, 2u));
    let d = ids_in_region(top + vec2u(0u, 3u));
    bank(extended(extended(extended(extended(Run(a.x >> TRIANGLE_BITS, 0u), a), b), c), d));
    workgroupBarrier();
    let key = atomicLoad(&tile_keys[lane]);
    if key != 0u {
        atomicAdd(&tallies[drawn[key - 1u].slot], atomicLoad(&tile_sums[lane]));
    }
}

// Moves the tallies that are not zero to the end of the list. It counts those that do not fit, too.
@compute @workgroup_size(GROUP_SLOTS)
fn list_tallies(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = workgroup_number(id) * GROUP_SLOTS + lane;
    if workgroup_number(id) >= view.group_count {
        return;
    }
    let count = atomicLoad(&tallies[slot]);
    if count == 0u {
        return;
    }
    atomicStore(&tallies[slot], 0u);
    atomicAdd(&answers[region.length_at], 1u);
    let entry = atomicAdd(&answers[TOTAL_AT], 1u);
    if entry < region.capacity {
        atomicStore(&answers[region.entries_at + 2u * entry], slot);
        atomicStore(&answers[region.entries_at + 2u * entry + 1u], count);
    }
}
