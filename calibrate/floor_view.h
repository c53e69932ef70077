#pragma once

#include <opencv2/core.hpp>

#include "world/projections.h"
#include "world/world_state.h"

namespace followspot {

/// Self-aim compares what was projected with what was seen on this grid, which covers the projector's picture.
inline constexpr Size aim_grid{160, 120};

/// A projected picture on the grid, in linear light, blurred as the camera's view is.
cv::Mat3f on_grid(const Frame& picture);

/// One camera frame as the projector would see it, if all in it lay on the floor.
struct FloorView {
    TimePoint exposure;
    cv::Mat1f log_light;
    cv::Mat1b is_floor;  ///< In view and not clipped; neither behind an object nor in its shadow.
    cv::Mat1f rows;      ///< Of the sensor, from 0 to 1.
};

class FloorViewer {
public:
    explicit FloorViewer(const Calibration& calibration) : venue_(make_venue(calibration)) {}

    /// `frame` is as the observers see it, and may be reduced.
    FloorView view(const Frame& frame, const WorldState& world);

private:
    void find_places(const Frame& frame);
    void cover_objects(const Frame& frame, const WorldState& world, cv::Mat1b& is_floor) const;

    Venue venue_;
    Frame view_;
    cv::Mat2f places_;  ///< In the frame's pixels, several to a cell.
    cv::Mat1f rows_;
};

}  // namespace followspot
