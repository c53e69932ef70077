// Words beside each shape, set from the letters of render/assets/lettering.cpp.

/* effect
geometry = "quads"

[parameters]
text = { default = "{class} {id}", help = "The text. {class} and {id} are replaced by the object's class and ID" }
font = { default = "sans-serif:bold", help = "An installed font family, with an optional style after a colon" }
height = { default = 0.05, min = 0.01, max = 1, help = "Line height, in output heights" }
offset = { default = [0, 0], min = -10, max = 10, help = "Right and down from the shape's centre; 1 is its edge" }
*/

VARYING vec3 in_letters;
flat VARYING vec4 tint;

#ifdef VERTEX

// Each class has a line of `layer.pieces` letters, and a last line serves any others. The digits are letters 0 to 9.
layout(std430, binding = 4) readonly buffer Lettering {
    float widths[MAX_LETTERS];  // In line heights.
    int last_line;
    int letters[];
};

// Negative for none. Below -1 they stand for the digits of the identity: -2 for its units, -3 for its tens.
int letter_at(int object, int place) {
    int letter = letters[min(objects[object].class_id, last_line) * layer.pieces + place];
    if (letter >= -1) return letter;
    uint digits = objects[object].id;
    for (int power = -2; power > letter; --power) digits /= 10u;
    return digits == 0 && letter < -2 ? -1 : int(digits % 10u);
}

void main() {
    int object = this_object(), letter = letter_at(object, this_piece());
    float start = 0.0, total = 0.0;
    for (int place = 0; place < layer.pieces; ++place) {
        if (place == this_piece()) start = total;
        int other = letter_at(object, place);
        total += other >= 0 ? widths[other] : 0.0;
    }

    vec4 middle = vec4(0.5 * output_extent() * (1.0 + OFFSET), 0.0, 1.0);
    if (layer.shape != SHAPE_OUTPUT) {
        vec2 size = max(objects[object].box.zw - objects[object].box.xy, 1e-3);
        middle = past(0.0, 0.5);
        middle.xy += OFFSET * middle.z * (on_joints() ? vec2(1.0) : size / min(size.x, size.y));
    }
    vec2 local = (0.5 + 0.5 * this_corner()) * vec2(widths[max(letter, 0)], 1.0);
    in_letters = vec3(local / vec2(LETTER_ASPECT, 1.0), letter);
    tint = tint_now();
    tint.a *= strength(middle.w);
    put(middle.xy + (local + vec2(start - 0.5 * total, -0.5)) * HEIGHT, letter >= 0 && middle.w > 0.0);
}

#else

layout(binding = 0) uniform sampler2DArray letter_shapes;

void main() {
    // Letters drawn larger than they were made are sharpened to the output's pixels.
    float sharpness = max(1.0 / (fwidth(in_letters.y) * textureSize(letter_shapes, 0).y), 1.0);
    float cover = clamp(0.5 + (texture(letter_shapes, in_letters, -0.5).r - 0.5) * sharpness, 0.0, 1.0) * tint.a;
    emit(tint.rgb * cover, cover);
}

#endif
