//! The WGSL occlusion tests against brute force: they never hide what shows, and they do hide.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::camera::rh::{proj::directx, view::look_to_mat4};
use glam::{DVec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use mastaba::{DepthPyramid, DepthSource, Reduction};

use crate::depth::{Depth, rasterise};
use crate::gpu;

/// How far the rasteriser may move a vertex, in pixels.
const SNAP: f32 = 1.0 / 256.0;
const WALL: f32 = 0.5;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Rect {
    uv_min: Vec2,
    uv_max: Vec2,
    depth: f32,
    padding: f32,
}

impl Rect {
    fn new(uv_min: Vec2, uv_max: Vec2, depth: f32) -> Self {
        Self { uv_min, uv_max, depth, padding: 0.0 }
    }

    /// Whether it touches a pixel once it has grown by `margin` pixels.
    fn touches(&self, pixel: UVec2, size: UVec2, margin: f32) -> bool {
        let [low, high] = [self.uv_min, self.uv_max].map(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE).as_dvec2());
        let (pixel, size, margin) = (pixel.as_dvec2(), size.as_dvec2(), f64::from(margin));
        (low * size - margin).cmple(pixel + 1.0).all() && (high * size + margin).cmpge(pixel).all()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct OrientedBox {
    clip_from_world: Mat4,
    center: Vec4,
    half_axes: [Vec4; 3],
}

impl OrientedBox {
    fn new(clip_from_world: Mat4, center: Vec3, half_axes: Mat3) -> Self {
        let half_axes = [0, 1, 2].map(|axis| half_axes.col(axis).extend(0.0));
        Self { clip_from_world, center: center.extend(1.0), half_axes }
    }

    /// Whether any of a 5 x 5 x 5 lattice of its points would pass the depth test.
    fn shows(&self, depth: &Depth) -> bool {
        (0..125).any(|point| {
            let steps = [point % 5, point / 5 % 5, point / 25].map(|step| f64::from(step) / 2.0 - 1.0);
            let offsets = self.half_axes.iter().zip(steps).map(|(axis, step)| axis.as_dvec4() * step);
            let clip = self.clip_from_world.as_dmat4() * offsets.fold(self.center.as_dvec4(), |a, b| a + b);
            let ndc = clip.truncate() / clip.w;
            if clip.w <= 0.0 || ndc.x.abs() >= 1.0 || ndc.y.abs() >= 1.0 {
                return false;
            }
            let pixel =
                ((DVec2::new(ndc.x, -ndc.y) * 0.5 + 0.5) * UVec2::from(depth.size).as_dvec2()).as_uvec2();
            depth.pixel(pixel.x, pixel.y).iter().any(|&sample| ndc.z >= f64::from(sample))
        })
    }
}

fn query_pipeline(fields: &str, call: &str) -> wgpu::ComputePipeline {
    gpu::compute_pipeline(&format!(
        "{}
        struct Query {{ {fields} }}
        @group(0) @binding(0) var pyramid: texture_2d<f32>;
        @group(0) @binding(1) var<storage> queries: array<Query>;
        @group(0) @binding(2) var<storage, read_write> answers: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&queries) {{
                let q = queries[id.x];
                answers[id.x] = u32({call});
            }}
        }}",
        DepthPyramid::OCCLUSION_WGSL
    ))
}

static RECTS: LazyLock<wgpu::ComputePipeline> = LazyLock::new(|| {
    query_pipeline("low: vec2f, high: vec2f, depth: f32", "rect_is_occluded(pyramid, q.low, q.high, q.depth)")
});
static BOXES: LazyLock<wgpu::ComputePipeline> = LazyLock::new(|| {
    query_pipeline(
        "clip: mat4x4f, center: vec3f, axes: mat3x3f",
        "box_is_occluded(pyramid, q.clip, q.center, q.axes)",
    )
});

fn occluded<Q: Pod>(pipeline: &wgpu::ComputePipeline, pyramid: &DepthPyramid, queries: &[Q]) -> Vec<bool> {
    let count = queries.len() as u32;
    let (queries, answers) = (gpu::upload(queries), gpu::zeroed(count));
    let view = wgpu::BindingResource::TextureView(pyramid.view().unwrap());
    gpu::dispatch(
        pipeline,
        &[view, queries.as_entire_binding(), answers.as_entire_binding()],
        [count.div_ceil(64), 1],
    );
    gpu::download::<u32>(&answers).into_iter().map(|answer| answer != 0).collect()
}

fn pyramid_of<'a>(source: impl Into<DepthSource<'a>>) -> DepthPyramid {
    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    gpu::build(&mut pyramid, source);
    pyramid
}

/// A 4x wall with one sample missing.
fn pierced_wall(size: UVec2, depth: f32, hole: UVec2, sample: u32) -> Depth {
    let mut wall = Depth::from_fn(size.into(), 4, || depth);
    wall.values[((hole.y * size.x + hole.x) * 4 + sample) as usize] = 0.0;
    wall
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn signed(rng: &mut Rng) -> Vec3 {
    Vec3::from([0; 3].map(|_| rng.f32() * 2.0 - 1.0))
}

/// A rectangle behind the wall, with the hole at an edge, at a corner, inside, or some way off.
fn rect_near(rng: &mut Rng, hole: UVec2, size: UVec2) -> Rect {
    let [x, y] = [0, 1].map(|axis| {
        let power = (1 << rng.u32(..=size.max_element().ilog2())) as f32;
        let anything = rng.f32() * power;
        let side = pick(rng, &[power - 0.01, power, power + 0.01, anything, 0.0]);
        let (inside, nearby) = (0.5 - rng.f32() * side, (rng.f32() * 5.0 - 3.0) * (side + 2.0));
        let grazing = 0.9 * SNAP;
        let start = hole[axis] as f32
            + pick(rng, &[1.0 + grazing, -side - grazing, 0.5 - side / 2.0, inside, nearby]);
        Vec2::new(start, start + side) / size[axis] as f32
    });
    Rect::new(Vec2::new(x[0], y[0]), Vec2::new(x[1], y[1]), WALL.next_down())
}

#[test]
fn one_open_sample_shows_every_rectangle_over_it_and_none_far_from_it() {
    let mut rng = Rng::with_seed(7);
    for (size, stride) in [([37, 23], 1), ([1, 64], 1), ([256, 256], 17), ([511, 187], 30)] {
        let size = UVec2::from(size);
        let mut hidden = 0;
        for step in (0..size.max_element()).step_by(stride) {
            let hole = UVec2::splat(step) % size;
            let pyramid = pyramid_of(pierced_wall(size, WALL, hole, step % 4).upload(2).source());
            let rects: Vec<_> = (0..2000).map(|_| rect_near(&mut rng, hole, size)).collect();
            for (rect, occluded) in rects.iter().zip(occluded(&RECTS, &pyramid, &rects)) {
                // A texel that is read is at most 2/3 of the rectangle long. Odd sizes spread it further.
                let longest = ((rect.uv_max - rect.uv_min) * size.as_vec2()).max_element();
                let reach = if size == UVec2::splat(256) {
                    (longest / 1.5).max(2.0) + 0.05
                } else {
                    2.0 * longest + 6.0
                };
                if occluded {
                    assert!(!rect.touches(hole, size, SNAP), "{rect:?} shows at {hole} of {size}");
                } else {
                    assert!(rect.touches(hole, size, reach), "{rect:?} is far from {hole} of {size}");
                }
                hidden += usize::from(occluded);
            }
        }
        assert!(hidden > 1000, "only {hidden} hidden at {size}");
    }
}

#[test]
fn only_what_is_strictly_behind_is_hidden_and_never_a_nan() {
    let pyramid = pyramid_of(Depth::from_fn([37, 23], 1, || WALL).upload(1).source());
    let (low, high, behind) = (Vec2::splat(0.25), Vec2::splat(0.75), WALL.next_down());
    let cases = [
        (Rect::new(low, high, behind), true),
        (Rect::new(Vec2::NEG_INFINITY, Vec2::INFINITY, behind), true),
        (Rect::new(low, high, WALL), false),
        (Rect::new(low, high, f32::NAN), false),
        (Rect::new(low.with_x(f32::NAN), high, behind), false),
        (Rect::new(low, high.with_y(f32::NAN), behind), false),
    ];
    assert_eq!(occluded(&RECTS, &pyramid, &cases.map(|case| case.0)), cases.map(|case| case.1));

    for projection in projections(1.0) {
        let hidden = OrientedBox::new(projection, Vec3::new(0.0, 0.0, -900.0), Mat3::IDENTITY);
        assert_eq!(occluded(&BOXES, &pyramid, &[hidden]), [true]);
        let used_fields = (0..32).filter(|field| *field < 16 || field % 4 != 3);
        let spoil = |field: usize| {
            let mut spoiled = [hidden];
            bytemuck::cast_slice_mut(&mut spoiled)[field] = f32::NAN;
            spoiled[0]
        };
        assert_eq!(occluded(&BOXES, &pyramid, &used_fields.map(spoil).collect::<Vec<_>>()), [false; 28]);
    }
}

#[test]
fn a_pyramid_that_is_not_built_yet_hides_nothing() {
    let mut pyramid = gpu::pyramid(Reduction::Farthest);
    pyramid.prepare(Depth::from_fn([37, 23], 1, || WALL).upload(1).source()).unwrap();
    let rects = [0.25, 0.0, -1.0].map(|depth| Rect::new(Vec2::ZERO, Vec2::ONE, depth));
    assert_eq!(occluded(&RECTS, &pyramid, &rects), [false; 3]);
}

/// Reverse-Z perspective and orthographic projections. The second sees `half_height` up and down.
fn projections(half_height: f32) -> [Mat4; 2] {
    let half_width = half_height * 1.5;
    [
        directx::perspective_infinite_reverse(1.0, 1.5, 0.1),
        directx::orthographic(-half_width, half_width, -half_height, half_height, 1000.0, 0.0),
    ]
}

fn depth_at(projection: Mat4, distance: f32) -> f32 {
    projection.project_point3(Vec3::NEG_Z * distance).z
}

/// Sheared boxes of all sizes, some flat, some reaching behind the eye. Half have a corner or their middle
/// on the line of sight through `through`, which is in normalised device coordinates.
fn random_box(rng: &mut Rng, projection: Mat4, view: Mat4, through: Vec2) -> OrientedBox {
    let distance = 2f32.powf(2.0 + rng.f32() * 6.0);
    let anywhere = signed(rng).truncate() * 1.1;
    let place = pick(rng, &[through, anywhere]).extend(depth_at(projection, distance));
    let point = (projection * view).as_dmat4().inverse().project_point3(place.as_dvec3()).as_vec3();
    let scale = distance * 2f32.powf(1.0 - rng.f32() * 14.0);
    let [x, y, z] = [1.0, 1.0, pick(rng, &[0.0, 1.0])].map(|length| signed(rng) * length * scale);
    let half_axes = Mat3::from_cols(x, y, z);
    let corner = signed(rng).signum();
    OrientedBox::new(projection * view, point - half_axes * pick(rng, &[corner, Vec3::ZERO]), half_axes)
}

#[test]
fn no_box_that_shows_is_hidden_and_many_others_are() {
    let mut rng = Rng::with_seed(8);
    let size = UVec2::new(333, 222);
    // Zoomed in at 100 km, rounding moves a box by whole pixels.
    let cameras =
        [(0.1, 20.0), (1.0, 20.0), (10.0, 20.0), (100.0, 20.0), (0.05, 1e4), (0.4, 1e5), (0.6, 1e5)];
    for (projection, offset) in
        cameras.into_iter().flat_map(|(zoom, offset)| projections(zoom).map(|p| (p, offset)))
    {
        let view = look_to_mat4(signed(&mut rng) * offset, signed(&mut rng).normalize(), Vec3::Y);
        let hole = UVec2::new(rng.u32(..size.x), rng.u32(..size.y));
        let wall = pierced_wall(size, depth_at(projection, 10.0), hole, rng.u32(..4));
        let through = ((hole.as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let boxes: Vec<_> = (0..4000).map(|_| random_box(&mut rng, projection, view, through)).collect();
        let answers = occluded(&BOXES, &pyramid_of(wall.upload(2).source()), &boxes);
        let hidden: Vec<_> =
            boxes.iter().zip(answers).filter_map(|(each, hidden)| hidden.then_some(each)).collect();
        for each in &hidden {
            assert!(!each.shows(&wall), "{each:?} shows");
        }
        assert!(hidden.len() > 100, "only {} hidden under {projection}", hidden.len());
    }
}

#[test]
fn a_box_that_reaches_the_eye_is_not_hidden() {
    let [perspective, _] = projections(1.0);
    let pyramid = pyramid_of(Depth::from_fn([37, 23], 1, || depth_at(perspective, 1.0)).upload(1).source());
    // Its near face goes from behind the wall, to w = 0, to behind the eye; then the whole box does.
    let boxes = [-7.0, -5.0, -4.0, 0.0, 5.0, 7.0]
        .map(|z| OrientedBox::new(perspective, Vec3::Z * z, Mat3::IDENTITY * 5.0));
    assert_eq!(occluded(&BOXES, &pyramid, &boxes), [true, false, false, false, false, false]);
}

#[test]
fn a_wall_never_hides_itself_however_far_from_the_origin() {
    let mut rng = Rng::with_seed(9);
    for offset in [0.0, 100.0, 100_000.0] {
        for projection in [projections(50.0); 8].concat() {
            let (eye, ahead) = (signed(&mut rng) * offset, signed(&mut rng).normalize());
            let view = look_to_mat4(eye, ahead, Vec3::Y);
            // Flat, square on and filling the view, so that only rounding separates it from its own depth.
            let half_axes =
                Mat3::from_mat4(view).transpose() * Mat3::from_diagonal(Vec3::new(200.0, 200.0, 0.0));
            let [wall, behind] = [100.0, 101.0 + offset / 1000.0]
                .map(|distance| OrientedBox::new(projection * view, eye + ahead * distance, half_axes));
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(
                |(x, y)| wall.clip_from_world * (wall.center + wall.half_axes[0] * x + wall.half_axes[1] * y),
            );
            let pyramid = pyramid_of(&rasterise([37, 23], 4, &corners));
            assert_eq!(occluded(&BOXES, &pyramid, &[wall, behind]), [false, true], "{wall:?}");
        }
    }
}
