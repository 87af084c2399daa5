// Finds the box around each group whose instances have changed, a workgroup to a group.

struct Refits {
    count: u32,
    // Nonzero to take groups 0 to `count` and ignore the list.
    every_group: u32,
    // Each with or without `GROUP_RESTLESS`.
    groups: array<u32>,
}

@group(0) @binding(30) var<storage> refits: Refits;
@group(0) @binding(31) var<storage, read_write> groups: array<Group>;

var<workgroup> members: array<Group, GROUP_SLOTS>;

// A group of one.
fn member(instance: Instance) -> Group {
    let bounds = bounds_of(instance);
    let basis = basis_of(instance);
    var center = basis * bounds.center;
    var half_size = reach(Box(center, basis * bounds.half_axes));
    if has(instance.flags, INSTANCE_BILLBOARD) {
        half_size = vec3f(length(abs(center) + half_size));
        center = vec3f(0.0);
    }
    center += offset_from(instance, cell_of(instance), vec3f(0.0));
    let drawable = u32(is_drawable(instance));
    return Group(cell_of(instance), instance.flags & LAYER_BITS, center - half_size, drawable, center + half_size, 0u);
}

@compute @workgroup_size(GROUP_SLOTS)
fn refit(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = workgroup_number(id);
    if number >= refits.count {
        return;
    }
    var entry = number | (groups[number].flags & GROUP_RESTLESS);
    if refits.every_group == 0u {
        entry = refits.groups[number];
    }
    let group = entry & ~GROUP_RESTLESS;
    members[lane] = member(instances[group * GROUP_SLOTS + lane]);
    workgroupBarrier();
    if lane != 0u {
        return;
    }

    var whole = Group(vec3i(0), LAYER_BITS, vec3f(3e38), 0u, vec3f(-3e38), 0u);
    for (var slot = 0u; slot < GROUP_SLOTS; slot++) {
        let one = members[slot];
        if one.drawable_low != 0u {
            if (whole.drawable_low | whole.drawable_high) == 0u {
                whole.cell = one.cell;
            }
            let shift = vec3f(one.cell - whole.cell);
            whole.least = min(whole.least, one.least + shift);
            whole.greatest = max(whole.greatest, one.greatest + shift);
            whole.flags &= one.flags;
            whole.drawable_low |= u32(slot < 32u) << (slot % 32u);
            whole.drawable_high |= u32(slot >= 32u) << (slot % 32u);
        }
    }
    whole.flags |= entry & GROUP_RESTLESS;
    groups[group] = whole;
}
