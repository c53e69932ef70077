// A neon line along the shape's edge.

#ifdef VERTEX

void main() {
    put_shape(max(HALO, 2.0 * WIDTH), tint_now());
    if (PULSE_HZ > 0.0) tint.a *= squared(0.7 + 0.3 * cos(2.0 * pi * layer.phase));
}

#else

void main() {
    float from_edge = abs(shape_distance());
    float line = squared(1.0 - smoothstep(0.0, max(WIDTH, 1.5 * pixel_radii()), from_edge));
    float halo = 0.4 * squared(squared(max(1.0 - from_edge / max(HALO, 1e-4), 0.0)));
    emit((tint.rgb * (line + halo) + 0.45 * line * line) * tint.a, (line + halo) * tint.a);
}

#endif
