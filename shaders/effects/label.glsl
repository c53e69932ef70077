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

struct Glyph {
    vec4 area;  // Its centre from the pen, then half its sides. Lengths are in line heights.
    float advance;
    int cell;  // Its layer in the atlas, or -1 for none. Lower codes stand for digits of the ID: -2 units, -3 tens.
};

// Each class has a line of `layer.element_count` glyphs; the last line is for unknown classes.
layout(std430, binding = 4) readonly buffer GlyphTable {
    Glyph digits[10];
    Glyph glyphs[];
};

Glyph glyph_at(int index, uint number) {
    Glyph glyph = glyphs[index];
    if (glyph.cell >= -1) return glyph;
    for (int power = -2; power > glyph.cell; --power) number /= 10u;
    return number == 0 && glyph.cell < -2 ? glyph : digits[number % 10u];
}

void main() {
    int object = object_index();
    int line = min(objects[object].class_id, glyphs.length() / layer.element_count - 1) * layer.element_count;
    uint number = objects[object].id;
    Glyph glyph = glyph_at(line + quad_index(), number);
    // Every line is as long as the longest, so most quads are empty.
    if (glyph.cell < 0) {
        set_position(vec2(0.0), false);
        return;
    }
    float start = 0.0, total = 0.0;
    for (int index = 0; index < layer.element_count; ++index) {
        if (index == quad_index()) start = total;
        total += glyph_at(line + index, number).advance;
    }

    vec4 centre = vec4(0.5 * output_extent() * (1.0 + OFFSET), 0.0, 1.0);
    if (layer.shape != SHAPE_OUTPUT) {
        vec2 size = max(objects[object].box.zw - objects[object].box.xy, 1e-3);
        centre = sample_history(0.0, 0.5);
        centre.xy += OFFSET * centre.z * (is_keypoint_shape() ? vec2(1.0) : size / min(size.x, size.y));
    }
    vec2 local = glyph.area.xy + quad_corner() * glyph.area.zw;
    atlas_coord = vec3(0.5 + 0.5 * quad_corner(), glyph.cell);
    tint = object_tint();
    tint.a *= fade_gain(centre.w);
    set_position(centre.xy + (local + vec2(start - 0.5 * total, -0.5)) * HEIGHT, centre.w > 0.0);
}

#else

layout(binding = 0) uniform sampler2DArray atlas;

void main() {
    // Magnified glyphs are sharpened, so that their edges stay one output pixel wide.
    float sharpness = max(1.0 / (fwidth(atlas_coord.y) * textureSize(atlas, 0).y), 1.0);
    vec4 ink = texture(atlas, atlas_coord, -0.5);
    float coverage = clamp(0.5 + (ink.a - 0.5) * sharpness, 0.0, 1.0) * tint.a;
    write_fragment(pow(min(ink.rgb / max(ink.a, 1e-4), 1.0), vec3(2.2)) * tint.rgb * coverage, coverage);
}

#endif
