// One quad for each light, round its box.

out vec2 within;
flat out int detection;
flat out vec3 gel;
flat out float opacity;
flat out int light_index;

void main() {
    light_index = gl_InstanceID;
    detection = lights[light_index].detection;
    opacity = lights[light_index].opacity;
    gel = lights[light_index].colour;
    vec4 box = lights[light_index].box + (detection >= 0 ? slot.items[detection].box : vec4(0.0));
    within = 0.5 + (vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5) * POOL_REACH;
    vec2 position = lights[light_index].to_output * vec3(mix(box.xy, box.zw, within), 1.0);
    gl_Position = vec4(2.0 * position.x - 1.0, 1.0 - 2.0 * position.y, 0.0, 1.0);
}
