//! Clips in the form that is sampled. Every animated value is one `Vec4` slot, so one loop serves them all.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::Interpolation;

/// The keys of one slot.
#[derive(Debug)]
pub(super) struct Track {
    pub slot: usize,
    pub is_rotation: bool,
    pub times: Arc<[f32]>,
    pub values: Vec<Vec4>,
    pub interpolation: Interpolation,
}

/// Overwrites the slots that `tracks` move with their values at `time`.
pub(super) fn sample(tracks: &[Track], time: f32, slots: &mut [Vec4]) {
    for run in tracks.chunk_by(|a, b| Arc::ptr_eq(&a.times, &b.times)) {
        let span = Span::around(time, &run[0].times);
        let mix = Mix::new(span.share);
        for track in run {
            slots[track.slot] = track.value(span, &mix);
        }
    }
}

/// A share of the way from one value to another. Many values are mixed by the same share.
#[derive(Clone, Copy)]
pub(super) struct Mix {
    share: f32,
    /// The weights of a slerp's two ends, as a power series in how far their dot product is below 1.
    series: [Vec4; 5],
}

impl Mix {
    /// Above this dot product the series is as exact as an `f32`. Neighbouring keys nearly always are.
    const NEAR: f32 = 0.9;

    #[inline]
    pub fn new(share: f32) -> Self {
        let shares = Vec4::new(1.0 - share, share, 0.0, 0.0);
        let mut series = [shares; 5];
        for power in 1..series.len() {
            let n = power as f32;
            series[power] = series[power - 1] * (n * n - shares * shares) * (n * (2.0 * n + 1.0)).recip();
        }
        Self { share, series }
    }

    #[inline]
    pub fn of(&self, from: Vec4, to: Vec4, is_rotation: bool) -> Vec4 {
        if !is_rotation {
            return from.lerp(to, self.share);
        }
        let dot = from.dot(to);
        if dot.abs() < Self::NEAR {
            return Quat::from_vec4(from).slerp(Quat::from_vec4(to), self.share).into();
        }
        let ([a, b, c, d, e], gap) = (self.series, 1.0 - dot.abs());
        let weights = a + b * gap + (c + d * gap + e * (gap * gap)) * (gap * gap);
        from * weights.x + to * weights.y.copysign(dot)
    }
}

/// The nearest unit quaternion, or no rotation if there is none.
pub(super) fn unit_rotation(value: Vec4) -> Vec4 {
    value.normalize_or(Vec4::W)
}

/// Where a time falls among the keys. Before the first and after the last, `share` is 0.
#[derive(Clone, Copy)]
struct Span {
    key: usize,
    share: f32,
    seconds: f32,
}

impl Span {
    fn around(time: f32, times: &[f32]) -> Self {
        let next = times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == times.len() {
            return Self { key, share: 0.0, seconds: 0.0 };
        }
        let seconds = times[next] - times[key];
        Self { key, share: (time - times[key]) / seconds, seconds }
    }
}

impl Track {
    #[inline]
    fn value(&self, Span { key, share, seconds }: Span, mix: &Mix) -> Vec4 {
        match self.interpolation {
            Interpolation::Linear if share > 0.0 => {
                mix.of(self.values[key], self.values[key + 1], self.is_rotation)
            }
            Interpolation::Linear | Interpolation::Step => self.values[key],
            Interpolation::CubicSpline => {
                let keys = &self.values[3 * key + 1..];
                let value = match *keys {
                    [from, leaving, arriving, to, ..] => {
                        hermite(from, leaving * seconds, arriving * seconds, to, share)
                    }
                    _ => keys[0],
                };
                if self.is_rotation { unit_rotation(value) } else { value }
            }
        }
    }
}

fn hermite(from: Vec4, leaving: Vec4, arriving: Vec4, to: Vec4, t: f32) -> Vec4 {
    let rest = 1.0 - t;
    from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * rest - arriving * t) * (t * rest)
}
