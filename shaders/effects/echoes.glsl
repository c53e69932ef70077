// Earlier poses, each left standing as an outline that drifts away and fades.

/* effect
geometry = "screen"
colour = [0.55, 0.9, 1]

[passes]
fine = 1

[parameters]
every_s = { default = 0.22, min = 0.02, max = 4, help = "Time from one echo to the next, in seconds" }
linger_s = { default = 1.3, min = 0.1, max = 30, help = "How long an echo takes to fade, in seconds" }
width = { default = 0.005, min = 0.002, max = 0.05, help = "Width of an echo's outline, in output heights" }
fill = { default = 0.36, min = 0, max = 1, help = "Brightness inside the outline" }
drift = { default = [-0.4, 0], min = -1, max = 1, help = "Speed of the echoes to the right and down, in output heights per second" }
old_colour = { default = [0.85, 0.3, 1], help = "The colour that an echo turns as it fades" }
*/

// The fine grid holds the echoes' light and coverage. They move by whole cells, so that they stay sharp, and the part
// of a cell that they have moved besides is kept in the first cell.

#if defined(COMPUTE)

vec4 step_fine(int pass, ivec2 cell, vec2 place) {
    vec2 moved = texelFetch(fine_grid, ivec2(0), 0).xy + DRIFT * step_s / cell_height(fine_grid), whole = round(moved);
    if (cell == ivec2(0)) return vec4(moved - whole, 0.0, 0.0);
    ivec2 from = cell - ivec2(whole);
    bool is_inside = from != ivec2(0) && from == clamp(from, ivec2(0), textureSize(fine_grid, 0) - 1);
    vec4 echo = is_inside ? texelFetch(fine_grid, from, 0) : vec4(0.0);
    echo.rgb = mix(OLD_COLOUR.rgb * echo.a, echo.rgb, decay(0.8 * LINGER_S));
    echo *= decay(0.6 * LINGER_S) * max(1.0 - 1e-5 / max(echo.a, 1e-5), 0.0);
    if (step_number % uint(max(round(EVERY_S * STEP_HZ), 1.0)) != 0u) return echo;

    place += (moved - whole) * cell_height(fine_grid);
    Body body = body_at(place);
    float width = max(WIDTH, 1.3 * cell_height(fine_grid));
    float inside = 1.0 - smoothstep(-width, width, body.distance);
    float line = squared(1.0 - smoothstep(0.0, 1.5 * width, abs(body.distance)));
    float glow = 0.05 * exp(-abs(body.distance) / (2.5 * width)) * (1.0 - smoothstep(0.5, 1.0, body.distance / BODY_REACH));
    float light = line + glow + inside * squared(FILL) * (0.6 + 2.0 * exp(min(body.distance, 0.0) / 0.015));
    // A newer pose stands in front of the older ones.
    return echo * (1.0 - 0.75 * inside * body.presence) + vec4(body_tint(place), 1.0) * 2.0 * light * body.presence;
}

#else

VARYING vec2 place;

#ifdef VERTEX

void main() {
    place = set_screen_vertex() - texelFetch(fine_grid, ivec2(0), 0).xy * cell_height(fine_grid) - DRIFT * layer.since_step_s;
}

#else

void main() {
    vec4 echo = max(place.x, place.y) > 2.0 * cell_height(fine_grid) ? grid_at(fine_grid, place) * COLOUR.a : vec4(0.0);
    write_fragment(echo.rgb, echo.a);
}

#endif
#endif
