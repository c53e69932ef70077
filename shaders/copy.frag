// A share of a picture with straight alpha, pixel for pixel.

layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform ivec2 rows;  // The row of the picture that is at the bottom, and the step upward.
layout(location = 1) uniform float share;

out vec4 colour;

void main() {
    vec4 texel = texelFetch(picture, ivec2(gl_FragCoord.x, rows.x + rows.y * int(gl_FragCoord.y)), 0);
    colour = vec4(texel.rgb, 1.0) * texel.a * share;
}
