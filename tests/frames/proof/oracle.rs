//! What a frame must equal: a new renderer's unculled picture of a copy of the world.

use mastaba::{
    Camera, Hidden, Image, MaterialHandle, MeshHandle, Scenery, Sky, Sun, Transform, Visibility,
    hecs::{Entity, World},
};

use crate::rig::{Frame, Rig, assert_same_pixels, draw_fresh_and_unculled};

/// Every instance that is not hidden. The world must have no parents.
pub fn pieces(world: &World) -> Vec<(Entity, Scenery)> {
    let ordinary = |entity| {
        let mut query = world.query_one::<(&Transform, &MeshHandle, &MaterialHandle)>(entity);
        query.get().ok().map(|(transform, mesh, material)| Scenery::new(*transform, *mesh, *material))
    };
    let shown = world.iter().filter(|entity| !entity.has::<Hidden>()).map(|entity| entity.entity());
    shown.filter_map(|entity| Some((entity, ordinary(entity).or(Scenery::of(world, entity))?))).collect()
}

impl Rig {
    /// Draws a copy that has only the chosen instances, so the rig's renderer keeps its history.
    pub fn render_copy(&self, keep: impl Fn(Entity) -> bool) -> Image {
        let mut copy = World::new();
        for (transform, camera, sky) in &mut self.world.query::<(&Transform, &Camera, &Sky)>() {
            copy.spawn((*transform, *camera, sky.clone()));
        }
        for (transform, sun) in &mut self.world.query::<(&Transform, &Sun)>() {
            copy.spawn((*transform, *sun));
        }
        let kept = pieces(&self.world).into_iter().filter(|(entity, _)| keep(*entity));
        copy.extend(kept.map(|(_, piece)| (piece.transform, piece.mesh, piece.material)));
        draw_fresh_and_unculled(&self.renderer, &self.assets, &mut copy).image
    }

    /// Draws a frame, which must equal the unculled copy.
    #[track_caller]
    pub fn render_checked(&mut self) -> Frame {
        let frame = self.render();
        assert_same_pixels(&frame.image, &self.render_copy(|_| true));
        frame
    }

    /// The third frame, by when what is hidden is no longer drawn.
    pub fn render_settled(&mut self) -> Frame {
        self.render();
        self.render();
        self.render()
    }

    /// What the last report read says.
    pub fn visibility(&self, entity: Entity) -> Visibility {
        self.renderer.report().unwrap().visibility(&self.world, entity)
    }
}
