// Builds up to four levels of a depth pyramid in one dispatch.
//
// A workgroup reduces the source to a tile of the first level, then halves that tile in workgroup
// memory, level by level. Texels share the screen evenly: texel x covers 2x and 2x + 1 of the level
// below, and 2x + 2 too where that level's size is odd. So at odd sizes a tile needs a fringe of its
// neighbours' texels, which it computes for itself: no workgroup waits for another.
//
// The host supplies the constants TILE, LEVELS, SAMPLES and KEEP_NEAREST, and `sample_depth`.

@group(0) @binding(0) var level_0: texture_storage_2d<r32float, write>;
@group(0) @binding(1) var level_1: texture_storage_2d<r32float, write>;
@group(0) @binding(2) var level_2: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var level_3: texture_storage_2d<r32float, write>;
@group(0) @binding(4) var<uniform> source_size: vec2u;

const THREADS = 256u;
// The side of the first level's tile with the widest fringe.
const SPAN = TILE + (1u << (LEVELS - 1u)) - 1u;

// Levels take turns in the first SPAN rows and the rest, so that each reads one part and writes the other.
var<workgroup> tiles: array<f32, SPAN * (SPAN + SPAN / 2u)>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    reduce_tile(0u, group.xy, thread);
    if LEVELS > 1u {
        workgroupBarrier();
        reduce_tile(1u, group.xy, thread);
    }
    if LEVELS > 2u {
        workgroupBarrier();
        reduce_tile(2u, group.xy, thread);
    }
    if LEVELS > 3u {
        workgroupBarrier();
        reduce_tile(3u, group.xy, thread);
    }
}

fn reduce_tile(level: u32, group: vec2u, thread: u32) {
    let size = halved(level + 1u);
    let side = TILE >> level;
    let origin = group * side;
    // Each odd size on the way up to the last level adds to the fringe: they are the low bits of this one.
    let fringe = size % (1u << (LEVELS - 1u - level));
    let extent = min(side + fringe, size - origin);
    // A fringe is for the next workgroup to write, if there is one.
    let owned = select(vec2u(side), extent, origin + extent == size);

    for (var i = thread; i < extent.x * extent.y; i += THREADS) {
        let local = vec2u(i % extent.x, i / extent.x);
        let depth = reduce_share(level, group, origin + local);
        if level + 1u < LEVELS {
            tiles[tile_index(level, local)] = depth;
        }
        if all(local < owned) {
            store(level, origin + local, vec4f(depth));
        }
    }
}

// Reduces a texel's share of the level below. It has no loop, so that the loads are in flight together.
fn reduce_share(level: u32, group: vec2u, texel: vec2u) -> f32 {
    let size = halved(level);
    let first = texel * 2u;
    let second = min(first + 1u, size - 1u);
    let third = first + 2u;
    let has_third = (size % 2u == vec2u(1u)) & (size > vec2u(1u));

    var depth = reduce(
        reduce(below(level, group, first.x, first.y), below(level, group, second.x, first.y)),
        reduce(below(level, group, first.x, second.y), below(level, group, second.x, second.y)),
    );
    if has_third.x {
        depth = reduce(depth, reduce(below(level, group, third.x, first.y), below(level, group, third.x, second.y)));
    }
    if has_third.y {
        depth = reduce(depth, reduce(below(level, group, first.x, third.y), below(level, group, second.x, third.y)));
    }
    if all(has_third) {
        depth = reduce(depth, below(level, group, third.x, third.y));
    }
    return depth;
}

fn below(level: u32, group: vec2u, x: u32, y: u32) -> f32 {
    if level == 0u {
        return reduce_samples(vec2u(x, y));
    }
    return tiles[tile_index(level - 1u, vec2u(x, y) - group * (TILE >> (level - 1u)))];
}

// The usual counts are written out: the guard that wgpu adds to every loop hinders unrolling.
fn reduce_samples(pixel: vec2u) -> f32 {
    var depth = sample_depth(pixel, 0u);
    if SAMPLES > 1u {
        depth = reduce(depth, sample_depth(pixel, 1u));
    }
    if SAMPLES > 2u {
        depth = reduce(depth, reduce(sample_depth(pixel, 2u), sample_depth(pixel, 3u)));
    }
    if SAMPLES > 4u {
        for (var index = 4u; index < SAMPLES; index++) {
            depth = reduce(depth, sample_depth(pixel, index));
        }
    }
    return depth;
}

fn store(level: u32, texel: vec2u, depth: vec4f) {
    switch level {
        case 0u: { textureStore(level_0, texel, depth); }
        case 1u: { textureStore(level_1, texel, depth); }
        case 2u: { textureStore(level_2, texel, depth); }
        default: { textureStore(level_3, texel, depth); }
    }
}

fn reduce(a: f32, b: f32) -> f32 {
    return select(min(a, b), max(a, b), KEEP_NEAREST);
}

fn halved(times: u32) -> vec2u {
    return max(source_size >> vec2u(times), vec2u(1u));
}

fn tile_index(level: u32, local: vec2u) -> u32 {
    return ((level % 2u) * SPAN + local.y) * SPAN + local.x;
}
