/* effect
geometry = "fill"
*/
// Writes each object's label, which stands in the place of its fade-in, wherever its shape is.

flat VARYING float label;

#ifdef VERTEX
void main() {
    set_shape_vertex(0.0, vec4(1.0));
    label = float(selection_entry() >> 16) / 255.0;
}
#else
void main() {
    if (shape_distance() > 0.0) discard;
    frag_colour = vec4(label);
}
#endif
