//! When a pyramid allocates, and what it refuses.

use mastaba::{DepthSource, PyramidError, Reduction, SampleBuffer};
use wgpu::{TextureDescriptor, TextureFormat, TextureUsages, TextureView};

use crate::depth::target_descriptor;
use crate::gpu;

fn view_of(descriptor: TextureDescriptor) -> TextureView {
    gpu::device().create_texture(&descriptor).create_view(&Default::default())
}

#[test]
fn the_texture_is_made_on_first_use_and_kept_until_its_size_changes() {
    let [first, second, resized] =
        [[16, 16], [16, 16], [37, 23]].map(|size| view_of(target_descriptor(size, 4)));
    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    gpu::submit(|encoder| pyramid.record(&mut encoder.begin_compute_pass(&Default::default())));
    assert_eq!((pyramid.size(), pyramid.level_count(), pyramid.memory_bytes()), ([0, 0], 0, 0));
    assert!(pyramid.view().is_none() && !pyramid.is_built());

    assert_eq!((pyramid.prepare(&first), pyramid.is_built()), (Ok(true), false));
    gpu::build(&mut pyramid, &first);
    let view = pyramid.view().cloned();
    assert_eq!((pyramid.prepare(&first), pyramid.prepare(&second)), (Ok(false), Ok(false)));
    assert_eq!((pyramid.view(), pyramid.is_built()), (view.as_ref(), true));
    assert!(pyramid.sibling().view().is_none());

    assert_eq!((pyramid.prepare(&resized), pyramid.is_built()), (Ok(true), false));
    assert_eq!((pyramid.size(), pyramid.level_count()), ([18, 11], 5));
    assert_eq!(pyramid.memory_bytes(), (18 * 11 + 9 * 5 + 4 * 2 + 2 + 1) * 4);
}

#[test]
fn a_bad_source_is_refused_by_name_and_leaves_the_pyramid_alone() {
    let target = || target_descriptor([8, 8], 1);
    let depth = view_of(target());
    let colour = view_of(TextureDescriptor { format: TextureFormat::R32Float, ..target() });
    let mipmapped = view_of(TextureDescriptor { mip_level_count: 2, ..target() });
    let unreadable = view_of(TextureDescriptor { usage: TextureUsages::RENDER_ATTACHMENT, ..target() });
    let usage = wgpu::BufferUsages::VERTEX;
    let vertices = gpu::device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 1024,
        usage,
        mapped_at_creation: false,
    });
    let good =
        SampleBuffer { buffer: &gpu::zeroed(256), width: 8, height: 8, samples: 4, words_per_sample: 1 };

    use PyramidError::*;
    let cases: [(DepthSource, _); _] = [
        ((&colour).into(), NotDepth(TextureFormat::R32Float)),
        ((&mipmapped).into(), Mipmapped(2)),
        ((&unreadable).into(), MissingUsage("TEXTURE_BINDING")),
        (SampleBuffer { buffer: &vertices, ..good }.into(), MissingUsage("STORAGE")),
        (SampleBuffer { samples: 3, ..good }.into(), SampleCount(3)),
        (SampleBuffer { words_per_sample: 0, ..good }.into(), WordsPerSample(0)),
        (SampleBuffer { height: 0, ..good }.into(), Size { width: 8, height: 0, limit: 8192 }),
        (SampleBuffer { width: u32::MAX, ..good }.into(), Size { width: u32::MAX, height: 8, limit: 8192 }),
        (
            SampleBuffer { width: 4096, height: 4096, ..good }.into(),
            BindingTooLarge { needed: 1 << 28, limit: 1 << 27 },
        ),
        (SampleBuffer { height: 9, ..good }.into(), BufferTooSmall { needed: 1152, actual: 1024 }),
        (DepthSource::Both(&depth, good), Mismatch { texture: [8, 8, 1], buffer: [8, 8, 4] }),
    ];
    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    gpu::build(&mut pyramid, &view_of(target_descriptor([16, 16], 4)));
    for (source, error) in cases {
        assert_eq!(gpu::submit(|encoder| pyramid.build(encoder, source)), Err(error));
        assert_eq!((pyramid.size(), pyramid.is_built()), ([8, 8], true));
    }
}
