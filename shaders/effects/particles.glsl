// Sparks thrown off by motion. Each is worked out afresh from where its object was when it was born, so they keep no
// state and cost the same however they move.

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

uint mixed(uint bits) {
    bits = (bits ^ bits >> 16) * 0x45d9f3b3u;
    bits = (bits ^ bits >> 15) * 0x9e3779b1u;
    return bits ^ bits >> 16;
}

vec2 heading(float turns) { return vec2(cos(2.0 * pi * turns), sin(2.0 * pi * turns)); }

void main() {
    const float glance_s = 0.04, drag_per_s = 2.2;
    uint name = mixed(mixed(objects[this_object()].id * 16u + uint(gl_InstanceID % layer.limb_count)) + uint(this_piece()));
    float lives = layer.phase + float(name & 0xffffu) / 65536.0, spent = fract(lives), age_s = spent * LIFE_S;
    uint seed = mixed(name + layer.cycle + uint(lives));
    vec4 a = unpackUnorm4x8(seed), b = unpackUnorm4x8(mixed(seed));

    vec4 birth = past(age_s, b.w);
    vec2 velocity = (birth.xy - past(age_s + glance_s, b.w).xy) / glance_s;
    float wanted = mix(AT_REST, 1.0, min(length(velocity) / FULL_SPEED, 1.0));
    float alive = birth.w * clamp((wanted - 0.97 * a.x) * 33.0, 0.0, 1.0);

    vec2 launch = velocity * THROW * (0.5 + b.x) + heading(a.y + 0.3 * (b.y - 0.5)) * SPREAD * (0.15 + 1.5 * a.z * a.z);
    float slowed = exp(-drag_per_s * age_s);
    vec2 place = birth.xy + heading(a.y) * birth.z * sqrt(a.w) + launch * (1.0 - slowed) / drag_per_s;
    place.y += 0.5 * GRAVITY * age_s * age_s;
    vec2 motion = launch * slowed + vec2(0.0, GRAVITY * age_s);

    // One that would be under a pixel wide is drawn wider and dimmer, so that it does not flicker.
    float size = SIZE * (0.45 + b.z * b.z) * (1.0 - 0.5 * spent), drawn = max(size, 1.8 / moment.output_px.y);
    float twinkle = 1.0 - 0.3 * spent * (1.0 + sin(age_s * (18.0 + 20.0 * b.y) + 40.0 * b.x));
    tint = tint_at(length(velocity));
    tint.a *= strength(alive * smoothstep(0.0, 0.04, spent) * sqrt(1.0 - spent) * twinkle) * squared(size / drawn);
    heat = squared(1.0 - spent);
    local = this_corner();
    put(place + turned(local * vec2(drawn + 0.02 * length(motion), drawn), direction_of(motion)), alive > 0.0);
}

#else

void main() {
    float body = squared(max(1.0 - length(local), 0.0));
    body *= 0.5 * body + 3.0 * body * body;
    emit((tint.rgb * 1.5 + 0.6 * heat * body) * body * tint.a, body * tint.a);
}

#endif
