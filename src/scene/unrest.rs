//! Tells the groups that keep changing from those that stand still, whose shadows can be kept.

use crate::shaders::GROUP_RESTLESS;

/// A group is restless if it changes twice within this many frames, and calm once it has not for as long.
const PATIENCE: u64 = 64;

#[derive(Clone, Copy, Default)]
struct Group {
    /// The frame of its last change, counting from 1.
    changed_in: u64,
    restless: bool,
}

#[derive(Default)]
pub(super) struct Unrest {
    /// The groups to refit in this frame, each with or without [`GROUP_RESTLESS`].
    pub refits: Vec<u32>,
    pub restless_groups: u32,
    groups: Vec<Group>,
    frame: u64,
}

impl Unrest {
    /// Takes in a frame's changed groups, and returns whether the calm part of the scene is now different.
    pub fn update(&mut self, changed: &[u32], group_count: u32) -> bool {
        self.frame += 1;
        self.groups.resize(self.groups.len().max(group_count as usize), Group::default());
        self.refits.clear();
        let is_recent = |group: &Group| group.changed_in != 0 && self.frame - group.changed_in < PATIENCE;

        let mut disturbed = false;
        for &index in changed {
            let group = &mut self.groups[index as usize];
            let restless = group.restless || is_recent(group);
            disturbed |= !group.restless;
            self.restless_groups += u32::from(restless && !group.restless);
            *group = Group { changed_in: self.frame, restless };
            self.refits.push(index | if restless { GROUP_RESTLESS } else { 0 });
        }
        // Now and then, because each time every kept map is drawn again.
        if self.restless_groups > 0 && self.frame.is_multiple_of(PATIENCE) {
            for (index, group) in (0..).zip(&mut self.groups).filter(|(_, it)| it.restless && !is_recent(it))
            {
                group.restless = false;
                self.restless_groups -= 1;
                self.refits.push(index);
                disturbed = true;
            }
        }
        disturbed
    }
}
