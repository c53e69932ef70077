// Copies a straight-alpha texture pixel for pixel, premultiplied and weighted.

layout(binding = 0) uniform sampler2D source;
layout(location = 0) uniform ivec2 rows;  // The source row at the output's bottom, and the step upward.
layout(location = 1) uniform float weight;

out vec4 colour;

void main() {
    vec4 texel = texelFetch(source, ivec2(gl_FragCoord.x, rows.x + rows.y * int(gl_FragCoord.y)), 0);
    colour = vec4(texel.rgb, 1.0) * texel.a * weight;
}
