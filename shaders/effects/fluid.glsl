// Smoke, ink or flame that the shapes give off and stir. The air is Stam's stable fluid on the coarse grid, with
// vorticity confinement; the dye that it carries is on the fine grid.

/* effect
geometry = "screen"
colour = [0.8, 0.88, 1]

[passes]
coarse = 12
fine = 1

[parameters]
amount = { default = 0.9, min = 0, max = 10, help = "How much a body gives off at full_speed" }
at_rest = { default = 0.5, min = 0, max = 1, help = "Fraction of that which it gives off when it stands still" }
linger_s = { default = 1.7, min = 0.1, max = 30, help = "How long it takes to thin, in seconds" }
rise = { default = 0.3, min = -3, max = 3, help = "How strongly it rises. Below zero it sinks, and on a floor use 0" }
stir = { default = 1.3, min = 0, max = 2, help = "How much of a body's movement passes to the air" }
curl = { default = 0.5, min = 0, max = 1, help = "How much it breaks up into small eddies" }
burn = { default = 0, min = 0, max = 1, help = "How sharply its thin edges vanish, as those of a flame do" }
*/

// The coarse grid holds the velocity, the pressure, and the divergence during a step or the curl after it.
// The fine grid holds the dye's light and its density.

#if defined(COMPUTE)

vec4 stirred(vec4 here, vec2 place, vec4 curls, vec2 around) {
    vec2 velocity = grid_at(coarse_grid, place - here.xy * step_s).xy * decay(2.5);
    // Without some viscosity, and a limit, confinement raises ripples as small as the cells wherever the air is fast.
    velocity += 0.15 * (around - here.xy);
    vec2 toward_eddy = vec2(abs(curls.y) - abs(curls.x), abs(curls.w) - abs(curls.z));
    velocity += vec2(toward_eddy.y, -toward_eddy.x) / (length(toward_eddy) + 1e-3) * clamp(here.w, -0.08, 0.08) * CURL * 28.0 * step_s;
    float density = min(grid_at(fine_grid, place).a, 1.5);
    // Draughts keep it from hanging round a body that is still. What rises fast also flickers.
    velocity += swirl(place * 1.6, step_time_s()) * 0.09 * step_s;
    velocity += (swirl(place * 4.5, 9.0 * step_time_s()) * CURL * (0.7 + 2.2 * abs(RISE)) - vec2(0.0, RISE)) * sqrt(density) * step_s;

    Body body = body_at(place);
    float touch = body.presence * (1.0 - smoothstep(-0.005, 0.02, body.distance));
    velocity = mix(velocity, body.velocity * STIR, touch * 0.3 * effort(body.velocity) * min(STIR, 1.0));
    const float fastest = 3.0;
    return vec4(velocity * fastest / max(length(velocity), fastest), here.z * 0.97, 0.0);
}

vec4 step_coarse(int pass, ivec2 cell, vec2 place) {
    vec4 left = grid_cell(coarse_grid, cell - ivec2(1, 0)), right = grid_cell(coarse_grid, cell + ivec2(1, 0));
    vec4 above = grid_cell(coarse_grid, cell - ivec2(0, 1)), below = grid_cell(coarse_grid, cell + ivec2(0, 1));
    vec4 here = grid_cell(coarse_grid, cell);
    if (pass == 0) return stirred(here, place, vec4(left.w, right.w, above.w, below.w), 0.25 * (left + right + above + below).xy);
    if (pass == COARSE_PASSES - 1)
        return vec4(here.xy - 0.5 * vec2(right.z - left.z, below.z - above.z), here.z, 0.5 * (right.y - left.y - below.x + above.x));
    if (pass == 1) {
        // What a body gives off takes room, and so billows out from it.
        Body body = body_at(place);
        float swelling = body.presence * step(body.distance, 0.01) * min(AMOUNT, 1.0) * mix(AT_REST, 1.0, effort(body.velocity));
        here.w = 0.5 * (right.x - left.x + below.y - above.y) - 0.6 * swelling * cell_height(coarse_grid);
    }
    // Jacobi's iteration, from the last step's pressure. The picture's edges are open.
    bool at_edge = any(equal(cell, ivec2(0))) || any(equal(cell, textureSize(coarse_grid, 0) - 1));
    here.z = at_edge ? 0.0 : 0.25 * (left.z + right.z + above.z + below.z - here.w);
    return here;
}

// Catmull-Rom in five fetches. Linear filtering would blur the wisps away within a second.
vec4 sharp_dye(vec2 place) {
    vec2 size = vec2(textureSize(fine_grid, 0)), point = place / output_extent() * size;
    vec2 centre = floor(point - 0.5) + 0.5, f = point - centre;
    vec2 before = -0.5 * f * (1.0 - f) * (1.0 - f), after = -0.5 * f * f * (1.0 - f), middle = 1.0 - before - after;
    vec2 inner = (centre + f * (0.5 + f * (2.0 - 1.5 * f)) / middle) / size, low = (centre - 1.0) / size, high = (centre + 2.0) / size;
    vec4 weights = vec4(before.x, after.x, before.y, after.y) * middle.yyxx;
    vec4 sum = textureLod(fine_grid, inner, 0.0) * middle.x * middle.y +
               textureLod(fine_grid, vec2(low.x, inner.y), 0.0) * weights.x + textureLod(fine_grid, vec2(high.x, inner.y), 0.0) * weights.y +
               textureLod(fine_grid, vec2(inner.x, low.y), 0.0) * weights.z + textureLod(fine_grid, vec2(inner.x, high.y), 0.0) * weights.w;
    return clamp(sum / (middle.x * middle.y + dot(weights, vec4(1.0))), 0.0, 20.0);
}

vec4 step_fine(int pass, ivec2 cell, vec2 place) {
    vec2 from = place - grid_at(coarse_grid, place).xy * step_s;
    vec4 dye = from == clamp(from, vec2(0.0), output_extent()) ? sharp_dye(from) * decay(LINGER_S) : vec4(0.0);
    dye *= max(1.0 - (0.002 + 1.5 * BURN) * step_s / max(dye.a, 1e-4), 0.0);
    Body body = body_at(place);
    // It clears from the body itself, so that a dancer is not lost in their own smoke. A flame stays.
    dye *= mix(1.0, decay(0.06), body.presence * (1.0 - smoothstep(-0.012, -0.003, body.distance)) * squared(1.0 - BURN));
    // A quick edge gives off over all the way that it has come in the step.
    float width = 0.005 + 0.6 * step_s * length(body.velocity);
    float edge = body.presence * (1.0 - smoothstep(0.0, width, abs(body.distance)));
    if (edge <= 0.0) return dye;
    // Uneven sources draw the streaks that show how the air moves.
    float patches = smoothstep(0.25, 0.85, noise(place * 38.0 + 6.0 * unit_vector(step_time_s() * 0.2 / pi)));
    float given = edge * (0.15 + patches) * mix(AT_REST, 1.0, effort(body.velocity)) * sqrt(0.005 / width) * 14.0 * step_s;
    // It takes the place of what was there, so that hard dancing does not white the picture out.
    return mix(dye, vec4(body_tint(place), 1.0) * AMOUNT, given);
}

#else

VARYING vec2 place;

#ifdef VERTEX

void main() { place = set_screen_vertex(); }

#else

void main() {
    vec4 dye = grid_at(fine_grid, place - grid_at(coarse_grid, place).xy * layer.since_step_s);
    // Thin dye gives less than its share, or the display's gamma would show it as a flat haze.
    dye *= 2.6 * dye.a / (dye.a + 0.2);
    vec4 light = (1.0 - exp(-dye)) * COLOUR.a;
    write_fragment(light.rgb, light.a);
}

#endif
#endif
