// Draws a layer's shapes into the body field of render/body_field.h. The depth test keeps the nearest outline.

/* effect
geometry = "fill"

[constants]
joints_optional = 1
whole_picture = 1
*/

VARYING vec2 place;  // In output heights.
VARYING vec2 pixel;  // In the camera's image.
flat VARYING vec4 pixel_steps;  // How far one pixel right, and one down, is in the output.
flat VARYING vec2 velocity;  // Of the whole shape, in camera pixels.
flat VARYING int object;
flat VARYING float presence;

#ifdef VERTEX

void main() {
    const float widest_margin = 40.0;
    object = object_index();
    vec4 shape = sample_history(0.0, 0.5);
    // The margin is in radii, which perspective and a narrow stretch can make shorter.
    set_shape_vertex(min(1.3 * BODY_REACH / max(shape.z * min(layer.placement.w, 1.0), 1e-4), widest_margin), object_tint());
    presence = shape.w * fade_at(selection_index());
    pixel = shape_point;
    place = 0.5 * gl_Position.xy / gl_Position.w * output_extent();
    vec2 centre = 0.5 * (objects[object].box.xy + objects[object].box.zw);
    pixel_steps = vec4(on_stage(object, centre + vec2(1.0, 0.0)), on_stage(object, centre + vec2(0.0, 1.0))) -
                  on_stage(object, centre).xyxy;
    velocity = sdf_layer >= MAX_OBJECTS ? objects[object].drift : objects[object].velocity;
    if (is_keypoint_shape()) {
        ivec2 ends = limb_keypoints();
        velocity = 0.5 * (objects[object].joint_velocities[ends.x] + objects[object].joint_velocities[ends.y]);
    }
}

#else

layout(location = 1) out vec4 body_tint;

// Optical flow is too slow for a thin limb, so near a joint the joint's own velocity counts.
vec2 local_velocity() {
    vec2 moving = velocity;
    if (sdf_layer >= MAX_OBJECTS) {
        vec4 area = objects[object].flow_area;
        moving += textureLod(silhouette_flows, vec3((pixel - area.xy) / (area.zw - area.xy), objects[object].silhouette), 0.0).xy;
    }
    if (objects[object].joint_count < 17 || layer.shape == SHAPE_KEYPOINT) return moving;
    vec4 box = objects[object].box;
    float reach = 2.2 * joint_share * distance(box.xy, box.zw) + 1e-3;
    vec3 sum = 0.2 * vec3(moving, 1.0);
    const int limb_joints[8] = int[](7, 8, 9, 10, 13, 14, 15, 16);
    for (int i = 0; i < 8; ++i) {
        vec3 joint = objects[object].joints[limb_joints[i]].xyz;
        vec2 gap = (pixel - joint.xy) / reach;
        sum += vec3(objects[object].joint_velocities[limb_joints[i]], 1.0) * smoothstep(0.3, 0.7, joint.z) *
               squared(max(1.0 - 0.5 * dot(gap, gap), 0.0));
    }
    return sum.xy / sum.z;
}

void main() {
    const float fastest = 6.0;  // A track that jumps must not blow everything off the stage.
    float edge_distance = shape_distance() * abs(dFdy(place.y)) / max(pixel_size(), 1e-9);
    if (edge_distance >= BODY_REACH) discard;
    vec2 moving = mat2(pixel_steps) * local_velocity();
    float speed = length(moving);
    frag_colour = vec4(edge_distance, moving * fastest / max(speed, fastest), presence);
    body_tint = vec4(COLOUR_BY == COLOUR_BY_SPEED ? mix(COLOUR, FAST_COLOUR, smoothstep(0.0, FULL_SPEED, speed)).rgb : tint.rgb, 1.0);
    gl_FragDepth = clamp(0.5 + edge_distance, 0.0, 0.99);
}

#endif
