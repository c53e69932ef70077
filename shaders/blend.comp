// Shares light between projectors where they overlap: a gain and an offset, from the light that should land at a place
// to the part of its range that this projector must give. The block is Block in render/blend.cpp.

layout(local_size_x = 8, local_size_y = 8) in;  // As for dispatch_over.
layout(binding = 0) writeonly uniform image2D gains_and_offsets;

struct Beam {
    WarpLens lens;
    vec4 area;  // Its top left corner in the picture, then its size.
    vec4 light;  // What it gives for black.
};

struct Wall {
    vec4 plane;
    vec4 across, up;  // A point's product with each runs from 0 to 1 over the wall.
};

layout(std140, binding = 3) uniform Blend {
    WarpLens own_lens;
    vec4 surface;  // The floor. All zero if overlaps go by area.
    vec4 levels;  // The white and the black of all together, and this projector's range.
    vec4 counts;  // Of the beams, the objects and the walls.
    vec4 grid;  // Scales and then shifts the coordinates of this small picture to the output's, from 0 to 1.
    Beam beams[MAX_BEAMS];  // This projector's is the first.
    vec4 boxes[MAX_RAISED];  // Of objects that are not on the surface: the centre, then the half-sizes.
    vec4 planes[MAX_RAISED];
    Wall walls[MAX_WALLS];
} blend;

// Falls to zero at the picture's edges, and so does its slope: the eye sees a kink as a band.
float edge_weight(vec2 place) {
    vec2 inside = 4.0 * max(place * (1.0 - place), 0.0);
    return inside.x * inside.x * inside.y * inside.y;
}

// This projector's share of the light on a plane, and what all of them give there for black.
vec2 share_on(vec4 plane, vec2 place, vec3 ray) {
    vec3 origin = blend.own_lens.position.xyz;
    float own = 0.0, sum = 0.0, black = 0.0;
    for (int i = 0; i < int(blend.counts.x); ++i) {
        vec2 there = (blend.beams[0].area.xy + place * blend.beams[0].area.zw - blend.beams[i].area.xy) / blend.beams[i].area.zw;
        float facing = 1.0;
        if (plane.xyz != vec3(0.0)) {
            vec3 direction = warp_toward(origin, ray, plane, blend.beams[i].lens.position.xyz);
            there = warp_place(blend.beams[i].lens, direction);
            // A projector behind the plane lights the other side, and one that grazes it gives little.
            float cosine = dot(plane.xyz, normalize(direction)) * sign(dot(plane.xyz, ray));
            facing = smoothstep(0.0, 0.3, cosine);
        }
        float weight = edge_weight(i == 0 ? place : there) * facing;
        if (i == 0) own = weight;
        if (i == 0 || weight > 0.0) black += blend.beams[i].light.x;
        sum += weight;
    }
    return vec2(sum > 0.0 ? own / sum : 1.0, black);
}

// The nearest wall that a ray meets, or else the floor.
vec4 plane_hit(vec3 ray) {
    // The shares change in one step at a wall's edge, which must lie outside a picture that is pinned to it.
    const float reach = 0.53;
    vec3 origin = blend.own_lens.position.xyz;
    vec4 hit = blend.surface;
    float nearest = 1e9;
    for (int i = 0; i < int(blend.counts.z); ++i) {
        Wall wall = blend.walls[i];
        float throw_m = (wall.plane.w - dot(wall.plane.xyz, origin)) / dot(wall.plane.xyz, ray);
        vec4 point = vec4(origin + ray * throw_m, 1.0);
        vec2 off_centre = abs(vec2(dot(wall.across, point), dot(wall.up, point)) - 0.5);
        if (!(throw_m > 0.0 && throw_m < nearest && point.z > 0.0 && max(off_centre.x, off_centre.y) < reach)) continue;
        nearest = throw_m;
        hit = wall.plane;
    }
    return hit;
}

void main() {
    vec2 place = (vec2(gl_GlobalInvocationID.xy) + 0.5) * blend.grid.xy + blend.grid.zw;
    place.y = 1.0 - place.y;
    vec3 ray = blend.surface.xyz != vec3(0.0) ? warp_ray(blend.own_lens, place) : vec3(0.0);
    vec2 share = share_on(plane_hit(ray), place, ray);

    // The beams overlap elsewhere on a raised object than on the floor behind it.
    const float whole = 1.25, none = 1.75;
    float nearest = none;
    int object = 0;
    for (int i = 0; i < int(blend.counts.y); ++i) {
        vec2 apart = abs(place - blend.boxes[i].xy) / blend.boxes[i].zw;
        if (max(apart.x, apart.y) >= nearest) continue;
        nearest = max(apart.x, apart.y);
        object = i;
    }
    if (nearest < none) share.x = mix(share_on(blend.planes[object], place, ray).x, share.x, smoothstep(whole, none, nearest));
    vec2 gain_and_offset = share.x * vec2(blend.levels.x - blend.levels.y, blend.levels.y - share.y) / blend.levels.z;
    imageStore(gains_and_offsets, ivec2(gl_GlobalInvocationID.xy), vec4(gain_and_offset, 0.0, 0.0));
}
