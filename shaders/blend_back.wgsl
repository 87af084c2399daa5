// Puts the blended pixels back in the picture. A shader cannot both read and write a texture of this format.

@group(0) @binding(90) var blended: texture_2d<f32>;
@group(0) @binding(91) var radiance: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(BLEND_TILE_WIDTH, BLEND_TILE_HEIGHT)
fn put_back(@builtin(global_invocation_id) thread: vec3u) {
    if all(thread.xy < textureDimensions(blended)) {
        let color = textureLoad(blended, thread.xy, 0);
        if color.a != 0.0 {
            textureStore(radiance, thread.xy, color);
        }
    }
}
