// Rain that breaks on the shapes, and leaves it dry beneath them.

/* effect
geometry = "particles"
colour = [0.68, 0.82, 1]
quads = "count"

[parameters]
count = { default = 4000, min = 10, max = 12000, help = "Number of drops" }
speed = { default = 1.1, min = 0.1, max = 2, help = "How fast it falls, in output heights per second" }
wind = { default = 0.12, min = -1, max = 1, help = "How far it moves to the right as it falls one output height" }
bounce = { default = 0.3, min = 0, max = 1, help = "Fraction of its speed that a drop keeps when it hits a body" }
size = { default = 0.002, min = 0.0005, max = 0.01, help = "Width of a drop, in output heights" }
*/

// life: whether it has been placed, what is left of its splash or zero, and how near to the audience it seems.
// own: the colour of its splash.

#if defined(COMPUTE)

vec2 fall_of(Particle drop) { return vec2(WIND, 1.0) * SPEED * (0.7 + 0.5 * drop.life.z); }

void step_particle(uint index, inout Particle drop) {
    const float splash_s = 0.55;
    vec4 dice = random(index, step_number);
    bool is_splash = drop.life.y > 0.0;
    drop.life.y -= is_splash ? step_s / splash_s : 0.0;
    if (drop.life.x == 0.0 || drop.place.y > 1.05 || (is_splash && drop.life.y <= 0.0)) {
        // At the start the drops are spread far above the picture, so that the rain sets in evenly.
        float above = 0.03 + dice.y * (drop.life.x == 0.0 ? 1.1 : 0.1);
        drop.place = vec2(mix(min(-WIND, 0.0), output_extent().x + max(-WIND, 0.0), dice.x) - WIND * above, -above);
        drop.life = vec4(1.0, 0.0, dice.z, 0.0);
        is_splash = false;
    }
    drop.velocity = is_splash ? drop.velocity + vec2(0.0, 1.5 * SPEED * step_s) : fall_of(drop);
    drop.place += drop.velocity * step_s;

    Body body = body_at(drop.place);
    if (body.distance > 0.0 || dice.w >= body.presence || drop.place.y < 0.0) return;
    vec2 outward = body_normal(drop.place), closing = drop.velocity - body.velocity;
    drop.place -= outward * max(body.distance, -0.03);
    if (dot(closing, outward) >= 0.0) return;
    vec2 spray = safe_normalize(outward + 0.9 * unit_vector(dice.x)) * length(closing) * (0.25 + dice.y);
    drop.velocity = 0.8 * body.velocity + BOUNCE * spray;
    drop.own.rgb = body_tint(drop.place);
    if (!is_splash) drop.life.y = 1.0;
}

#else

VARYING vec2 local;
flat VARYING vec4 light;  // Alpha is the gain.

#ifdef VERTEX

void main() {
    const float streak_s = 0.035;
    Particle drop = drawn_particle();
    bool is_splash = drop.life.y > 0.0;
    float size = SIZE * (is_splash ? 1.7 : 0.7 + 0.5 * drop.life.z), drawn_size = max(size, 1.2 * pixel_height());
    light = is_splash ? vec4(drop.own.rgb, 3.0 * drop.life.y) : vec4(COLOUR.rgb, 0.12 + 1.2 * pow(drop.life.z, 4.0));
    light.a *= COLOUR.a * size / drawn_size;
    local = quad_corner();
    vec2 half_size = vec2(drawn_size + (is_splash ? 0.25 : 0.5) * streak_s * length(drop.velocity), drawn_size);
    // The streak lies behind the drop, so that it does not reach into the body that the drop will hit.
    set_position(drop.place + rotated((local - vec2(0.8, 0.0)) * half_size, safe_normalize(drop.velocity)), drop.life.x > 0.0);
}

#else

void main() {
    vec2 profile = 1.0 - local * local;
    float amount = profile.x * profile.y * profile.y * (0.7 + 0.3 * local.x) * light.a;
    write_fragment(light.rgb * amount, amount);
}

#endif
#endif
