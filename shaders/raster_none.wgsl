// Stands in for `raster.wgsl` where the hardware draws everything.

fn rasterised_at_once(triangle: Triangle, s: Setup) -> bool {
    return false;
}

fn stage(triangle: Triangle, s: Setup) {}

fn rasterise_staged(lane: u32) {}
