// From linear light to the projector's 8 bits.

layout(binding = 0) uniform sampler2D canvas;
layout(location = 0) uniform vec3 master;  // The search light's level, the dimmer, and 1 / gamma.

out vec4 colour;

void main() {
    vec3 light = clamp(texelFetch(canvas, ivec2(gl_FragCoord.xy), 0).rgb, master.x, 1.0);
    vec3 levels = pow(light, vec3(master.z)) * (master.y * 255.0);
    // Static low-discrepancy dither. Its amplitude is under one level, so that black and every exact level stay exact.
    float noise = 0.04 + 0.92 * fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    colour = vec4(floor(levels + noise) / 255.0, 1.0);
}
