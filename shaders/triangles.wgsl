// Sends each triangle of each surviving cluster on its way, a workgroup to a cluster. It is dropped if it
// faces away or covers no sample, drawn by the compute rasteriser if that wants it, and otherwise marked
// for the hardware, unless the pyramid hides it.

@group(0) @binding(30) var<storage> work: array<u32>;
@group(0) @binding(31) var<storage, read_write> handovers: array<Handover>;

// Looking for a covered sample costs less than the hardware's set-up, up to about this many pixels.
const SEARCHED_PIXELS = 32u;

// The two fields of `Handover`.
var<workgroup> marks: array<atomic<u32>, 8>;

fn slips_between_samples(s: Setup) -> bool {
    if !is_small(s, SEARCHED_PIXELS) {
        return false;
    }
    let edges = small_edges(s);
    let size = s.last_pixel - s.first_pixel + 1;
    for (var step = vec2i(0); step.y < size.y; step = next_step(step, size.x)) {
        if small_coverage(edges, step) != 0u {
            return false;
        }
    }
    return true;
}

fn triangle_is_hidden(world: mat3x3f) -> bool {
    let a = project(view.pyramid_from_world, world[0]);
    let b = project(view.pyramid_from_world, world[1]);
    let c = project(view.pyramid_from_world, world[2]);
    if !has(view.flags, VIEW_PYRAMID) || min(a.w, min(b.w, c.w)) <= 0.0 {
        return false;
    }
    let least = min(min(a.xyz / a.w, b.xyz / b.w), c.xyz / c.w);
    let greatest = max(max(a.xyz / a.w, b.xyz / b.w), c.xyz / c.w);
    let uv_min = 0.5 + 0.5 * vec2f(least.x, -greatest.y);
    let uv_max = 0.5 + 0.5 * vec2f(greatest.x, -least.y);
    return rect_is_occluded(pyramid, uv_min, uv_max, greatest.z * (1.0 + 16.0 * ROUNDING));
}

fn marked(field: u32) -> vec4u {
    let first = 4u * field;
    return vec4u(atomicLoad(&marks[first]), atomicLoad(&marks[first + 1u]), atomicLoad(&marks[first + 2u]), atomicLoad(&marks[first + 3u]));
}

fn route_cluster(place: u32, lane: u32) {
    let cluster = drawn[place];
    let instance = instances[cluster.slot];
    let placement = placement_of(instance);
    var wanted = vec4u(0xffffffffu);
    if HARDWARE && any(handovers[place].postponed != vec4u(0u)) {
        wanted = handovers[place].postponed;
    }
    for (var index = lane; index < (cluster.flags & DRAWN_COUNT_BITS); index += TRIANGLE_LANES) {
        let bit = 1u << (index % 32u);
        if !has(wanted[index / 32u], bit) {
            continue;
        }
        let triangle = triangle_of(place << TRIANGLE_BITS | index, cluster, instance, placement);
        let s = set_up(triangle);
        if !s.may_show || rasterised_in_compute(triangle, s) {
            continue;
        }
        if HARDWARE && !slips_between_samples(s) {
            atomicOr(&marks[select(0u, 4u, triangle_is_hidden(triangle.world)) + index / 32u], bit);
        }
    }
}

@compute @workgroup_size(TRIANGLE_LANES)
fn route_triangles(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let listed = workgroup_number(id) < atomicLoad(&counters.phases[view.phase].work);
    var place = 0u;
    if listed {
        place = work[workgroup_number(id)];
        route_cluster(place, lane);
    }
    if HARDWARE {
        workgroupBarrier();
        if listed && lane == 0u {
            handovers[place] = Handover(marked(0u), marked(1u));
        }
    }
}
