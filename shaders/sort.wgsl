// Turns the blended clusters, which the cull lists in any order, into the stack: measures each, sorts them
// by their nearest corner, and indexes them.

struct SortItem {
    // The bits of its greatest depth, which order as the number does.
    nearest: u32,
    // In `drawn`. It settles ties, so the order is the same on every run.
    place: u32,
    // Its first column and row, then its last, a byte each.
    bands: u32,
}

@group(0) @binding(90) var<storage> work: array<u32>;
@group(0) @binding(91) var<storage> items: array<SortItem>;
@group(0) @binding(92) var<storage, read_write> next_items: array<SortItem>;
@group(0) @binding(93) var<storage, read_write> stack: Stack;
// Rust twin of the order: `blend::Planned`.
@group(0) @binding(94) var<storage, read_write> blend_dispatches: array<vec4u, 4>;
// `items` is sorted within runs of this length.
@group(0) @binding(95) var<uniform> run_length: u32;

const MERGE_LANES = 64u;

fn blended_count() -> u32 {
    return atomicLoad(&counters.blended);
}

@compute @workgroup_size(1)
fn plan_blending() {
    let count = blended_count();
    stack.count = count;
    blend_dispatches[0] = folded(count);
    blend_dispatches[1] = folded((count + MERGE_LANES - 1u) / MERGE_LANES);
    blend_dispatches[2] = folded((count + 31u) / 32u);
    blend_dispatches[3] = vec4u((view.size + BLEND_TILE - 1u) / BLEND_TILE, min(count, 1u), 0u);
}

var<workgroup> nearest: atomic<u32>;
// The first column and row are counted down from `BANDS`, so that all four grow from zero.
var<workgroup> extent: array<atomic<u32>, 4>;

// Measures the triangles and not the cluster's box, which a pose or a stroke would leave.
@compute @workgroup_size(TRIANGLE_LANES)
fn measure_clusters(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = workgroup_number(id);
    let listed = number < blended_count();
    let place = work[select(0u, view.cluster_capacity - 1u - number, listed)];
    let triangles = select(0u, drawn[place].flags & DRAWN_COUNT_BITS, listed);
    for (var index = lane; index < triangles; index += TRIANGLE_LANES) {
        let s = set_up(load_triangle(place << TRIANGLE_BITS | index));
        if s.may_show {
            atomicMax(&nearest, bitcast<u32>(max(depth_plane(s).range.y, 0.0)));
            let own = vec4u(BANDS - bands_of(vec2u(s.first_pixel)), bands_of(vec2u(s.last_pixel)));
            for (var side = 0u; side < 4u; side++) {
                atomicMax(&extent[side], own[side]);
            }
        }
    }
    workgroupBarrier();
    if listed && lane == 0u {
        let first = BANDS - vec2u(atomicLoad(&extent[0]), atomicLoad(&extent[1]));
        let bands = pack4xU8(vec4u(first, atomicLoad(&extent[2]), atomicLoad(&extent[3])));
        next_items[number] = SortItem(atomicLoad(&nearest), place, bands);
    }
}

// How many items from `first` up to `end`, which are sorted, lie in front of `item`.
fn count_in_front(item: SortItem, first: u32, end: u32) -> u32 {
    var low = first;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        let other = items[middle];
        if other.nearest > item.nearest || (other.nearest == item.nearest && other.place > item.place) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low - first;
}

// One step of a merge sort. An item's new place is the sum of its ranks in the runs that are joined.
@compute @workgroup_size(MERGE_LANES)
fn merge_runs(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = workgroup_number(id) * MERGE_LANES + lane;
    if number >= blended_count() {
        return;
    }
    let item = items[number];
    let first = number - number % (run_length * MERGE_WAYS);
    let end = min(first + run_length * MERGE_WAYS, blended_count());
    var rank = first;
    for (var run = first; run < end; run += run_length) {
        rank += count_in_front(item, run, min(run + run_length, end));
    }
    next_items[rank] = item;
}

// A workgroup to 32 clusters, and a lane to a band.
@compute @workgroup_size(2u * BANDS)
fn index_stack(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let word = workgroup_number(id);
    let first = 32u * word;
    if first >= blended_count() {
        return;
    }
    let count = min(blended_count() - first, 32u);
    let band = lane % BANDS;
    var reaching = 0u;
    for (var bit = 0u; bit < count; bit++) {
        let span = unpack4xU8(items[first + bit].bands >> (lane / BANDS * 8u)).xz;
        reaching |= u32(span.x <= band && band <= span.y) << bit;
    }
    let page = &stack.pages[word / PAGE_WORDS];
    (*page).bands[lane][word % PAGE_WORDS] = reaching;
    if lane < count {
        (*page).clusters[(first + lane) % STACK_PAGE] = drawn[items[first + lane].place];
    }
}
