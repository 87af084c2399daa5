//! The components that follow an animator, and the system that serves them.

use std::cell::Cell;

use hecs::{Component, Entity, PreparedQuery, World};
use rayon::prelude::*;

use super::{AnimationError, Animator};
use crate::{Parent, Pose, Transform};

/// Fewer figures than this are not worth waking another thread for.
const BATCH: usize = 32;

/// Makes an entity's [`Transform`] that of a bone, relative to the bone's parent.
///
/// Only the parts that some clip moves are written, and only while the animator moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driven {
    /// The entity with the [`Animator`].
    pub animator: Entity,
    /// An index into its rig's bones.
    pub bone: usize,
}

/// Has an animator write an entity's [`Pose`]. [`Animator::pose`] makes the first one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Posed {
    /// The entity with the [`Animator`], if it is not this one.
    pub animator: Option<Entity>,
    /// The rig's skin that bends the mesh.
    pub skin: Option<usize>,
    /// The bone at which the entity sits, and whose morph weights it takes. Otherwise it sits at the animator.
    pub bone: Option<usize>,
}

impl Posed {
    /// For a figure that is one entity: mesh, material, animator and pose.
    pub fn skin(skin: usize) -> Self {
        Self { skin: Some(skin), ..Self::default() }
    }
}

/// Keeps an entity at a bone of its [`Parent`]'s animator, by writing its [`Transform`]. See [`attach`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attached {
    /// An index into the rig's bones.
    pub bone: usize,
    /// Relative to that bone.
    pub offset: Transform,
}

impl Attached {
    fn place(&self, animator: &Animator) -> Option<Transform> {
        let bone = animator.bone_matrix(self.bone)?.as_daffine3();
        Some(Transform::from_affine(bone * self.offset.to_affine()))
    }
}

/// Has `entity` follow a bone of `figure`, the entity with the [`Animator`], at `offset` from it.
pub fn attach(
    world: &mut World,
    entity: Entity,
    figure: Entity,
    bone: &str,
    offset: Transform,
) -> Result<(), AnimationError> {
    let animator =
        world.query_one_mut::<&Animator>(figure).map_err(|_| AnimationError::NoAnimator(figure))?;
    let attached = Attached { bone: animator.rig().bone(bone)?, offset };
    let transform = attached.place(animator).unwrap_or(offset);
    world
        .insert(entity, (attached, transform, Parent(figure)))
        .map_err(|_| AnimationError::NoSuchEntity(entity))
}

/// Advances every [`Animator`] by `seconds`, and updates the entities that follow one.
pub fn animate(world: &mut World, seconds: f32) {
    thread_local! {
        /// Kept between frames because making a view of a world allocates.
        static ANIMATORS: Cell<PreparedQuery<&'static Animator>> = Cell::default();
    }
    for mut animators in world.archetypes().filter_map(|archetype| archetype.get::<&mut Animator>()) {
        animators.par_iter_mut().with_min_len(BATCH).for_each(|animator| animator.step(seconds));
    }
    let mut query = ANIMATORS.take();
    {
        let mut borrow = query.query(world);
        let animators = borrow.view();
        update(world, |driven: &Driven, transform, _: Option<&Animator>| {
            if let Some(animator) = animators.get(driven.animator).filter(|animator| animator.moved) {
                animator.write_transform(driven.bone, transform);
            }
        });
        update(world, |posed: &Posed, pose: &mut Pose, own: Option<&Animator>| {
            let animator = posed.animator.map_or(own, |entity| animators.get(entity));
            if let Some(animator) = animator.filter(|animator| animator.moved) {
                animator.write_pose(posed, pose);
            }
        });
        update(world, |attached: &Attached, transform: &mut Transform, parent: Option<&Parent>| {
            let animator = parent.and_then(|parent| animators.get(parent.0));
            *transform = animator.and_then(|animator| attached.place(animator)).unwrap_or(*transform);
        });
    }
    ANIMATORS.set(query);
}

/// Calls `write` in parallel for each entity with a `Link` and a `Target`, and its `Extra` if it has one.
fn update<Link: Component, Target: Component, Extra: Component>(
    world: &World,
    write: impl Fn(&Link, &mut Target, Option<&Extra>) + Sync,
) {
    for archetype in world.archetypes() {
        let Some(links) = archetype.get::<&Link>() else { continue };
        let Some(mut targets) = archetype.get::<&mut Target>() else { continue };
        let extras = archetype.get::<&Extra>();
        let extras = extras.as_deref().unwrap_or_default();
        let rows = links.par_iter().zip(&mut *targets).enumerate().with_min_len(BATCH);
        rows.for_each(|(row, (link, target))| write(link, target, extras.get(row)));
    }
}
