// A still, a video frame or a shader's picture, on a shape.

/* effect
geometry = "fill"

[parameters]
fit = { default = "stretch", choices = ["stretch", "cover", "contain"], help = "Stretch to the shape, crop to cover it, or show the whole picture" }
rotate = { default = "0", choices = ["0", "90", "180", "270"], help = "Clockwise rotation, in degrees" }
mirror = { default = false, help = "Flip left and right" }
*/

VARYING vec2 in_picture;  // From its top left corner to (1, 1).
flat VARYING vec2 tile_origin;

bool picture_is(int flag) { return (layer.picture_flags & flag) != 0; }

#ifdef VERTEX

void main() {
    put_shape(0.5 * layer.feather, tint_now());
    vec2 point = within, sides = extent;
    if ((MIRROR != 0.0) != (layer.shape != SHAPE_OUTPUT && objects[this_object()].mirrored != 0)) point.x = -point.x;
    for (int turn = 0; turn < ROTATE; ++turn) {
        point = vec2(point.y, -point.x);
        sides = sides.yx;
    }
    vec2 zoom = sides / layer.tile_px;
    if (FIT != FIT_STRETCH) point *= zoom / (FIT == FIT_COVER ? max(zoom.x, zoom.y) : min(zoom.x, zoom.y));
    in_picture = 0.5 + 0.5 * point;
    int tile = layer.tile_columns > 1 ? chosen_index() : 0;
    tile_origin = vec2(tile % layer.tile_columns, tile / layer.tile_columns) * layer.tile_px;
}

#else

layout(binding = 0) uniform sampler2D picture;

void main() {
    vec2 place = picture_is(PICTURE_BOTTOM_FIRST) ? vec2(in_picture.x, 1.0 - in_picture.y) : in_picture;
    if (picture_is(PICTURE_IN_PLACE)) place = gl_FragCoord.xy / moment.output_px;
    // What lies beside the picture in its texture is another's, so the filter must not reach it at any level.
    vec2 texel = place * layer.tile_px, whole = textureSize(picture, 0);
    float deepest = min(floor(log2(min(layer.tile_px.x, layer.tile_px.y))), textureQueryLevels(picture) - 1.0);
    float level = clamp(log2(max(length(dFdx(texel)), length(dFdy(texel))) + 1e-6) - 0.5, 0.0, deepest);
    float coarsest = exp2(ceil(level));
    texel = tile_origin + clamp(texel, vec2(0.5), (floor(layer.tile_px / coarsest) - 0.5) * coarsest);
    vec4 shown = clamp(textureLod(picture, texel / whole, level), 0.0, 1.0);
    if (picture_is(PICTURE_PREMULTIPLIED)) shown.rgb /= max(shown.a, 1e-4);
    float cover = squared(shape_cover(shape_distance())) * shown.a * tint.a;
    vec2 inside = clamp(0.5 + (0.5 - abs(in_picture - 0.5)) / max(fwidth(in_picture), 1e-6), 0.0, 1.0);
    if (FIT == FIT_CONTAIN) cover *= inside.x * inside.y;
    emit(pow(shown.rgb, vec3(2.2)) * tint.rgb * cover, cover);
}

#endif
