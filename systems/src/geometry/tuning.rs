//! The numbers that trade triangles against the picture.

/// A mesh with more triangles than this gets a hierarchy, if it does not bend.
pub(super) const MOST_TRIANGLES_IN_A_CHAIN: usize = 32_768;
/// A level that keeps more than this share of the triangles before it is not worth having.
pub(super) const MOST_KEPT: f32 = 0.8;
/// Clusters that are simplified together in a hierarchy.
pub(super) const CLUSTERS_PER_GROUP: usize = 16;
/// In a chain's clusters, a unit of difference in normal counts as this share of the mesh's radius.
pub(super) const CONE_WEIGHT: f32 = 0.3;

/// How much of a pixel may change for each triangle saved, when the allowed error is one pixel.
pub(super) const PIXELS_PER_SAVED_TRIANGLE: f32 = 0.02;
/// Covering background counts as a change of 1. Uncovering it counts as this, so that thin parts stay.
pub(super) const LOST_COVERAGE: f32 = 3.0;
/// The change for each unit of squared difference between two normals.
pub(super) const NORMAL_CONTRAST: f32 = 0.25;
/// A texture that slips by the inverse of this counts as a change of 1.
pub(super) const UV_CONTRAST: f32 = 8.0;

/// How hard the simplifier keeps normals.
pub(super) const NORMAL_WEIGHT: f32 = 0.7;
/// How hard it keeps a texture in place. At 1, a slip counts like a move of the surface by as much.
pub(super) const UV_WEIGHT: f32 = 0.5;
/// How hard it keeps vertex colours.
pub(super) const COLOR_WEIGHT: f32 = 2.0;
/// How hard it keeps apart vertices that a pose moves differently.
pub(super) const POSE_WEIGHT: f32 = 1.0;

/// The size of pixel from which changing this much area of a picture is worth the triangles saved.
///
/// One price for every mesh and level gives the fewest triangles for the frame's total change.
pub(super) fn break_even_pixel(changed_area: f32, triangles_saved: usize) -> f32 {
    (changed_area.max(0.0) / (triangles_saved as f32 * PIXELS_PER_SAVED_TRIANGLE)).sqrt()
}
