// A grid of dots on springs. The shapes push them aside and drag them along, and they swing back.

/* effect
geometry = "particles"
colour = [0.8, 0.88, 1]
quads = "count"
far_field = true

[parameters]
count = { default = 5000, min = 100, max = 32000, help = "Number of dots" }
size = { default = 0.0032, min = 0.001, max = 0.02, help = "Radius of a dot, in output heights" }
push = { default = 0.05, min = 0, max = 0.3, help = "How far from a body the dots keep, in output heights" }
drag = { default = 0.6, min = 0, max = 2, help = "How much a moving body carries them along" }
spring_hz = { default = 0.9, min = 0.1, max = 4, help = "How often a dot swings in a second" }
moved_colour = { default = [0.15, 0.75, 1], help = "The colour of a dot that is far from its place" }
*/

// life: whether it has been placed, how far it is from its place, and how much it is hidden by a body.

#if defined(COMPUTE)

void step_particle(uint index, inout Particle bead) {
    float rows = max(floor(sqrt(float(layer.element_count) / output_extent().x)), 1.0);
    float columns = floor(float(layer.element_count) / rows), column = floor((float(index) + 0.5) / rows);
    vec2 home = (vec2(column, float(index) - column * rows) + 0.5) / vec2(columns, rows) * output_extent();
    if (bead.life.x == 0.0) bead.place = home;

    // The grid bulges round a body, as a cloth does round something under it.
    Body body = body_at(home);
    float reach = 2.5 * PUSH + 0.02, near = body.presence * exp(-max(body.distance, 0.0) / reach);
    // The slope over a wide span has no seam where two bodies are equally near.
    const vec2 span = vec2(0.05, 0.0);
    vec2 slope = vec2(body_at(home + span).distance - body_at(home - span).distance,
                      body_at(home + span.yx).distance - body_at(home - span.yx).distance) / (2.0 * span.x);
    vec2 wanted = home + clamp(slope, -1.0, 1.0) * PUSH * near;
    float rate = 2.0 * pi * SPRING_HZ;
    bead.velocity += (wanted - bead.place) * rate * rate * step_s;
    bead.velocity = mix(bead.velocity, body.velocity * DRAG, 0.15 * near * near * effort(body.velocity) * min(DRAG, 1.0));
    bead.velocity *= decay(1.6 / rate);
    bead.place += bead.velocity * step_s;
    Body under = body_at(bead.place);
    float hidden = column < columns ? under.presence * (1.0 - smoothstep(0.0, 0.012, under.distance)) * step(1e-4, PUSH) : 1.0;
    bead.life = vec4(1.0, distance(bead.place, home), hidden, 0.0);
}

#else

VARYING vec2 local;
flat VARYING vec4 light;  // Alpha is the gain.

#ifdef VERTEX

void main() {
    const float streak_s = 0.04;
    Particle bead = drawn_particle();
    float moved = smoothstep(0.0, 0.06, bead.life.y);
    float size = SIZE * (1.0 + 0.7 * moved), drawn_size = max(size, 1.5 * pixel_height());
    light.rgb = mix(COLOUR.rgb, MOVED_COLOUR.rgb, moved) + 0.5 * effort(bead.velocity);
    light.a = COLOUR.a * (0.65 + 1.4 * moved) * (1.0 - bead.life.z) * squared(size / drawn_size);
    local = quad_corner();
    vec2 half_size = vec2(drawn_size + 0.5 * streak_s * length(bead.velocity), drawn_size);
    set_position(bead.place + rotated(local * half_size, safe_normalize(bead.velocity)), bead.life.x > 0.0);
}

#else

void main() {
    float amount = (1.0 - smoothstep(0.35, 1.0, length(local))) * light.a;
    write_fragment(light.rgb * amount, amount);
}

#endif
#endif
