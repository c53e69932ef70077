// The coverage of the shapes that an inverse layer leaves dark.

/* effect
geometry = "fill"
*/

#ifdef VERTEX

void main() { set_shape_vertex(0.5 * layer.feather, vec4(1.0)); }

#else

void main() { frag_colour = vec4(shape_coverage(shape_distance()) * pow(tint.a, 1.0 / 2.2)); }

#endif
