// Streams the stack's triangles that touch one tile through workgroup memory, a batch at a time, in order.

@group(0) @binding(90) var<storage> stack: Stack;

const BATCH = BLEND_TILE_WIDTH * BLEND_TILE_HEIGHT;

// A triangle, set up for one tile.
struct Facet {
    // Its cluster's rank in the stack, then seven bits.
    id: u32,
    // Each is not negative inside, for a place in subpixels from the tile's corner.
    edges: array<array<f32, 3>, 3>,
    depth: DepthPlane,
}

var<workgroup> facets: array<Facet, BATCH>;
// A bit for each of those that touches the tile.
var<workgroup> touching: array<atomic<u32>, BATCH / 32u>;
var<workgroup> lane_triangles: array<u32, BATCH>;
var<workgroup> triangle_sum: atomic<u32>;
var<workgroup> tile_triangles: u32;

// A lane's progress through its share of the stack.
struct Cursor {
    bands: vec2u,
    next_word: u32,
    end_word: u32,
    // The clusters still to come in the word before `next_word`.
    waiting: u32,
    // The current cluster, and how many of its triangles are still to come.
    rank: u32,
    triangles: u32,
    // The number of the next triangle among all the tile's.
    number: u32,
}

fn stacked_cluster(rank: u32) -> Drawn {
    return stack.pages[rank / STACK_PAGE].clusters[rank % STACK_PAGE];
}

fn stacked_triangle(id: u32) -> Triangle {
    let cluster = stacked_cluster(id >> TRIANGLE_BITS);
    let instance = instances[cluster.slot];
    return triangle_of(id, cluster, instance, placement_of(instance));
}

// False at the end of the lane's share.
fn next_cluster(cursor: ptr<function, Cursor>) -> bool {
    while (*cursor).waiting == 0u && (*cursor).next_word < (*cursor).end_word {
        let page = (*cursor).next_word / PAGE_WORDS;
        let word = (*cursor).next_word % PAGE_WORDS;
        (*cursor).waiting = stack.pages[page].bands[(*cursor).bands.x][word] & stack.pages[page].bands[BANDS + (*cursor).bands.y][word];
        (*cursor).next_word++;
    }
    if (*cursor).waiting == 0u {
        return false;
    }
    (*cursor).rank = 32u * ((*cursor).next_word - 1u) + firstTrailingBit((*cursor).waiting);
    (*cursor).triangles = stacked_cluster((*cursor).rank).flags & DRAWN_COUNT_BITS;
    (*cursor).waiting &= (*cursor).waiting - 1u;
    return true;
}

// Shares the stack out among the lanes, and counts `tile_triangles`.
fn start_stream(tile_corner: vec2u, lane: u32) -> Cursor {
    let words = (stack.count + 31u) / 32u;
    let share = (words + BATCH - 1u) / BATCH;
    var cursor = Cursor(bands_of(tile_corner), lane * share, min((lane + 1u) * share, words), 0u, 0u, 0u, 0u);
    var ahead = cursor;
    var own = 0u;
    while next_cluster(&ahead) {
        own += ahead.triangles;
    }
    lane_triangles[lane] = own;
    if own != 0u {
        atomicAdd(&triangle_sum, own);
    }
    workgroupBarrier();
    for (var other = 0u; own != 0u && other < lane; other++) {
        cursor.number += lane_triangles[other];
    }
    if lane == 0u {
        tile_triangles = atomicLoad(&triangle_sum);
    }
    return cursor;
}

// Subpixels from `origin`, times w, and then w.
fn corner_from(corner: Corner, origin: vec2i) -> vec3f {
    let pixel = homogeneous_pixel(corner.clip);
    let unsnapped = vec3f(pixel.xy * f32(SUBPIXELS) - vec2f(origin) * pixel.z, pixel.z);
    return select(unsnapped, vec3f(vec2f(corner.point - origin), 1.0), corner.snapped);
}

// The corners are taken in an order of their own, so the triangles on either side get exact opposites, and
// no sample is blended twice or missed.
fn line_through(p: vec3f, q: vec3f) -> array<f32, 3> {
    let ordered = comes_before(p, q);
    let line = cross(select(q, p, ordered), select(p, q, ordered)) * select(-1.0, 1.0, ordered);
    return array(line.x, line.y, line.z);
}

fn side_of_line(line: array<f32, 3>, point: vec2f) -> f32 {
    return fma(line[0], point.x, fma(line[1], point.y, line[2]));
}

fn is_inside(line: array<f32, 3>, point: vec2f) -> bool {
    let side = side_of_line(line, point);
    return side > 0.0 || (side == 0.0 && fill_bias(vec2i(sign(vec2f(line[0], line[1])))) == 0);
}

fn reaches_tile(line: array<f32, 3>) -> bool {
    return side_of_line(line, step(vec2f(0.0), vec2f(line[0], line[1])) * vec2f(BLEND_TILE) * f32(SUBPIXELS)) >= 0.0;
}

fn set_up_facet(tile_corner: vec2u, lane: u32) {
    let s = set_up(stacked_triangle(facets[lane].id));
    let origin = vec2i(tile_corner) * SUBPIXELS;
    let a = corner_from(s.a, origin);
    let b = corner_from(s.b, origin);
    let c = corner_from(s.c, origin);
    let edges = array(line_through(a, b), line_through(b, c), line_through(c, a));
    let overlaps = all(s.first_pixel < vec2i(tile_corner + BLEND_TILE)) && all(s.last_pixel >= vec2i(tile_corner));
    if s.may_show && overlaps && reaches_tile(edges[0]) && reaches_tile(edges[1]) && reaches_tile(edges[2]) {
        facets[lane].edges = edges;
        facets[lane].depth = depth_plane(s);
        atomicOr(&touching[lane / 32u], 1u << (lane % 32u));
    }
}

// Fills `facets` with the tile's triangles from number `first` on, of `total`. Every lane must call it.
fn load_batch(cursor: ptr<function, Cursor>, tile_corner: vec2u, lane: u32, first: u32, total: u32) {
    while (*cursor).number < first + BATCH {
        if (*cursor).triangles == 0u && !next_cluster(cursor) {
            break;
        }
        // Last first, because of two equally far the later is on top.
        (*cursor).triangles--;
        facets[(*cursor).number - first].id = (*cursor).rank << TRIANGLE_BITS | (*cursor).triangles;
        (*cursor).number++;
    }
    if lane < BATCH / 32u {
        atomicStore(&touching[lane], 0u);
    }
    workgroupBarrier();
    if first + lane < total {
        set_up_facet(tile_corner, lane);
    }
    workgroupBarrier();
}
