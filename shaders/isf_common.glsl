// What both stages of a user's shader start with.

uniform vec2 isf_size;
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

// Functions, not macros: a file may well have a variable called `texture`. No picture has mipmaps to be biased.
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place) { return textureLod(image, place, 0.0); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place, float bias) { return IMG_NORM_PIXEL(image, place); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return IMG_NORM_PIXEL(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }
