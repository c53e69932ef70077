// Silk ribbons drawn by the shapes, usually the wrists. Each is a sheet with bright threads along it, which twists
// and sinks as it ages. They are worked out afresh from the shape's past.

/* effect
geometry = "quads"
colour = [1, 0.42, 0.55]
quads = "segments * (threads + 1)"
cycle_hz = "twist_hz"
outlives_object = true

[constants]
segments = 72
threads = 4
joints_optional = 1

[parameters]
length_s = { default = 2, min = 0.1, max = 3.5, help = "Length of a ribbon, in seconds" }
width = { default = 0.075, min = 0.005, max = 0.3, help = "Width of a ribbon, in output heights" }
twist_hz = { default = 0.7, min = 0, max = 4, help = "Turns of the ribbon in each second of its length" }
wind = { default = [-0.28, 0.03], min = -1, max = 1, help = "Speed of the air to the right and down, in output heights per second" }
tail_colour = { default = [0.6, 0.4, 1], help = "The colour at its end" }
*/

VARYING float across;  // From -1 to 1.
VARYING vec4 light;  // Alpha is the gain.
flat VARYING int is_sheet;

#ifdef VERTEX

// The ribbon's middle (xy) and opacity (z). Cloth does not keep the jitter of the hand that drew it, so the path is
// smoothed more as it ages.
vec3 spine_at(float age_s) {
    float span_s = min(0.45 * age_s, 0.035 + 0.02 * age_s);
    vec3 sum = vec3(0.0);
    for (int tap = -2; tap <= 2; ++tap) sum += sample_history(age_s + span_s * float(tap), 1.0).xyw * float(3 - abs(tap));
    float flutter = 2.0 * pi * (layer.phase + 0.37 * float(gl_InstanceID)) - 5.0 * age_s;
    return sum / 9.0 + vec3(WIND * age_s + 0.02 * age_s * vec2(cos(flutter), sin(flutter)), 0.0);
}

// From the middle to one edge.
vec2 half_width_at(float age_s) {
    float share = age_s / LENGTH_S, turns = layer.phase - TWIST_HZ * age_s + 0.29 * float(gl_InstanceID);
    return unit_vector(turns) * 0.5 * WIDTH * layer.scale * sqrt(smoothstep(0.0, 0.3, share)) * (1.0 - 0.3 * share);
}

void main() {
    int strand = quad_index() / SEGMENTS;
    float share = (float(quad_index() % SEGMENTS) + 0.5 + 0.5 * quad_corner().x) / SEGMENTS;
    float age_s = share * LENGTH_S, next_s = age_s + LENGTH_S / SEGMENTS;
    vec3 spine = spine_at(age_s);
    vec2 half_width = half_width_at(age_s), along = spine_at(next_s).xy - spine.xy;
    across = quad_corner().y;
    is_sheet = int(strand == THREADS);

    vec4 tint = tint_for_speed(length(along) / (next_s - age_s));
    light = vec4(mix(tint.rgb, TAIL_COLOUR.rgb, smoothstep(0.1, 0.9, share)), tint.a * fade_gain(spine.z * sqrt(max(1.0 - share * share, 0.0))));
    vec2 position = spine.xy + half_width * across;
    if (is_sheet != 0) {
        // Silk is brightest where it turns its edge to the eye.
        light.a *= 0.8 + 1.0 * pow(abs(dot(safe_normalize(along), safe_normalize(half_width))), 4.0);
    } else {
        float side = 2.0 * float(strand) / (THREADS - 1) - 1.0, width = max(0.0018, 1.3 * pixel_height());
        vec2 direction = safe_normalize(along + (half_width_at(next_s) - half_width) * side);
        position = spine.xy + half_width * side + rotated(vec2(0.0, across * width), direction);
        light = vec4(light.rgb + 0.15, light.a * (abs(side) > 0.9 ? 2.2 : 0.5) * 0.0018 / width);
    }
    // An object with no joints has one ribbon, whatever the number of keypoints.
    set_position(position, is_keypoint_shape() || gl_InstanceID % layer.limb_count == 0);
}

#else

void main() {
    float amount = light.a * (is_sheet != 0 ? 0.55 + 0.45 * across * across : squared(1.0 - across * across));
    write_fragment(light.rgb * amount, amount);
}

#endif
