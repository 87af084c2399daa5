//! The steps of an import: check the structure, decode what the scene uses, and only then store it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::Hash,
    sync::Arc,
};

use mastaba_systems::{Assets, Mesh};
use rayon::prelude::*;

use super::{
    container,
    error::{Result, ensure, invalid},
    geometry::Geometry,
    hierarchy::{self, Hierarchy, Placements},
    material_schema as json,
    materials::{self, ImageUse},
    model::{Content, Model, Owned, Part},
    reader::Reader,
    rigging::Rigging,
    schema::{Document, Int, Node},
    source::Source,
    views,
};

pub fn load(bytes: &[u8], source: &Source, assets: &Assets) -> Result<Model> {
    let (document, binary) = container::parse(bytes)?;
    let mut warnings: BTreeSet<_> = container::ignored_extensions(&document).collect();
    let hierarchy = Hierarchy::new(&document, source.options.scene, &mut warnings)?;
    hierarchy.check_instance_count(&document)?;
    let scene = || hierarchy.scene().iter().map(|&index| (index, &document.nodes[index]));
    let camera =
        scene().filter_map(|(index, node)| Some((index, node.camera?))).min_by_key(|&(_, camera)| camera);
    let camera =
        camera.map(|(node, camera)| hierarchy::projection(&document, camera).map(|lens| (node, lens)));
    let camera = camera.transpose()?;
    let plan = Plan::new(&document, scene().filter_map(|(_, node)| node.mesh).collect(), &mut warnings)?;

    let buffers = views::buffers(&document, binary, source)?;
    let reader = Reader::new(&document, source, views::views(&document, &buffers, source)?);
    let rigging = Rigging::new(&reader, &hierarchy)?;
    let mut contents: Vec<_> = document.nodes.iter().map(|_| Content::default()).collect();
    for (index, node) in scene() {
        contents[index] =
            content(&reader, node).map_err(|error| error.within(format_args!("node {index}")))?;
    }
    // Reversed, so that the first node of a name is the one that stays.
    let names = scene().rev().filter(|(_, node)| !node.name.is_empty());
    let names = Arc::new(names.map(|(index, node)| (node.name.clone(), index)).collect());

    let mut owned = Owned::default();
    let parts = match plan.carry_out(&reader, &contents, assets, &mut owned) {
        Ok(parts) => parts,
        Err(error) => {
            owned.remove_from(assets);
            return Err(error);
        }
    };
    let (info, warnings) = (Default::default(), warnings.into_iter().collect());
    let model = Model { hierarchy, rigging, contents, parts, names, camera, owned, info, warnings };
    Ok(Model { info: model.count(assets), ..model })
}

fn content(reader: &Reader, node: &Node) -> Result<Content> {
    node.skin.map(|skin| skin.pick(&reader.document.skins, "skin")).transpose()?;
    Ok(Content {
        mesh: node.mesh.map(|mesh| mesh.0),
        skin: node.skin.map(|skin| skin.0),
        placements: if node.mesh.is_some() { Placements::of(reader, node)? } else { None },
        light: node
            .extensions
            .light
            .as_ref()
            .map(|on| hierarchy::light(reader.document, on.light))
            .transpose()?,
    })
}

/// Distinct values, in the order in which they were first seen.
pub struct Distinct<T> {
    pub values: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    pub fn index_of(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

/// The assets that the scene uses, each listed once.
#[derive(Default)]
struct Plan<'a> {
    geometries: Distinct<Geometry<'a>>,
    /// For each geometry, the first mesh that uses it, to name in errors.
    first_users: Vec<usize>,
    /// `None` is glTF's default material.
    materials: Distinct<Option<Int>>,
    images: Distinct<ImageUse>,
    /// For each mesh, its primitives' geometries and materials.
    meshes: BTreeMap<usize, Vec<(usize, usize)>>,
}

impl<'a> Plan<'a> {
    fn new(document: &'a Document, meshes: BTreeSet<Int>, warnings: &mut BTreeSet<String>) -> Result<Self> {
        let mut plan = Self::default();
        for mesh in meshes {
            for primitive in &mesh.pick(&document.meshes, "mesh")?.primitives {
                let material = primitive.material.map(|index| index.pick(&document.materials, "material"));
                let material = material.transpose()?;
                let Some(geometry) = Geometry::of(primitive, material.and_then(materials::normal_map_uv_set))
                else {
                    warnings
                        .insert(format!("a primitive of mesh {} has no positions and is left out", mesh.0));
                    continue;
                };
                let part = (plan.geometries.index_of(geometry), plan.materials.index_of(primitive.material));
                plan.meshes.entry(mesh.0).or_default().push(part);
                plan.first_users.resize(plan.geometries.values.len(), mesh.0);
            }
        }
        for material in plan.materials.values.iter().flatten() {
            for (_, _, image) in materials::maps(document, &document.materials[material.0], warnings)? {
                plan.images.index_of(image);
            }
        }
        Ok(plan)
    }

    /// Returns the parts of each of the file's meshes. Whatever reaches the store is noted in `owned`.
    fn carry_out(
        &self,
        reader: &Reader,
        contents: &[Content],
        assets: &Assets,
        owned: &mut Owned,
    ) -> Result<Vec<Vec<Part>>> {
        let document = reader.document;
        let decode_mesh = |(geometry, user): (&Geometry, &usize)| {
            let mesh = geometry.decode(reader).and_then(|mesh| match mesh.validate() {
                Ok(()) => Ok(mesh),
                Err(error) => Err(invalid!("{error}")),
            });
            mesh.map_err(|error| error.within(format_args!("mesh {user}")))
        };
        let (meshes, images): (Result<Vec<_>>, Result<Vec<_>>) = rayon::join(
            || self.geometries.values.par_iter().zip(&self.first_users).map(decode_mesh).collect(),
            || self.images.values.par_iter().map(|&image| materials::decode_image(reader, image)).collect(),
        );
        let (meshes, images) = (meshes?, images?);
        let needs: Vec<_> =
            meshes.iter().map(|mesh| (joints_needed(mesh), !mesh.morph_targets.is_empty())).collect();
        for content in contents {
            let (Some(mesh), Some(skin)) = (content.mesh, content.skin) else { continue };
            let needed = self.meshes.get(&mesh).into_iter().flatten().map(|part| needs[part.0].0).max();
            let joints = document.skins[skin].joints.len();
            ensure!(needed <= Some(joints), "mesh {mesh} uses more joints than the {joints} of skin {skin}");
        }

        for (image, (index, _)) in images.into_iter().zip(&self.images.values) {
            owned
                .textures
                .push(assets.add_texture(image).map_err(|error| invalid!("image {}: {error}", index.0))?);
        }
        let textures = self.images.values.iter().copied().zip(owned.textures.iter().copied()).collect();
        let default = json::Material::default();
        for index in &self.materials.values {
            let material = index.map_or(&default, |index| &document.materials[index.0]);
            let added = materials::convert(document, material, &textures)
                .and_then(|material| assets.add_material(material).map_err(|error| invalid!("{error}")));
            let number = index.unwrap_or_default().0;
            owned.materials.push(added.map_err(|error| error.within(format_args!("material {number}")))?);
        }
        for mesh in meshes {
            owned.meshes.push(assets.add_mesh(mesh).map_err(|error| invalid!("{error}"))?);
        }

        let part = |&(geometry, material): &(usize, usize)| {
            let (joints, morphs) = needs[geometry];
            Part { mesh: owned.meshes[geometry], material: owned.materials[material], joints, morphs }
        };
        let parts = |mesh| self.meshes.get(&mesh).into_iter().flatten().map(part).collect();
        Ok((0..document.meshes.len()).map(parts).collect())
    }
}

fn joints_needed(mesh: &Mesh) -> usize {
    mesh.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1)
}
