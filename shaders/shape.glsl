// A layer's shapes. Each is a grid in the camera's image, so that it follows the lenses' distortion.

VARYING vec2 within;  // From -1 to 1 across the shape.
flat VARYING vec2 extent;  // Its half-sizes, in radii: the shorter is 1.
flat VARYING vec4 tint;  // The last is how strongly it is drawn.
flat VARYING int field_index;  // Negative if it has no mask.

// A mask grows outward from its outline, where the other shapes grow from their middles.
float mask_growth() { return max(layer.scale, 1.0); }

#ifdef VERTEX

// From a square of side 2 round the origin onto four corners.
mat3 homography(vec2 a, vec2 b, vec2 c, vec2 d) {
    vec2 depths = inverse(mat2(b - c, d - c)) * (a - b + c - d);
    mat3 from_unit = mat3(b - a + depths.x * b, depths.x, d - a + depths.y * d, depths.y, a, 1.0);
    return from_unit * mat3(0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.5, 0.5, 1.0);
}

// Also gives the shape's half-sizes in camera pixels.
mat3 shape_in_image(int object, out vec2 half_size, inout float visible) {
    vec4 box = objects[object].box;
    vec2 centre = 0.5 * (box.xy + box.zw), size = max(box.zw - box.xy, 1e-3), direction = vec2(1.0, 0.0);
    half_size = 0.5 * size * (field_index >= 0 ? mask_growth() : layer.scale);
    if (layer.shape == SHAPE_QUAD) {
        vec2 corners[4] = objects[object].corners;
        half_size = vec2(distance(corners[0] + corners[3], corners[1] + corners[2]),
                         distance(corners[0] + corners[1], corners[3] + corners[2])) + 1e-3;
        return homography(corners[0], corners[1], corners[2], corners[3]) * mat3(layer.scale, 0, 0, 0, layer.scale, 0, 0, 0, 1);
    }
    if (on_joints()) {
        vec3 from = memories[object].joints[this_limb().x].xyz, to = memories[object].joints[this_limb().y].xyz;
        visible *= min(from.z, to.z);
        centre = box.xy + 0.5 * (from.xy + to.xy) * size;
        direction = direction_of((to.xy - from.xy) * size);
        half_size = joint_share * length(size) * layer.scale + vec2(0.5 * length((to.xy - from.xy) * size), 0.0);
    }
    return mat3(turned(vec2(half_size.x, 0.0), direction), 0.0, turned(vec2(0.0, half_size.y), direction), 0.0, centre, 1.0);
}

// A strip of triangles for each row of the grid, joined by some with no area. It reaches `margin` radii past the edge.
void put_shape(float margin, vec4 colour) {
    int per_row = 2 * layer.pieces + 4, place = clamp(gl_VertexID % per_row - 1, 0, per_row - 3), object = this_object();
    vec2 grid = vec2(place / 2, gl_VertexID / per_row + place % 2) * 2.0 / float(layer.pieces) - 1.0;
    tint = colour;
    field_index = layer.shape == SHAPE_MASK && memories[object].has_field != 0 ? object : -1;
    if (layer.shape == SHAPE_OUTPUT) {
        within = grid;
        extent = moment.output_px / min(moment.output_px.x, moment.output_px.y);
        tint.a *= strength(1.0);
        put((0.5 + 0.5 * grid) * output_extent(), true);
        return;
    }
    vec2 half_size;
    float visible = objects[object].opacity;
    mat3 to_image = shape_in_image(object, half_size, visible);
    extent = half_size / min(half_size.x, half_size.y);
    within = grid * (1.0 + (margin + 0.05) / extent);
    tint.a *= strength(visible);
    vec3 pixel = to_image * vec3(within, 1.0);
    put(on_stage(object, pixel.xy / max(pixel.z, 1e-3)), visible > 0.0);
    gl_Position *= pixel.z;
}

#else

layout(binding = 1) uniform sampler2DArray fields;

float mask_distance() {
    const float cells = float(MASK_SIDE) / FIELD_SIDE, last = (FIELD_SIDE - 1.0) / MASK_SIDE;
    vec2 point = within * mask_growth(), held = clamp(point, -last, last);
    float inner = textureLod(fields, vec3(0.5 + 0.5 * cells * held, field_index), 0.0).r;
    return (inner + length((point - held) * extent) + 1.0 - layer.scale) / mask_growth();
}

// From the shape's edge, in radii, and negative inside.
float shape_distance() {
    if (field_index >= 0) return mask_distance();
    vec2 beyond = (abs(within) - 1.0) * extent;
    if (layer.shape == SHAPE_LIMB || layer.shape == SHAPE_KEYPOINT) return length(max(beyond + 1.0, 0.0)) - 1.0;
    if (layer.shape == SHAPE_ELLIPSE || layer.shape == SHAPE_MASK)
        return (length(within) - 1.0) * (length(within) + 1e-4) / (length(within / extent) + 1e-4);
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0);
}

// A pixel's width, in radii.
float pixel_radii() { return 0.5 * (length(dFdx(within * extent)) + length(dFdy(within * extent))); }

// How bright the shape looks here; its square is the light.
float shape_cover(float from_edge) {
    float soft = max(0.5 * layer.feather, 0.75 * pixel_radii());
    return layer.shape == SHAPE_OUTPUT ? 1.0 : 1.0 - smoothstep(-soft, soft, from_edge);
}

#endif
