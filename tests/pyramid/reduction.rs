//! Every texel of every level, against a CPU reduction that knows nothing of tiles or of odd sizes.

use fastrand::Rng;
use mastaba::{DepthPyramid, DepthSource, Reduction};

use crate::depth::{Depth, random_triangles};
use crate::gpu;

const REDUCTIONS: [Reduction; 2] = [Reduction::Farthest, Reduction::Nearest];

/// For each of `n` equal parts of a line, which of `m` equal parts overlap it.
fn overlaps(n: u32, m: u32) -> Vec<Vec<u32>> {
    (0..n).map(|a| (0..m).filter(|b| a * m < (b + 1) * n && b * n < (a + 1) * m).collect()).collect()
}

fn next_level(below: &Depth, reduction: Reduction) -> Depth {
    let keep = if reduction == Reduction::Farthest { f32::min } else { f32::max };
    let size = below.size.map(|side| (side / 2).max(1));
    let [columns, rows] = [0, 1].map(|axis| overlaps(size[axis], below.size[axis]));
    let mut values = Vec::new();
    for ys in &rows {
        for xs in &columns {
            let covered = ys.iter().flat_map(|&y| xs.iter().flat_map(move |&x| below.pixel(x, y)));
            values.push(covered.copied().reduce(keep).unwrap());
        }
    }
    Depth { size, samples: 1, values }
}

/// A pyramid's levels as they stand at one point in an encoder.
struct Snapshot(Vec<(wgpu::Extent3d, wgpu::Buffer)>);

impl Snapshot {
    fn take(encoder: &mut wgpu::CommandEncoder, pyramid: &DepthPyramid) -> Self {
        let texture = pyramid.texture().unwrap();
        let copy = |mip_level| {
            let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
            let pitch = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
            let buffer = gpu::zeroed(pitch / 4 * size.height);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            let level = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            encoder.copy_texture_to_buffer(
                level,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                size,
            );
            (size, buffer)
        };
        Self((0..pyramid.level_count()).map(copy).collect())
    }

    fn assert_reduces(&self, source: &Depth, reduction: Reduction) {
        let case = format!("{reduction:?} of {:?} at {}x", source.size, source.samples);
        let mut expected = next_level(source, reduction);
        for (level, (size, buffer)) in self.0.iter().enumerate() {
            assert_eq!([size.width, size.height], expected.size, "{case}: level {level}");
            let texels: Vec<f32> = gpu::download(buffer);
            for (y, row) in (0..).zip(texels.chunks(texels.len() / size.height as usize)) {
                for (x, &texel) in (0..size.width).zip(row) {
                    assert_eq!(texel, expected.pixel(x, y)[0], "{case}: level {level}, texel ({x}, {y})");
                }
            }
            assert_eq!(
                expected.size == [1, 1],
                level + 1 == self.0.len(),
                "{case}: the top is the one 1 x 1"
            );
            expected = next_level(&expected, reduction);
        }
    }
}

fn assert_builds<'a>(
    pyramid: &mut DepthPyramid,
    source: impl Into<DepthSource<'a>>,
    depth: &Depth,
    kept: Reduction,
) {
    gpu::build(pyramid, source);
    gpu::submit(|encoder| Snapshot::take(encoder, pyramid)).assert_reduces(depth, kept);
}

#[test]
fn a_pyramid_of_real_4x_depth_is_exact_before_and_after_a_resize() {
    let mut rng = Rng::with_seed(1);
    for reduction in REDUCTIONS {
        let mut pyramid = gpu::pyramid(reduction);
        for size in [[16, 16], [37, 23]] {
            let view = random_triangles(&mut rng, size, 4);
            assert_builds(&mut pyramid, &view, &Depth::read(&view), reduction);
        }
    }
}

#[test]
fn every_texel_is_exact_at_every_size() {
    let mut rng = Rng::with_seed(2);
    // 255 and 1023 are odd at every level, so their tiles have the widest fringe.
    let mut sizes =
        vec![[1, 1], [1, 64], [64, 1], [2, 3], [3, 3], [255, 255], [1023, 511], [4097, 3], [5, 8192]];
    sizes.extend((0..40).map(|_| [0; 2].map(|_| 2f32.powf(rng.f32() * 9.0) as u32)));
    for reduction in REDUCTIONS {
        let mut pyramid = gpu::pyramid(reduction);
        for &size in &sizes {
            let depth = Depth::noise(&mut rng, size, 1);
            assert_builds(&mut pyramid, depth.upload(1).source(), &depth, reduction);
        }
    }
}

#[test]
fn a_1440p_visibility_buffer_reduces_exactly_to_eleven_levels() {
    let mut rng = Rng::with_seed(3);
    // The fourth root thins out the far depths, so that high levels hold distinct minima.
    let depth = Depth::from_fn([2560, 1440], 4, || rng.f64().sqrt().sqrt() as f32);
    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    assert_builds(&mut pyramid, depth.upload(2).source(), &depth, Reduction::Farthest);
    assert_eq!((pyramid.size(), pyramid.level_count()), ([1280, 720], 11));
    assert_eq!(pyramid.memory_bytes(), 1_228_763 * 4);
}

#[test]
fn buffers_of_every_layout_are_read_whole() {
    let mut rng = Rng::with_seed(4);
    for (samples, words) in [1, 2, 4, 8, 16].into_iter().flat_map(|samples| [(samples, 1), (samples, 2)]) {
        let reduction = REDUCTIONS[words as usize - 1];
        let depth = Depth::noise(&mut rng, [37, 23], samples);
        assert_builds(&mut gpu::pyramid(reduction), depth.upload(words).source(), &depth, reduction);
    }
}

#[test]
fn with_both_sources_each_sample_is_the_nearer_of_the_two() {
    let mut rng = Rng::with_seed(5);
    for reduction in REDUCTIONS {
        for (samples, words) in [(1, 1), (4, 2)] {
            let view = random_triangles(&mut rng, [37, 23], samples);
            let noise = Depth::noise(&mut rng, [37, 23], samples);
            let mut nearer = Depth::read(&view);
            nearer.values.iter_mut().zip(&noise.values).for_each(|(a, &b)| *a = a.max(b));
            let buffer = noise.upload(words);
            let source = DepthSource::Both(&view, buffer.source());
            assert_builds(&mut gpu::pyramid(reduction), source, &nearer, reduction);
        }
    }
}

#[test]
fn several_builds_in_one_submission_are_each_exact() {
    let mut rng = Rng::with_seed(6);
    // Neighbours differ in size, in source alone, and in a size that leaves level 0 the same.
    let shapes = [([37, 23], 4), ([37, 23], 4), ([36, 22], 1), ([131, 70], 1)];
    let views = shapes.map(|(size, samples)| random_triangles(&mut rng, size, samples));
    let noise = Depth::noise(&mut rng, [37, 23], 1);
    let buffer = noise.upload(1);
    let turned = mastaba::SampleBuffer { width: 23, height: 37, ..buffer.source() };

    let mut builds: Vec<_> = views.iter().map(|view| (DepthSource::from(view), Depth::read(view))).collect();
    builds.push((turned.into(), Depth { size: [23, 37], ..noise.clone() }));
    builds.push((buffer.source().into(), noise));
    builds.extend_from_within(..1);

    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    let snapshots: Vec<_> = gpu::submit(|encoder| {
        let build = |(source, _): &(DepthSource, Depth)| {
            pyramid.build(encoder, *source).unwrap();
            Snapshot::take(encoder, &pyramid)
        };
        builds.iter().map(build).collect()
    });
    for (snapshot, (_, depth)) in snapshots.iter().zip(&builds) {
        snapshot.assert_reduces(depth, Reduction::Farthest);
    }
}
