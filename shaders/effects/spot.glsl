// A pool of light.

/* effect
geometry = "fill"
colour = [1, 0.93, 0.8]

[parameters]
hotspot = { default = 0, min = 0, max = 1, help = "How much brighter the centre is than the edge" }
*/

#ifdef VERTEX

void main() { set_shape_vertex(0.5 * layer.feather, object_tint()); }

#else

void main() {
    float edge_distance = shape_distance(), rim = min(squared(1.0 + edge_distance), 1.0);
    float coverage = squared(shape_coverage(edge_distance) * (1.0 - 0.8 * HOTSPOT * rim)) * tint.a;
    write_fragment(tint.rgb * coverage, coverage);
}

#endif
