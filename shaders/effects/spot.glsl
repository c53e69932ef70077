// A pool of light.

/* effect
geometry = "fill"
colour = [1, 0.93, 0.8]

[parameters]
hotspot = { default = 0, min = 0, max = 1, help = "How much brighter the centre is than the edge" }
*/

#ifdef VERTEX

void main() { put_shape(0.5 * layer.feather, tint_now()); }

#else

void main() {
    float from_edge = shape_distance(), rim = min(squared(1.0 + from_edge), 1.0);
    float cover = squared(shape_cover(from_edge) * (1.0 - 0.8 * HOTSPOT * rim)) * tint.a;
    emit(tint.rgb * cover, cover);
}

#endif
