// The functions that every effect can call. The block is LayerUniforms in render/prepared.h.
// The effect's parameters are defined before this file, as macros with their names in capitals.

layout(std140, binding = 1) uniform Layer {
    vec4 parameters[MAX_PARAMETERS];
    ivec4 limbs[MAX_LIMBS];
    int shape;
    int limb_count;
    int blend;
    int inverse;
    float scale;
    float feather;
    float opacity;
    int element_count;
    uint cycle;
    float phase;
    int image_flags;
    int tile_columns;
    vec2 tile_px;
    vec4 placement;  // The offset, the turn in radians, and the stretch.
    vec4 corners[2];
    int selected_count;
    float since_step_s;  // How far drawing must carry a simulation on.
    float detail;
    uvec4 selected[MAX_OBJECTS / 4];  // Low 16 bits: the object's index. High 16 bits: its fade-in.
} layer;

const float pi = 3.14159265;

float squared(float value) { return value * value; }

vec2 unit_vector(float turns) { return vec2(cos(2.0 * pi * turns), sin(2.0 * pi * turns)); }
vec2 safe_normalize(vec2 vector) { return dot(vector, vector) > 1e-14 ? normalize(vector) : vec2(1.0, 0.0); }
vec2 rotated(vec2 local, vec2 direction) { return direction * local.x + vec2(-direction.y, direction.x) * local.y; }

uint hash(uint bits) {
    bits = (bits ^ bits >> 16) * 0x45d9f3b3u;
    bits = (bits ^ bits >> 15) * 0x9e3779b1u;
    return bits ^ bits >> 16;
}

// The height of a pixel as it is drawn, in output heights.
float pixel_height() { return 1.0 / (picture_px().y * layer.detail); }

uint entry_at(int selection) { return layer.selected[selection / 4][selection % 4]; }
int object_at(int selection) { return int(entry_at(selection) & 0xffffu); }
float fade_at(int selection) { return float(entry_at(selection) >> 16) / 65535.0; }

#if defined(VERTEX)

int selection_index() { return gl_InstanceID / layer.limb_count; }
uint selection_entry() { return entry_at(selection_index()); }
int object_index() { return object_at(selection_index()); }
ivec2 limb_keypoints() { return layer.limbs[gl_InstanceID % layer.limb_count].xy; }

// An effect with the constant joints_optional takes the whole object in place of joints that it lacks.
bool is_keypoint_shape() {
#ifdef JOINTS_OPTIONAL
    if (limb_keypoints().x >= int(objects[object_index()].joint_count)) return false;
#endif
    return layer.shape == SHAPE_KEYPOINT || layer.shape == SHAPE_LIMB;
}

// True if the shape is in the camera's image, and the calibration turns that over.
bool is_mirrored() {
    bool is_in_output = layer.shape == SHAPE_OUTPUT || layer.shape == SHAPE_PIN || layer.shape == SHAPE_BETWEEN;
    return !is_in_output && objects[object_index()].mirrored != 0;
}

// The layer's offset and turn, which must look the same to the audience whichever way round the camera sees.
vec3 offset_and_turn() { return layer.placement.xyz * (is_mirrored() ? vec3(-1.0, 1.0, -1.0) : vec3(1.0)); }

// From a perceptual opacity to a gain in linear light, including the object's fade into the layer.
float fade_gain(float visible) { return pow(max(visible * fade_at(selection_index()), 1e-9), 2.2); }

vec4 tint_for_speed(float speed) {
    // Theatre gels, ordered so that consecutive IDs contrast.
    const vec3 gels[12] = vec3[](vec3(1.0, 0.85, 0.61), vec3(1.0, 0.35, 0.03), vec3(0.07, 0.61, 1.0),
                                 vec3(1.0, 0.13, 0.46), vec3(0.27, 1.0, 0.22), vec3(0.49, 0.27, 1.0),
                                 vec3(1.0, 0.9, 0.03), vec3(0.03, 1.0, 0.62), vec3(1.0, 0.03, 0.02),
                                 vec3(0.03, 0.08, 1.0), vec3(0.9, 0.03, 1.0), vec3(0.55, 1.0, 0.02));
    uint gel = objects[object_index()].gel;
    // A crowd gets further hues, a golden angle apart.
    vec3 hue = clamp(abs(fract(0.618034 * float(gel) + vec3(0, 2, 1) / 3.0) * 6.0 - 3.0) - 1.0, 0.02, 1.0);
    if (COLOUR_BY == COLOUR_BY_IDENTITY) return vec4(gel < 12u ? gels[min(gel, 11u)] : hue, COLOUR.a);
    vec4 own = objects[object_index()].performer_tint;
    if (COLOUR_BY == COLOUR_BY_PERFORMER) return vec4(mix(COLOUR.rgb, own.rgb, min(own.a, 1.0)), COLOUR.a);
    return mix(COLOUR, FAST_COLOUR, COLOUR_BY == COLOUR_BY_SPEED ? smoothstep(0.0, FULL_SPEED, speed) : 0.0);
}

vec4 object_tint() { return tint_for_speed(objects[object_index()].speed); }

// Anchor 0 is the object's centre, and the others are its keypoints.
vec4 sample_anchor(int object, int anchor, float age_s) {
    float ticks = min(min(age_s, objects[object].age_s) * TICK_HZ - moment.since_tick, float(HISTORY_TICKS - 2));
    uint ticks_ago = uint(max(ticks, 0.0));
    vec4 newer = history[history_index(object, anchor, moment.tick - ticks_ago)];
    int older = history_index(object, anchor, moment.tick - ticks_ago - 1u);
    vec4 state = ticks <= 0.0 ? mix(newer, memories[object].anchors[anchor], -ticks / max(moment.since_tick, 1e-6))
                              : mix(newer, history[older], fract(ticks));
    return vec4(state.xyz, age_s > objects[object].age_s ? 0.0 : state.w);
}

// How far the layer's offset moves a shape of this radius in the output.
vec2 offset_in_output(float radius) {
    int object = object_index();
    vec4 box = objects[object].box;
    vec2 centre = 0.5 * (box.xy + box.zw), half_size = 0.5 * max(box.zw - box.xy, 1e-3);
    if (is_keypoint_shape()) half_size = vec2(2.0 * joint_share * length(half_size));
    if (layer.shape == SHAPE_BETWEEN) return layer.placement.xy * radius;
    return on_stage(object, centre + offset_and_turn().xy * half_size) - on_stage(object, centre);
}

// The shape `age_s` ago: centre (xy), radius (z) and opacity (w). `along` runs from one end of a limb to the other,
// or from one object to the next.
vec4 sample_history(float age_s, float along) {
    bool is_between = layer.shape == SHAPE_BETWEEN;
    ivec2 anchors = is_keypoint_shape() || is_between ? limb_keypoints() + 1 : ivec2(0);
    vec4 state = sample_anchor(object_index(), anchors.x, age_s);
    if (anchors.y != anchors.x || is_between) {
        int selection = selection_index() + int(is_between);
        vec4 other = sample_anchor(object_at(selection), anchors.y, age_s);
        state = vec4(mix(state.xyz, other.xyz, along), min(state.w, other.w * (is_between ? fade_at(selection) : 1.0)));
    }
    if (layer.placement.xy != vec2(0.0)) state.xy += offset_in_output(state.z);
    return state * vec4(1.0, 1.0, layer.scale, 1.0);
}

// For the geometry "quads". Each coordinate of a corner is -1 or 1.
int quad_index() { return gl_VertexID / 6; }
vec2 quad_corner() { return vec2((0x32 >> gl_VertexID % 6) & 1, (0x2c >> gl_VertexID % 6) & 1) * 2.0 - 1.0; }

// `position` is in output heights from the top left. An invisible quad is degenerate, so it costs no fragments.
void set_position(vec2 position, bool visible) {
#ifdef COMMON_VIEW
    position = warp_transfer(common_view.from_view, common_view.to_own, position / output_extent(), common_view.plane) * output_extent();
#endif
    vec2 clip = (2.0 * position / output_extent() - 1.0) * vec2(1.0, -1.0);
#ifndef WHOLE_PICTURE
    clip = clip * moment.window.xy + moment.window.zw;
#endif
    gl_Position = vec4(visible ? clip : vec2(-2.0), 0.0, 1.0);
}

#elif !defined(COMPUTE)

layout(binding = 2) uniform sampler2D shape_coverage_map;

layout(location = 0) out vec4 frag_colour;

// `light` is linear, and premultiplied by `coverage`.
void write_fragment(vec3 light, float coverage) {
    frag_colour = vec4(layer.blend == BLEND_ADD ? light : min(light, 1.0), min(coverage, 1.0)) * layer.opacity;
    if (layer.inverse != 0) frag_colour *= squared(1.0 - texelFetch(shape_coverage_map, ivec2(gl_FragCoord.xy), 0).r);
}

#endif
