//! Keeps cut-outs from thinning with distance.
//!
//! Averaging pulls the alpha of a sparse leaf below the cutoff. So each level gets a gain under which as
//! much of it passes as of the largest (Castaño, "Computing Alpha Mipmaps", 2010). The gain is kept in the
//! table and not baked into the texels, because the same texture may also be blended.

use glam::{BVec2, UVec2, Vec2};

use super::levels::Level;

/// The cutoff for which the gains are right: glTF's default.
const CUTOFF: f32 = 0.5;
/// A level that has blurred to one value passes whole or not at all. This tips it toward passing.
const MARGIN: f32 = 1.02;
/// What is sparser than an eighth fades out in the smallest levels, instead of turning solid.
const MOST_GAIN: f32 = 4.0;
const PROBES: u32 = 1024;

/// A gain for each level of a full chain.
pub fn alpha_gains(levels: &[Level]) -> Vec<f32> {
    let mut gains = vec![1.0; levels.len()];
    let mean_alpha = levels[levels.len() - 1].texel(UVec2::ZERO)[3];
    if mean_alpha >= 250 {
        return gains;
    }
    let passing = probe(&levels[0]).iter().filter(|&&alpha| alpha >= CUTOFF).count();
    if passing == 0 {
        return gains;
    }
    for (gain, level) in gains.iter_mut().zip(levels).skip(1) {
        let mut alphas = probe(level);
        let (_, faintest_to_pass, _) = alphas.select_nth_unstable_by(passing - 1, |a, b| b.total_cmp(a));
        *gain = (MARGIN * CUTOFF / *faintest_to_pass).clamp(1.0, MOST_GAIN);
    }
    gains
}

/// Bilinear alpha at evenly scattered points (the R2 sequence), which no regular pattern lines up with.
fn probe(level: &Level) -> Vec<f32> {
    let alpha_at = |probe: u32| {
        let uv = (Vec2::new(0.754_877_7, 0.569_840_3) * probe as f32).fract();
        let position = (uv * level.size.as_vec2() - 0.5).max(Vec2::ZERO);
        let (low, blend) = (position.as_uvec2(), position.fract());
        let corner = |far: BVec2| {
            let texel = level.texel((low + UVec2::from(far)).min(level.size - 1));
            Vec2::select(far, blend, 1.0 - blend).element_product() * f32::from(texel[3]) / 255.0
        };
        (0..4).map(|at| corner(BVec2::new(at & 1 != 0, at & 2 != 0))).sum()
    };
    (0..PROBES).map(alpha_at).collect()
}
