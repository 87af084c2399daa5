// The terms of the GGX model. `alpha2` is roughness to the fourth power.

const PI = 3.14159265;

// The density of microfacets at a tilt. That is given as a squared sine, which stays precise in a sharp highlight.
fn ggx(sine2: f32, alpha2: f32) -> f32 {
    let spread = mix(alpha2, 1.0, sine2);
    return alpha2 / (PI * spread * spread);
}

// The root in Smith's masking function.
fn smith(cosine: f32, alpha2: f32) -> f32 {
    return sqrt(mix(cosine * cosine, 1.0, alpha2));
}

// How far reflection has risen from its head-on value toward its grazing one.
fn schlick(cosine: f32) -> f32 {
    let x = saturate(1.0 - cosine);
    return x * x * x * x * x;
}
