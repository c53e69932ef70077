// A layer's shapes. Each is a grid mesh in the camera image, so that it follows lens distortion.

VARYING vec2 shape_coord;  // From -1 to 1 across the shape.
flat VARYING vec2 extent;  // Its half-sizes, in radii: the shorter is 1.
flat VARYING vec4 tint;  // Alpha is the gain.
flat VARYING int sdf_layer;  // Its object if that has a mask, plus MAX_OBJECTS for a silhouette. Otherwise negative.

// A mask is dilated from its outline. The other shapes are scaled about their centres.
float mask_dilation() { return max(layer.scale, 1.0); }

#ifdef VERTEX

vec2 shape_point;  // The vertex in the camera's pixels; for the shapes pin and between, in the output.

// From a square of side 2 round the origin onto four corners.
mat3 homography(vec2 a, vec2 b, vec2 c, vec2 d) {
    vec2 depths = inverse(mat2(b - c, d - c)) * (a - b + c - d);
    mat3 from_unit = mat3(b - a + depths.x * b, depths.x, d - a + depths.y * d, depths.y, a, 1.0);
    return from_unit * mat3(0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.5, 0.5, 1.0);
}

// The layer's offset, turn and stretch, for a shape with these half-sizes, which are `scaled` times those at scale 1.
mat3 placement_in(vec2 half_size, vec2 scaled) {
    vec3 placed = offset_and_turn();
    vec2 direction = vec2(cos(placed.z), sin(placed.z));
    return mat3(rotated(vec2(half_size.x * layer.placement.w, 0.0), direction) / half_size, 0.0,
                rotated(vec2(0.0, half_size.y), direction) / half_size, 0.0, placed.xy / scaled, 1.0);
}

mat3 upright_frame(vec2 centre, vec2 half_size, vec2 direction) {
    return mat3(rotated(vec2(half_size.x, 0.0), direction), 0.0, rotated(vec2(0.0, half_size.y), direction), 0.0, centre, 1.0);
}

mat3 frame_on_corners(vec2 corners[4], out vec2 half_size) {
    half_size = 0.25 * layer.scale * vec2(distance(corners[0] + corners[3], corners[1] + corners[2]),
                                          distance(corners[0] + corners[1], corners[3] + corners[2])) + 1e-6;
    return homography(corners[0], corners[1], corners[2], corners[3]) * mat3(layer.scale, 0, 0, 0, layer.scale, 0, 0, 0, 1);
}

// For the shapes pin and between: from shape coordinates to the output, where `half_size` is too.
mat3 shape_in_output(out vec2 half_size, out float visible) {
    visible = 1.0;
    if (layer.shape == SHAPE_PIN) {
        vec4 top = layer.corners[0] * output_extent().xyxy, bottom = layer.corners[1] * output_extent().xyxy;
        return frame_on_corners(vec2[](top.xy, top.zw, bottom.xy, bottom.zw), half_size);
    }
    int next = selection_index() + 1;
    vec4 from = memories[object_index()].anchors[limb_keypoints().x + 1];
    vec4 to = memories[object_at(next)].anchors[limb_keypoints().y + 1];
    visible = min(from.w, to.w * fade_at(next));
    half_size = max(0.5 * vec2(distance(from.xy, to.xy), (from.z + to.z) * layer.scale), 1e-5);
    return upright_frame(0.5 * (from.xy + to.xy), half_size, safe_normalize(to.xy - from.xy));
}

// From shape coordinates to camera pixels. `half_size` is in camera pixels too.
mat3 shape_in_image(int object, out vec2 half_size, inout float visible) {
    vec4 box = objects[object].box;
    vec2 centre = 0.5 * (box.xy + box.zw), size = max(box.zw - box.xy, 1e-3), direction = vec2(1.0, 0.0);
    half_size = 0.5 * size * (sdf_layer >= 0 ? mask_dilation() : layer.scale);
    if (layer.shape == SHAPE_QUAD) return frame_on_corners(objects[object].corners, half_size);
    if (layer.shape == SHAPE_TORSO) {
        // Its width follows from its height, since shoulders that are seen from the side have none.
        const float width_share = 0.7;
        vec3 shoulders = 0.5 * (memories[object].joints[5].xyz + memories[object].joints[6].xyz);
        vec3 hips = 0.5 * (memories[object].joints[11].xyz + memories[object].joints[12].xyz);
        vec2 spine = (hips.xy - shoulders.xy) * size;
        visible *= smoothstep(0.0, 0.5, min(shoulders.z, hips.z));
        centre = box.xy + 0.5 * (shoulders.xy + hips.xy) * size;
        direction = safe_normalize(vec2(spine.y, -spine.x));
        half_size = 0.5 * max(length(spine), 1e-3) * vec2(width_share, 1.0) * layer.scale;
    }
    if (is_keypoint_shape()) {
        vec3 from = memories[object].joints[limb_keypoints().x].xyz;
        vec3 to = memories[object].joints[limb_keypoints().y].xyz;
        visible *= min(from.z, to.z);
        centre = box.xy + 0.5 * (from.xy + to.xy) * size;
        direction = safe_normalize((to.xy - from.xy) * size);
        half_size = joint_share * length(size) * layer.scale + vec2(0.5 * length((to.xy - from.xy) * size), 0.0);
    }
    return upright_frame(centre, half_size, direction);
}

// One triangle strip for each row of the mesh, joined by degenerate triangles. It extends `margin` radii past the edge.
void set_shape_vertex(float margin, vec4 colour) {
    int per_row = 2 * layer.element_count + 4, strip_index = clamp(gl_VertexID % per_row - 1, 0, per_row - 3);
    int object = object_index();
    vec2 grid = vec2(strip_index / 2, gl_VertexID / per_row + strip_index % 2) * 2.0 / float(layer.element_count) - 1.0;
    tint = colour;
    sdf_layer = layer.shape == SHAPE_MASK && memories[object].has_field != 0 ? object : -1;
    if (layer.shape == SHAPE_MASK && objects[object].silhouette >= 0) sdf_layer = object + MAX_OBJECTS;
    if (layer.shape == SHAPE_OUTPUT) {
        shape_coord = grid;
        extent = moment.output_px / min(moment.output_px.x, moment.output_px.y);
        tint.a *= fade_gain(1.0);
        set_position((0.5 + 0.5 * grid) * output_extent(), true);
        return;
    }
    vec2 half_size;
#ifdef IGNORES_FADE
    float visible = 1.0;
#else
    float visible = objects[object].opacity;
#endif
    bool is_in_output = layer.shape == SHAPE_PIN || layer.shape == SHAPE_BETWEEN;
    mat3 frame = is_in_output ? shape_in_output(half_size, visible) : shape_in_image(object, half_size, visible);
    bool keeps_length = layer.shape == SHAPE_LIMB || layer.shape == SHAPE_BETWEEN;
    vec2 centre = frame[2].xy, scaled = vec2(sdf_layer >= 0 ? mask_dilation() : layer.scale);
    frame *= placement_in(half_size, vec2(keeps_length ? 1.0 : scaled.x, scaled.y));
    // A mask's distances are those of the body as it is.
    if (sdf_layer < 0) half_size.x *= layer.placement.w;
    extent = half_size / min(half_size.x, half_size.y);
    shape_coord = grid * (1.0 + (margin + 0.05) / extent);
    if (sdf_layer >= MAX_OBJECTS) {
        // A silhouette reaches past its box wherever a hand or a head does.
        vec4 reach = (objects[object].reach - centre.xyxy) / half_size.xyxy;
        shape_coord = mix(reach.xy, reach.zw, 0.5 + 0.5 * grid) + grid * (margin + 1.05 - 1.0 / mask_dilation()) / extent;
    }
    tint.a *= fade_gain(visible);
    vec3 pixel = frame * vec3(shape_coord, 1.0);
    shape_point = pixel.xy / max(pixel.z, 1e-3);
    set_position(is_in_output ? shape_point : on_stage(object, shape_point), visible > 0.0);
    gl_Position *= pixel.z;
}

#else

layout(binding = 1) uniform sampler2DArray mask_sdf;
layout(binding = 3) uniform sampler2DArray silhouette_distances;
layout(binding = 4) uniform sampler2DArray silhouette_flows;

// Goes back along the flow to where this point of the body was when the camera saw it.
float silhouette_distance(int object) {
    vec4 box = objects[object].box, area = objects[object].flow_area, field = objects[object].field;
    vec2 half_size = 0.5 * max(box.zw - box.xy, 1e-3);
    vec2 pixel = 0.5 * (box.xy + box.zw) + shape_coord * mask_dilation() * half_size, seen = pixel;
    float slice = float(objects[object].silhouette), cell_px = objects[object].cell_px;
    for (int step = 0; step < 2; ++step)
        seen = pixel - objects[object].bend_s * textureLod(silhouette_flows, vec3((seen - area.xy) / (area.zw - area.xy), slice), 0.0).xy;
    vec2 cell = (seen - field.xy) / cell_px, clamped = clamp(cell, vec2(0.5), field.zw - 0.5);
    float cells = textureLod(silhouette_distances, vec3(clamped / SILHOUETTE_SIDE, slice), 0.0).r * (32767.0 / STEPS_PER_CELL);
    // Past the grid, the nearest part of the outline is taken to lie straight in from its edge.
    cells += length(cell - clamped);
    return (cells * cell_px / min(half_size.x, half_size.y) + 1.0 - layer.scale) / mask_dilation();
}

float mask_distance() {
    const float cells = float(MASK_SIDE) / FIELD_SIDE, last = (FIELD_SIDE - 1.0) / MASK_SIDE;
    vec2 point = shape_coord * mask_dilation(), clamped = clamp(point, -last, last);
    float inner = textureLod(mask_sdf, vec3(0.5 + 0.5 * cells * clamped, sdf_layer), 0.0).r;
    return (inner + length((point - clamped) * extent) + 1.0 - layer.scale) / mask_dilation();
}

// Signed distance from the shape's edge, in radii: negative inside.
float shape_distance() {
    if (sdf_layer >= MAX_OBJECTS) return silhouette_distance(sdf_layer - MAX_OBJECTS);
    if (sdf_layer >= 0) return mask_distance();
    vec2 outside = (abs(shape_coord) - 1.0) * extent;
    if (layer.shape == SHAPE_LIMB || layer.shape == SHAPE_KEYPOINT) return length(max(outside + 1.0, 0.0)) - 1.0;
    if (layer.shape == SHAPE_ELLIPSE || layer.shape == SHAPE_MASK)
        return (length(shape_coord) - 1.0) * (length(shape_coord) + 1e-4) / (length(shape_coord / extent) + 1e-4);
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
}

// A pixel's width, in radii.
float pixel_size() { return 0.5 * (length(dFdx(shape_coord * extent)) + length(dFdy(shape_coord * extent))); }

// Perceptual coverage, with feathering. Square it for linear light.
float shape_coverage(float edge_distance) {
    float half_feather = max(0.5 * layer.feather, 0.75 * pixel_size());
    return layer.shape == SHAPE_OUTPUT ? 1.0 : 1.0 - smoothstep(-half_feather, half_feather, edge_distance);
}

#endif
