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
    cv::Mat1b is_floor;  ///< In view and not clipped; clear of objects, their shadows and other projectors.
    cv::Mat1f rows;      ///< Of the sensor, from 0 to 1.
};

/// Whether the camera sees enough of the floor that the projector lights.
bool shares_view(const Calibration& pair);

class FloorViewer {
public:
    /// `pair` has the lenses of the camera and the output that have these numbers in the world.
    FloorViewer(const Calibration& pair, std::size_t camera, std::size_t output)
        : venue_(make_venue(pair)), camera_(camera), output_(output) {}

    /// `frame` is as the observers see it, and may be reduced.
    FloorView view(const Frame& frame, const WorldState& world);

private:
    void find_places(const Frame& frame);
    void find_overlaps(const std::shared_ptr<const Venue>& venue);
    void cover_objects(const Frame& frame, const WorldState& world, cv::Mat1b& is_floor) const;

    Venue venue_;
    std::size_t camera_, output_;
    std::shared_ptr<const Venue> world_venue_;
    cv::Mat1b is_alone_;  ///< No other projector of that venue lights the cell.
    Frame view_;
    cv::Mat2f places_;  ///< In the frame's pixels, several to a cell.
    cv::Mat1f rows_;
};

}  // namespace followspot
