// The blended clusters from near to far, with an index of where on screen each is.
//
// The screen is cut into 64 columns and 64 rows, the bands. Each band has a bit for each cluster that
// reaches into it, so a column AND a row lists what may show where they cross, already in order. Unlike a
// list for each tile, this has a size that is known beforehand, so it cannot overflow.

const BLEND_TILE = vec2u(BLEND_TILE_WIDTH, BLEND_TILE_HEIGHT);
const BANDS = 64u;
const PAGE_WORDS = STACK_PAGE / 32u;

struct StackPage {
    clusters: array<Drawn, STACK_PAGE>,
    // The columns, then the rows.
    bands: array<array<u32, PAGE_WORDS>, 2u * BANDS>,
}

struct Stack {
    count: u32,
    pages: array<StackPage>,
}

// The column and the row of a pixel. A band is a whole number of tiles wide.
fn bands_of(pixel: vec2u) -> vec2u {
    let tiles_in_band = (view.size + BANDS * BLEND_TILE - 1u) / (BANDS * BLEND_TILE);
    return pixel / (tiles_in_band * BLEND_TILE);
}
