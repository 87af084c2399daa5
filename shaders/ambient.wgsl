// Finds how much of the sky each surface sees past its neighbours, from depth alone.
//
// A texel looks for the horizon in four directions. The nine texels of a 3 x 3 block turn theirs by
// different angles, and a 3 x 3 mean then holds each angle once, which leaves no pattern.
// Every length is a share of the screen, so the size of the scene does not matter.

@group(0) @binding(81) var distances_out: texture_storage_2d<r32float, write>;
@group(0) @binding(82) var distances: texture_2d<f32>;
@group(0) @binding(83) var horizons_out: texture_storage_2d<rg32uint, write>;
// The distance, then a byte each for the normal's three parts and the openness.
@group(0) @binding(84) var horizons: texture_2d<u32>;
@group(0) @binding(85) var ambient_map_out: texture_storage_2d<rg32float, write>;

// How far a texel looks, in screen heights.
const SEARCH = 0.07;
// What is this many times farther away than that does not occlude: it is only in front.
const REACH = 2.5;
// A horizon with a lower sine is taken for the facets of a curved surface.
const LOWEST_HORIZON = 0.1;
// Makes up for occluders that the screen does not show.
const STRENGTH = 1.5;

@compute @workgroup_size(8, 8)
fn halve_depth(@builtin(global_invocation_id) thread: vec3u) {
    if all(vec2i(thread.xy) <= last_ambient_texel()) {
        textureStore(distances_out, thread.xy, vec4f(distance_at_depth(load_hit(2u * thread.xy, 0u).depth)));
    }
}

fn point_near(wanted: vec2i) -> vec3f {
    let texel = clamp(wanted, vec2i(0), last_ambient_texel());
    return ambient_point(texel, textureLoad(distances, texel, 0).x);
}

// A step along the surface. Of the two neighbours, the nearer is the likelier to be on it.
fn tangent_at(texel: vec2i, here: vec3f, step: vec2i) -> vec3f {
    let ahead = point_near(texel + step) - here;
    let behind = here - point_near(texel - step);
    let is_last = any(texel + step > last_ambient_texel());
    return select(ahead, behind, all(texel >= step) && (is_last || abs(behind.z) < abs(ahead.z)));
}

struct Search {
    texel: vec2i,
    here: vec3f,
    normal: vec3f,
    // One over the reach in metres.
    per_reach: f32,
    // Texels from here to each tap along a direction.
    steps: vec3f,
}

// The sine of a neighbour's angle above the surface, faded with its distance.
fn elevation(search: Search, offset: vec2f) -> f32 {
    let to = (point_near(search.texel + vec2i(round(offset))) - search.here) * search.per_reach;
    let squared = dot(to, to);
    return saturate(dot(to, search.normal) * inverseSqrt(squared + 1e-6) - LOWEST_HORIZON) * saturate(1.0 - squared);
}

fn horizon(search: Search, direction: vec2f) -> f32 {
    let near = max(elevation(search, direction * search.steps.x), elevation(search, direction * search.steps.y));
    return max(near, elevation(search, direction * search.steps.z));
}

@compute @workgroup_size(8, 8)
fn find_horizons(@builtin(global_invocation_id) thread: vec3u) {
    let texel = vec2i(thread.xy);
    if any(texel > last_ambient_texel()) {
        return;
    }
    let here = point_near(texel);
    var found = vec4f(0.0, 0.0, 1.0, 1.0);
    if -here.z < SKY_DISTANCE {
        let per_pixel = 1.0 / metres_per_pixel(-here.z);
        let across = cross(tangent_at(texel, here, vec2i(0, 1)) * per_pixel, tangent_at(texel, here, vec2i(1, 0)) * per_pixel);
        let largest = max(abs(across.x), max(abs(across.y), abs(across.z)));
        // A picture one texel wide has no slope.
        let normal = select(found.xyz, normalize(across / largest), largest > 0.0);

        // Every row and column of the block has a near, a middle and a far set of steps.
        let in_block = thread.xy % 3u;
        let turn = f32(3u * in_block.x + in_block.y) / 9.0;
        let stride = f32(3u * ((in_block.x + in_block.y) % 3u) + (in_block.x + 2u * in_block.y) % 3u) / 9.0;
        let along = (vec3f(0.0, 1.0, 2.0) + stride) / 3.0;
        let pixels = max(SEARCH * f32(view.size.y), 4.0);
        let search = Search(texel, here, normal, per_pixel / (REACH * pixels), 1.0 + 0.5 * pixels * along * along);

        let first = vec2f(cos(radians(90.0) * turn), sin(radians(90.0) * turn));
        let second = vec2f(-first.y, first.x);
        let hidden = horizon(search, first) + horizon(search, second) + horizon(search, -first) + horizon(search, -second);
        found = vec4f(normal, 1.0 - 0.25 * hidden);
    }
    let bytes = pack4x8unorm(vec4f(0.5 * found.xyz + 0.5, found.w));
    textureStore(horizons_out, texel, vec4u(bitcast<u32>(-here.z), bytes, 0u, 0u));
}

// A neighbour's openness times its weight, and the weight.
fn neighbour(plane: vec4f, texel: vec2i) -> vec2f {
    let stored = textureLoad(horizons, texel, 0);
    let off_plane = dot(plane, vec4f(ambient_point(texel, bitcast<f32>(stored.x)), 1.0));
    return vec2f(unpack4x8unorm(stored.y).w, 1.0) * saturate(2.0 - abs(off_plane) / 8.0);
}

fn row_of_neighbours(plane: vec4f, columns: vec3i, row: i32) -> vec2f {
    return neighbour(plane, vec2i(columns.x, row)) + neighbour(plane, vec2i(columns.y, row)) + neighbour(plane, vec2i(columns.z, row));
}

// Three places in a row around `at`. At the screen's edge they move inward, to keep a whole block.
fn three_around(at: i32, last: i32) -> vec3i {
    return min(max(min(at, last - 1), 1) + vec3i(-1, 0, 1), vec3i(last));
}

@compute @workgroup_size(8, 8)
fn smooth_horizons(@builtin(global_invocation_id) thread: vec3u) {
    let texel = vec2i(thread.xy);
    let last = last_ambient_texel();
    if any(texel > last) {
        return;
    }
    let stored = textureLoad(horizons, texel, 0);
    let distance = bitcast<f32>(stored.x);
    var openness = 1.0;
    if distance < SKY_DISTANCE {
        let plane = plane_in_pixels(ambient_point(texel, distance), 2.0 * unpack4x8unorm(stored.y).xyz - 1.0);
        let columns = three_around(texel.x, last.x);
        let rows = three_around(texel.y, last.y);
        let sum = row_of_neighbours(plane, columns, rows.x) + row_of_neighbours(plane, columns, rows.y) + row_of_neighbours(plane, columns, rows.z);
        openness = pow((sum.x + 1e-6) / (sum.y + 1e-6), STRENGTH);
    }
    textureStore(ambient_map_out, texel, vec4f(openness, distance, 0.0, 0.0));
}
