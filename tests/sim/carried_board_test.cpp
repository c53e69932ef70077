// Video on a printed board in the closed loop, with the projector half a metre from the camera.

#include <numbers>

#include "show/prop_view.h"
#include "show/props.h"
#include "sim/closed_loop.h"
#include "sim/prints.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

using std::numbers::pi;

Calibration lenses_apart(const Scene& scene) {
    Calibration rig = true_lenses(scene);
    rig.camera.position.x = -0.25;
    rig.projector.position.x = 0.25;
    for (PinholeModel* lens : {&rig.camera, &rig.projector}) lens->aim_at({0, 0, scene.height_m});
    return rig;
}

/// The scene's board, once it has got going, goes round at a metre a second and stays tilted by 45 degrees.
Scene going_round(Scene scene) {
    constexpr double radius_m = 0.25;
    scene.props_at = [board = scene.props_at(0).front()](double seconds) {
        const double moving_s = std::max(0.0, seconds - 0.5), t = moving_s - std::tanh(3 * moving_s) / 3;
        const double turn = 0.3 * std::sin(1.5 * t), tilt = pi / 4 * std::tanh(4 * t);
        const Vec3 right{std::cos(turn), std::sin(turn), 0};
        StageObject carried = board;
        carried.centre = Vec3{std::cos(t / radius_m), std::sin(t / radius_m), 0} * radius_m + Vec3{0, 0, 0.25};
        // One end is raised, which is the tilt that the gap between the lenses shows most.
        carried.across = (right * std::cos(tilt) + Vec3{0, 0, std::sin(tilt)}) * board.across.length();
        carried.along = Vec3{-right.y, right.x, 0} * board.along.length();
        return std::vector{carried};
    };
    return scene;
}

/// As the user would teach it: by its corners in the camera's first picture, for which it is held still.
Prop taught_on(StageOptions options) {
    options.scene.props_at = [held = options.scene.props_at(0)](double) { return held; };
    Stage stage(options, std::make_shared<ProjectionHistory>(), {});
    Quad corners;
    std::ranges::transform(stage.props_at({}).front().corners(), corners.begin(),
                           [&](Vec3 corner) { return stage.calibration().camera.project(corner); });
    return {
        .name = "board", .size_m = board_size_m, .views = {cut_view(apply_view({}, stage.camera_frame({})), corners)}};
}

/// The mean distance, along the board, from its corners to where those of the picture's lit part land on its plane.
/// A picture with no light on it counts as a metre.
double corner_error_mm(const Frame& picture, const PinholeModel& projector, const StageObject& board) {
    constexpr int lit = 48;
    const std::array<Vec3, 4> truth = board.corners();
    const Vec3 normal = board.across.cross(board.along);
    std::array<double, 4> furthest{-1e9, -1e9, -1e9, -1e9}, error_mm{1000, 1000, 1000, 1000};
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) {
            const std::uint8_t* pixel = picture.row(y) + 3L * x;
            if (std::max({pixel[0], pixel[1], pixel[2]}) < lit) continue;
            const Vec3 ray = projector.ray({x + 0.5, y + 0.5});
            const Vec3 point =
                projector.position + ray * (normal.dot(board.centre - projector.position) / normal.dot(ray));
            for (std::size_t i = 0; i < truth.size(); ++i) {
                const double reach = point.dot(truth[i] - board.centre);
                if (reach > furthest[i]) error_mm[i] = 1000 * (point - truth[i]).length();
                furthest[i] = std::max(furthest[i], reach);
            }
        }
    }
    return (error_mm[0] + error_mm[1] + error_mm[2] + error_mm[3]) / 4;
}

class CarriedBoard : public testing::Test {
protected:
    StageOptions stage_of(Scene scene) const {
        StageOptions stage = stage_options(settings_);
        stage.lenses = lenses_apart(scene);
        stage.scene = std::move(scene);
        return stage;
    }

    double mean_error_mm(const StageOptions& stage, const Prop& prop, Duration from, Duration to) {
        settings_.props = prop.name;
        settings_.props_folder = scratch_.path("props");
        save_prop(settings_.props_folder, prop);
        ClosedLoop loop(settings_, stage);
        loop.play({{{.layers = {
                         {.classes = prop.name, .shape = "quad", .feather = 0, .content = "video", .file = video_}}}}});
        while (loop.elapsed() < from) loop.step();
        double sum_mm = 0, worst_mm = 0;
        int frames = 0;
        for (; loop.elapsed() < to; ++frames) {
            const Frame picture = loop.step();
            const double error_mm =
                corner_error_mm(picture, stage.lenses->projector, loop.stage().props_at(picture.exposure).front());
            sum_mm += error_mm;
            worst_mm = std::max(worst_mm, error_mm);
        }
        exhibit("carried-board", loop.stage().audience_view(loop.step().exposure));
        EXPECT_EQ(loop.tracks_seen(), 1U);
        RecordProperty("mean_and_worst_mm", text(sum_mm / frames, " ", worst_mm));
        return sum_mm / frames;
    }

    Scratch scratch_;
    Settings settings_{.model = no_observer, .outputs = {{.size = {1024, 768}, .rate_hz = 60}}};
    std::string video_ = FOLLOWSPOT_SOURCE "/examples/media/sail.avi";
};

TEST_F(CarriedBoard, VideoKeepsToAPosterThatIsCarriedToAndFro) {
    const StageOptions stage = stage_of(make_scene("poster"));
    EXPECT_LE(mean_error_mm(stage, taught_on(stage), 2s, 4500ms), 6);
}

TEST_F(CarriedBoard, VideoKeepsToAPosterThatNeverSlowsOrLevels) {
    const StageOptions stage = stage_of(going_round(make_scene("poster")));
    EXPECT_LE(mean_error_mm(stage, taught_on(stage), 1500ms, 3100ms), 6);
}

TEST_F(CarriedBoard, VideoKeepsToABoardWithTags) {
    EXPECT_LE(mean_error_mm(stage_of(make_scene("tagged")), tagged_board(), 2s, 4500ms), 6);
}

}  // namespace
}  // namespace followspot::test
