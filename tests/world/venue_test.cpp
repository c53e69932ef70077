#include "world/venue.h"

#include <gtest/gtest.h>

#include <random>

namespace followspot::test {
namespace {

TEST(Venue, AnUncalibratedCamerasTurnedImageFillsTheOutputAndASquareMetre) {
    const Frame sensor = make_frame({64, 48}, 1, std::vector<std::uint8_t>(64UL * 48));
    std::minstd_rand random;
    std::uniform_real_distribution<double> within(-20, 80);
    for (int variant = 0; variant < 8; ++variant) {
        const View view{variant % 4, variant >= 4, {0.25, 0.25, 1, 0.75}};
        const Venue venue = make_venue(std::array{view}, std::array<std::optional<Calibration>, 1>());
        const Sightline sightline{venue, 0, apply_view(view, sensor).framing};
        for (int trial = 0; trial < 50; ++trial) {
            const Vec2 pixel{within(random), within(random)}, place = sightline.framing.to_whole(pixel);
            EXPECT_LT((sightline.to_output(pixel) - place).length(), 1e-9) << variant;
            EXPECT_LT((sightline.to_venue(pixel) - Vec3{place.x - 0.5, 0.5 - place.y, 0}).length(), 1e-9) << variant;
        }
    }
}

TEST(Venue, ACalibratedCameraPlacesWhatItSeesInMetres) {
    Calibration rig{
        {.size = {1280, 720}, .focal = {900, 900}, .centre = {640, 360}, .k1 = -0.1, .position = {1, -4, 5}},
        {.size = {1920, 1080}, .focal = {2000, 2000}, .centre = {960, 540}, .position = {-1, -4, 6}},
        1.2};
    rig.camera.aim_at({}, {0, 0, 1});
    rig.projector.aim_at({}, {0, 0, 1});
    const Venue venue = make_venue(rig);
    const Sightline sightline{venue, 0, {{{}, {1.0 / 1280, 0}, {0, 1.0 / 720}}}};
    const Vec3 head{0.7, 0.4, 1.2};
    EXPECT_LT((sightline.to_venue(rig.camera.project(head)) - head).length(), 1e-6);
    const Vec2 lit = sightline.to_output(rig.camera.project(head));
    EXPECT_LT((Vec2{lit.x * 1920, lit.y * 1080} - rig.projector.project(head)).length(), 1e-3);
}

}  // namespace
}  // namespace followspot::test
