// Bones and joints. A pose of 17 keypoints or more is taken for COCO's, four are joined in a ring, and others are dots.

/* effect
geometry = "quads"
colour = [0.4, 0.9, 1]
quads = "bones + max_keypoints"
whole_pose = true

[constants]
bones = 13

[parameters]
width = { default = 0.025, min = 0.002, max = 0.2, help = "Width of a bone, as a fraction of the object's size" }
joints = { default = 1.8, min = 0, max = 5, help = "Size of a joint, in bone widths" }
*/

VARYING vec2 local;  // From the bone's middle, in its radii.
flat VARYING float half_length;
flat VARYING vec4 tint;

const float halo_reach = 3.5;

#ifdef VERTEX

// A joint, in the camera's image, and how visible. The one past the last is the middle of the shoulders.
vec3 joint_at(int object, int index) {
    vec4 box = objects[object].box;
    if (memories[object].joint_count == 4) return vec3(objects[object].corners[index % 4], 1.0);
    vec3 left = memories[object].joints[5].xyz, right = memories[object].joints[6].xyz;
    vec3 joint = index == MAX_KEYPOINTS ? vec3(0.5 * (left + right).xy, min(left.z, right.z)) : memories[object].joints[index].xyz;
    return vec3(mix(box.xy, box.zw, joint.xy), joint.z);
}

void main() {
    const ivec2 bones[BONES] = ivec2[](ivec2(5, 6), ivec2(5, 7), ivec2(7, 9), ivec2(6, 8), ivec2(8, 10), ivec2(5, 11), ivec2(6, 12),
                                       ivec2(11, 12), ivec2(11, 13), ivec2(13, 15), ivec2(12, 14), ivec2(14, 16), ivec2(0, MAX_KEYPOINTS));
    int object = this_object(), count = int(memories[object].joint_count), piece = this_piece(), joint = piece - BONES;
    bool person = count >= 17;
    ivec2 ends = joint >= 0 ? ivec2(joint) : person ? bones[piece] : ivec2(piece, piece + 1);
    // Eyes and ears would only crowd the head.
    bool shown = joint >= 0 ? joint < count && JOINTS > 0.0 && !(person && joint >= 1 && joint <= 4) : person || (count == 4 && piece < 4);

    vec3 first = joint_at(object, ends.x), second = joint_at(object, ends.y);
    vec2 from = on_stage(object, first.xy), to = on_stage(object, second.xy), size = objects[object].box.zw - objects[object].box.xy;
    float object_size = memories[object].anchors[0].z * 2.0 * max(size.x, size.y) / max(min(size.x, size.y), 1e-3);
    float radius = max(0.5 * WIDTH * object_size * layer.scale, 1.0 / moment.output_px.y);
    if (joint >= 0) radius *= JOINTS * (person && joint == 0 ? 2.0 : 1.0);
    float visible = min(first.z, second.z) * objects[object].opacity;
    tint = tint_now();
    tint.a *= strength(visible);
    half_length = 0.5 * distance(from, to) / max(radius, 1e-6);
    local = this_corner() * (vec2(half_length, 0.0) + halo_reach);
    put(0.5 * (from + to) + turned(local * radius, direction_of(to - from)), shown && visible > 0.0);
}

#else

void main() {
    float away = length(vec2(max(abs(local.x) - half_length, 0.0), local.y));
    float line = squared(1.0 - smoothstep(0.3, 1.3, away)), halo = 0.3 * squared(squared(max(1.0 - away / halo_reach, 0.0)));
    emit((tint.rgb * (line + halo) + 0.5 * squared(max(1.0 - away, 0.0))) * tint.a, (line + halo) * tint.a);
}

#endif
