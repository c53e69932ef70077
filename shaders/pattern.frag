// A calibration pattern, in integer arithmetic: the same as Pattern::value_at in world/pattern.cpp.

const int none = 0, plain = 1, columns = 2, rows = 3, crosses = 4, spots = 5, grid = 6;

layout(location = 0) uniform ivec4 pattern;  // Kind, bit, inverse, white.
layout(location = 1) uniform ivec3 mark_style;  // Count, highlighted, radius.
layout(location = 2) uniform ivec2 size;
layout(location = 3) uniform ivec2 marks[MAX_MARKS];

out vec4 colour;

// These return 0 for black, 1 for half of white and 2 for white.
int mark_value(int index, ivec2 pixel) {
    ivec2 d = abs(pixel - marks[index]);
    int radius = mark_style.z, squared = d.x * d.x + d.y * d.y, line = radius / 16, ring = 2 * radius;
    if (pattern.x == spots) return squared <= radius * radius ? 2 : 0;
    bool on_cross = min(d.x, d.y) <= line && max(d.x, d.y) <= ring;
    bool on_ring = squared >= ring * ring && squared <= (ring + 2 * line + 2) * (ring + 2 * line + 2);
    if (index == mark_style.y) return on_cross || on_ring ? 2 : 0;
    return !on_cross ? 0 : mark_style.y < 0 ? 2 : 1;
}

int shape_value(ivec2 pixel) {
    if (pattern.x == plain) return 2;
    if (pattern.x == columns || pattern.x == rows) {
        int coordinate = pattern.x == columns ? pixel.x : pixel.y;
        return 2 * (((coordinate ^ (coordinate >> 1)) >> pattern.y) & 1);
    }
    if (pattern.x == grid) {
        ivec2 edge = min(pixel, size - 1 - pixel), in_cell = abs(pixel - size / 2) % (4 * mark_style.z);
        return min(edge.x, edge.y) < 2 || in_cell.x == 0 || in_cell.y == 0 ? 2 : 0;
    }
    int value = 0;
    for (int index = 0; pattern.x != none && index < min(mark_style.x, MAX_MARKS); ++index)
        value = max(value, mark_value(index, pixel));
    return value;
}

void main() {
    int halves = shape_value(ivec2(gl_FragCoord.x, size.y - gl_FragCoord.y));
    colour = vec4(vec3((pattern.z != 0 ? 2 - halves : halves) * pattern.w / 2) / 255.0, 1.0);
}
