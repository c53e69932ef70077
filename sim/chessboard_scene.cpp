#include "sim/chessboard_scene.h"

#include <algorithm>

#include "core/error.h"

namespace followspot {
namespace {

struct Pose {
    Vec3 centre;
    double roll, pitch;  ///< How far its long and its short side rise, in radians.
};

constexpr std::array<Pose, 5> poses{{{{0, 0, 0.002}, 0, 0},
                                     {{-0.14, 0.07, 0.75}, 0.55, 0.1},
                                     {{0.12, 0.06, 0.95}, -0.55, -0.1},
                                     {{-0.1, -0.09, 0.65}, 0.1, 0.55},
                                     {{0.1, -0.07, 0.85}, -0.2, -0.55}}};

std::vector<StageObject> board_in(std::size_t pose) {
    const auto [centre, roll, pitch] = poses[pose % poses.size()];
    const Size squares{rehearsal_corners.width + 1, rehearsal_corners.height + 1};
    const Vec3 right{std::cos(roll), 0, std::sin(roll)}, normal{-right.z, 0, right.x};
    const Vec3 up = Vec3{0, std::cos(pitch), 0} + normal * std::sin(pitch);
    return {{.kind = StageObject::Kind::card,
             .centre = centre,
             .colour = {0.6, 0.6, 0.6},
             .across = right * (rehearsal_square_m * (squares.width + 2) / 2),
             .along = up * (rehearsal_square_m * (squares.height + 2) / 2),
             .squares = squares}};
}

}  // namespace

std::string chessboard_scene_name(std::size_t pose) {
    return text("chessboard-", pose % poses.size() + 1);
}

std::optional<Scene> chessboard_scene(const std::string& name) {
    constexpr double pose_s = 40;
    if (name == "chessboard")
        return Scene{[](double t) { return board_in(static_cast<std::size_t>(std::max(t, 0.0) / pose_s)); }};
    for (std::size_t pose = 0; pose < poses.size(); ++pose) {
        if (name == chessboard_scene_name(pose)) return Scene{[pose](double) { return board_in(pose); }};
    }
    return std::nullopt;
}

}  // namespace followspot
