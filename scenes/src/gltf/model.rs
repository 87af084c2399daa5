use std::{collections::HashMap, fmt, path::Path, sync::Arc};

use mastaba_systems::{
    Assets, MaterialHandle, MeshHandle, Pose, Projection, TextureHandle,
    animation::{Animator, Posed, Rig},
};

use super::{
    ImportError, Options,
    hierarchy::{Hierarchy, Light, Placements},
    load::load,
    rigging::Rigging,
    source::Source,
};
use crate::{Info, info::Tally};

/// One scene of a glTF file, loaded into an [`Assets`] store and ready to be spawned any number of times.
///
/// Loading needs no `World`, so a game can do it on any thread. Dropping a model frees none of its assets;
/// [`Model::unload`] does.
pub struct Model {
    pub(super) hierarchy: Hierarchy,
    pub(super) rigging: Rigging,
    /// By the file's node indices.
    pub(super) contents: Vec<Content>,
    /// By the file's mesh indices.
    pub(super) parts: Vec<Vec<Part>>,
    pub(super) names: Arc<HashMap<String, usize>>,
    /// The first camera's node and lens.
    pub(super) camera: Option<(usize, Projection)>,
    pub(super) owned: Owned,
    pub(super) info: Info,
    pub(super) warnings: Vec<String>,
}

/// What a node carries.
#[derive(Default)]
pub(super) struct Content {
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub placements: Option<Placements>,
    pub light: Option<Light>,
}

/// A primitive of a glTF mesh.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub mesh: MeshHandle,
    pub material: MaterialHandle,
    /// How many joints a skin must have to bend it; 0 if it has no joints.
    pub joints: usize,
    pub morphs: bool,
}

/// What a model has put into a store.
#[derive(Default)]
pub(super) struct Owned {
    pub meshes: Vec<MeshHandle>,
    pub materials: Vec<MaterialHandle>,
    pub textures: Vec<TextureHandle>,
}

impl Owned {
    /// The host may have removed some already, which is no fault.
    pub fn remove_from(self, assets: &Assets) {
        self.meshes.into_iter().for_each(|mesh| _ = assets.remove_mesh(mesh));
        self.materials.into_iter().for_each(|material| _ = assets.remove_material(material));
        self.textures.into_iter().for_each(|texture| _ = assets.remove_texture(texture));
    }
}

impl Model {
    /// Loads a `.gltf` or `.glb` file. If it is refused, nothing is left in `assets`.
    pub fn load(path: impl AsRef<Path>, assets: &Assets) -> Result<Self, ImportError> {
        Self::load_with(path, assets, Options::default())
    }

    /// Loads a file with other options than the default.
    pub fn load_with(
        path: impl AsRef<Path>,
        assets: &Assets,
        mut options: Options,
    ) -> Result<Self, ImportError> {
        let path = path.as_ref();
        options.folder = options.folder.or(path.parent().map(Into::into));
        let source = Source::new(options);
        load(&source.read(path)?, &source, assets)
    }

    /// Loads a file's bytes. It can name other files only if [`Options::folder`] is set.
    pub fn from_bytes(bytes: &[u8], assets: &Assets, options: Options) -> Result<Self, ImportError> {
        let source = Source::new(options);
        source.admit(bytes.len())?;
        load(bytes, &source, assets)
    }

    /// Frees its meshes, materials and textures. Entities that still use them are no longer drawn.
    pub fn unload(self, assets: &Assets) {
        self.owned.remove_from(assets);
    }

    /// What one copy draws, at rest.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// One line for each thing in the file that is left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its bones and clips.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.rigging.rig
    }

    pub(super) fn parts_of(&self, node: usize) -> &[Part] {
        self.contents[node].mesh.map_or(&[], |mesh| &self.parts[mesh])
    }

    /// What bends a part of a node, if anything does, and its pose at rest.
    pub(super) fn bending(&self, node: usize, part: &Part, at_rest: &Animator) -> Option<(Posed, Pose)> {
        let skin = self.contents[node].skin.filter(|_| part.joints > 0);
        let posed = Posed { animator: None, skin, bone: self.rigging.bones[node] };
        (skin.is_some() || part.morphs).then(|| (posed, at_rest.pose(&posed)))
    }

    pub(super) fn count(&self, assets: &Assets) -> Info {
        let (matrices, at_rest) = (self.hierarchy.matrices(), Animator::new(self.rig().clone()));
        let mut tally = Tally::new(assets);
        for &node in self.hierarchy.scene() {
            for part in self.parts_of(node) {
                let pose = self.bending(node, part, &at_rest).map(|(_, pose)| pose);
                let placements = Placements::iter(self.contents[node].placements.as_ref());
                let placements = placements.map(|placement| matrices[node] * placement.to_affine());
                tally.add(part.mesh, part.material, pose.as_ref(), placements);
            }
        }
        tally.finish(self.contents.iter().filter(|content| content.light.is_some()).count())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("info", &self.info)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
