// One slot of the interop ring: the layout of DetectionBlock in world/detection.h, whose limits are defined above.

struct Detection {
    vec4 box;
    float score;
    int class_id;
    float mask_share;
    int cell;
};

layout(std430, binding = 0) readonly buffer Slot {
    uint count;
    uint overflow;
    uint keypoint_count;
    uint has_masks;
    Detection items[MAX_DETECTIONS];
    float keypoints[MAX_DETECTIONS * MAX_KEYPOINTS * 3];
    uint masks[MAX_DETECTIONS * MASK_SIDE * MASK_SIDE / 4];
} slot;

// x and y in camera pixels, and the confidence.
vec3 slot_keypoint(int detection, int index) {
    int first = (detection * MAX_KEYPOINTS + index) * 3;
    return vec3(slot.keypoints[first], slot.keypoints[first + 1], slot.keypoints[first + 2]);
}

float slot_mask_cell(int detection, ivec2 cell) {
    if (any(lessThan(cell, ivec2(0))) || any(greaterThanEqual(cell, ivec2(MASK_SIDE)))) return 0.0;
    int index = (detection * MASK_SIDE + cell.y) * MASK_SIDE + cell.x;
    return unpackUnorm4x8(slot.masks[index / 4])[index % 4];
}

// How sure the detector is that a point belongs to the object. `within` runs from 0 to 1 across its box.
float slot_mask(int detection, vec2 within) {
    vec2 position = within * MASK_SIDE - 0.5;
    ivec2 cell = ivec2(floor(position));
    vec2 blend = fract(position);
    return mix(mix(slot_mask_cell(detection, cell), slot_mask_cell(detection, cell + ivec2(1, 0)), blend.x),
               mix(slot_mask_cell(detection, cell + ivec2(0, 1)), slot_mask_cell(detection, cell + ivec2(1, 1)), blend.x),
               blend.y);
}
