//! Debug lines. They are clipped and projected here in f64, so that one may run to the horizon.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec2, DVec3, DVec4, Vec3};
use wgpu::LoadOp;

use crate::{
    UiFrame,
    camera::{Context, Shading},
    gpu::{Draw, DrawState, Memory, Recorder, Resources, Texture},
    scene::Table,
    shaders::{Shader, wgsl},
};

/// In one frame. This many fit the binding size that every device has.
pub(crate) const MAX_LINES: usize = 1 << 21;
/// Pixels outside the viewport within which a line can still touch it.
const MARGIN: f64 = 2.0;

pub(crate) static LINES_SHADER: Shader =
    Shader::new("lines", &[wgsl!(scene view lists samples screen viewport lines)]);

static LINES: Draw = Draw {
    shader: &LINES_SHADER,
    vertex: "line_corner",
    state: |_| DrawState {
        fragment: Some("line_pixel"),
        color: Some(wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..UiFrame::FORMAT.into()
        }),
        depth: None,
        samples: 1,
    },
};

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub ends: [DVec3; 2],
    pub color: Vec3,
}

impl Line {
    /// The twelve edges of a box. `place` is given its corners, whose coordinates are 0 or 1.
    pub fn edges(place: impl Fn(DVec3) -> DVec3, color: Vec3) -> [Self; 12] {
        std::array::from_fn(|edge| {
            let [along, a, b] = [0, 1, 2].map(|step| DVec3::AXES[(edge / 4 + step) % 3]);
            let start = a * (edge & 1) as f64 + b * (edge >> 1 & 1) as f64;
            Self { ends: [place(start), place(start + along)], color }
        })
    }

    /// The part that is in view, if any.
    fn on_screen(&self, eye: DVec3, clip_from_world: DMat4, size: DVec2) -> Option<ScreenLine> {
        let [a, b] = self.ends.map(|end| clip_from_world * (end - eye).extend(1.0));
        let reach = 1.0 + 2.0 * MARGIN / size;
        let room = |p: DVec4| {
            [
                reach.x * p.w + p.x,
                reach.x * p.w - p.x,
                reach.y * p.w + p.y,
                reach.y * p.w - p.y,
                p.w - p.z,
                p.z,
            ]
        };
        let (mut from, mut to) = (0f64, 1f64);
        for (a, b) in room(a).into_iter().zip(room(b)) {
            match (a < 0.0, b < 0.0) {
                (true, true) => return None,
                (true, false) => from = from.max(a / (a - b)),
                (false, true) => to = to.min(a / (a - b)),
                (false, false) => {}
            }
        }
        let ends = [from, to].map(|along| {
            let point = a.lerp(b, along).project();
            (DVec2::new(1.0 + point.x, 1.0 - point.y) * 0.5 * size).extend(point.z).as_vec3()
        });
        (from <= to && ends.iter().all(|end| end.is_finite()))
            .then(|| ScreenLine { ends: ends.map(Into::into), color: self.color.into() })
    }
}

/// `Line` in `lines.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ScreenLine {
    ends: [[f32; 3]; 2],
    color: [f32; 3],
}

pub(crate) struct Lines {
    in_view: Vec<ScreenLine>,
    table: Table,
}

impl Lines {
    pub fn new(memory: &Memory) -> Self {
        Self { in_view: Vec::new(), table: Table::new(memory, "lines") }
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context<'_>,
        own: impl Iterator<Item = Line>,
    ) {
        let (lens, size) = (context.request.lens, context.area.size.as_dvec2());
        let clip_from_world = lens.clip_from_world(context.request.size).as_dmat4();
        let lines = context.shot.lines.iter().copied().chain(own);
        self.in_view.clear();
        self.in_view.extend(lines.filter_map(|line| line.on_screen(lens.eye, clip_from_world, size)));
        self.table.reserve(recorder, size_of_val(&*self.in_view) as u64);
        recorder.write(&self.table, 0, &self.in_view);
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>, picture: &Texture) {
        if self.in_view.is_empty() {
            return;
        }
        recorder.begin("lines");
        let mut pass = recorder.render_pass(Some((&picture.view, LoadOp::Load)), None);
        let (corner, size) = (shading.camera.area.corner.as_vec2(), shading.camera.area.size.as_vec2());
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        let resources: [&dyn Resources; 2] = [&("lines", &*self.table), &shading];
        recorder.bind(&mut pass, &LINES, LINES_SHADER.narrow(shading.variant()), &resources);
        pass.draw(0..6 * self.in_view.len() as u32, 0..1);
    }
}
