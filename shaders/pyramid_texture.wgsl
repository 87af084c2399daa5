// A texture as the source of pyramid.wgsl. The host names its type: depth, multisampled depth or a level.

@group(0) @binding(5) var source_texture: SourceTexture;

fn texture_depth(pixel: vec2u, index: u32) -> f32 {
    // With one sample the index is 0 and names the mip level. `vec4f` takes a depth and a colour alike.
    return vec4f(textureLoad(source_texture, pixel, index)).x;
}
