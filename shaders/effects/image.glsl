// A still image, a video frame or a user shader's output, mapped onto a shape.

/* effect
geometry = "fill"

[parameters]
fit = { default = "stretch", choices = ["stretch", "cover", "contain"], help = "Stretch to the shape, crop to cover it, or show the whole picture" }
rotate = { default = "0", choices = ["0", "90", "180", "270"], help = "Clockwise rotation, in degrees" }
mirror = { default = false, help = "Flip left and right" }
*/

VARYING vec2 uv;  // (0, 0) is the image's top left corner.
flat VARYING vec2 tile_origin;

bool has_flag(int flag) { return (layer.image_flags & flag) != 0; }

#ifdef VERTEX

void main() {
    set_shape_vertex(0.5 * layer.feather, object_tint());
    vec2 point = shape_coord, sides = extent;
    if ((MIRROR != 0.0) != is_mirrored()) point.x = -point.x;
    for (int turn = 0; turn < ROTATE; ++turn) {
        point = vec2(point.y, -point.x);
        sides = sides.yx;
    }
    vec2 zoom = sides / layer.tile_px;
    if (FIT != FIT_STRETCH) point *= zoom / (FIT == FIT_COVER ? max(zoom.x, zoom.y) : min(zoom.x, zoom.y));
    uv = 0.5 + 0.5 * point;
    int tile = layer.tile_columns > 1 ? selection_index() : 0;
    tile_origin = vec2(tile % layer.tile_columns, tile / layer.tile_columns) * layer.tile_px;
}

#else

layout(binding = 0) uniform sampler2D image;

void main() {
    vec2 coord = has_flag(IMAGE_BOTTOM_UP) ? vec2(uv.x, 1.0 - uv.y) : uv;
    if (has_flag(IMAGE_SCREEN_SPACE)) coord = gl_FragCoord.xy * moment.window.xy / moment.output_px;
    // The texels around the image belong to other images, so filtering must not reach them at any mip level.
    vec2 texel = coord * layer.tile_px, texture_size = textureSize(image, 0);
    float max_level = min(floor(log2(min(layer.tile_px.x, layer.tile_px.y))), textureQueryLevels(image) - 1.0);
    float level = clamp(log2(max(length(dFdx(texel)), length(dFdy(texel))) + 1e-6) - 0.5, 0.0, max_level);
    float coarsest = exp2(ceil(level));
    texel = tile_origin + clamp(texel, vec2(0.5), (floor(layer.tile_px / coarsest) - 0.5) * coarsest);
    vec4 colour = clamp(textureLod(image, texel / texture_size, level), 0.0, 1.0);
    if (has_flag(IMAGE_PREMULTIPLIED)) colour.rgb /= max(colour.a, 1e-4);
    float coverage = squared(shape_coverage(shape_distance())) * colour.a * tint.a;
    vec2 inside = clamp(0.5 + (0.5 - abs(uv - 0.5)) / max(fwidth(uv), 1e-6), 0.0, 1.0);
    if (FIT == FIT_CONTAIN) coverage *= inside.x * inside.y;
    write_fragment(pow(colour.rgb, vec3(2.2)) * tint.rgb * coverage, coverage);
}

#endif
