//! Meshes, materials and textures, and the store that hands out their handles.

mod handle;
mod material;
mod mesh;
mod mesh_check;
mod shapes;
mod texture;

pub use handle::*;
pub use material::*;
pub use mesh::*;
pub use mesh_check::MeshError;
pub use texture::*;
