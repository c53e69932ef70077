// The light that a shape leaves behind. Each quad is a soft disc swept along one segment of the path. Their sum is
// uniform around any bend, where a ribbon would fold.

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

VARYING vec2 local;  // Along the segment from its start, and across it.
flat VARYING float segment_length;
flat VARYING vec2 radii;  // At each end.
flat VARYING vec2 gains;
flat VARYING vec3 tint;

#ifdef VERTEX

void main() {
    // Segments are shortest at the head, where errors are most visible.
    vec2 ages = vec2(quad_index(), quad_index() + 1) / float(layer.element_count);
    ages *= 0.5 + 0.5 * ages;
    vec4 from = sample_history(ages.x * LENGTH_S, 0.5), to = sample_history(ages.y * LENGTH_S, 0.5);
    segment_length = distance(from.xy, to.xy);
    radii = max(vec2(from.z, to.z) * WIDTH * (1.0 - TAPER * pow(ages + 1e-6, vec2(0.7))), 1.5 / moment.output_px.y);
    vec4 colour = tint_for_speed(segment_length / ((ages.y - ages.x) * LENGTH_S));
    tint = colour.rgb;
    gains = vec2(fade_gain(from.w * (1.0 - ages.x)), fade_gain(to.w * (1.0 - ages.y))) * colour.a;
    local = (quad_corner() * 0.5 + 0.5) * vec2(segment_length, 0.0) + quad_corner() * max(radii.x, radii.y) * 1.2;
    bool visible = gains.x > 1e-5 && segment_length > 1e-3 * radii.x;
    set_position(from.xy + rotated(local, safe_normalize(to.xy - from.xy)), visible);
}

#else

void main() {
    float along = clamp(local.x / segment_length, 0.0, 1.0), radius = 1.2 * mix(radii.x, radii.y, along);
    float overlap = smoothstep(-1.0, 1.0, local.x / (1.2 * radii.x)) -
                    smoothstep(-1.0, 1.0, (local.x - segment_length) / (1.2 * radii.y));
    float across = max(1.0 - squared(local.y / radius), 0.0), body = across * across * across;
    float gain = mix(gains.x, gains.y, along), amount = max(overlap, 0.0) * gain;
    vec4 sum = vec4(tint * body * 2.2 + 0.5 * squared(squared(body)) * gain, body * 2.2) * amount;
    // With this, screen-blending the quads gives the same result as blending their sum.
    if (layer.blend != BLEND_ADD) sum = 1.0 - exp(-sum);
    write_fragment(sum.rgb, sum.a);
}

#endif
