// What both stages of a user's shader start with.

uniform vec2 isf_size;
uniform vec2 isf_zoom;     // Its pixels for each that is drawn.
uniform ivec2 isf_pass;    // Its index, and the columns of tiles.
uniform ivec2 isf_counts;  // Frames, and objects.
uniform vec2 isf_clock;    // The time, and its step.
uniform vec4 isf_date;

struct isf_Object {
    vec2 position;
    vec2 velocity;
    vec2 size;
    float age;
    int id;
};

layout(std140, binding = 7) uniform isf_Objects {
    isf_Object isf_objects[256];
};

vec2 isf_tile(int index) {
    return vec2(index % isf_pass.y, index / isf_pass.y);
}

// Functions, not macros: a file may well have a variable called `texture`. Bias is ignored, as there are no mipmaps.
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv) { return textureLod(image, uv, 0.0); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv, float bias) { return IMG_NORM_PIXEL(image, uv); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return IMG_NORM_PIXEL(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }

// GLSL leaves integer powers of negative numbers undefined, and drivers differ, but published shaders rely on them.
float isf_pow(float x, float y) {
    bool mirrored = x < 0.0 && y == floor(y);
    float size = y == 0.0 ? 1.0 : pow(mirrored ? -x : x, y);
    return mirrored && mod(y, 2.0) == 1.0 ? -size : size;
}
vec2 isf_pow(vec2 x, vec2 y) { return vec2(isf_pow(x.x, y.x), isf_pow(x.y, y.y)); }
vec3 isf_pow(vec3 x, vec3 y) { return vec3(isf_pow(x.xy, y.xy), isf_pow(x.z, y.z)); }
vec4 isf_pow(vec4 x, vec4 y) { return vec4(isf_pow(x.xy, y.xy), isf_pow(x.zw, y.zw)); }
