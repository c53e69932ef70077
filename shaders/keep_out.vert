// Rectangles of whole pixels, from the output's top left corner.

layout(std430, binding = 4) readonly buffer Rectangles { vec4 rectangles[]; };
layout(location = 0) uniform vec2 size;

void main() {
    vec2 corner = vec2((0x32 >> gl_VertexID % 6) & 1, (0x2c >> gl_VertexID % 6) & 1);
    vec4 rectangle = rectangles[gl_VertexID / 6];
    gl_Position = vec4((2.0 * mix(rectangle.xy, rectangle.zw, corner) / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
