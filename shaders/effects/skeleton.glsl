// Bones and joints. 17 or more keypoints are drawn as a COCO pose, 4 as a quadrilateral, and any other count as dots.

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

VARYING vec2 local;  // From the bone's centre, in bone radii.
flat VARYING float half_length;
flat VARYING vec4 tint;

const float halo_reach = 3.5;

#ifdef VERTEX

// A joint's camera pixel (xy) and opacity (z). Index MAX_KEYPOINTS is the midpoint of the shoulders.
vec3 joint_at(int object, int index) {
    vec4 box = objects[object].box;
    if (objects[object].joint_count == 4) return vec3(objects[object].corners[index % 4], 1.0);
    vec3 left = memories[object].joints[5].xyz, right = memories[object].joints[6].xyz;
    vec3 joint = index == MAX_KEYPOINTS ? vec3(0.5 * (left + right).xy, min(left.z, right.z))
                                        : memories[object].joints[index].xyz;
    return vec3(mix(box.xy, box.zw, joint.xy), joint.z);
}

void main() {
    const ivec2 bones[BONES] = ivec2[](ivec2(5, 6), ivec2(5, 7), ivec2(7, 9), ivec2(6, 8), ivec2(8, 10),
                                       ivec2(5, 11), ivec2(6, 12), ivec2(11, 12), ivec2(11, 13), ivec2(13, 15),
                                       ivec2(12, 14), ivec2(14, 16), ivec2(0, MAX_KEYPOINTS));
    int object = object_index(), count = int(objects[object].joint_count), quad = quad_index(), joint = quad - BONES;
    bool person = count >= 17;
    ivec2 ends = joint >= 0 ? ivec2(joint) : person ? bones[quad] : ivec2(quad, quad + 1);
    // Eyes and ears would only crowd the head.
    bool shown = joint >= 0 ? joint < count && JOINTS > 0.0 && !(person && joint >= 1 && joint <= 4)
                            : person || (count == 4 && quad < 4);

    vec3 first = joint_at(object, ends.x), second = joint_at(object, ends.y);
    vec2 from = on_stage(object, first.xy), to = on_stage(object, second.xy);
    vec2 size = objects[object].box.zw - objects[object].box.xy;
    float object_size = memories[object].anchors[0].z * 2.0 * max(size.x, size.y) / max(min(size.x, size.y), 1e-3);
    float radius = max(0.5 * WIDTH * object_size * layer.scale, 1.0 / moment.output_px.y);
    if (joint >= 0) radius *= JOINTS * (person && joint == 0 ? 2.0 : 1.0);
    float visible = min(first.z, second.z) * objects[object].opacity;
    tint = object_tint();
    tint.a *= fade_gain(visible);
    half_length = 0.5 * distance(from, to) / max(radius, 1e-6);
    local = quad_corner() * (vec2(half_length, 0.0) + halo_reach);
    set_position(0.5 * (from + to) + rotated(local * radius, safe_normalize(to - from)), shown && visible > 0.0);
}

#else

void main() {
    float bone_distance = length(vec2(max(abs(local.x) - half_length, 0.0), local.y));
    float line = squared(1.0 - smoothstep(0.3, 1.3, bone_distance));
    float halo = 0.3 * squared(squared(max(1.0 - bone_distance / halo_reach, 0.0)));
    float core = 0.5 * squared(max(1.0 - bone_distance, 0.0));
    write_fragment((tint.rgb * (line + halo) + core) * tint.a, (line + halo) * tint.a);
}

#endif
