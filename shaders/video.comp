// Turns a video frame's planes into upright RGBA in display colours. See render/assets/video_uploader.cpp.

layout(local_size_x = 8, local_size_y = 8) in;

layout(location = 0) uniform ivec2 shown_px;
layout(location = 1) uniform vec2 frame_px;
layout(location = 2) uniform ivec3 orientation;  // Flipped across, flipped down, transposed.
layout(location = 3) uniform vec3 chroma;        // Pixels between its samples, then how far left of centre they lie.
layout(location = 4) uniform ivec2 packing;      // Its kind, then the number of planes.
layout(location = 5) uniform ivec2 coding;       // Transfer, then primaries.
layout(location = 6) uniform mat4 to_rgb;

layout(binding = 24) uniform sampler2D planes[4];
layout(binding = 7, rgba8) writeonly uniform image2D picture;

const int packed_rgba = 0, in_planes = 1, ycocg = 2;
const int sdr = 0, pq = 1;
const int bt709 = 0, bt2020 = 1;

const float white_nits = 203.0;  // HDR's reference white, from ITU-R BT.2408.

#define SAMPLE(plane, pixel) textureLod(planes[plane], (pixel) / vec2(textureSize(planes[plane], 0)), 0.0)

vec4 coded_colour(vec2 pixel) {
    vec4 first = SAMPLE(0, pixel);
    if (packing.x == packed_rgba) return first;
    if (packing.x == in_planes) {
        vec2 coarse = (pixel + vec2(chroma.z, 0.0)) / chroma.xy;
        vec3 rgb = (to_rgb * vec4(first.r, SAMPLE(1, coarse).r, SAMPLE(2, coarse).r, 1.0)).rgb;
        return vec4(rgb, packing.y == 4 ? SAMPLE(3, pixel).r * to_rgb[3][3] : 1.0);
    }
    if (packing.x != ycocg) return vec4(1.0, 1.0, 1.0, first.r);
    // HAP Q keeps luma in alpha, and in blue the factor by which each block's chroma was stretched.
    vec2 orange_green = (first.rg - 128.0 / 255.0) / (1.0 + first.b * 255.0 / 8.0);
    vec3 rgb = first.a + orange_green.x * vec3(1.0, 0.0, -1.0) + orange_green.y * vec3(-1.0, 1.0, -1.0);
    return vec4(rgb, packing.y == 2 ? SAMPLE(1, pixel).r : 1.0);
}

// The curves of ITU-R BT.2100, with HLG as a display of 1000 nits shows it.
vec3 nits_of(vec3 signal) {
    if (coding.x == pq) {
        vec3 root = pow(signal, vec3(1.0 / 78.84375));
        return 10000.0 * pow(max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), vec3(1.0 / 0.1593017578));
    }
    vec3 scene = mix(signal * signal / 3.0, (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12.0,
                     greaterThan(signal, vec3(0.5)));
    return 1000.0 * scene * pow(max(dot(scene, vec3(0.2627, 0.6780, 0.0593)), 1e-9), 0.2);
}

// Leaves most colours as they are, and squeezes the highlights into what is left, keeping their hue.
vec3 tone_mapped(vec3 light) {
    const float knee = 0.7;
    float peak = max(light.r, max(light.g, light.b)), over = (peak - knee) / (1.0 - knee);
    return peak > knee ? light * (knee + (1.0 - knee) * over / (1.0 + over)) / peak : light;
}

vec3 display_colour(vec3 signal) {
    if (coding == ivec2(sdr, bt709)) return signal;
    const mat3 from_bt2020 = mat3(1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187);
    const mat3 from_p3 = mat3(1.2249, -0.0421, -0.0196, -0.2249, 1.0421, -0.0786, 0.0, 0.0, 1.0983);
    vec3 light = coding.x == sdr ? pow(signal, vec3(2.2)) : nits_of(signal) / white_nits;
    if (coding.y != bt709) light = max((coding.y == bt2020 ? from_bt2020 : from_p3) * light, 0.0);
    return pow(coding.x == sdr ? light : tone_mapped(light), vec3(1.0 / 2.2));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, shown_px))) return;
    vec2 place = (vec2(pixel) + 0.5) / vec2(shown_px);
    place = mix(place, 1.0 - place, vec2(orientation.xy));
    vec4 colour = clamp(coded_colour((orientation.z != 0 ? place.yx : place) * frame_px), 0.0, 1.0);
    imageStore(picture, pixel, vec4(display_colour(colour.rgb), colour.a));
}
