// Chooses detail. A cluster is drawn when its own error is too small to see and its parent's is not.

// The levels of a mesh whose clusters are worth testing. They are next to each other in the heap.
struct Span {
    first_level: u32,
    clusters: u32,
}

// No less than the most that `basis` stretches any direction, and exactly that without shear.
fn stretch(basis: mat3x3f) -> f32 {
    let gram = transpose(basis) * basis;
    let sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
    return max(sqrt(max(sums.x, max(sums.y, sums.z))), 1e-15);
}

// The error, in the mesh's units, that goes unseen on the near side (-1) or the far side (1) of a sphere.
fn unseen_error(sphere: vec4f, instance: Instance, placement: Placement, side: f32) -> f32 {
    let scale = stretch(placement.basis);
    let to_center = length(transform_point(placement.basis, placement.origin, sphere.xyz));
    let allowed = view.lod_error * metres_per_pixel(max(fma(side * scale, sphere.w, to_center), 0.0)) / scale;
    // A coarse level lacks the vertices that a displacement would move, so it may stray by that much more.
    return max(allowed - displacement_reach(instance), 0.0);
}

fn has_the_right_detail(cluster: Cluster, instance: Instance, placement: Placement) -> bool {
    return cluster.error <= unseen_error(cluster.lod_sphere, instance, placement, -1.0)
        && cluster.parent_error > unseen_error(cluster.parent_sphere, instance, placement, -1.0);
}

// For a chain of levels this is exactly the one to draw.
fn levels_to_test(instance: Instance, placement: Placement) -> Span {
    let mesh = meshes[instance.mesh];
    var sphere = mesh.lod_sphere;
    if is_posed(instance) {
        let bounds = bounds_of(instance);
        sphere = vec4f(bounds.center, length(reach(bounds)));
    }
    var least = unseen_error(sphere, instance, placement, -1.0);
    var greatest = least;
    if has(mesh.flags, MESH_HIERARCHY) {
        least *= 0.999;
        greatest = 1.001 * unseen_error(sphere, instance, placement, 1.0);
    }

    var span = Span(0u, 0u);
    var first_cluster = 0u;
    let see_through = has(materials[instance.material].flags, MATERIAL_BLENDED | MATERIAL_MASKED);
    let usable = mesh.level_count - select(0u, mesh.flags >> MESH_SOLID_LEVELS_SHIFT, see_through);
    for (var index = 0u; index < usable; index++) {
        let level = load_level(mesh.levels + index);
        if level.least_error <= greatest && (level.greatest_parent_error > least || index + 1u == usable) {
            if span.clusters == 0u {
                span.first_level = index;
                first_cluster = level.first_cluster;
            }
            span.clusters = level.first_cluster + level.cluster_count - first_cluster;
        }
    }
    return span;
}
