// A card for focus and aim, in linear light: a grid, a border, circles, colour bars, a grey ramp and
// single-pixel lines.

layout(location = 0) uniform vec2 size;  // Of the whole picture.
layout(location = 1) uniform vec2 origin;  // The output's bottom left corner in that.

out vec4 colour;

float line(float offset, float width) { return clamp(0.5 * width + 0.5 - abs(offset), 0.0, 1.0); }

void main() {
    float cell = floor(min(size.x, size.y) / 12.0), stroke = max(1.0, floor(size.y / 540.0));
    vec2 place = gl_FragCoord.xy + origin, pixel = floor(place) - floor(0.5 * size), in_cells = pixel / cell;
    vec2 to_grid = abs(in_cells - round(in_cells)) * cell, to_edge = min(place, size - place);
    vec3 display_colour = vec3(0.14 + 0.05 * mod(floor(in_cells.x) + floor(in_cells.y), 2.0));
    display_colour = mix(display_colour, vec3(0.6), line(min(to_grid.x, to_grid.y), 1.0));

    float across = (in_cells.x + 4.0) / 8.0;
    if (across >= 0.0 && across < 1.0) {
        int bar = 7 - int(across * 8.0);
        if (in_cells.y >= 1.0 && in_cells.y < 3.0) display_colour = vec3(bar >> 1 & 1, bar >> 2 & 1, bar & 1);
        if (in_cells.y >= -2.0 && in_cells.y < -1.0) display_colour = vec3(across);
        if (in_cells.y >= -3.0 && in_cells.y < -2.0)
            display_colour = vec3(mod(floor((bar > 3 ? pixel.x : pixel.y) / float(1 + bar % 4)), 2.0));
    }

    float in_corner = length(to_edge - 1.5 * cell);
    float marks = max(line(length(pixel) - 5.5 * cell, 2.0 * stroke), line(in_corner - cell, 2.0 * stroke));
    if (max(abs(in_cells.x), abs(in_cells.y)) < 0.75) marks = line(min(abs(pixel.x), abs(pixel.y)), 2.0 * stroke + 1.0);
    if (min(to_edge.x, to_edge.y) < 2.0 * stroke) marks = 1.0;
    colour = vec4(pow(mix(display_colour, vec3(1.0), marks), vec3(2.2)), 1.0);
}
