// What every content shares: the layout of LayerStyle in render/prepared.h.
// A content's parameters are declared above this, each under its own name in capitals.

layout(std140, binding = 1) uniform Layer {
    vec4 values[MAX_PARAMETERS];
    ivec4 limbs[MAX_LIMBS];
    int shape;
    int limb_count;
    int blend;
    int inverse;
    float scale;
    float feather;
    float opacity;
    int pieces;
    uint cycle;
    float phase;
    int picture_flags;
    int tile_columns;
    vec2 tile_px;
    uvec4 chosen[MAX_OBJECTS / 4];  // An actor in the low half of each, and how far it has faded in above.
} layer;

const float pi = 3.14159265;

float squared(float value) { return value * value; }

#ifdef VERTEX

int chosen_index() { return gl_InstanceID / layer.limb_count; }
uint chosen_entry() { return layer.chosen[chosen_index() / 4][chosen_index() % 4]; }
int this_object() { return int(chosen_entry() & 0xffffu); }
ivec2 this_limb() { return layer.limbs[gl_InstanceID % layer.limb_count].xy; }
bool on_joints() { return layer.shape == SHAPE_KEYPOINT || layer.shape == SHAPE_LIMB; }

// The share of its light that something has when it is this visible. A fade that is even to the eye is slow at first.
float strength(float visible) { return pow(max(visible * float(chosen_entry() >> 16) / 65535.0, 1e-9), 2.2); }

vec4 tint_at(float speed) {
    // Theatre gels, each as far as can be from the identities just before.
    const vec3 gels[6] = vec3[](vec3(1.0, 0.85, 0.61), vec3(1.0, 0.35, 0.03), vec3(0.07, 0.61, 1.0),
                                vec3(1.0, 0.13, 0.46), vec3(0.27, 1.0, 0.22), vec3(0.49, 0.27, 1.0));
    if (COLOUR_BY == COLOUR_BY_IDENTITY) return vec4(gels[objects[this_object()].id % 6u], COLOUR.a);
    return mix(COLOUR, FAST_COLOUR, COLOUR_BY == COLOUR_BY_SPEED ? smoothstep(0.0, FULL_SPEED, speed) : 0.0);
}

vec4 tint_now() { return tint_at(objects[this_object()].speed); }

vec4 anchor_past(int anchor, float age_s) {
    int object = this_object();
    float ticks = min(min(age_s, objects[object].age_s) * TICK_HZ - moment.since_tick, float(HISTORY_TICKS - 2));
    uint back = uint(max(ticks, 0.0));
    vec4 newer = history[history_index(object, anchor, moment.tick - back)];
    vec4 then = ticks <= 0.0 ? mix(newer, memories[object].anchors[anchor], -ticks / max(moment.since_tick, 1e-6))
                             : mix(newer, history[history_index(object, anchor, moment.tick - back - 1u)], fract(ticks));
    return vec4(then.xyz, age_s > objects[object].age_s ? 0.0 : then.w);
}

// Where this shape was: its middle, its radius, and how visible. `along` runs from one end of a limb to the other.
vec4 past(float age_s, float along) {
    ivec2 anchors = on_joints() ? this_limb() + 1 : ivec2(0);
    vec4 then = anchor_past(anchors.x, age_s);
    if (anchors.y != anchors.x) {
        vec4 other = anchor_past(anchors.y, age_s);
        then = vec4(mix(then.xyz, other.xyz, along), min(then.w, other.w));
    }
    return then * vec4(1.0, 1.0, layer.scale, 1.0);
}

// For contents of many small rectangles, of two triangles each. A corner is -1 or 1 each way.
int this_piece() { return gl_VertexID / 6; }
vec2 this_corner() { return vec2((0x32 >> gl_VertexID % 6) & 1, (0x2c >> gl_VertexID % 6) & 1) * 2.0 - 1.0; }

vec2 direction_of(vec2 vector) { return dot(vector, vector) > 1e-14 ? normalize(vector) : vec2(1.0, 0.0); }
vec2 turned(vec2 local, vec2 direction) { return direction * local.x + vec2(-direction.y, direction.x) * local.y; }

// What is not `shown` has no area, and so costs nothing.
void put(vec2 place, bool shown) {
    gl_Position = vec4(shown ? (2.0 * place / output_extent() - 1.0) * vec2(1.0, -1.0) : vec2(-2.0), 0.0, 1.0);
}

#else

layout(binding = 2) uniform sampler2D shapes;

out vec4 result;

// `light` is linear, and already multiplied by `cover`.
void emit(vec3 light, float cover) {
    result = vec4(layer.blend == BLEND_ADD ? light : min(light, 1.0), min(cover, 1.0)) * layer.opacity;
    if (layer.inverse != 0) result *= squared(1.0 - texelFetch(shapes, ivec2(gl_FragCoord.xy), 0).r);
}

#endif
