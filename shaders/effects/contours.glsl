// Lines that follow the shapes' outlines and spread from them, as on a map. Those of neighbours join.

/* effect
geometry = "screen"
colour = [1, 0.78, 0.45]
cycle_hz = "rate_hz"
far_field = true

[parameters]
spacing = { default = 0.035, min = 0.01, max = 0.5, help = "Distance from one line to the next, in output heights" }
reach = { default = 0.42, min = 0.02, max = 2, help = "How far the lines spread, in output heights" }
width = { default = 0.004, min = 0.001, max = 0.05, help = "Width of a line, in output heights" }
rate_hz = { default = 1.2, min = 0, max = 10, help = "New lines per second" }
far_colour = { default = [1, 0.25, 0.55], help = "The colour of the farthest lines" }
*/

VARYING vec2 place;

#ifdef VERTEX

void main() { place = set_screen_vertex(); }

#else

void main() {
    Body body = body_at(place);
    if (body.distance > REACH || body.distance < -WIDTH) discard;
    // The lines are closest at the body, where they show its shape, and open out from there.
    float spread = sqrt(0.25 + max(body.distance, 0.0) / (3.0 * SPACING)), far = max(body.distance, 0.0) / REACH;
    float to_line = abs(fract(6.0 * spread - layer.phase) - 0.5) * SPACING * spread;
    float width = max(WIDTH, 1.2 * pixel_height());
    float line = (1.0 - smoothstep(0.0, width, to_line)) * WIDTH / width + 0.05 * exp(-to_line / (2.0 * WIDTH));
    float gain = 2.2 * line * squared(1.0 - far) * smoothstep(-WIDTH, 2.0 * WIDTH, body.distance) * body.presence * COLOUR.a;
    write_fragment(mix(body_tint(place), FAR_COLOUR.rgb, smoothstep(0.0, 0.5, far)) * gain, gain);
}

#endif
