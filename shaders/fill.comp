// Gives every pixel one colour.

layout(binding = 0) writeonly uniform image2D target;
layout(location = 0) uniform vec4 colour;

void main() { imageStore(target, ivec2(gl_GlobalInvocationID.xy), colour); }
