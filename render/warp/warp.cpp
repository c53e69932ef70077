#include "render/warp/warp.h"

#include <glad/gl.h>

#include "render/warp/lens_block.h"

namespace followspot {
namespace {

constexpr GLuint binding = 2;

/// As in warp.glsl.
struct CameraBlock {
    LensBlock lens;
    Columns framing;
    Floats own_surface;
};

struct Block {
    LensBlock projector;
    Floats common_plane;
    std::array<CameraBlock, max_cameras> cameras;
};
static_assert(max_cameras == 8, "warp.glsl has this number too");

CameraBlock block_of(const Sightline& sightline, const PinholeModel& target) {
    const VenueCamera& camera = sightline.venue.cameras[sightline.camera];
    const auto to_target = [&](Vec2 pixel) {
        return transfer(camera.lens, target.resized({1, 1}), sightline.to_lens(pixel), sightline.surface);
    };
    // The unit plane's map is affine, which spares every vertex the lenses.
    const auto [origin, per_x, per_y] = camera.calibrated ? sightline.framing.to_sensor : Affine::near({}, to_target);
    const Columns framing{{{per_x.x, per_x.y, 0, 0}, {per_y.x, per_y.y, 0, 0}, {origin.x, origin.y, 1, 0}}};
    if (!camera.calibrated) return {.framing = framing};
    return {ray_block(camera.lens), framing, Floats(sightline.surface)};
}

void bind_block(UploadRing& uploads, const Venue& venue, std::span<const Framing> framings, const PinholeModel& target,
                const Floats& common_plane) {
    Block block{projection_block(target), common_plane};
    for (std::size_t camera = 0; camera < framings.size(); ++camera)
        block.cameras[camera] = block_of({venue, camera, framings[camera]}, target);
    uploads.bind_uniforms(binding, bytes_of(block));
}

}  // namespace

void Warp::use(UploadRing& uploads, const Venue& venue, std::span<const Framing> framings, std::size_t projector) {
    bind_block(uploads, venue, framings, venue.projectors[projector], {});
}

void Warp::use(UploadRing& uploads, const Venue& venue, std::span<const Framing> framings, const CommonView& view) {
    bind_block(uploads, venue, framings, view.lens, Floats(view.plane));
}

std::string_view Warp::glsl() {
    return
#include "shaders/warp.glsl.inc"
        ;
}

}  // namespace followspot
