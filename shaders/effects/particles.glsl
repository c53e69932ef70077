// Sparks thrown off by motion. Particles are stateless: each is computed from its object's position at its birth,
// so the cost does not depend on the motion.

/* effect
geometry = "quads"
colour = [1, 0.65, 0.25]
quads = "count"
cycle_hz = "1 / life_s"
outlives_object = true

[parameters]
count = { default = 160, min = 1, max = 1000, help = "Particles per object at full_speed" }
at_rest = { default = 0.12, min = 0, max = 1, help = "Fraction of the particles shown when the object stands still" }
life_s = { default = 1.1, min = 0.1, max = 4, help = "Lifetime of a particle, in seconds" }
size = { default = 0.012, min = 0.001, max = 0.1, help = "Size of a particle, in output heights" }
throw = { default = 0.35, min = -1, max = 2, help = "Fraction of the object's velocity that a particle starts with" }
spread = { default = 0.22, min = 0, max = 2, help = "Speed at which particles scatter, in output heights per second" }
gravity = { default = 0.15, min = -4, max = 4, help = "Downward acceleration, in output heights per second squared" }
*/

VARYING vec2 local;
flat VARYING vec4 tint;
flat VARYING float heat;

#ifdef VERTEX

void main() {
    const float velocity_step_s = 0.04, drag_per_s = 2.2;
    uint emitter_id = hash(objects[object_index()].id * 16u + uint(gl_InstanceID % layer.limb_count));
    uint particle_id = hash(emitter_id + uint(quad_index()));
    float cycles = layer.phase + float(particle_id & 0xffffu) / 65536.0;
    float life_fraction = fract(cycles), age_s = life_fraction * LIFE_S;
    uint seed = hash(particle_id + layer.cycle + uint(cycles));
    vec4 a = unpackUnorm4x8(seed), b = unpackUnorm4x8(hash(seed));

    vec4 birth = sample_history(age_s, b.w);
    vec2 velocity = (birth.xy - sample_history(age_s + velocity_step_s, b.w).xy) / velocity_step_s;
    float emission = mix(AT_REST, 1.0, min(length(velocity) / FULL_SPEED, 1.0));
    float alive = birth.w * clamp((emission - 0.97 * a.x) * 33.0, 0.0, 1.0);

    vec2 scatter = unit_vector(a.y + 0.3 * (b.y - 0.5)) * SPREAD * (0.15 + 1.5 * a.z * a.z);
    vec2 launch = velocity * THROW * (0.5 + b.x) + scatter;
    float damping = exp(-drag_per_s * age_s);
    vec2 position = birth.xy + unit_vector(a.y) * birth.z * sqrt(a.w) + launch * (1.0 - damping) / drag_per_s;
    position.y += 0.5 * GRAVITY * age_s * age_s;
    vec2 motion = launch * damping + vec2(0.0, GRAVITY * age_s);

    // A sub-pixel particle is drawn wider and dimmer, so that it does not flicker.
    float size = SIZE * (0.45 + b.z * b.z) * (1.0 - 0.5 * life_fraction);
    float drawn_size = max(size, 1.8 / moment.output_px.y);
    float twinkle = 1.0 - 0.3 * life_fraction * (1.0 + sin(age_s * (18.0 + 20.0 * b.y) + 40.0 * b.x));
    tint = tint_for_speed(length(velocity));
    float opacity = alive * smoothstep(0.0, 0.04, life_fraction) * sqrt(1.0 - life_fraction) * twinkle;
    tint.a *= fade_gain(opacity) * squared(size / drawn_size);
    heat = squared(1.0 - life_fraction);
    local = quad_corner();
    vec2 half_size = vec2(drawn_size + 0.02 * length(motion), drawn_size);
    set_position(position + rotated(local * half_size, safe_normalize(motion)), alive > 0.0);
}

#else

void main() {
    float body = squared(max(1.0 - length(local), 0.0));
    body *= 0.5 * body + 3.0 * body * body;
    write_fragment((tint.rgb * 1.5 + 0.6 * heat * body) * body * tint.a, body * tint.a);
}

#endif
