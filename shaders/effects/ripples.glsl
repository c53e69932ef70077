// Rings that spread from where a shape has been, as on water.

/* effect
geometry = "quads"
colour = [0.35, 0.75, 1]
quads = "ring_sides * ceil(rate_hz * life_s)"
cycle_hz = "rate_hz"
outlives_object = true

[constants]
ring_sides = 40

[parameters]
rate_hz = { default = 2.5, min = 0.1, max = 8, help = "Rings per second" }
life_s = { default = 1.6, min = 0.1, max = 4, help = "Lifetime of a ring, in seconds" }
reach = { default = 0.16, min = 0.01, max = 1, help = "How far a ring spreads beyond the shape, in output heights" }
width = { default = 0.012, min = 0.001, max = 0.1, help = "Width of a ring, in output heights" }
*/

VARYING vec2 local;  // From the ring's centre.
flat VARYING float radius;
flat VARYING float width;
flat VARYING vec4 tint;

const float tail_widths = 5.0;  // How far a ring fades out toward its centre.

#ifdef VERTEX

void main() {
    float age_s = (float(quad_index() / RING_SIDES) + layer.phase) / RATE_HZ;
    float life_fraction = min(age_s / LIFE_S, 1.0);
    vec4 birth = sample_history(age_s, 0.5);
    radius = birth.z + REACH * (1.0 - pow(1.0 - life_fraction + 1e-6, 1.6));
    width = max(0.5 * WIDTH * (0.7 + 0.6 * life_fraction), 1.2 / moment.output_px.y);
    tint = tint_for_speed(distance(birth.xy, sample_history(age_s + 0.05, 0.5).xy) / 0.05);
    tint.a *= fade_gain(birth.w * smoothstep(0.0, 0.08, life_fraction) * (1.0 - life_fraction));

    float side = 2.0 * pi / RING_SIDES;
    float angle = side * (float(quad_index() % RING_SIDES) + 0.5 + 0.5 * quad_corner().x);
    float reach = quad_corner().y > 0.0 ? (radius + width) / cos(0.5 * side) : max(radius - tail_widths * width, 0.0);
    local = vec2(cos(angle), sin(angle)) * reach;
    set_position(birth.xy + local, tint.a > 1e-5);
}

#else

void main() {
    float outward = (length(local) - radius) / width;
    float crest = squared(1.0 - smoothstep(0.0, 1.0, abs(outward)));
    float tail = 0.22 * squared(smoothstep(-tail_widths, 0.0, outward) * (1.0 - smoothstep(0.0, 1.0, outward)));
    write_fragment((tint.rgb * (crest + tail) + 0.2 * crest * crest) * tint.a, (crest + tail) * tint.a);
}

#endif
