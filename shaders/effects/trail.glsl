// The light that a shape leaves behind. Each piece is a soft disc drawn along a short stretch of its way. Their sum is
// even round any bend, where a ribbon would fold.

/* effect
geometry = "quads"
colour = [1, 0.6, 0.2]
quads = "40 * max(length_s, 0.3)"
outlives_object = true

[parameters]
length_s = { default = 0.6, min = 0.05, max = 4, help = "Length of the trail, in seconds" }
width = { default = 1, min = 0.02, max = 4, help = "Width at the head, as a fraction of the shape's width" }
taper = { default = 0.85, min = 0, max = 1, help = "How much the trail narrows toward its tail" }
*/

VARYING vec2 local;  // Along the piece from its start, and across it.
flat VARYING float stretch;
flat VARYING vec2 radii;  // At each end.
flat VARYING vec2 strengths;
flat VARYING vec3 tint;

#ifdef VERTEX

void main() {
    // The pieces are shortest at the head, where the eye is.
    vec2 ages = vec2(this_piece(), this_piece() + 1) / float(layer.pieces);
    ages *= 0.5 + 0.5 * ages;
    vec4 from = past(ages.x * LENGTH_S, 0.5), to = past(ages.y * LENGTH_S, 0.5);
    stretch = distance(from.xy, to.xy);
    radii = max(vec2(from.z, to.z) * WIDTH * (1.0 - TAPER * pow(ages + 1e-6, vec2(0.7))), 1.5 / moment.output_px.y);
    vec4 colour = tint_at(stretch / ((ages.y - ages.x) * LENGTH_S));
    tint = colour.rgb;
    strengths = vec2(strength(from.w * (1.0 - ages.x)), strength(to.w * (1.0 - ages.y))) * colour.a;
    local = (this_corner() * 0.5 + 0.5) * vec2(stretch, 0.0) + this_corner() * max(radii.x, radii.y) * 1.2;
    put(from.xy + turned(local, direction_of(to.xy - from.xy)), strengths.x > 1e-5 && stretch > 1e-3 * radii.x);
}

#else

void main() {
    float along = clamp(local.x / stretch, 0.0, 1.0), radius = 1.2 * mix(radii.x, radii.y, along);
    float share = smoothstep(-1.0, 1.0, local.x / (1.2 * radii.x)) - smoothstep(-1.0, 1.0, (local.x - stretch) / (1.2 * radii.y));
    float across = max(1.0 - squared(local.y / radius), 0.0), body = across * across * across;
    float amount = max(share, 0.0) * mix(strengths.x, strengths.y, along);
    vec4 sum = vec4(tint * body * 2.2 + 0.5 * squared(squared(body)) * mix(strengths.x, strengths.y, along), body * 2.2) * amount;
    // Screened together, these come to the same as their sum would.
    if (layer.blend != BLEND_ADD) sum = 1.0 - exp(-sum);
    emit(sum.rgb, sum.a);
}

#endif
