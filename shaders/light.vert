// One quad for each light, round its box.

struct Light {
    vec4 box;  // Added to its detection's box; the whole box if it has no detection.
    mat3x2 to_output;  // The calibration, as it is at this light.
    int detection;
    float opacity;
    vec3 colour;
};

layout(std430, binding = 1) readonly buffer Lights { Light lights[]; };

out vec2 within;
flat out int detection;
flat out vec3 gel;
flat out float opacity;

void main() {
    Light light = lights[gl_InstanceID];
    detection = light.detection;
    opacity = light.opacity;
    gel = light.colour;
    vec4 box = light.box + (detection >= 0 ? slot.items[detection].box : vec4(0.0));
    within = 0.5 + (vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5) * POOL_REACH;
    vec2 position = light.to_output * vec3(mix(box.xy, box.zw, within), 1.0);
    gl_Position = vec4(2.0 * position.x - 1.0, 1.0 - 2.0 * position.y, 0.0, 1.0);
}
