// Text beside each shape, laid out from the glyph atlas of render/assets/text_asset.cpp.

/* effect
geometry = "quads"

[parameters]
text = { default = "{class} {id}", help = "The text. {class} and {id} are replaced by the object's class and ID" }
font = { default = "sans-serif:bold", help = "An installed font family, with an optional style after a colon" }
height = { default = 0.05, min = 0.01, max = 1, help = "Line height, in output heights" }
offset = { default = [0, 0], min = -10, max = 10, help = "Right and down from the shape's centre; 1 is its edge" }
*/

VARYING vec3 atlas_coord;
flat VARYING vec4 tint;

#ifdef VERTEX

// Each class has a line of `layer.element_count` glyphs; the last line is for unknown classes.
// Glyphs 0 to 9 are the digits.
layout(std430, binding = 4) readonly buffer GlyphTable {
    float widths[MAX_GLYPHS];  // In line heights.
    int last_line;
    int glyphs[];
};

// Returns -1 for no glyph. In the table, codes below -1 stand for digits of the object's ID: -2 units, -3 tens.
int glyph_at(int object, int index) {
    int glyph = glyphs[min(objects[object].class_id, last_line) * layer.element_count + index];
    if (glyph >= -1) return glyph;
    uint digits = objects[object].id;
    for (int power = -2; power > glyph; --power) digits /= 10u;
    return digits == 0 && glyph < -2 ? -1 : int(digits % 10u);
}

void main() {
    int object = object_index(), glyph = glyph_at(object, quad_index());
    float start = 0.0, total = 0.0;
    for (int index = 0; index < layer.element_count; ++index) {
        if (index == quad_index()) start = total;
        int other = glyph_at(object, index);
        total += other >= 0 ? widths[other] : 0.0;
    }

    vec4 centre = vec4(0.5 * output_extent() * (1.0 + OFFSET), 0.0, 1.0);
    if (layer.shape != SHAPE_OUTPUT) {
        vec2 size = max(objects[object].box.zw - objects[object].box.xy, 1e-3);
        centre = sample_history(0.0, 0.5);
        centre.xy += OFFSET * centre.z * (is_keypoint_shape() ? vec2(1.0) : size / min(size.x, size.y));
    }
    vec2 local = (0.5 + 0.5 * quad_corner()) * vec2(widths[max(glyph, 0)], 1.0);
    atlas_coord = vec3(local / vec2(GLYPH_ASPECT, 1.0), glyph);
    tint = object_tint();
    tint.a *= fade_gain(centre.w);
    set_position(centre.xy + (local + vec2(start - 0.5 * total, -0.5)) * HEIGHT, glyph >= 0 && centre.w > 0.0);
}

#else

layout(binding = 0) uniform sampler2DArray atlas;

void main() {
    // Magnified glyphs are sharpened, so that their edges stay one output pixel wide.
    float sharpness = max(1.0 / (fwidth(atlas_coord.y) * textureSize(atlas, 0).y), 1.0);
    float coverage = clamp(0.5 + (texture(atlas, atlas_coord, -0.5).r - 0.5) * sharpness, 0.0, 1.0) * tint.a;
    write_fragment(tint.rgb * coverage, coverage);
}

#endif
