// The objects on stage: the layouts of GpuObject and Moment in render/object_table.h.
// Places in the output are in output heights from its top left corner. For an output that shows only an area,
// "output" means the whole picture. For a simulation that outputs share, it means their common view.

struct GpuObject {
    vec4 box;  // In camera pixels, where it will be when the light lands.
    vec4 surface;
    vec4 light_source;  // On the stage. Only for the common view.
    vec4 performer_tint;  // Linear light, then its share, which is whole from 1 up.
    vec2 corners[4];
    float speed;
    float age_s;
    float opacity;
    int detection;
    uint id;
    int class_id;
    uint born;
    uint mirrored;
    uint joint_count;
    int silhouette;  // Its layer, or negative if it has none. The rest is in camera pixels, where it will be.
    float bend_s;
    float cell_px;
    uint gel;  // The number of its own colour, which no other object has.
    int camera;
    vec4 reach;  // It lies within this box, however it bends.
    vec4 flow_area;
    vec4 field;  // The top left corner of its distances, then their size in cells.
    vec2 velocity;  // Of its box, each second.
    vec2 drift;  // Of its silhouette as a whole, each second.
    vec4 joints[MAX_KEYPOINTS];  // In camera pixels, where each will be when the light lands, then its confidence.
    vec2 joint_velocities[MAX_KEYPOINTS];
};

// What lasts from frame to frame, so that joints fade and an object that is missed for a moment keeps its outline.
struct Memory {
    vec4 joints[MAX_KEYPOINTS];  // From 0 to 1 across the box, then how visible.
    vec4 anchors[1 + MAX_KEYPOINTS];  // Of the body and each joint, in the output: place, radius, how visible.
    uint has_field;
};

layout(std140, binding = 0) uniform Moment {
    vec2 output_px;
    uint tick;
    float since_tick;
    float elapsed_ticks;
    vec4 window;  // Scales and then shifts clip space, from the whole picture to the area that is shown.
} moment;

layout(std430, binding = 1) readonly buffer Objects { GpuObject objects[]; };
layout(std430, binding = 2) ACCESS buffer Memories { Memory memories[]; };
layout(std430, binding = 3) ACCESS buffer History { vec4 history[]; };

const float joint_share = 0.05;  // A keypoint's radius, in diagonals of its box.

#ifdef COMMON_VIEW
// For drawing from it: ViewBlock in render/shared_simulation.cpp.
layout(std140, binding = 4) uniform View {
    WarpLens from_view, to_view, from_own, to_own;
    vec4 plane;
    vec2 picture_px;  // The view's size in this output's pixels.
} common_view;

vec2 picture_px() { return common_view.picture_px; }
#else
vec2 picture_px() { return moment.output_px; }
#endif

vec2 output_extent() { return vec2(picture_px().x / picture_px().y, 1.0); }

vec2 on_stage(int object, vec2 pixel) {
    return to_output(objects[object].camera, pixel, objects[object].surface, objects[object].light_source.xyz) * output_extent();
}

int history_index(int object, int anchor, uint tick) {
    return (anchor * MAX_OBJECTS + object) * HISTORY_TICKS + int(tick % uint(HISTORY_TICKS));
}
