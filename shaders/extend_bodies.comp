// Extends the body field from near the shapes to the whole output, and lists their joints for users' shaders.
// A seed is the nearest point of an outline that a cell knows of. Here places have y up, as the field has.

layout(location = 0) uniform ivec2 job;  // The pass, and the length of a jump in cells.
layout(binding = 0) uniform sampler2D seeds;
layout(binding = 0) writeonly uniform image2D target;
layout(binding = 1) writeonly uniform image2D target_tints;

const int find_seeds = 0, flood = 1, fill = 2;
const vec2 no_seed = vec2(-100.0);
const float farthest = 10.0;

vec2 nearer(vec2 place, vec2 one, vec2 other) { return dot(one - place, one - place) <= dot(other - place, other - place) ? one : other; }

vec2 seed_near(vec2 place) {
    vec4 cell = grid_at(body_field, place);
    if (cell.w <= 0.0 || abs(cell.x) > cell_height(body_field) * 4.0) return no_seed;
    return place - cell.x * body_normal(vec2(place.x, 1.0 - place.y)) * vec2(1.0, -1.0);
}

vec2 best_seed(vec2 place, ivec2 cell, int jump) {
    vec2 best = no_seed;
    for (int i = 0; i < 9; ++i) best = nearer(place, best, grid_cell(seeds, cell + jump * ivec2(i % 3 - 1, i / 3 - 1)).xy);
    return best;
}

void fill_cell(ivec2 cell, vec2 place) {
    vec4 near = texelFetch(body_field, cell, 0), tint = texelFetch(body_tints, cell, 0);
    float far_share = smoothstep(0.3, 0.7, near.x / BODY_REACH);
    if (far_share > 0.0) {
        vec2 seed = best_seed(place, ivec2(place / output_extent() * vec2(textureSize(seeds, 0))), 1);
        bool exists = seed != no_seed;
        vec4 far = exists ? vec4(distance(place, seed), grid_at(body_field, seed).yzw) : vec4(farthest, 0.0, 0.0, 0.0);
        near = mix(near, far, far_share);
        tint = mix(tint, exists ? grid_at(body_tints, seed) : vec4(0.0), far_share);
    }
    imageStore(target, cell, near);
    imageStore(target_tints, cell, tint);
}

// From (0, 0) to (1, 1) across the output, and then how visible it is.
vec4 joint_of(int selection, int joint) {
    if (selection >= layer.selected_count) return vec4(0.0);
    vec4 anchor = memories[object_at(selection)].anchors[1 + joint];
    return vec4(anchor.x / output_extent().x, 1.0 - anchor.y, anchor.w * fade_at(selection), 0.0);
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, imageSize(target)))) return;
    vec2 place = (vec2(cell) + 0.5) / vec2(imageSize(target)) * output_extent();
    if (job.x == find_seeds) imageStore(target, cell, seed_near(place).xyxy);
    else if (job.x == flood) imageStore(target, cell, best_seed(place, cell, job.y).xyxy);
    else if (job.x == fill) fill_cell(cell, place);
    else imageStore(target, cell, joint_of(cell.y, cell.x));
}
