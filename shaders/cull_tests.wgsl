// The tests that groups, instances and clusters share. Each errs toward drawing.

@group(0) @binding(13) var pyramid: texture_2d<f32>;

const OUTSIDE = 0u;
const ACROSS = 1u;
const INSIDE = 2u;

// Well above f32 rounding, as a share of the magnitudes involved.
const ROUNDING = 1.0 / 262144.0;

// Points and lines are widened on screen, beyond their meshes' bounds.
fn with_room_for_strokes(box: Box) -> Box {
    if !STROKES {
        return box;
    }
    let half_size = reach(box);
    let room = STROKE_REACH * metres_per_pixel(length(abs(box.center) + half_size));
    return Box(box.center, diagonal(half_size + room));
}

fn world_box(instance: Instance, placement: Placement, bounds: Box) -> Box {
    // A mesh that is modelled far from its origin is placed by large terms that cancel, and rounds as they do.
    let half_axes = bounds.half_axes + diagonal(vec3f(ROUNDING * dot(abs(bounds.center), vec3f(1.0))));
    let box = Box(transform_point(placement.basis, placement.origin, bounds.center), placement.basis * half_axes);
    if STROKES && has(meshes[instance.mesh].flags, MESH_STROKES) {
        return with_room_for_strokes(box);
    }
    return box;
}

fn frustum_fit(box: Box) -> u32 {
    if !has(view.flags, VIEW_FRUSTUM) {
        return INSIDE;
    }
    let slack = ROUNDING * dot(abs(box.center) + reach(box), vec3f(1.0));
    var nearest = 3e38;
    var farthest = 3e38;
    for (var i = 0; i < 6; i++) {
        let plane = view.lenses[lens_index].planes[i];
        let distance = dot(plane.xyz, box.center) + plane.w;
        let radius = dot(abs(plane.xyz * box.half_axes), vec3f(1.0)) + slack;
        nearest = min(nearest, distance - radius);
        farthest = min(farthest, distance + radius);
    }
    return select(select(ACROSS, INSIDE, nearest > 0.0), OUTSIDE, farthest < 0.0);
}

fn is_hidden(box: Box) -> bool {
    return !LAYERED && has(view.flags, VIEW_PYRAMID) && box_is_occluded(pyramid, view.pyramid_from_world, box.center, box.half_axes);
}

// Done in the mesh's space, where the cone is still a cone however the instance is stretched.
fn faces_away(cluster: Cluster, placement: Placement) -> bool {
    // Snapping to the pixel grid can turn a triangle that is seen almost edge on.
    let sine = cluster.cone.w + 0.05;
    let volume = determinant(placement.basis);
    if !has(view.flags, VIEW_FRUSTUM) || sine >= 1.0 || abs(volume) < 1e-30 {
        return false;
    }
    let mesh_from_world = transpose(cofactors(placement.basis)) * (1.0 / volume);
    if is_orthographic() {
        return dot(normalize(mesh_from_world * -lens().world_from_view[2]), cluster.cone.xyz) > sine;
    }
    let from_eye = cluster.bounds.center + mesh_from_world * placement.origin;
    let radius = length(reach(cluster.bounds));
    return dot(from_eye, cluster.cone.xyz) - radius > sine * (length(from_eye) + radius);
}
