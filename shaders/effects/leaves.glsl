// Fallen leaves that the shapes kick up. They tumble and settle, and new ones fall where the ground has been swept.

/* effect
geometry = "particles"
colour = [1, 0.8, 0.2]
quads = "count"

[parameters]
count = { default = 1100, min = 10, max = 5000, help = "Number of leaves" }
size = { default = 0.024, min = 0.005, max = 0.1, help = "Half the length of a leaf, in output heights" }
kick = { default = 1, min = 0, max = 3, help = "How hard a moving body throws them" }
settle_s = { default = 1.2, min = 0.2, max = 6, help = "How long a leaf stays in the air, in seconds" }
refill_s = { default = 8, min = 1, max = 120, help = "About how long swept ground takes to be covered again, in seconds" }
other_colour = { default = [0.88, 0.22, 0.07], help = "Each leaf's colour lies between colour and this" }
*/

// life: whether it has been placed, its height from 0 to 1, and its opacity, which is negative while it goes.
// own: its turn and its tumble, in turns.

#if defined(COMPUTE)

void step_particle(uint index, inout Particle leaf) {
    vec4 traits = random(index, 0u);
    // A low-discrepancy sequence covers the ground with no large gaps.
    vec2 home = fract(float(index) * vec2(0.7548777, 0.5698403) + 0.03 * traits.xy) * (output_extent() + 2.0 * SIZE) - SIZE;
    if (leaf.life.x == 0.0) leaf = Particle(home, vec2(0.0), vec4(1.0, 0.0, 1.0, 0.0), vec4(traits.z, 0.0, 0.0, 0.0));
    float height = leaf.life.y;

    Body body = body_at(leaf.place);
    float near = body.presence * (1.0 - smoothstep(0.0, 0.06, body.distance));
    if (near > 0.0) {
        vec2 outward = body_normal(leaf.place);
        float speed = length(body.velocity), gust = near * effort(body.velocity) * min(KICK, 1.0);
        vec2 thrown = (body.velocity * (0.4 + traits.x) + (0.6 * outward + 0.4 * unit_vector(traits.w)) * speed) * KICK;
        leaf.velocity = mix(leaf.velocity, thrown, 0.25 * gust);
        // Leaves also slide from under a body that stands still.
        float under = body.presence * (1.0 - smoothstep(0.0, 1.5 * SIZE, body.distance));
        leaf.velocity += outward * 2.0 * under * min(KICK, 1.0) * step_s;
        height = min(height + 0.2 * gust, 1.0);
    }
    float aloft = smoothstep(0.0, 0.4, height);
    leaf.velocity = mix(swirl(leaf.place * 2.0, 2.0 * step_time_s()) * 0.1 * aloft, leaf.velocity, decay(mix(0.09, 0.45, aloft)));
    leaf.place += leaf.velocity * step_s;
    leaf.own.x = fract(leaf.own.x + (traits.y - 0.5) * (1.6 * aloft + 5.0 * length(leaf.velocity)) * step_s);
    // As it lands it comes to lie on one face or the other.
    leaf.own.y += aloft * (0.6 + traits.x) * step_s;
    leaf.own.y = fract(mix(leaf.own.y, round(2.0 * leaf.own.y) / 2.0, 0.12 * (1.0 - aloft)));
    leaf.life.y = max(height - step_s / (SETTLE_S * (0.6 + 0.8 * traits.w)), 0.0);

    bool has_strayed = height == 0.0 && distance(leaf.place, home) > 2.0 * SIZE;
    if (has_strayed && leaf.life.z == 1.0 && random(index, step_number).x < step_s / REFILL_S) leaf.life.z = -1.0;
    float before = leaf.life.z;
    leaf.life.z = min(before + 1.5 * step_s, 1.0);
    if (before < 0.0 && leaf.life.z >= 0.0) leaf = Particle(home, vec2(0.0), vec4(1.0, 0.7, 0.0, 0.0), leaf.own);
}

#else

VARYING vec2 local;  // Along the leaf from its stalk to its tip, and across it.
flat VARYING vec4 tint;
flat VARYING vec2 form;  // How much it bends, and a pixel's size across it.

#ifdef VERTEX

void main() {
    Particle leaf = drawn_particle();
    vec4 traits = random(uint(quad_index()), 1u);
    float size = SIZE * (0.65 + 0.6 * traits.x) * (1.0 + 0.45 * leaf.life.y), facing = cos(2.0 * pi * leaf.own.y);
    vec2 half_size = size * vec2(1.0, (0.42 + 0.16 * traits.w) * max(abs(facing), 0.12));
    tint = vec4(mix(COLOUR.rgb, OTHER_COLOUR.rgb, traits.y * (1.5 - 0.5 * traits.y)), COLOUR.a * abs(leaf.life.z));
    tint.rgb *= mix(0.55 + 0.75 * traits.z, 1.6, leaf.life.y) * (0.55 + 0.45 * abs(facing));
    form = vec2(0.5 * (traits.z - 0.5), pixel_height() / half_size.y);
    local = quad_corner();
    set_position(leaf.place + rotated(local * half_size, unit_vector(leaf.own.x)), leaf.life.x > 0.0);
}

#else

void main() {
    float along = (local.x + 0.75) / 1.75, across = local.y - form.x * (2.0 * local.x * local.x - 1.0);
    float share = clamp(along, 0.0, 1.0), blade = 3.0 * pow(share, 0.7) * pow(1.0 - share + 1e-6, 1.15) * 0.98;
    float stalk = 0.05 * step(along, 0.5);
    float coverage = clamp((max(blade, stalk) - abs(across)) / form.y + 0.5 * step(along, 0.97), 0.0, 1.0) * tint.a;
    float midrib = 1.0 - smoothstep(0.02, 0.06 + form.y, abs(across));
    float veins = smoothstep(0.7, 1.0, 2.0 * abs(fract(5.0 * along - 1.3 * abs(across)) - 0.5));
    float shade = (across > 0.0 ? 1.0 : 0.72) * (1.0 - 0.5 * midrib) * (1.0 - 0.25 * veins) * (0.75 + 0.4 * along);
    write_fragment(tint.rgb * shade * coverage, coverage);
}

#endif
#endif
