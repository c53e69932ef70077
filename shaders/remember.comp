// Fades each object's joints in and out, and notes where it and they have been.

layout(local_size_x = 1 + MAX_KEYPOINTS) in;

const float joint_fade_ticks = 0.1 * TICK_HZ;

vec4 updated_joint(int object, int index) {
    vec4 joint = objects[object].born != 0 ? vec4(0.5, 0.5, 0.0, 0.0) : memories[object].joints[index];
    vec3 seen = index < int(objects[object].joint_count) ? objects[object].joints[index].xyz : vec3(0.0);
    vec4 box = objects[object].box;
    bool sure = seen.z > 0.5;
    if (seen.z > 0.0) joint.xy = (seen.xy - box.xy) / max(box.zw - box.xy, 1.0);
    float change = objects[object].born != 0 ? 1.0 : moment.elapsed_ticks / joint_fade_ticks;
    joint.z = clamp(joint.z + (sure ? change : -change), 0.0, 1.0);
    return joint;
}

void main() {
    int object = int(gl_WorkGroupID.x), anchor = int(gl_LocalInvocationID.x);
    bool born = objects[object].born != 0;
    vec4 box = objects[object].box, joint = vec4(0.5, 0.5, 1.0, 0.0);
    vec2 size = box.zw - box.xy;
    float radius = 0.5 * min(size.x, size.y);
    if (anchor == 0) {
        if (born) memories[object].has_field = 0;
    } else {
        joint = updated_joint(object, anchor - 1);
        memories[object].joints[anchor - 1] = joint;
        radius = joint_share * length(size);
    }

    vec2 pixel = box.xy + joint.xy * size, place = on_stage(object, pixel);
    vec4 now = vec4(place, distance(on_stage(object, pixel + radius * sqrt(0.5)), place), joint.z * objects[object].opacity);
    vec4 before = born ? now : memories[object].anchors[anchor];
    memories[object].anchors[anchor] = now;
    float span = born ? 2.0 : min(moment.elapsed_ticks, float(HISTORY_TICKS));
    for (uint back = 0; float(back) + moment.since_tick < span; ++back)
        history[history_index(object, anchor, moment.tick - back)] = mix(now, before, (float(back) + moment.since_tick) / span);
}
