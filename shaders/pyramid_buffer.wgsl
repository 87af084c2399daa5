// A buffer of samples as the source of pyramid.wgsl. The host supplies WORDS_PER_SAMPLE, and `Chunk`:
// the widest load, of CHUNK_WORDS words, that stays within a pixel.

@group(0) @binding(6) var<storage> source_chunks: array<Chunk>;

const CHUNKS_PER_PIXEL = SAMPLES * WORDS_PER_SAMPLE / CHUNK_WORDS;

fn buffer_depth(pixel: vec2u, index: u32) -> f32 {
    let word = (index + 1u) * WORDS_PER_SAMPLE - 1u;
    let chunk = source_chunks[(pixel.y * source_size.x + pixel.x) * CHUNKS_PER_PIXEL + word / CHUNK_WORDS];
    return bitcast<f32>(chunk[word % CHUNK_WORDS]);
}
