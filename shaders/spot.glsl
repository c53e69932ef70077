// A pool of light.

#ifdef VERTEX

void main() { put_shape(0.5 * layer.feather, tint_now()); }

#else

void main() {
    float from_edge = shape_distance(), rim = min(squared(1.0 + from_edge), 1.0);
    float cover = squared(shape_cover(from_edge) * (1.0 - 0.8 * HOTSPOT * rim)) * tint.a;
    emit(tint.rgb * cover, cover);
}

#endif
