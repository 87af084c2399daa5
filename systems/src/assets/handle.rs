use std::{fmt, hash, marker::PhantomData};

use crate::{Material, Mesh, Texture};

/// Names an asset in an [`Assets`](crate::Assets) store. It is a plain value: dropping it frees nothing, and once the
/// asset is removed it names nothing ever again.
pub struct Handle<T> {
    pub(crate) index: u32,
    pub(crate) generation: u32,
    kind: PhantomData<fn() -> T>,
}

/// As a component, the shape that an entity is drawn with.
pub type MeshHandle = Handle<Mesh>;
/// As a component, the surface that an entity is drawn with.
pub type MaterialHandle = Handle<Material>;
/// Names a texture for a material.
pub type TextureHandle = Handle<Texture>;

impl<T> Handle<T> {
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation, kind: PhantomData }
    }
}

// Written out because deriving would demand each trait of `T`.
impl<T> Copy for Handle<T> {}
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Handle<T> {}
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.generation) == (other.index, other.generation)
    }
}
impl<T> hash::Hash for Handle<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        (self.index, self.generation).hash(state);
    }
}
impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}
