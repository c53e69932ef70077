#include "track/fusion.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace followspot::test {
namespace {

/// Three cameras along a hall of 10 m, of which none sees both ends. The middle one looks straight down.
class Hall : public testing::Test {
protected:
    Hall() {
        for (const auto& [position, target] :
             {std::pair<Vec3, Vec3>{{2, -4, 3}, {2, 0, 0.9}}, {{5, 0, 6}, {5, 0, 0}}, {{7.5, 4, 2.5}, {7.5, 0, 0.9}}}) {
            PinholeModel& lens = cameras.emplace_back(PinholeModel{{1280, 720}, {750, 750}, {640, 360}});
            lens.position = position;
            lens.aim_at(target, position.y == 0 ? Vec3{0, 1, 0} : Vec3{0, 0, 1});
        }
    }

    /// A detector that misses some, and draws a loose and shaky box round a body that is a block.
    CameraBoxes film(std::size_t camera, const std::vector<Vec2>& places) {
        CameraBoxes image{camera};
        const PinholeModel& lens = cameras[camera];
        for (const Vec2 place : places) {
            Box box{1e9, 1e9, -1e9, -1e9};
            for (int corner = 0; corner < 8; ++corner) {
                const Vec2 pixel = lens.project({place.x + (corner & 1 ? 0.14 : -0.14),
                                                 place.y + (corner & 2 ? 0.14 : -0.14), corner & 4 ? 1.65 : 0});
                box = {std::min<float>(box.x0, pixel.x), std::min<float>(box.y0, pixel.y),
                       std::max<float>(box.x1, pixel.x), std::max<float>(box.y1, pixel.y)};
            }
            const float size = std::max(box.width(), box.height());
            for (float* side : {&box.x0, &box.y0, &box.x1, &box.y1}) *side += size * shake(random);
            const bool is_inside = box.x0 > 0 && box.x1 < 1280 && box.y0 > 0 && box.y1 < 720;
            if (is_inside && random() % 10 != 0) image.boxes.push_back(box);
        }
        return image;
    }

    std::vector<PinholeModel> cameras;
    std::minstd_rand random;
    std::normal_distribution<float> shake{0, 0.015F};
};

TEST_F(Hall, AWalkerKeepsOneIdentityThroughCamerasOutOfStepOfWhichOneIsUnplugged) {
    Fusion fusion(cameras);
    std::set<std::uint32_t> identities;
    double error_m = 0;
    int reports = 0;
    constexpr int steps = 3000;
    constexpr double seconds = 150, crossings = 20;
    for (int step = 0; step < steps; ++step) {
        const std::size_t camera = step % 3;
        if (camera == 1 && step > steps / 2) continue;
        const Vec2 place{5 - 4.5 * std::cos(crossings * M_PI * step / steps), 0.3};
        fusion.update(std::array{film(camera, {place})}, TimePoint() + from_seconds(seconds * step / steps));
        for (const FusedPerson& person : fusion.people()) {
            identities.insert(person.id);
            error_m += (person.place - place).length();
            ++reports;
        }
    }
    EXPECT_EQ(identities.size(), 1);
    EXPECT_GT(reports, 2400);
    EXPECT_LT(error_m / reports, 0.12);
}

TEST_F(Hall, TwoWhoPassEachOtherStayThemselvesAndTheirHeightIsFound) {
    Fusion fusion(cameras);
    for (int step = 0; step <= 100; ++step) {
        const std::vector<Vec2> places{{3.5 + 0.03 * step, 0.25}, {6.5 - 0.03 * step, -0.25}};
        fusion.update(std::array{film(0, places), film(1, places), film(2, places)}, TimePoint() + step * 40ms);
    }
    const std::vector<FusedPerson> people = fusion.people();
    ASSERT_EQ(people.size(), 2);
    for (const FusedPerson& person : people) {
        EXPECT_LE(person.id, 2);
        EXPECT_NEAR(person.velocity.x, person.place.y > 0 ? 0.75 : -0.75, 0.3);
        EXPECT_NEAR(person.height_m, 1.65, 0.1);
    }
}

TEST_F(Hall, SenselessBoxesGiveOnlyFinitePlaces) {
    Fusion fusion(cameras);
    std::uniform_real_distribution<float> anywhere(-3000, 3000);
    for (int step = 0; step < 200; ++step) {
        std::vector<CameraBoxes> images{{0}, {1}, {2}};
        for (CameraBoxes& image : images) {
            const Vec2 centre{anywhere(random), anywhere(random)};
            image.boxes = {box_around(centre, {}), box_around(centre * 0.2, {std::abs(centre.y), std::abs(centre.x)})};
        }
        fusion.update(images, TimePoint() + step * 40ms);
        for (const FusedPerson& person : fusion.people()) ASSERT_LT(person.place.length(), 1000);
    }
}

}  // namespace
}  // namespace followspot::test
