// A soft pool of light. A mask cuts it to the object's outline, and a pose's joints glow in it.

in vec2 within;
flat in int detection;
flat in vec3 gel;
flat in float opacity;
flat in int light_index;

out vec4 colour;

const vec3 joint_blue = vec3(0.1, 0.55, 1.0);

void main() {
    float brightness = 1.0 - smoothstep(0.62, 1.0, length(within - 0.5) * 2.0 / POOL_REACH);
    vec3 tint = gel;
    if (detection >= 0) {
        if (slot.has_masks != 0) brightness = smoothstep(0.3, 0.7, slot_mask(detection, within));
        vec4 box = slot.items[detection].box;
        vec2 position = mix(box.xy, box.zw, within);
        float radius = 0.03 * length(box.zw - box.xy);
        for (int i = 0; slot.keypoint_count > 4 && i < int(slot.keypoint_count); ++i) {
            vec3 keypoint = slot_keypoint(detection, i) + vec3(lights[light_index].keypoint_shifts[i], 0.0);
            if (keypoint.z > 0.5) tint = mix(joint_blue, tint, smoothstep(0.5, 1.0, distance(position, keypoint.xy) / radius));
        }
    }
    colour = vec4(tint * brightness * opacity, 1.0);
}
