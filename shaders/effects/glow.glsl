// A neon line along the shape's edge.

/* effect
geometry = "outline"
colour = [0.2, 0.75, 1]
cycle_hz = "pulse_hz"

[parameters]
width = { default = 0.1, min = 0.01, max = 1, help = "Width of the bright line, as a fraction of the shape's radius" }
halo = { default = 0.6, min = 0, max = 3, help = "How far the glow spreads from the line, in shape radii" }
pulse_hz = { default = 0, min = 0, max = 10, help = "Pulses per second; 0 for a steady glow" }
*/

#ifdef VERTEX

void main() {
    set_shape_vertex(max(HALO, 2.0 * WIDTH), object_tint());
    if (PULSE_HZ > 0.0) tint.a *= squared(0.7 + 0.3 * cos(2.0 * pi * layer.phase));
}

#else

void main() {
    float edge_distance = abs(shape_distance());
    float line = squared(1.0 - smoothstep(0.0, max(WIDTH, 1.5 * pixel_size()), edge_distance));
    float halo = 0.4 * squared(squared(max(1.0 - edge_distance / max(HALO, 1e-4), 0.0)));
    write_fragment((tint.rgb * (line + halo) + 0.45 * line * line) * tint.a, (line + halo) * tint.a);
}

#endif
