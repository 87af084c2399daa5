//! The parts of glTF's JSON that the importer reads, with the defaults that the specification gives them.
//!
//! The `gltf` crate's types would round positions to `f32`, refuse an empty scene and trust indices. Here
//! nothing is trusted: an index is followed only through [`Int::pick`].

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    error::{Result, invalid},
    material_schema::{Image, Material, Sampler, Texture},
};

/// An index, count or code. JSON may spell it `3`, `3.0` or `3e0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Int(pub usize);

impl TryFrom<f64> for Int {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        // The bound keeps sums and products with small factors from overflowing.
        let fits = number.fract() == 0.0 && (0.0..=(usize::MAX >> 16) as f64).contains(&number);
        if fits {
            Ok(Self(number as usize))
        } else {
            Err(format!("{number:?} is not a valid index or count"))
        }
    }
}

impl Int {
    /// The element of `list` that this indexes; `what` names it in the error.
    pub fn pick<'a, T>(self, list: &'a [T], what: &str) -> Result<&'a T> {
        list.get(self.0).ok_or_else(|| invalid!("{what} {} does not exist: there are {}", self.0, list.len()))
    }
}

/// Accessors by attribute name.
pub type Attributes = BTreeMap<String, Int>;

/// Declares structs whose properties may all be absent.
macro_rules! optional {
    ($($item:item)*) => {
        $(#[derive(Default, serde::Deserialize)] #[serde(default, rename_all = "camelCase")] $item)*
    };
}

/// Declares structs whose properties must be present, unless they are an `Option` or have a default.
macro_rules! required {
    ($($item:item)*) => {
        $(#[derive(serde::Deserialize)] #[serde(rename_all = "camelCase")] $item)*
    };
}

pub(super) use {optional, required};

optional! {
    pub struct Document {
        pub asset: Option<Asset>,
        pub extensions_used: Vec<String>,
        pub extensions_required: Vec<String>,
        pub scene: Option<Int>,
        pub scenes: Vec<Scene>,
        pub nodes: Vec<Node>,
        pub meshes: Vec<Mesh>,
        pub materials: Vec<Material>,
        pub textures: Vec<Texture>,
        pub images: Vec<Image>,
        pub samplers: Vec<Sampler>,
        pub accessors: Vec<Accessor>,
        pub buffer_views: Vec<BufferView>,
        pub buffers: Vec<Buffer>,
        pub cameras: Vec<Camera>,
        pub skins: Vec<Skin>,
        pub animations: Vec<Animation>,
        pub extensions: DocumentExtensions,
    }

    pub struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub punctual: Lights,
    }

    pub struct Lights {
        pub lights: Vec<Light>,
    }

    pub struct Scene {
        pub nodes: Vec<Int>,
    }

    pub struct Node {
        pub name: String,
        pub children: Vec<Int>,
        pub matrix: Option<Box<[f64; 16]>>,
        pub translation: [f64; 3],
        pub rotation: Option<[f32; 4]>,
        pub scale: Option<[f32; 3]>,
        pub mesh: Option<Int>,
        pub skin: Option<Int>,
        pub camera: Option<Int>,
        pub weights: Option<Vec<f32>>,
        pub extensions: NodeExtensions,
    }

    pub struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub light: Option<NodeLight>,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        pub instancing: Instancing,
    }

    pub struct Instancing {
        pub attributes: Attributes,
    }

    pub struct Mesh {
        pub primitives: Vec<Primitive>,
        pub weights: Vec<f32>,
    }

    pub struct Primitive {
        pub attributes: Attributes,
        pub indices: Option<Int>,
        pub material: Option<Int>,
        pub mode: Option<Int>,
        pub targets: Vec<Attributes>,
        pub extensions: PrimitiveExtensions,
    }

    pub struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        pub draco: Option<Draco>,
    }

    pub struct BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: MeshoptBuffer,
    }

    pub struct MeshoptBuffer {
        pub fallback: bool,
    }

    pub struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: Option<MeshoptView>,
    }

    pub struct Camera {
        pub perspective: Option<Perspective>,
        pub orthographic: Option<Orthographic>,
    }

    pub struct Cone {
        pub inner_cone_angle: f32,
        pub outer_cone_angle: Option<f32>,
    }

    pub struct Skin {
        pub joints: Vec<Int>,
        pub inverse_bind_matrices: Option<Int>,
    }

    pub struct Animation {
        pub name: String,
        pub channels: Vec<Channel>,
        pub samplers: Vec<AnimationSampler>,
    }
}

required! {
    pub struct Asset {
        pub version: String,
        pub min_version: Option<String>,
    }

    pub struct NodeLight {
        pub light: Int,
    }

    pub struct Light {
        #[serde(rename = "type")]
        pub kind: String,
        pub color: Option<[f32; 3]>,
        pub intensity: Option<f32>,
        pub range: Option<f32>,
        #[serde(default)]
        pub spot: Cone,
    }

    pub struct Perspective {
        pub yfov: f32,
        pub znear: f32,
    }

    pub struct Orthographic {
        pub ymag: f32,
        pub znear: f32,
        pub zfar: f32,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct Draco {
        pub buffer_view: Int,
        pub attributes: Attributes,
    }

    pub struct Buffer {
        pub uri: Option<String>,
        pub byte_length: Int,
        #[serde(default)]
        pub extensions: BufferExtensions,
    }

    pub struct BufferView {
        pub buffer: Int,
        #[serde(default)]
        pub byte_offset: Int,
        pub byte_length: Int,
        pub byte_stride: Option<Int>,
        #[serde(default)]
        pub extensions: ViewExtensions,
    }

    pub struct MeshoptView {
        pub buffer: Int,
        #[serde(default)]
        pub byte_offset: Int,
        pub byte_length: Int,
        pub byte_stride: Int,
        pub count: Int,
        pub mode: String,
        pub filter: Option<String>,
    }

    pub struct Accessor {
        pub buffer_view: Option<Int>,
        #[serde(default)]
        pub byte_offset: Int,
        pub component_type: Int,
        #[serde(default)]
        pub normalized: bool,
        pub count: Int,
        #[serde(rename = "type")]
        pub shape: String,
        pub sparse: Option<Sparse>,
    }

    pub struct Sparse {
        pub count: Int,
        pub indices: SparsePart,
        pub values: SparsePart,
    }

    pub struct SparsePart {
        pub buffer_view: Int,
        #[serde(default)]
        pub byte_offset: Int,
        #[serde(default)]
        pub component_type: Int,
    }

    pub struct Channel {
        pub sampler: Int,
        pub target: Target,
    }

    pub struct Target {
        pub node: Option<Int>,
        pub path: String,
    }

    pub struct AnimationSampler {
        pub input: Int,
        pub output: Int,
        pub interpolation: Option<String>,
    }
}
