#include "sim/sim_rig.h"

#include "calibrate/fitting.h"

namespace followspot {

SimRig::SimRig(StageOptions options, double refresh_hz)
    : stage_(with_placed(std::move(options)), projections_, {}),
      refresh_(from_seconds(1 / refresh_hz)),
      exposure_(stage_.options().camera_phase) {}

StageOptions SimRig::with_placed(StageOptions options) {
    options.scene.props_at = [this, moving = options.scene.props_at](double seconds) {
        std::vector<StageObject> props = moving ? moving(seconds) : std::vector<StageObject>();
        props.insert(props.end(), placed.begin(), placed.end());
        return props;
    };
    return options;
}

TimePoint SimRig::project(const Pattern& pattern) {
    const Size size = output_size();
    const long row_bytes = 3L * size.width;
    std::vector<std::uint8_t> pixels(row_bytes * size.height);
    for (int y = 0; y < size.height; ++y) {
        std::uint8_t* row = &pixels[y * row_bytes];
        if (y > 0 && pattern.kind == Pattern::Kind::columns) {
            std::copy_n(pixels.begin(), row_bytes, row);
        } else if (pattern.kind == Pattern::Kind::rows) {
            std::fill_n(row, row_bytes, pattern.value_at(0, y, size));
        } else {
            for (int x = 0; x < size.width; ++x) std::fill_n(row + 3L * x, 3, pattern.value_at(x, y, size));
        }
    }
    Frame picture = make_frame(size, 3, std::move(pixels));
    now_ = picture.exposure = TimePoint() + refresh_ * (elapsed() / refresh_ + 2);
    if (std::bernoulli_distribution(stage_.options().late_share)(random_)) picture.exposure += refresh_;
    projections_->add(picture);
    return now_;
}

Frame SimRig::next_frame() {
    const Duration period = stage_.camera_period(), delay = stage_.options().camera_delay;
    exposure_ += period * std::max<long>(1, (now_ - delay - exposure_) / period);
    while (stage_.drops_frame()) exposure_ += period;
    now_ = std::max(now_, exposure_ + delay);
    return stage_.camera_frame(exposure_);
}

StageObject plain_board(Vec3 centre, Vec2 size_m) {
    return {StageObject::Kind::card, centre, {0.6, 0.6, 0.6}, 0, {size_m.x / 2, 0, 0}, {0, size_m.y / 2, 0}};
}

CalibrationResult calibrate_stage(StageOptions options) {
    struct Pose {
        Vec2 place;    ///< In the camera's image, from 0 to 1.
        double reach;  ///< Of the way to the floor.
        Vec3 tilt;
    };
    constexpr std::array<Pose, 5> poses{{{{0.5, 0.5}, 0.85, {0.25, 0, 0}},
                                         {{0.35, 0.4}, 0.7, {0, 0.55, 0.1}},
                                         {{0.65, 0.4}, 0.6, {-0.1, -0.55, 0}},
                                         {{0.4, 0.62}, 0.75, {0.55, 0.1, -0.2}},
                                         {{0.62, 0.6}, 0.65, {-0.55, 0.2, 0.2}}}};
    constexpr double square_px = 17;
    options.scene.props_at = {};
    options.infrared = false;
    SimRig rig(options);
    const PinholeModel& camera = rig.truth().camera;
    const double distance_m = camera.position.z / -camera.forward.z;
    const Chessboard board{.square_m = square_px * 0.85 * distance_m / camera.focal.x};
    std::vector<BoardView> views;
    for (const Pose& pose : poses) {
        const Vec3 ray = camera.ray({pose.place.x * camera.size.width, pose.place.y * camera.size.height});
        const PinholeModel axes =
            rotated(camera, camera.right * pose.tilt.x + camera.down * pose.tilt.y + camera.forward * pose.tilt.z);
        const Size squares{board.corners.width + 1, board.corners.height + 1};
        // It stays clear of the floor, also where the camera looks along that.
        Vec3 centre = camera.position + ray * (pose.reach * distance_m);
        const Vec3 across = axes.right * (board.square_m * (squares.width + 2) / 2),
                   along = axes.down * (board.square_m * (squares.height + 2) / 2);
        centre = centre + ray * (std::max(0.0, std::abs(across.z) + std::abs(along.z) - centre.z) / ray.z);
        rig.placed = {{StageObject::Kind::card, centre, {0.6, 0.6, 0.6}, 0, across, along, squares}};
        views.push_back(capture_board(rig, board));
    }
    return solve_lenses(views);
}

}  // namespace followspot
