// Spreads a layer that was drawn with fewer pixels over the whole output.

layout(binding = 0) uniform sampler2D source;
layout(binding = 2) uniform sampler2D shape_coverage_map;
layout(location = 0) uniform vec2 part;  // Of the source, in pixels.
layout(location = 1) uniform int leaves_out_shapes;

out vec4 colour;

void main() {
    vec2 size = textureSize(source, 0);
    colour = textureLod(source, min(gl_FragCoord.xy * part / size, part - 0.5) / size, 0.0);
    if (leaves_out_shapes == 0) return;
    float outside = 1.0 - texelFetch(shape_coverage_map, ivec2(gl_FragCoord.xy), 0).r;
    colour *= outside * outside;
}
