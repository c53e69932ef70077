// The calibration: the layout of Block in render/warp/warp.cpp, and the arithmetic of world/pinhole_model.cpp.

struct WarpLens {
    vec4 scale;  // The focal lengths, then the centre, in sides of the image.
    vec4 above;  // k1, k2, k3, p1.
    vec4 below;  // k4, k5, k6, p2.
    vec4 bounds;  // Of where the distortion is believed.
    mat3 axes;  // The camera's: from its image to the stage. The projector's: from the stage to its image.
    vec4 position;  // Then the angle up to which a fisheye is believed; zero for any other lens.
};

struct WarpCamera {
    WarpLens lens;
    mat3 framing;
    vec4 own_surface;  // All zero if `framing` leads all the way to the output.
};

layout(std140, binding = 2) uniform Warp {
    WarpLens projector;
    vec4 common_plane;  // All zero unless `projector` is the common view.
    WarpCamera cameras[8];
} warp;

float warp_radial(WarpLens lens, float r2) {
    vec3 powers = vec3(r2, r2 * r2, r2 * r2 * r2);
    return (1.0 + dot(lens.above.xyz, powers)) / (1.0 + dot(lens.below.xyz, powers));
}

vec2 warp_distorted(WarpLens lens, vec2 point) {
    float r2 = dot(point, point);
    vec2 tangential = vec2(lens.below.w, lens.above.w);
    return point * (warp_radial(lens, r2) + 2.0 * dot(tangential, point)) + tangential * r2;
}

vec2 warp_undistorted(WarpLens lens, vec2 wanted) {
    vec2 point = wanted;
    for (int i = 0; i < 10; ++i) {
        vec2 miss = wanted - warp_distorted(lens, point);
        if (dot(miss, miss) < 1e-13) break;
        float r2 = dot(point, point), factor = warp_radial(lens, r2);
        float across = max(factor, 0.1), along = max(factor + 100.0 * (warp_radial(lens, 1.02 * r2) - factor), 0.1);
        float outward = dot(miss, point) / (r2 + 1e-12);
        point += miss / across + point * clamp(outward * (1.0 / along - 1.0 / across), -0.1, 0.1);
    }
    return point;
}

float warp_fisheye_radius(vec4 k, float angle) {
    float a2 = angle * angle;
    return angle * (1.0 + a2 * (k.x + a2 * (k.y + a2 * (k.z + a2 * k.w))));
}

vec3 warp_fisheye_direction(WarpLens lens, vec2 plane) {
    vec4 k = vec4(lens.above.xyz, lens.below.x), slopes = k * vec4(3.0, 5.0, 7.0, 9.0);
    float radius = length(plane), limit = lens.position.w;
    float held = min(radius, warp_fisheye_radius(k, limit)), angle = min(held, limit);
    for (int i = 0; i < 10; ++i) {
        float miss = held - warp_fisheye_radius(k, angle), a2 = angle * angle;
        if (abs(miss) < 2e-7) break;
        float slope = 1.0 + a2 * (slopes.x + a2 * (slopes.y + a2 * (slopes.z + a2 * slopes.w)));
        angle = clamp(angle + miss / max(slope, 0.1), 0.0, limit);
    }
    angle = min(angle + (radius - held), 3.14159265);
    return vec3(plane * (sin(angle) / max(radius, 1e-12)), cos(angle));
}

// Along the lens's own right, down and forward.
vec3 warp_direction(WarpLens lens, vec2 plane) {
    if (lens.position.w > 0.0) return warp_fisheye_direction(lens, plane);
    vec2 held = clamp(plane, lens.bounds.xy, lens.bounds.zw);
    return vec3(warp_undistorted(lens, held) + (plane - held), 1.0);
}

// On the stage, through a place in the lens's image from 0 to 1.
vec3 warp_ray(WarpLens lens, vec2 place) { return lens.axes * warp_direction(lens, (place - lens.scale.zw) / lens.scale.xy); }

// The direction from `target` to where a ray from `origin` meets a surface.
vec3 warp_toward(vec3 origin, vec3 ray, vec4 surface, vec3 target) {
    float gap = surface.w - dot(surface.xyz, origin);
    float nearness = abs(gap) > 1e-6 ? max(0.0, dot(surface.xyz, ray) / gap) : 0.0;
    return ray + (origin - target) * nearness;
}

// Where a projector has that direction in its picture, from 0 to 1.
vec2 warp_place(WarpLens lens, vec3 direction) {
    vec3 seen = lens.axes * direction;
    if (length(seen.xy) < -seen.z) seen.xy = -seen.z * normalize(seen.xy + vec2(1e-12, 0.0));
    vec2 ideal = seen.xy / max(seen.z, 1e-3 * length(direction));
    vec2 held = clamp(ideal, lens.bounds.xy, lens.bounds.zw);
    return (warp_distorted(lens, held) + (ideal - held)) * lens.scale.xy + lens.scale.zw;
}

// From one lens's picture, over a plane, to another's.
vec2 warp_transfer(WarpLens from, WarpLens to, vec2 place, vec4 plane) {
    return warp_place(to, warp_toward(from.position.xyz, warp_ray(from, place), plane, to.position.xyz));
}

// From the pixels of the image that detection sees to the output, from 0 to 1 with y down. `surface` is a track's.
// The common view has a point where its shadow from `light_source` falls.
vec2 to_output(int camera, vec2 pixel, vec4 surface, vec3 light_source) {
    vec2 sensor = (warp.cameras[camera].framing * vec3(pixel, 1.0)).xy;
    if (warp.cameras[camera].own_surface.z == 0.0) return sensor;
    if (surface.xyz == vec3(0.0)) surface = warp.cameras[camera].own_surface;
    WarpLens lens = warp.cameras[camera].lens;
    bool is_common = warp.common_plane.xyz != vec3(0.0);
    vec3 viewpoint = warp.projector.position.xyz;
    vec3 direction = warp_toward(lens.position.xyz, warp_ray(lens, sensor), surface, is_common ? light_source : viewpoint);
    return warp_place(warp.projector, is_common ? warp_toward(light_source, direction, warp.common_plane, viewpoint) : direction);
}

vec2 to_output(int camera, vec2 pixel, vec4 surface) { return to_output(camera, pixel, surface, warp.projector.position.xyz); }
