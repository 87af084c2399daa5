//! Node, skin and morph animation.
//!
//! A [`Rig`] holds what many figures share: bones, skins and clips. Each figure has an [`Animator`], which
//! keeps its bones in plain arrays, so that a bone needs no entity. [`animate`] advances the animators, then
//! copies the result to the entities that ask for it with [`Driven`], [`Posed`] or [`Attached`].

mod animator;
mod clip;
mod rig;
mod system;
mod track;

pub use animator::{Animator, Playback};
pub use clip::{Channel, Clip, Interpolation, Keys};
pub use rig::{AnimationError, Bone, Rig, Skin};
pub use system::{Attached, Driven, Posed, animate, attach};
