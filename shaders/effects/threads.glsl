// Threads strung from each performer's limbs to those of the others nearby. They hang slack when two are close, draw
// tight and fade as they part, and hum when either moves. A performer who is alone is strung to the picture's sides.

/* effect
geometry = "quads"
colour = [1, 0.85, 0.6]
quads = "segments * 2 * ceil(count) * (partners + 2)"
cycle_hz = "3"
whole_pose = true

[constants]
segments = 8
partners = 7

[parameters]
count = { default = 11, min = 1, max = 24, help = "Threads on each side of a body" }
reach = { default = 1.7, min = 0.05, max = 4, help = "The distance at which threads have faded, in output heights" }
width = { default = 0.002, min = 0.0005, max = 0.01, help = "Width of a thread, in output heights" }
slack = { default = 0.2, min = 0, max = 1, help = "How far the threads sag. On a floor use 0" }
own = { default = 0.8, min = 0, max = 1, help = "Brightness of the threads from a performer's arms to their own legs" }
alone = { default = 0.9, min = 0, max = 1, help = "Brightness of the threads from a performer who is alone to the picture's sides" }
*/

VARYING float across;  // From -1 to 1.
VARYING vec4 light;  // Alpha is the gain.

#ifdef VERTEX

// A point (xy) and its opacity (z) on the line from a wrist, through the shoulder and the hip, to the ankle.
// On an object with no joints it is on one half of a ring.
vec3 peg_at(int object, int side, float share, float age_s) {
    if (objects[object].joint_count < 17) {
        vec4 body = sample_anchor(object, 0, age_s);
        return vec3(body.xy + body.z * unit_vector(0.5 * (share + float(side)) - 0.25), body.w);
    }
    const int chain[6] = int[](9, 7, 5, 11, 13, 15);
    int link = min(int(5.0 * share), 4);
    vec4 from = sample_anchor(object, 1 + chain[link] + side, age_s), to = sample_anchor(object, 1 + chain[link + 1] + side, age_s);
    return vec3(mix(from.xy, to.xy, 5.0 * share - float(link)), min(from.w, to.w));
}

const int most_looked_at = 16;

// From 1 for two who are close, to 0 at the threads' reach.
float closeness(vec2 one, vec2 other) { return 1.0 - smoothstep(0.45, 1.0, distance(one, other) / REACH); }

// A pair lets go when somebody comes between them, or a company would be lost in threads.
float pair_strength(vec2 from, vec2 to) {
    float strength = closeness(from, to);
    for (int selection = 0; selection < min(layer.selected_count, most_looked_at) && strength > 0.0; ++selection) {
        vec4 third = memories[object_at(selection)].anchors[0];
        float nearness = max(distance(third.xy, from), distance(third.xy, to)) / (distance(from, to) + 1e-6);
        strength = min(strength, 1.0 - third.w * fade_at(selection) * (1.0 - smoothstep(0.78, 0.98, nearness)));
    }
    return strength;
}

float solitude(vec2 centre) {
    float company = 0.0;
    for (int selection = 0; selection < min(layer.selected_count, most_looked_at); ++selection) {
        vec4 other = memories[object_at(selection)].anchors[0];
        if (selection != selection_index()) company = max(company, other.w * fade_at(selection) * closeness(centre, other.xy));
    }
    return 1.0 - company;
}

void main() {
    const float motion_s = 0.15;
    int count = int(ceil(COUNT)), thread = quad_index() / SEGMENTS;
    // Each pair is drawn by the first of the two. Partner 0 is the performer themselves, and -1 the picture's sides.
    int partner = thread / (2 * count) - 1, side = thread / count % 2, selection = selection_index() + max(partner, 0);
    set_position(vec2(0.0), false);
    if (selection >= layer.selected_count) return;
    int one = object_index(), other = object_at(selection);
    vec2 centre = memories[one].anchors[0].xy, other_centre = memories[other].anchors[0].xy;
    float strength = partner < 0    ? ALONE * solitude(centre)
                     : partner == 0 ? OWN * float(objects[one].joint_count >= 17)
                                    : pair_strength(centre, other_centre);
    if (strength <= 0.0) return;

    float share = (float(thread % count) + 0.5) / float(count), apart = distance(centre, other_centre) / REACH;
    vec2 shares = partner == 0 ? vec2(0.38 * share, 0.55 + 0.45 * share) : vec2(share);
    int other_side = partner <= 0 ? side : 1 - side;
    vec3 from = peg_at(one, side, shares.x, 0.0), to = peg_at(other, other_side, shares.y, 0.0);
    float speed = (distance(from.xy, peg_at(one, side, shares.x, motion_s).xy) +
                   distance(to.xy, peg_at(other, other_side, shares.y, motion_s).xy)) / motion_s;
    if (partner < 0) to.xy = vec2(float((side == 0) != is_mirrored()) * output_extent().x, 1.3 * share - 0.3);
    float plucked = smoothstep(0.0, 2.0 * FULL_SPEED, speed), span = distance(from.xy, to.xy);

    float along = (float(quad_index() % SEGMENTS) + 0.5 + 0.5 * quad_corner().x) / SEGMENTS;
    vec2 hum = rotated(vec2(0.0, 0.025 * plucked * sin(2.0 * pi * (layer.phase + share))), safe_normalize(to.xy - from.xy));
    vec2 bow = 4.0 * span * (hum + vec2(0.0, partner == 0 ? 0.0 : (partner < 0 ? 0.25 : 0.5) * SLACK * (1.0 - apart)));
    vec2 direction = safe_normalize(to.xy - from.xy + bow * (1.0 - 2.0 * along));
    float width = max(WIDTH, 1.3 * pixel_height());
    across = quad_corner().y;
    float visible = min(from.z, to.z * fade_at(selection)) * strength;
    light = tint_for_speed(0.5 * speed);
    light.a *= fade_gain(visible) * (2.0 + 1.5 * plucked) * (0.5 + 2.0 * squared(along - 0.5)) * WIDTH / width;
    set_position(mix(from.xy, to.xy, along) + bow * along * (1.0 - along) + rotated(vec2(0.0, across * width), direction), visible > 0.0);
}

#else

void main() {
    float amount = light.a * squared(1.0 - across * across);
    write_fragment(light.rgb * amount, amount);
}

#endif
