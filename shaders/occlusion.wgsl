// Occlusion tests against a depth pyramid that keeps the farthest depth, under reverse Z.
// They err one way only: `true` means that no sample can show. A NaN is never occluded.

// In level-0 texels, so 1/128 pixel: half for the rasteriser's snapping, half for rounding.
const OCCLUSION_SNAP: f32 = 1.0 / 256.0;
// How far f32 rounding may move a vertex, as a share of the magnitudes summed to place it. Depth gets
// more, because the rasteriser interpolates it and a box must never be hidden by its own contents.
const OCCLUSION_SIDE_ERROR: f32 = 1.0 / 1048576.0;
const OCCLUSION_DEPTH_ERROR: f32 = 1.0 / 16384.0;
const OCCLUSION_LEAST_ADVANCE: f32 = 1e-4; // World units.

// Whether everything inside a screen rectangle, at `nearest_depth` or farther, is hidden.
// uv runs from (0, 0) at the top left to (1, 1), and is clamped to the screen.
fn rect_is_occluded(pyramid: texture_2d<f32>, uv_min: vec2f, uv_max: vec2f, nearest_depth: f32) -> bool {
    if !all(uv_min <= uv_max) {
        return false;
    }
    let size = textureDimensions(pyramid);
    let margin = OCCLUSION_SNAP / vec2f(size);
    let rect = saturate(vec4f(uv_min - margin, uv_max + margin));

    // The finest level where the rectangle is under four texels long. If it straddles five, the next.
    let extent = (rect.zw - rect.xy) * vec2f(size);
    var level = 32u - countLeadingZeros(u32(max(extent.x, extent.y)) / 4u);
    var texels = occlusion_texels(rect, size, level);
    if any(texels.zw - texels.xy > vec2u(3u)) {
        level += 1u;
        texels = occlusion_texels(rect, size, level);
    }

    // Up to four blocks of 2 x 2. Small and visible things need only the first.
    let first = texels.xy;
    let last = texels.zw;
    let more = last - first > vec2u(1u);
    return occlusion_block_hides(pyramid, level, first, last, nearest_depth)
        && (!more.x || occlusion_block_hides(pyramid, level, first + vec2u(2u, 0u), last, nearest_depth))
        && (!more.y || occlusion_block_hides(pyramid, level, first + vec2u(0u, 2u), last, nearest_depth))
        && (!all(more) || occlusion_block_hides(pyramid, level, first + 2u, last, nearest_depth));
}

// Whether the box `center + half_axes * [-1, 1]^3` is hidden. It may be sheared or flat, and the
// projection perspective or orthographic. A box that reaches the camera's plane is not occluded.
fn box_is_occluded(pyramid: texture_2d<f32>, clip_from_world: mat4x4f, center: vec3f, half_axes: mat3x3f) -> bool {
    // Rounding errors grow with the terms that were added, even where those cancel.
    let reach = dot(abs(center) + abs(half_axes[0]) + abs(half_axes[1]) + abs(half_axes[2]), vec3f(1.0));
    let clip_per_unit = abs(clip_from_world[0]) + abs(clip_from_world[1]) + abs(clip_from_world[2]);
    let magnitude = clip_per_unit * reach + abs(clip_from_world[3]);
    let advance = magnitude.zw * OCCLUSION_DEPTH_ERROR + clip_per_unit.zw * OCCLUSION_LEAST_ADVANCE;

    let middle = clip_from_world * vec4f(center, 1.0);
    let x = clip_from_world * vec4f(half_axes[0], 0.0);
    let y = clip_from_world * vec4f(half_axes[1], 0.0);
    let z = clip_from_world * vec4f(half_axes[2], 0.0);
    let least_w = middle.w - abs(x.w) - abs(y.w) - abs(z.w) - advance.y;
    if !(least_w > 0.0) {
        return false;
    }

    let bounds = occlusion_union(
        occlusion_union(occlusion_edge(middle - y - z, x, advance), occlusion_edge(middle + y - z, x, advance)),
        occlusion_union(occlusion_edge(middle - y + z, x, advance), occlusion_edge(middle + y + z, x, advance)),
    );
    let margin = (magnitude.xy + magnitude.w) * (OCCLUSION_SIDE_ERROR / least_w);
    let low = bounds.low - margin;
    let high = bounds.high + margin;
    return rect_is_occluded(pyramid, vec2f(low.x, -high.y) * 0.5 + 0.5, vec2f(high.x, -low.y) * 0.5 + 0.5, bounds.nearest);
}

// The first (xy) and last (zw) texel of a level that a uv rectangle touches.
fn occlusion_texels(rect: vec4f, base_size: vec2u, level: u32) -> vec4u {
    // Shifted, because lavapipe gets `textureDimensions(t, level)` wrong when lanes differ in level.
    let size = max(base_size >> vec2u(level), vec2u(1u)).xyxy;
    return min(vec4u(rect * vec4f(size)), size - 1u);
}

fn occlusion_block_hides(pyramid: texture_2d<f32>, level: u32, first: vec2u, last: vec2u, depth: f32) -> bool {
    let second = min(first + 1u, last);
    let farthest = min(
        min(textureLoad(pyramid, first, level).x, textureLoad(pyramid, vec2u(second.x, first.y), level).x),
        min(textureLoad(pyramid, vec2u(first.x, second.y), level).x, textureLoad(pyramid, second, level).x),
    );
    // Zero is where nothing was drawn: it does not hide even what lies beyond the far plane.
    return depth < farthest && farthest > 0.0;
}

// In normalised device coordinates.
struct OcclusionBounds {
    low: vec2f,
    high: vec2f,
    nearest: f32,
}

fn occlusion_union(a: OcclusionBounds, b: OcclusionBounds) -> OcclusionBounds {
    return OcclusionBounds(min(a.low, b.low), max(a.high, b.high), max(a.nearest, b.nearest));
}

fn occlusion_edge(middle: vec4f, half_edge: vec4f, advance: vec2f) -> OcclusionBounds {
    return occlusion_union(occlusion_corner(middle - half_edge, advance), occlusion_corner(middle + half_edge, advance));
}

// `advance` brings the depth toward the camera, in clip z and w, and leaves the place on screen alone.
fn occlusion_corner(clip: vec4f, advance: vec2f) -> OcclusionBounds {
    let place = clip.xy / clip.w;
    return OcclusionBounds(place, place, (clip.z + advance.x) / (clip.w - advance.y));
}
