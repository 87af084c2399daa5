// Finds the bands of a view that each lamp reaches into. `light.wgsl` describes them.

// Rust twin: `lighting::lamps::LampRecord`.
struct Lamp {
    cell: vec3i,
    range: f32,
    fraction: vec3f,
    shadow: u32,
    intensity: vec3f,
    // Of a spot's two angles. They are -1 for a point light.
    inner_cosine: f32,
    direction: vec3f,
    outer_cosine: f32,
}

@group(0) @binding(30) var<storage> lamps: array<Lamp>;
@group(0) @binding(31) var<storage, read_write> placed_lamps: array<PlacedLamp>;
@group(0) @binding(32) var<storage, read_write> lamp_bands: array<u32>;

@compute @workgroup_size(64)
fn place_lamps(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= light.lamp_count {
        return;
    }
    let lamp = lamps[thread.x];
    let position = vec3f(lamp.cell - lens().eye_cell) + (lamp.fraction - lens().eye_fraction);
    var cone = vec4f(0.0, 0.0, 0.0, 1.0);
    // How far along its axis the bounding sphere's centre is, and its radius, as shares of the range.
    var sphere = vec2f(0.0, 1.0);
    let cosine = lamp.outer_cosine;
    if cosine > -1.0 {
        cone = -vec4f(lamp.direction, cosine) / max(lamp.inner_cosine - cosine, 1e-6);
        sphere = select(vec2f(cosine, sqrt(1.0 - cosine * cosine)), vec2f(0.5 / cosine), cosine > sqrt(0.5));
    }
    sphere *= lamp.range;
    let center = (position + lamp.direction * sphere.x) * lens().world_from_view;
    // The margin covers rounding.
    let bounds = vec4f(center, 1.001 * sphere.y);
    placed_lamps[thread.x] = PlacedLamp(position, lamp.range * lamp.range, lamp.intensity, lamp.shadow, cone, bounds);
}

// The plane through a line of the screen. It faces along `axis`, and is `pixels` that way from the middle.
fn plane_through(axis: vec2f, pixels: f32) -> vec4f {
    return vec4f(normalize(vec3f(axis, pixels * lens().pixel_size.x)), -pixels * lens().pixel_size.y);
}

// The two planes that a band lies between, facing in, in the camera's axes.
fn band_planes(band: u32) -> mat2x4f {
    let first_slice = light.grid.x + light.grid.y;
    if band >= first_slice {
        // The first and the last slice have no outer end.
        let slice = band - first_slice;
        let start = select(lamp_slice_start(slice), -1e30, slice == 0u);
        let end = select(lamp_slice_start(slice + 1u), 1e30, slice == LAMP_SLICES - 1u);
        return mat2x4f(0.0, 0.0, -1.0, -start, 0.0, 0.0, 1.0, end);
    }
    let is_column = band < light.grid.x;
    let axis = select(vec2f(0.0, -1.0), vec2f(1.0, 0.0), is_column);
    let middle = 0.5 * f32(select(view.size.y, view.size.x, is_column));
    let start = f32(select(band - light.grid.x, band, is_column) * light.band_pixels) - middle;
    return mat2x4f(plane_through(axis, start), -plane_through(axis, start + f32(light.band_pixels)));
}

var<workgroup> summaries: array<atomic<u32>, 8>;

// A thread makes one word of one band, and a workgroup one word of eight bands' summaries.
@compute @workgroup_size(8, 32)
fn fill_lamp_bands(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let is_band = thread.x < light.grid.x + light.grid.y + LAMP_SLICES;
    let start = thread.x * lamp_band_words();
    if is_band {
        let planes = band_planes(thread.x);
        let first = 32u * thread.y;
        var word = 0u;
        for (var lamp = first; lamp < min(first + 32u, light.lamp_count); lamp++) {
            let bounds = placed_lamps[lamp].bounds;
            word |= u32(all(vec4f(bounds.xyz, 1.0) * planes >= vec2f(-bounds.w))) << (lamp - first);
        }
        lamp_bands[start + lamp_summaries() + thread.y] = word;
        atomicOr(&summaries[lane.x], u32(word != 0u) << lane.y);
    }
    workgroupBarrier();
    if is_band && lane.y == 0u {
        lamp_bands[start + thread.y / 32u] = atomicLoad(&summaries[lane.x]);
    }
}
