// For effects that take the stage as a whole: the bodies on it, and a simulation's state.
// Places are in output heights from the top left corner, and velocities in output heights each second.

#ifdef COMPUTE
layout(local_size_x = 8, local_size_y = 8) in;
#endif

#ifdef STATE_PART
layout(std140, binding = 3) uniform Step {
    int step_job;  // The pass, or how many particles are in a row.
    uint step_number;  // From 1.
    float step_lag_s;  // How long before the bodies' moment the step is. A shared one is taken ahead of it.
};
#define STATE_ACCESS
#else
#define STATE_ACCESS readonly
#endif

const float step_s = 1.0 / STEP_HZ;

// The distance to the nearest outline, negative inside it, and that body's velocity. Without far_field all that lies
// beyond BODY_REACH has that distance, and no presence. A simulated effect can read bodies only in its steps.
struct Body {
    float distance;
    vec2 velocity;
    float presence;
};

// All zero at the start. What `life` and `own` hold is up to the effect.
struct Particle {
    vec2 place;
    vec2 velocity;
    vec4 life;
    vec4 own;
};

layout(binding = BODY_UNIT) uniform sampler2D body_field;
layout(binding = BODY_UNIT + 1) uniform sampler2D body_tints;
layout(binding = 5) uniform sampler2D coarse_grid;
layout(binding = 6) uniform sampler2D medium_grid;
layout(binding = 7) uniform sampler2D fine_grid;
layout(std430, binding = 5) STATE_ACCESS buffer Particles { Particle particles[]; };

vec4 grid_at(sampler2D grid, vec2 place) { return textureLod(grid, place / output_extent(), 0.0); }
vec4 grid_cell(sampler2D grid, ivec2 cell) { return texelFetch(grid, clamp(cell, ivec2(0), textureSize(grid, 0) - 1), 0); }
float cell_height(sampler2D grid) { return 1.0 / float(textureSize(grid, 0).y); }

// The body field was drawn, so its bottom row comes first.
vec4 field_at(sampler2D field, vec2 place) { return grid_at(field, vec2(place.x, 1.0 - place.y)); }

Body body_at(vec2 place) {
    vec4 cell = field_at(body_field, place);
#ifdef STATE_PART
    if (cell.w > 0.0) cell = field_at(body_field, place + cell.yz * step_lag_s);
#endif
    return Body(cell.x, cell.yz, cell.w);
}

// Away from the nearest outline's inside.
vec2 body_normal(vec2 place) {
    vec2 gap = vec2(1.5 * cell_height(body_field), 0.0);
    return safe_normalize(vec2(field_at(body_field, place + gap).x - field_at(body_field, place - gap).x,
                               field_at(body_field, place + gap.yx).x - field_at(body_field, place - gap.yx).x));
}

// The colour of the nearest body, by the layer's colour_by.
vec3 body_tint(vec2 place) {
    vec4 tint = field_at(body_tints, place);
    return tint.rgb + COLOUR.rgb * (1.0 - tint.a);
}

// From 0 at rest to nearly 1 at the layer's full_speed. A gentle gesture counts, but the jitter of tracking does not.
float effort(vec2 velocity) {
    float share = length(velocity) / FULL_SPEED;
    return 1.0 - exp(-3.5 * share * share / (share + 0.15));
}

// Four numbers from 0 to 1.
vec4 random(uint one, uint other) {
    uint bits = hash(hash(one) + other);
    return vec4(unpackUnorm2x16(bits), unpackUnorm2x16(hash(bits + 1u)));
}

// Smooth, and from 0 to 1, with a feature in each unit square.
float noise(vec2 point) {
    uvec2 cell = uvec2(ivec2(floor(point)));
    vec2 share = smoothstep(0.0, 1.0, fract(point));
    uint first = cell.x + 7919u * cell.y;
    vec4 corners = vec4(hash(first) >> 16, hash(first + 1u) >> 16, hash(first + 7919u) >> 16, hash(first + 7920u) >> 16);
    vec2 sides = mix(corners.xy, corners.zw, share.y);
    return mix(sides.x, sides.y, share.x) / 65535.0;
}

// A current of about unit speed with no sources or sinks, whose largest eddies are about a unit across.
vec2 swirl(vec2 point, float seconds) {
    vec2 sum = vec2(0.0), direction = vec2(0.6, 0.8);
    float frequency = 3.0, strength = 0.6;
    for (int wave = 0; wave < 6; ++wave) {
        sum += vec2(-direction.y, direction.x) * strength *
               cos(dot(direction, point) * frequency + seconds * (0.4 + 0.3 * float(wave)) + 2.4 * float(wave * wave));
        direction = rotated(direction, vec2(-0.737, 0.676));
        frequency *= 1.42;
        strength *= 0.88;
    }
    return sum;
}

#if defined(STATE_PART)

// It wraps at 200 pi, where waves whose rates are multiples of 0.01 carry on with no jump.
float step_time_s() { return float(step_number % uint(200.0 * pi * STEP_HZ)) * step_s; }

// What is left after one step of something that decays in this time.
float decay(float seconds) { return exp(-step_s / seconds); }

#elif defined(VERTEX)

// For the geometry "screen": one triangle over the output, or a mesh that follows the common view. Returns its
// vertex's place.
vec2 set_screen_vertex() {
#ifdef COMMON_VIEW
    vec2 cell = vec2(quad_index() % VIEW_CELLS, quad_index() / VIEW_CELLS);
    gl_Position = vec4((2.0 * cell + 1.0 + quad_corner()) / float(VIEW_CELLS) - 1.0, 0.0, 1.0);
    vec2 own = 0.5 + vec2(0.5, -0.5) * (gl_Position.xy - moment.window.zw) / moment.window.xy;
    return warp_transfer(common_view.from_own, common_view.to_view, own, common_view.plane) * output_extent();
#else
    vec2 place = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) * output_extent();
    set_position(place, true);
    return place;
#endif
}

// For the geometry "particles": this quad's particle, carried on to the moment when the light lands.
Particle drawn_particle() {
    Particle particle = particles[quad_index()];
    particle.place += particle.velocity * layer.since_step_s;
    return particle;
}

#endif
