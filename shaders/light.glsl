// What the tracker adds to the slot: the layout of Light in render/painter.cpp.

struct Light {
    vec4 box;  // Added to its detection's box; the whole box if it has no detection.
    mat3x2 to_output;  // The calibration, as it is at this light.
    int detection;
    float opacity;
    vec3 colour;
    vec2 keypoint_shifts[MAX_KEYPOINTS];
};

layout(std430, binding = 1) readonly buffer Lights { Light lights[]; };
