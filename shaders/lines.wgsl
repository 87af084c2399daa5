// Draws debug lines over the picture. Each pixel works out its own coverage and tests the view's samples.

// Rust twin: `passes::ScreenLine`. An end is a place in the viewport's pixels, then a depth.
struct Line {
    ends: array<array<f32, 3>, 2>,
    color: array<f32, 3>,
}

@group(0) @binding(31) var<storage> lines: array<Line>;

// Pixels from a line at which it has faded out.
const LINE_REACH = 0.5 * LINE_PIXELS + 0.5;
// A line may lie this many pixels' widths behind a surface, so that one drawn on the surface shows.
const LINE_BIAS = 3.0;

struct LineCorner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) start: vec3f,
    @location(1) @interpolate(flat) end: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
}

fn vector_of(parts: array<f32, 3>) -> vec3f {
    return vec3f(parts[0], parts[1], parts[2]);
}

@vertex
fn line_corner(@builtin(vertex_index) index: u32) -> LineCorner {
    let line = lines[index / 6u];
    let start = vector_of(line.ends[0]);
    let end = vector_of(line.ends[1]);
    let span = end.xy - start.xy;
    let along = LINE_REACH * select(vec2f(1.0, 0.0), normalize(span), dot(span, span) > 1e-8);
    // Two triangles: corners 0, 1, 2 and 1, 2, 3.
    let corner = index % 3u + index % 6u / 3u;
    let side = f32(corner & 1u) * 2.0 - 1.0;
    let place = select(start.xy - along, end.xy + along, corner >= 2u) + side * vec2f(-along.y, along.x);
    let clip = (2.0 * place / vec2f(viewport.size) - 1.0) * vec2f(1.0, -1.0);
    return LineCorner(vec4f(clip, 0.0, 1.0), start, end, srgb_from_linear(saturate(vector_of(line.color))));
}

@fragment
fn line_pixel(line: LineCorner) -> @location(0) vec4f {
    let place = line.position.xy - vec2f(viewport.corner);
    let span = line.end.xy - line.start.xy;
    let nearest = mix(line.start, line.end, saturate(dot(place - line.start.xy, span) / max(dot(span, span), 1e-8)));
    let coverage = saturate(LINE_REACH - distance(place, nearest.xy));

    let away = distance_at_depth(nearest.z);
    let biased = away - LINE_BIAS * metres_per_pixel(away);
    let pixel = pixel_under(vec2u(place), view.size);
    var unhidden = 0.0;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        unhidden += f32(biased <= distance_at_depth(load_hit(pixel, sample).depth)) / f32(SAMPLES);
    }
    return vec4f(line.color, select(0.0, coverage * unhidden, may_paint(vec2u(place))));
}
