// Stands in for `raster.wgsl` where the hardware draws everything.

fn rasterised_in_compute(triangle: Triangle, s: Setup) -> bool {
    return false;
}
