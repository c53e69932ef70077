#pragma once

#include <opencv2/core/mat.hpp>

#include "world/calibration.h"
#include "world/projections.h"

namespace followspot {

/// What the empty floor would look like now, on a coarse grid.
///
/// The camera sees the floor's colour times the room's light plus the projector's. The first two are learned, and
/// the last is known from what was drawn. Masks are of the grid's size, and non-zero where they hold.
class FloorModel {
public:
    /// Enough cells to measure something on.
    static constexpr int least_cells = 20;

    FloorModel(const std::optional<Calibration>& calibration, std::shared_ptr<ProjectionHistory> projections);

    struct Sight {
        cv::Mat unlit;             ///< By the projector.
        cv::Mat visible;           ///< Brighter than the camera's noise.
        cv::Mat as_unlit, as_lit;  ///< Looks like the floor in a shadow, and like the floor under that light.
    };

    /// The first frame is taken for the floor. The others also correct the room's light and the projector's strength,
    /// from wherever the last call of `learn` was told that no object is.
    Sight look(const Frame& frame);

    /// Blends the unlit parts of the last frame into the floor, but for `objects`.
    void learn(const cv::Mat& objects, Duration learning_time);

private:
    using Plane = cv::Mat_<float>;

    void start_again(const Frame& frame);
    Plane projected_at(TimePoint time) const;

    std::optional<Calibration> calibration_;
    std::shared_ptr<ProjectionHistory> projections_;
    std::vector<Vec2> places_;  ///< Of each cell's floor, in the output.
    Plane seen_;
    Plane floor_;  ///< Under the room's light alone.
    cv::Mat unlit_, objects_;
    float strength_ = 0;  ///< The projector's white over the room's light.
    TimePoint exposure_;
    Duration interval_{};
};

}  // namespace followspot
