// What a user's shader can read of the body field. Places run from (0, 0) to (1, 1) across the output, with y up.

uniform int isf_has_bodies;
layout(binding = isf_body_unit) uniform sampler2D isf_body_field;
layout(binding = isf_body_unit + 2) uniform sampler2D isf_body_joints;

// The distance in output heights, the velocity, and the presence.
vec4 isf_body(vec2 isf_at) {
    if (isf_has_bodies == 0) {
        vec2 isf_radii = 0.5 * isf_objects[0].size;
        float isf_out = length((isf_at - isf_objects[0].position) / isf_radii) - 1.0;
        return vec4(isf_out * isf_radii.y, isf_objects[0].velocity, 1.0);
    }
    vec2 isf_cells = vec2(textureSize(isf_body_field, 0));
    return textureLod(isf_body_field, isf_at, 0.0) * vec4(1.0, isf_cells.y / isf_cells.x, -1.0, 1.0);
}

float isf_body_mask(vec2 isf_at) {
    vec4 isf_cell = isf_body(isf_at);
    return isf_cell.w * clamp(0.5 - isf_cell.x * isf_size.y, 0.0, 1.0);
}

vec3 isf_body_joint(int isf_object, int isf_joint) {
    ivec2 isf_cell = ivec2(isf_joint, isf_object);
    bool isf_exists = isf_has_bodies != 0 && isf_cell == clamp(isf_cell, ivec2(0), textureSize(isf_body_joints, 0) - 1);
    return isf_exists ? texelFetch(isf_body_joints, isf_cell, 0).xyz : vec3(0.0);
}
