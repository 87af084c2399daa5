//! From a glTF primitive to a [`Mesh`].

use glam::{Vec3, Vec4};
use mastaba_systems::{Mesh, MorphTarget, Topology};

use super::{
    codes::*,
    error::{Result, invalid},
    reader::{Floats, Reader},
    schema::{Attributes, Draco, Int, Primitive},
    tangents,
    vertices::Vertices,
};

/// All that decides a mesh. Primitives that agree in it share one, whatever their materials.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Geometry<'a> {
    attributes: &'a Attributes,
    targets: &'a [Attributes],
    indices: Option<Int>,
    mode: usize,
    draco: Option<&'a Draco>,
    /// The set of coordinates that tangents must be made for.
    tangents_along: Option<usize>,
}

impl<'a> Geometry<'a> {
    /// `None` for a primitive without positions, which glTF says to skip.
    pub fn of(primitive: &'a Primitive, normal_map_uv_set: Option<usize>) -> Option<Self> {
        let Primitive { attributes, targets, indices, mode, extensions, .. } = primitive;
        let has = |name: &str| attributes.contains_key(name);
        let mode = mode.map_or(TRIANGLES, |mode| mode.0);
        let lacks_tangents = mode >= TRIANGLES && !(has("TANGENT") && has("NORMAL"));
        let tangents_along =
            normal_map_uv_set.filter(|set| lacks_tangents && has(&format!("TEXCOORD_{set}")));
        let draco = extensions.draco.as_ref();
        has("POSITION").then_some(Self {
            attributes,
            targets,
            indices: *indices,
            mode,
            draco,
            tangents_along,
        })
    }

    pub fn decode(&self, reader: &Reader) -> Result<Mesh> {
        let vertices = Vertices::new(reader, self.attributes, self.draco)?;
        let mode = if vertices.is_draco() { TRIANGLES } else { self.mode };
        let (topology, mut indices) = to_list(mode, vertices.indices(self.indices)?)?;
        let mut picker = Picker { reader, kept: keep_used(&mut indices, vertices.count) };
        let mut mesh = Mesh { topology, ..Mesh::default() };

        let (positions, normals) = (vertices.attribute("POSITION")?, vertices.attribute("NORMAL")?);
        let unit = |normal| Vec3::from(normal).normalize_or(Vec3::Z);
        if let Some(set) = self.tangents_along.filter(|_| !indices.is_empty()) {
            let uvs = picker.pick(&vertices.attribute(&format!("TEXCOORD_{set}"))?, Into::into)?;
            reader.source.reserve(indices.len(), tangents::BYTES_PER_CORNER)?;
            let (positions, normals) = (picker.pick(&positions, Into::into)?, picker.pick(&normals, unit)?);
            let frames = tangents::generate(&mut indices, &positions, &normals, &uvs);
            picker.kept = frames.sources.iter().map(|&vertex| picker.kept[vertex as usize]).collect();
            (mesh.normals, mesh.tangents) = (frames.normals, frames.tangents);
        } else if normals.len() > 0 {
            mesh.normals = picker.pick(&normals, unit)?;
            let tangent =
                |[x, y, z, w]: [f32; 4]| Vec3::new(x, y, z).normalize_or(Vec3::X).extend(1f32.copysign(w));
            mesh.tangents = picker.pick(&vertices.attribute("TANGENT")?, tangent)?;
        }
        mesh.indices = indices;
        mesh.positions = picker.pick(&positions, Into::into)?;
        for (uvs, name) in mesh.uvs.iter_mut().zip(["TEXCOORD_0", "TEXCOORD_1"]) {
            *uvs = picker.pick(&vertices.attribute(name)?, |uv| glam::Vec2::from(uv.map(finite_or_zero)))?;
        }
        let colors = vertices.attribute("COLOR_0")?;
        mesh.colors = match colors.width {
            3 => picker.pick(&colors, |rgb| Vec3::from(rgb).extend(1.0))?,
            _ => picker.pick(&colors, Vec4::from_array)?,
        };
        (mesh.joints, mesh.weights) = influences(&vertices, &picker)?;
        for target in self.targets {
            let offsets = |name| picker.pick(&vertices.uncompressed(target, name)?, Vec3::from_array);
            let normals = if mesh.normals.is_empty() { Vec::new() } else { offsets("NORMAL")? };
            mesh.morph_targets.push(MorphTarget { positions: offsets("POSITION")?, normals });
        }
        Ok(mesh)
    }
}

/// Exporters leave NaN in the coordinates of faces that were never unwrapped.
fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

/// Copies the rows of an attribute that the mesh keeps.
struct Picker<'a> {
    reader: &'a Reader<'a>,
    kept: Vec<u32>,
}

impl Picker<'_> {
    fn pick<T, const N: usize>(&self, attribute: &Floats, make: impl Fn([f32; N]) -> T) -> Result<Vec<T>> {
        let rows = attribute.rows()?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        self.reader.source.reserve(self.kept.len(), size_of::<T>())?;
        Ok(self.kept.iter().map(|&vertex| make(rows[vertex as usize])).collect())
    }
}

/// Unrolls strips, fans and loops, and drops an unfinished last element.
fn to_list(mode: usize, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    Ok(match mode {
        POINTS => (Topology::Points, indices),
        LINES => (Topology::Lines, indices.as_chunks::<2>().0.concat()),
        LINE_STRIP | LINE_LOOP => {
            if mode == LINE_LOOP && indices.len() > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        TRIANGLES => {
            indices.truncate(indices.len() / 3 * 3);
            (Topology::Triangles, indices)
        }
        TRIANGLE_STRIP => {
            let wind = |(n, &[a, b, c]): (usize, &[u32; 3])| if n % 2 == 0 { [a, b, c] } else { [a, c, b] };
            (Topology::Triangles, indices.array_windows().enumerate().flat_map(wind).collect())
        }
        TRIANGLE_FAN => {
            (Topology::Triangles, indices.array_windows().flat_map(|&[_, b, c]| [b, c, indices[0]]).collect())
        }
        _ => return Err(invalid!("{mode} is not a primitive mode")),
    })
}

/// The vertices to keep. Many primitives may each index a corner of one large accessor; those are renumbered.
fn keep_used(indices: &mut [u32], vertex_count: usize) -> Vec<u32> {
    if indices.is_empty() {
        // It draws nothing, but a mesh must have a vertex.
        return (0..vertex_count.min(1) as u32).collect();
    }
    if indices.len() >= vertex_count {
        return (0..vertex_count as u32).collect();
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
    used
}

/// Each vertex's four heaviest joints out of up to eight, with weights that sum to 1.
fn influences(vertices: &Vertices, picker: &Picker) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
    let read = |name| picker.pick(&vertices.attribute(name)?, |row: [f32; 4]| row);
    let sets = [(read("JOINTS_0")?, read("WEIGHTS_0")?), (read("JOINTS_1")?, read("WEIGHTS_1")?)];
    let heaviest = |vertex: usize| {
        let mut all = [(0, 0.0); 8];
        for (pairs, (joints, weights)) in all.chunks_mut(4).zip(&sets) {
            let (Some(joints), Some(weights)) = (joints.get(vertex), weights.get(vertex)) else { continue };
            // A joint without weight may be any number, and is left at 0.
            for lane in (0..4).filter(|&lane| weights[lane] > 0.0) {
                pairs[lane] = (joints[lane] as u16, weights[lane]);
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let weights = Vec4::from_array(std::array::from_fn(|lane| all[lane].1));
        let sum = weights.element_sum();
        (std::array::from_fn(|lane| all[lane].0), if sum > 0.0 { weights / sum } else { Vec4::X })
    };
    Ok((0..sets[0].0.len().min(sets[0].1.len())).map(heaviest).unzip())
}
