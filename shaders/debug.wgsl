// Shows how each pixel came to be drawn. `DebugView` gives the meaning of the colours.

@group(0) @binding(13) var pyramid: texture_2d<f32>;
// The frozen view's `GroupBits`: two words of "in view", then two of "rejected".
@group(0) @binding(31) var<storage> verdicts: array<vec4u>;

const GREEN = vec3f(0.2, 0.9, 0.3);
const RED = vec3f(1.0, 0.2, 0.15);
const BLUE = vec3f(0.25, 0.45, 1.0);
const GREY = vec3f(0.6);
const BACKDROP = vec3f(0.08);

// The first sample that shows at a pixel of the viewport.
fn id_at(pixel: vec2u) -> u32 {
    return load_hit(pixel_under(pixel, view.size), 0u).id;
}

// Paints `color` as if lit from the eye, so that shapes can be made out.
fn paint_surface(pixel: vec2u, id: u32, color: vec3f) {
    var shown = BACKDROP;
    if id != NOTHING {
        let world = load_triangle(id).world;
        let normal = cross(world[1] - world[0], world[2] - world[0]);
        shown = color * mix(0.55, 1.0, abs(dot(normal, sight_line_to(world[0]))) / max(length(normal), 1e-30));
    }
    if may_paint(pixel) {
        paint(pixel, shown);
    }
}

// From 0 to 1 it runs through red, yellow, green, cyan, blue and magenta.
fn hue(turn: f32) -> vec3f {
    return mix(vec3f(0.15), vec3f(1.0), saturate(abs(fract(turn + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0));
}

@compute @workgroup_size(8, 8)
fn show_pyramid(@builtin(global_invocation_id) thread: vec3u) {
    if may_paint(thread.xy) {
        let level = min(viewport.pyramid_level, textureNumLevels(pyramid) - 1u);
        let size = max(textureDimensions(pyramid) >> vec2u(level), vec2u(1u));
        let metres = distance_at_depth(textureLoad(pyramid, pixel_under(thread.xy, size), i32(level)).r);
        paint(thread.xy, vec3f(saturate(1.0 - log2(1.0 + max(metres, 0.0)) / 12.0)));
    }
}

@compute @workgroup_size(8, 8)
fn show_phases(@builtin(global_invocation_id) thread: vec3u) {
    let id = id_at(thread.xy);
    let is_late = (id >> TRIANGLE_BITS) >= atomicLoad(&counters.phases[EARLY].listed);
    paint_surface(thread.xy, id, select(GREEN, RED, is_late && has(view.flags, VIEW_OCCLUSION)));
}

// A mesh's triangles are stored level by level, from fine to coarse.
fn level_of(cluster: Drawn) -> u32 {
    let mesh = meshes[instances[cluster.slot].mesh];
    var level = 0u;
    for (var index = 1u; index < mesh.level_count; index++) {
        let first = load_cluster(mesh.clusters + load_level(mesh.levels + index).first_cluster * CLUSTER_UNITS);
        level += u32(mesh.triangles + first.first_triangle <= cluster.address);
    }
    return level;
}

@compute @workgroup_size(8, 8)
fn show_levels(@builtin(global_invocation_id) thread: vec3u) {
    let id = id_at(thread.xy);
    var level = 0u;
    if id != NOTHING {
        level = level_of(drawn[id >> TRIANGLE_BITS]);
    }
    paint_surface(thread.xy, id, hue(min(f32(level) / 9.0, 0.9)));
}

@compute @workgroup_size(8, 8)
fn show_clusters(@builtin(global_invocation_id) thread: vec3u) {
    let id = id_at(thread.xy);
    // Not its place in the list, which changes from frame to frame.
    let cluster = drawn[select(id >> TRIANGLE_BITS, 0u, id == NOTHING)];
    let mixed = (cluster.address + cluster.slot * 0x632be5abu) * 0x9e3779b9u;
    let scattered = (mixed ^ (mixed >> 15u)) * 0x9e3779b9u;
    paint_surface(thread.xy, id, hue(f32(scattered >> 16u) / 65536.0));
}

@compute @workgroup_size(8, 8)
fn show_rasterisers(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = pixel_under(thread.xy, view.size);
    let hit = load_hit(pixel, 0u);
    let computed = COMPUTE && samples[(pixel.y * view.size.x + pixel.x) * SAMPLES].y == bitcast<u32>(hit.depth);
    paint_surface(thread.xy, hit.id, select(BLUE, RED, computed));
}

@compute @workgroup_size(8, 8)
fn show_verdicts(@builtin(global_invocation_id) thread: vec3u) {
    let id = id_at(thread.xy);
    let slot = drawn[select(id >> TRIANGLE_BITS, 0u, id == NOTHING)].slot;
    let word = slot % GROUP_SLOTS / 32u;
    let in_view = has(verdicts[slot / GROUP_SLOTS][word], 1u << (slot % 32u));
    let rejected = has(verdicts[slot / GROUP_SLOTS][2u + word], 1u << (slot % 32u));
    paint_surface(thread.xy, id, select(GREY, select(GREEN, RED, rejected), in_view));
}
