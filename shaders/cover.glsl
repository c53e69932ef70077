// The shapes that an inverse layer keeps off.

/* effect
geometry = "fill"
*/

#ifdef VERTEX

void main() { put_shape(0.5 * layer.feather, vec4(1.0)); }

#else

void main() { result = vec4(shape_cover(shape_distance()) * pow(tint.a, 1.0 / 2.2)); }

#endif
