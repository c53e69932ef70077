// Embers that the shapes shed from their edges. Limbs throw them, the air carries them, and they cool as they go.

/* effect
geometry = "particles"
colour = [1, 0.68, 0.3]
quads = "count"

[parameters]
count = { default = 14000, min = 100, max = 32000, help = "The most embers that there can be at once" }
at_rest = { default = 0.3, min = 0, max = 1, help = "How freely a body sheds them when it stands still" }
life_s = { default = 2.2, min = 0.1, max = 10, help = "Lifetime of an ember, in seconds" }
size = { default = 0.003, min = 0.001, max = 0.02, help = "Size of an ember, in output heights" }
throw = { default = 0.8, min = 0, max = 2, help = "Fraction of a limb's velocity that an ember starts with" }
rise = { default = 0.1, min = -1, max = 1, help = "Upward speed of the air, in output heights per second" }
turbulence = { default = 0.14, min = 0, max = 1, help = "Speed of the air's eddies, in output heights per second" }
old_colour = { default = [1, 0.25, 0.06], help = "The colour that an ember cools to" }
*/

// life: the share of it that is left, its length in seconds, and two random numbers. own: the colour.

#if defined(COMPUTE)

// Each free ember tries one place in each step, so every stretch of outline sheds alike, whoever it belongs to.
void try_birth(uint index, inout Particle ember) {
    const float band = 0.03;
    vec4 dice = random(index, step_number), more = random(index + 0x10000u, step_number);
    vec2 place = dice.xy * output_extent();
    Body body = body_at(place);
    if (abs(body.distance) > band) return;
    if (dice.z >= body.presence * (0.12 * AT_REST + 0.5 * effort(body.velocity))) return;
    vec2 outward = body_normal(place);
    // It was born at some time in the step, or embers would leave a quick limb in rows.
    ember.place = place - outward * body.distance - body.velocity * more.w * step_s;
    ember.velocity = body.velocity * THROW * (0.25 + more.x) + (outward + unit_vector(more.y)) * 0.05 * dice.w;
    ember.life = vec4(1.0, LIFE_S * (0.3 + 1.2 * squared(more.z)), dice.w, more.y);
    ember.own.rgb = body_tint(ember.place);
}

void step_particle(uint index, inout Particle ember) {
    if (ember.life.x <= 0.0) {
        try_birth(index, ember);
        return;
    }
    vec2 air = swirl(ember.place * 2.2, step_time_s()) * TURBULENCE * (1.4 - ember.life.x) - vec2(0.0, RISE * (0.7 + 0.6 * ember.life.z));
    Body body = body_at(ember.place);
    air += 0.6 * body.velocity * body.presence * (1.0 - smoothstep(0.0, 0.05, body.distance));
    ember.velocity = mix(air, ember.velocity, decay(0.25 + 0.3 * ember.life.z));
    ember.place += ember.velocity * step_s;
    ember.life.x -= step_s / ember.life.y;
}

#else

VARYING vec2 local;
flat VARYING vec4 light;  // Alpha is the gain.

#ifdef VERTEX

void main() {
    const float streak_s = 0.028;
    Particle ember = drawn_particle();
    float left = max(ember.life.x - layer.since_step_s / max(ember.life.y, 0.01), 0.0);
    // A few are much larger than the rest. One under a pixel is drawn wider and dimmer, so that it does not flicker.
    float size = SIZE * (0.6 + 1.6 * pow(ember.life.w, 8.0)) * (0.6 + 0.4 * left), drawn_size = max(size, 1.5 * pixel_height());
    float twinkle = 1.0 - 0.45 * (1.0 - left) * (1.0 + sin(left * ember.life.y * (9.0 + 14.0 * ember.life.z) + 90.0 * ember.life.w));
    light.rgb = mix(OLD_COLOUR.rgb, ember.own.rgb, left * left) + 0.25 * pow(left, 8.0);
    light.a = COLOUR.a * 3.0 * smoothstep(0.0, 0.45, left) * twinkle * squared(size / drawn_size);
    local = quad_corner();
    vec2 half_size = vec2(drawn_size + 0.5 * streak_s * length(ember.velocity), drawn_size);
    set_position(ember.place + rotated(local * half_size, safe_normalize(ember.velocity)), ember.life.x > 0.0);
}

#else

void main() {
    float amount = squared(max(1.0 - dot(local, local), 0.0)) * light.a;
    write_fragment(light.rgb * amount, amount);
}

#endif
#endif
