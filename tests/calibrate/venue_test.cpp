// The simulated venue, whose cameras distort and whose projectors' lenses are shifted. The solver is told none of that.

#include <gmock/gmock.h>

#include "calibrate/venue_solver.h"
#include "sim/sim_camera.h"
#include "sim/venue_scene.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

VenueLenses true_venue(std::size_t cameras, std::size_t projectors) {
    VenueLenses truth;
    for (std::size_t i = 0; i < cameras; ++i) truth.cameras.push_back(venue_camera(i, cameras));
    for (std::size_t i = 0; i < projectors; ++i) truth.projectors.push_back(venue_projector(i, projectors));
    return truth;
}

/// Through the patterns and the simulated camera's images.
std::vector<SharedView> photograph(const VenueLenses& truth) {
    const Size size = truth.projectors[0].size;
    const std::vector<StageObject> rostra = venue_scene_with_walker().props_at(0);
    std::vector<Frame> pictures;
    for (const Pattern& pattern : gray_codes(size)) {
        std::vector<std::uint8_t> pixels;
        for (int i = 0; i < size.width * size.height; ++i)
            pixels.insert(pixels.end(), 3, pattern.value_at(i % size.width, i / size.width, size));
        pictures.push_back(make_frame(size, 3, std::move(pixels)));
    }
    std::vector<SharedView> views;
    for (std::size_t camera = 0; camera < truth.cameras.size(); ++camera) {
        for (std::size_t projector = 0; projector < truth.projectors.size(); ++projector) {
            SimCamera sensor(truth.cameras[camera], truth.projectors[projector], {.ambient = 0.1, .gain = 3});
            std::vector<Frame> captures(pictures.size());
            std::ranges::transform(pictures, captures.begin(),
                                   [&](const Frame& picture) { return to_grey(sensor.shoot(rostra, picture)); });
            catch_refusal(
                [&](CalibrationResult&) { views.push_back({camera, projector, decode_gray_codes(captures, size)}); });
        }
    }
    return views;
}

/// Quicker: noisy matches, of which some are wrong and some lie on boxes.
std::vector<SharedView> make_up_views(const VenueLenses& truth, bool with_boxes = true) {
    std::mt19937 random(1);
    std::normal_distribution noise(0.0, 0.3);
    std::uniform_real_distribution share(0.0, 1.0);
    std::vector<SharedView> views;
    for (std::size_t camera = 0; camera < truth.cameras.size(); ++camera) {
        for (std::size_t projector = 0; projector < truth.projectors.size(); ++projector) {
            const PinholeModel &from = truth.cameras[camera], &to = truth.projectors[projector];
            Matches matches{from.size, to.size};
            for (int i = 0; i < 20000; ++i) {
                const Vec2 pixel{share(random) * from.size.width, share(random) * from.size.height};
                const int patch = static_cast<int>(pixel.x / 32) + 3 * static_cast<int>(pixel.y / 32);
                const double height_m = with_boxes && patch % 10 == 0 ? 0.3 + patch % 7 / 7.0 : 0;
                Vec2 lit = transfer(from, to, pixel, {.offset_m = height_m}) + Vec2{noise(random), noise(random)};
                if (!Box{0, 0, 1024, 768}.contains(lit)) continue;
                if (i % 100 == 1) lit = {1024 * share(random), 768 * share(random)};
                matches.points.push_back({pixel, lit});
            }
            if (matches.points.size() > 300) views.push_back({camera, projector, std::move(matches)});
        }
    }
    return views;
}

double length_of(const VenueLenses& lenses) {
    const auto [first, second] = marks_on_floor(lenses);
    return (second - first).length();
}

struct Errors {
    double place_m = 0, overlap_px = 0;
};

/// The worst over the floor: of the place that each camera gives a point, and between two projectors that light it.
Errors errors_of(const VenueLenses& found, const VenueLenses& truth, double height_m) {
    const auto covers = [](const PinholeModel& lens, Vec3 point) {
        return Box{0, 0, 1, 1}.contains(lens.resized({1, 1}).project(point));
    };
    Errors worst;
    for (int step = 0; step < 61 * 21; ++step) {
        const std::div_t cell = std::div(step, 61);
        const Vec3 point{-2 + 0.25 * cell.rem, -2.5 + 0.25 * cell.quot, height_m};
        std::optional<Vec3> lit;
        for (std::size_t i = 0; i < truth.projectors.size(); ++i) {
            if (!covers(truth.projectors[i], point)) continue;
            if (lit)
                worst.overlap_px =
                    std::max(worst.overlap_px,
                             (found.projectors[i].project(*lit) - truth.projectors[i].project(point)).length());
            lit = found.projectors[i].at_height(truth.projectors[i].project(point), height_m);
        }
        for (std::size_t i = 0; lit && i < truth.cameras.size(); ++i) {
            if (covers(truth.cameras[i], point))
                worst.place_m =
                    std::max(worst.place_m,
                             (found.cameras[i].at_height(truth.cameras[i].project(point), height_m) - point).length());
        }
    }
    return worst;
}

/// Of four cameras, the first has its lens imported.
VenueFit solved(std::span<const SharedView> views, const VenueLenses& truth) {
    std::vector<std::optional<PinholeModel>> known(truth.cameras.size());
    if (known.size() == 4) known[0] = truth.cameras[0];
    VenueFit fit = solve_venue(views, known, truth.projectors.size());
    fit.lenses = with_scale(fit.lenses, length_of(truth));
    return fit;
}

TEST(VenueCalibration, ThreeOfEachAgreeWithinAPixelAndACentimetre) {
    const VenueLenses hung = true_venue(3, 3), truth = with_scale(hung, length_of(hung));
    const VenueFit fit = solved(photograph(hung), truth);
    EXPECT_THAT(fit.advice, testing::IsEmpty());
    const Errors floor = errors_of(fit.lenses, truth, 0), raised = errors_of(fit.lenses, truth, 1);
    RecordProperty("worst", text(floor.overlap_px, " px, ", floor.place_m, " m; a metre up ", raised.overlap_px,
                                 " px, ", raised.place_m, " m"));
    EXPECT_LT(floor.overlap_px, 1);
    EXPECT_LT(floor.place_m, 0.01);
    EXPECT_LT(raised.place_m, 0.03);
}

TEST(VenueCalibration, OtherCountsAndACameraOnItsSideAreSolvedToo) {
    for (const auto& [cameras, projectors] : {std::pair(1, 2), {2, 2}, {4, 3}}) {
        VenueLenses hung = true_venue(cameras, projectors);
        if (cameras == 2) hung.cameras[0].aim_at({-2.5, 0, 0}, {1, 0, 0});
        const VenueLenses truth = with_scale(hung, length_of(hung));
        const Errors errors = errors_of(solved(make_up_views(hung), truth).lenses, truth, 0);
        RecordProperty(text("with_", cameras), text(errors.overlap_px, " px, ", errors.place_m, " m"));
        EXPECT_LT(errors.overlap_px, 1) << cameras;
        EXPECT_LT(errors.place_m, cameras == 1 ? 0.3 : 0.05) << cameras;
    }
}

TEST(VenueCalibration, ABareFloorStillAlignsTheProjectorsAndSaysThatMetresAreRough) {
    const VenueLenses hung = true_venue(2, 2), truth = with_scale(hung, length_of(hung));
    const VenueFit fit = solved(make_up_views(hung, false), truth);
    EXPECT_LT(errors_of(fit.lenses, truth, 0).overlap_px, 1);
    EXPECT_THAT(fit.advice, testing::ElementsAre(HasSubstr("Put some boxes there")));
}

TEST(VenueCalibration, ADeviceThatWasMovedIsRedoneAlone) {
    const VenueLenses hung = true_venue(3, 3), before = with_scale(hung, length_of(hung));
    VenueLenses truth = before;
    truth.projectors[1].position = truth.projectors[1].position + Vec3{0.5, 0.2, -0.3};
    truth.projectors[1].aim_at(truth.projectors[1].position + Vec3{-0.1, 1.5, -6});
    std::vector<SharedView> views = make_up_views(truth);
    std::erase_if(views, [](const SharedView& view) { return view.projector != 1; });
    const VenueFit fit = solve_device(views, before, {false, 1});
    EXPECT_LT(errors_of(fit.lenses, truth, 0).overlap_px, 1);
    EXPECT_EQ((fit.lenses.cameras[1].position - before.cameras[1].position).length(), 0);
    EXPECT_THAT(error_from([&] { solve_device({}, before, {true, 2}); }), HasSubstr("camera 3 shares no view"));
}

TEST(VenueCalibration, DevicesThatShareNoViewAreRefusedByName) {
    const VenueLenses truth = true_venue(3, 3);
    std::vector<SharedView> views = make_up_views(truth);
    std::erase_if(views, [](const SharedView& view) { return (view.camera == 2) != (view.projector == 2); });
    EXPECT_THAT(
        error_from([&] { solved(views, truth); }),
        HasSubstr(
            "camera 3 and output 3 share no view of the floor with camera 1, camera 2, output 1 and output 2: turn"));
    EXPECT_THAT(error_from([&] { solved({}, truth); }), HasSubstr("no camera sees any projector"));
}

}  // namespace
}  // namespace followspot::test
