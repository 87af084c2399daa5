//! The node tree, and the cameras, lights and instances on it.

use std::{
    collections::BTreeSet,
    f32::consts::{FRAC_PI_2, FRAC_PI_4, PI},
};

use glam::{DAffine3, DMat4, Quat, Vec3, Vec4};
use mastaba_systems::{
    Lamp, Projection, Spot, Sun, Transform,
    limits::{MAX_DEPTH, MAX_INSTANCES},
};

use super::{
    error::{Result, at_most, ensure, invalid},
    reader::{Floats, Reader},
    schema::{self as json, Document, Int},
};
use crate::instances::without_shear;

/// A file's nodes, checked to form trees.
pub struct Hierarchy {
    /// Every node, parents first. The scene's come first, in the file's depth-first order.
    pub order: Vec<usize>,
    /// How many of those are in the scene.
    pub in_scene: usize,
    pub parents: Vec<Option<usize>>,
    pub transforms: Vec<Transform>,
}

impl Hierarchy {
    pub fn new(document: &Document, scene: Option<usize>, warnings: &mut BTreeSet<String>) -> Result<Self> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                child.pick(nodes, "node")?;
                let first = parents[child.0].replace(parent);
                ensure!(first.is_none(), "node {} is a child twice over, or part of a cycle", child.0);
            }
        }
        let chosen = scene.map(Int).or(document.scene).map(|scene| scene.pick(&document.scenes, "scene"));
        let roots = chosen.transpose()?.or(document.scenes.first()).map_or(&[][..], |scene| &scene.nodes);

        let mut walk = Walk { nodes, order: Vec::new(), seen: vec![false; nodes.len()] };
        for &root in roots {
            root.pick(nodes, "node")?;
            ensure!(
                parents[root.0].is_none(),
                "node {} is both a root and a child, or part of a cycle",
                root.0
            );
            walk.descend(root.0)?;
        }
        let in_scene = walk.order.len();
        (0..nodes.len()).filter(|&node| parents[node].is_none()).try_for_each(|root| walk.descend(root))?;
        if let Some(node) = walk.seen.iter().position(|seen| !seen) {
            return Err(invalid!("node {node} is part of a cycle, or hangs from one"));
        }
        let transforms = nodes.iter().enumerate().map(|(index, node)| transform(index, node, warnings));
        Ok(Self { order: walk.order, in_scene, parents, transforms: transforms.collect::<Result<_>>()? })
    }

    /// The nodes of the scene.
    pub fn scene(&self) -> &[usize] {
        &self.order[..self.in_scene]
    }

    /// Marks the ancestors of every marked node.
    pub fn mark_ancestors(&self, marks: &mut [bool]) {
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.parents[node] {
                marks[parent] |= marks[node];
            }
        }
    }

    /// Marks the descendants of every marked node.
    pub fn mark_descendants(&self, marks: &mut [bool]) {
        for &node in &self.order {
            marks[node] |= self.parents[node].is_some_and(|parent| marks[parent]);
        }
    }

    /// Each node's matrix to the model's root, at rest.
    pub fn matrices(&self) -> Vec<DAffine3> {
        let mut matrices = vec![DAffine3::IDENTITY; self.parents.len()];
        for &node in &self.order {
            let local = self.transforms[node].to_affine();
            matrices[node] = self.parents[node].map_or(local, |parent| matrices[parent] * local);
        }
        matrices
    }

    /// Refuses too many instances from the JSON alone, before anything is decoded.
    pub fn check_instance_count(&self, document: &Document) -> Result<()> {
        let mut total = 0_u64;
        for node in self.scene().iter().map(|&node| &document.nodes[node]) {
            let Some(mesh) = node.mesh else { continue };
            let primitives = mesh.pick(&document.meshes, "mesh")?.primitives.len() as u64;
            total =
                total.saturating_add(primitives.saturating_mul(copies(document, node)?.unwrap_or(1) as u64));
        }
        at_most(total, MAX_INSTANCES as u64, "instances")
    }
}

/// Depth first, with a stack of its own so that a deep tree cannot overflow the thread's.
struct Walk<'a> {
    nodes: &'a [json::Node],
    order: Vec<usize>,
    seen: Vec<bool>,
}

impl Walk<'_> {
    fn descend(&mut self, root: usize) -> Result<()> {
        let mut stack = Vec::from_iter((!self.seen[root]).then_some((root, 1)));
        while let Some((node, depth)) = stack.pop() {
            at_most(depth, MAX_DEPTH as u64, "levels of nodes")?;
            self.seen[node] = true;
            self.order.push(node);
            stack.extend(self.nodes[node].children.iter().rev().map(|child| (child.0, depth + 1)));
        }
        Ok(())
    }
}

fn transform(index: usize, node: &json::Node, warnings: &mut BTreeSet<String>) -> Result<Transform> {
    let transform = match &node.matrix {
        Some(matrix) => {
            let matrix = DAffine3::from_mat4(DMat4::from_cols_array(matrix));
            without_shear(matrix).unwrap_or_else(|| {
                warnings.insert("the shear in a node's matrix is left out; glTF does not allow any".into());
                Transform::from_affine(matrix)
            })
        }
        None => Transform {
            translation: node.translation.into(),
            rotation: node.rotation.map_or(Quat::IDENTITY, unit_rotation),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    ensure!(transform.to_affine().is_finite(), "node {index} has a transform that is not finite");
    Ok(transform)
}

fn unit_rotation(xyzw: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(xyzw).normalize_or(Vec4::W))
}

/// How many times EXT_mesh_gpu_instancing draws a node's mesh, if the node uses it.
fn copies(document: &Document, node: &json::Node) -> Result<Option<usize>> {
    let mut count = None;
    for accessor in node.extensions.instancing.attributes.values() {
        let own = accessor.pick(&document.accessors, "accessor")?.count.0;
        ensure!(*count.get_or_insert(own) == own, "a node's instance attributes differ in their counts");
    }
    Ok(count)
}

/// Where EXT_mesh_gpu_instancing puts the copies of a node's mesh, relative to the node.
pub struct Placements {
    count: usize,
    translations: Floats,
    rotations: Floats,
    scales: Floats,
}

impl Placements {
    pub fn of(reader: &Reader, node: &json::Node) -> Result<Option<Self>> {
        let Some(count) = copies(reader.document, node)? else { return Ok(None) };
        let read = |name: &str, width| {
            let Some(&accessor) = node.extensions.instancing.attributes.get(name) else {
                return Ok(Floats::default());
            };
            let floats = reader.floats(accessor)?;
            ensure!(floats.width == width, "an instance's {name} must have {width} components");
            ensure!(
                floats.values.iter().all(|value| value.is_finite()),
                "an instance's {name} is not finite"
            );
            Ok(floats)
        };
        let (translations, rotations, scales) =
            (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
        Ok(Some(Self { count, translations, rotations, scales }))
    }

    /// Without any placements, a mesh is drawn once, at its node.
    pub fn iter(this: Option<&Self>) -> impl ExactSizeIterator<Item = Transform> {
        fn row<const N: usize>(floats: &Floats, index: usize) -> Option<[f32; N]> {
            floats.values.as_chunks().0.get(index).copied()
        }
        (0..this.map_or(1, |this| this.count)).map(move |index| {
            this.map_or(Transform::IDENTITY, |this| Transform {
                translation: row(&this.translations, index).map_or(Vec3::ZERO, Vec3::from_array).as_dvec3(),
                rotation: row(&this.rotations, index).map_or(Quat::IDENTITY, unit_rotation),
                scale: row(&this.scales, index).map_or(Vec3::ONE, Vec3::from_array),
            })
        })
    }
}

#[derive(Clone, Copy)]
pub enum Light {
    Sun(Sun),
    Lamp(Lamp),
}

pub fn light(document: &Document, index: Int) -> Result<Light> {
    let light = index.pick(&document.extensions.punctual.lights, "light")?;
    let (color, intensity) = (light.color.map_or(Vec3::ONE, Vec3::from), light.intensity.unwrap_or(1.0));
    let sound = (color * intensity).is_finite() && color.min_element().min(intensity) >= 0.0;
    ensure!(sound, "light {} is negative or not finite", index.0);
    let range = light.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY);
    let lamp = Lamp { color, ..Lamp::point(intensity, range) };
    let outer_angle = light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(f32::EPSILON, FRAC_PI_2);
    let spot = Spot { inner_angle: light.spot.inner_cone_angle.clamp(0.0, outer_angle), outer_angle };
    match light.kind.as_str() {
        "directional" => Ok(Light::Sun(Sun { color, illuminance: intensity })),
        "point" => Ok(Light::Lamp(lamp)),
        "spot" => Ok(Light::Lamp(Lamp { spot: Some(spot), ..lamp })),
        other => Err(invalid!("{other:?} is not a type of light")),
    }
}

pub fn projection(document: &Document, index: Int) -> Result<Projection> {
    let camera = index.pick(&document.cameras, "camera")?;
    match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _)
            if lens.yfov > 0.0 && lens.yfov < PI && lens.znear > 0.0 && lens.znear.is_finite() =>
        {
            Ok(Projection::Perspective { vertical_fov: lens.yfov, near: lens.znear })
        }
        (None, Some(lens)) if lens.ymag.is_normal() && (0.0..lens.zfar).contains(&lens.znear) => {
            Ok(Projection::Orthographic { height: 2.0 * lens.ymag.abs(), near: lens.znear, far: lens.zfar })
        }
        _ => Err(invalid!("camera {} has no lens that can show anything", index.0)),
    }
}
