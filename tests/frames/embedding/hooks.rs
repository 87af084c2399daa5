//! The host draws into frames.

use std::sync::mpsc;

use mastaba::{
    Error, SceneFrame, Transform, UiFrame,
    glam::{DVec3, Vec4},
};

use super::{inline::Host, *};
use crate::rig::{GPU, Path, Rig, assert_same_pixels};

/// Draws a triangle of one colour, given in clip space.
fn draw_triangle(
    gpu: &Gpu,
    pass: &mut wgpu::RenderPass<'_>,
    corners: [Vec4; 3],
    color: Vec4,
    in_scene: bool,
) {
    let [a, b, c, color] = [corners[0], corners[1], corners[2], color]
        .map(|v| format!("vec4f({:?}, {:?}, {:?}, {:?})", v.x, v.y, v.z, v.w));
    let source = format!(
        "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{ return array({a}, {b}, {c})[i]; }}
         @fragment fn pixel() -> @location(0) vec4f {{ return {color}; }}"
    );
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let format = if in_scene { SceneFrame::COLOR_FORMAT } else { UiFrame::FORMAT };
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() };
    pass.set_pipeline(&gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: in_scene.then(|| wgpu::DepthStencilState {
            format: SceneFrame::DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    }));
    pass.draw(0..3, 0..1);
}

#[test]
fn a_scene_hook_draws_between_near_and_far_surfaces_and_costs_nothing_once_cleared() {
    for mut rig in Rig::each(WIDTH, HEIGHT) {
        let origin = DVec3::new(1e7, 0.0, 0.0);
        rig.place(rig.camera, Transform::at(origin).looking_at(origin + DVec3::X));
        rig.spawn_box(origin + DVec3::new(4.9, 0.0, 0.0), [0.1, 1.0, 1.0], RED);
        rig.spawn_box(origin + DVec3::new(5.1, 0.0, 0.0), [0.1, 3.0, 3.0], GREEN);
        let plain = rig.render();

        rig.renderer.set_scene_hook((), move |(), mut frame| {
            let corners = [[5.0, -50.0, -50.0], [5.0, -50.0, 50.0], [5.0, 50.0, 0.0]].map(|corner| {
                frame.clip_from_world * (origin + DVec3::from(corner) - frame.eye).as_vec3().extend(1.0)
            });
            draw_triangle(frame.gpu, &mut frame.render_pass(), corners, BLUE.extend(1.0), true);
        });
        let hooked = rig.render().image;
        assert_eq!([32, 41, 63].map(|x| plain.image.pixel(x, 24)), [RED, GREEN, BLACK].map(bytes));
        assert_eq!([32, 41, 63].map(|x| hooked.pixel(x, 24)), [RED, BLUE, BLUE].map(bytes));

        rig.renderer.clear_scene_hook();
        let cleared = rig.render();
        assert_same_pixels(&plain.image, &cleared.image);
        assert_eq!(plain.stats.gpu_memory_bytes, cleared.stats.gpu_memory_bytes);
    }
}

#[test]
fn a_ui_hook_reaches_the_target_and_does_not_build_up_where_no_camera_paints() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    rig.world.get::<&mut mastaba::Camera>(rig.camera).unwrap().viewport.max.x = 0.5;
    let target = texture(&GPU, wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureUsages::RENDER_ATTACHMENT);
    rig.renderer.set_target(target.clone()).unwrap();
    rig.renderer.set_ui_hook((), |(), mut frame| {
        let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| Vec4::new(x, y, 0.0, 1.0));
        draw_triangle(frame.gpu, &mut frame.render_pass(), corners, RED.extend(0.2), false);
    });
    for _ in 0..3 {
        assert!(rig.render().image.pixels.iter().all(|&pixel| pixel == [51, 0, 0, 255]));
    }
    assert_eq!(read(&GPU, &target).pixel(60, 5), [51, 0, 0, 255]);
    rig.renderer.clear_ui_hook();
    assert_eq!(count(&rig.render().image, BLACK), (WIDTH * HEIGHT) as usize);
}

#[test]
fn each_frames_hook_sees_exactly_the_updates_sent_before_it_even_across_minimised_frames() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    let (tell, told) = mpsc::channel();
    let hook = rig.renderer.set_ui_hook(Vec::new(), move |sent, _| tell.send(std::mem::take(sent)).unwrap());
    for (frame, width) in [WIDTH, WIDTH, 0, 0, WIDTH, WIDTH].into_iter().enumerate() {
        rig.renderer.settings.size.x = width;
        rig.renderer.update_hook(&hook, move |sent| sent.push(frame));
        rig.renderer.submit(&mut rig.world).unwrap();
    }
    rig.renderer.shut_down().unwrap();
    assert_eq!(told.iter().collect::<Vec<_>>(), [vec![0], vec![1], vec![2, 3, 4], vec![5]]);
}

#[test]
fn a_panic_in_a_hook_is_an_error_and_a_new_renderer_draws_the_world() {
    let fault = Error::Panicked("boom".into());
    for place in ["scene", "ui", "update"] {
        let mut rig = Rig::new(Path::Floor, WIDTH, HEIGHT);
        let picture = rig.stage_and_render();
        match place {
            "scene" => drop(rig.renderer.set_scene_hook((), |(), mut frame| {
                let _open = frame.render_pass();
                panic!("boom")
            })),
            "ui" => drop(rig.renderer.set_ui_hook((), |(), _| panic!("boom"))),
            _ => {
                let hook = rig.renderer.set_ui_hook((), |(), _| {});
                rig.renderer.update_hook(&hook, |()| panic!("boom"));
            }
        }
        assert_eq!(rig.renderer.capture(&mut rig.world).as_ref(), Err(&fault));
        rig.assert_stopped_and_replaceable(&fault, &picture);
    }

    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    let picture = rig.stage_and_render();
    let mut host = Host::new(&rig);
    host.renderer.set_ui_hook((), |(), _| panic!("boom"));
    assert_eq!(host.record(&mut rig.world).unwrap_err(), fault);
    assert_eq!(host.renderer.finish(), Err(fault));
    assert_same_pixels(&picture, &rig.render().image);
}
