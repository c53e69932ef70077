// From linear light to the projector's 8 bits.

layout(binding = 0) uniform sampler2D canvas;
layout(location = 0) uniform vec3 master;  // The search light's level, the dimmer (in linear light if blended), and 1 / gamma.

#ifdef BLENDED
layout(binding = 1) uniform sampler2D shares;  // From blend.comp. Its outer texels lie on the canvas's outer pixels.
#endif

vec4 encoded(ivec2 pixel) {
    vec3 light = clamp(texelFetch(canvas, min(pixel, textureSize(canvas, 0) - 1), 0).rgb, master.x, 1.0);
#ifdef BLENDED
    vec2 texels = textureSize(shares, 0), across = vec2(pixel) / max(textureSize(canvas, 0) - 1.0, 1.0);
    vec2 share = textureLod(shares, (across * (texels - 1.0) + 0.5) / texels, 0.0).xy;
    vec3 levels = pow(clamp(light * master.y * share.x + share.y, 0.0, 1.0), vec3(master.z)) * 255.0;
#else
    vec3 levels = pow(light, vec3(master.z)) * (master.y * 255.0);
#endif
    // Static low-discrepancy dither. Its amplitude is under one level, so that black and every exact level stay exact.
    float noise = 0.04 + 0.92 * fract(dot(vec2(pixel) + 0.5, vec2(0.7548777, 0.5698403)));
    return vec4(floor(levels + noise) / 255.0, 1.0);
}

#ifdef COMPUTE
layout(binding = 0) writeonly uniform image2D target;
void main() { imageStore(target, ivec2(gl_GlobalInvocationID.xy), encoded(ivec2(gl_GlobalInvocationID.xy))); }
#else
out vec4 colour;
void main() { colour = encoded(ivec2(gl_FragCoord.xy)); }
#endif
