// Shallow water that the shapes disturb. The wave equation runs on the medium grid, and the light that the waves
// gather on the bottom is worked out on the fine one.

/* effect
geometry = "screen"
colour = [0.35, 0.78, 1]

[passes]
medium = 2
fine = 1

[parameters]
splash = { default = 1, min = 0, max = 4, help = "Height of the waves that a body makes at full_speed" }
at_rest = { default = 0.5, min = 0, max = 1, help = "Fraction of that which it makes when it stands still" }
speed = { default = 0.28, min = 0.05, max = 0.3, help = "Speed of the waves, in output heights per second" }
spacing = { default = 0.07, min = 0.03, max = 0.2, help = "Distance from one ring to the next, in output heights" }
linger_s = { default = 2.5, min = 0.1, max = 10, help = "How long waves take to die down, in seconds" }
shimmer = { default = 0.42, min = 0, max = 1, help = "Brightness of calm water; 0 shows only the waves" }
*/

// The medium grid holds the height, its change in a pass, and the phase of the waves' source. The fine grid holds the
// light.

#if defined(COMPUTE)

vec4 step_medium(int pass, ivec2 cell, vec2 place) {
    const float pass_s = step_s / MEDIUM_PASSES;
    vec4 here = grid_cell(medium_grid, cell);
    // With the diagonals rings stay round.
    vec2 bend = -20.0 * here.xy;
    for (int i = 0; i < 9; ++i) {
        if (i != 4) bend += grid_cell(medium_grid, cell + ivec2(i % 3 - 1, i / 3 - 1)).xy * (i % 2 == 1 ? 4.0 : 1.0);
    }
    bend /= 6.0;
    float cells_per_pass = min(SPEED * pass_s / cell_height(medium_grid), 0.7);
    vec2 to_edge = min(place, output_extent() - place);
    float beach = squared(1.0 - smoothstep(0.0, 0.06, min(to_edge.x, to_edge.y)));
    // The second term is viscosity, which takes out ripples that are too fine for the grid.
    float change = (here.y + squared(cells_per_pass) * bend.x + 0.012 * bend.y) * exp(-pass_s * (2.0 / LINGER_S + 25.0 * beach));
    float phase = fract(here.z + pass_s * SPEED / SPACING), height = (here.x + change) * 0.998;

    Body body = body_at(place);
    float touch = 0.2 * body.presence * (1.0 - smoothstep(0.0, 0.012, abs(body.distance)));
    float wanted = 2.0 * SPLASH * mix(AT_REST, 1.0, effort(body.velocity)) * sin(2.0 * pi * phase);
    return vec4(mix(height, wanted, touch), change, phase, 0.0);
}

// The net of bright lines that the swell of calm water throws on the bottom.
float caustics(vec2 point) {
    float seconds = step_time_s(), net = 0.0;
    for (int level = 0; level < 2; ++level) {
        point += 0.045 * swirl(point * 1.7, seconds * 0.7);
        vec2 scaled = point * (8.0 + 5.0 * float(level)), corner = floor(scaled - 0.5);
        float nearest = 9.0, second = 9.0;
        for (int i = 0; i < 4; ++i) {
            vec2 cell = corner + vec2(i & 1, i >> 1);
            vec4 dice = random(uint(int(cell.x) + 977 * int(cell.y)), uint(level));
            float gap = distance(scaled, cell + 0.5 + 0.25 * sin(seconds * vec2(0.5, 0.7) + 2.0 * pi * dice.xy));
            second = min(second, max(nearest, gap));
            nearest = min(nearest, gap);
        }
        net += (level == 0 ? 1.0 : 0.5) * squared(nearest) * 2.0 * exp(-9.0 * (second - nearest));
        point = rotated(point, vec2(0.8, 0.6));
    }
    return net;
}

vec4 step_fine(int pass, ivec2 cell, vec2 place) {
    vec2 gap = vec2(cell_height(medium_grid), 0.0);
    float height = grid_at(medium_grid, place).x;
    vec4 around = vec4(grid_at(medium_grid, place - gap).x, grid_at(medium_grid, place + gap).x,
                       grid_at(medium_grid, place - gap.yx).x, grid_at(medium_grid, place + gap.yx).x);
    // In these units a wave of unit height has unit slope and curvature, whatever its length.
    float radians_per_cell = 2.0 * pi * gap.x / SPACING;
    vec2 slope = 0.5 * (around.yw - around.xz) / radians_per_cell;
    float crest = (4.0 * height - dot(around, vec4(1.0))) / squared(radians_per_cell);
    // A crest is a lens. It is brightest along its top, so its light is narrower than it is.
    float gathered = max(crest, 0.0) * pow(squared(crest) / (squared(crest) + dot(slope, slope) + 1e-5), 3.0);
    float calm = SHIMMER > 0.0 ? squared(SHIMMER) * (0.12 + 1.6 * caustics(place + 0.02 * slope)) : 0.0;
    float light = calm * exp(2.0 * clamp(crest, -1.0, 0.3)) + 6.0 * gathered * gathered / (gathered + 0.05);
    return vec4(1.0 - exp(-COLOUR.rgb * light - 0.05 * light * light), min(light, 1.0));
}

#else

VARYING vec2 place;

#ifdef VERTEX

void main() { place = set_screen_vertex(); }

#else

void main() {
    vec4 light = grid_at(fine_grid, place) * COLOUR.a;
    write_fragment(light.rgb, light.a);
}

#endif
#endif
