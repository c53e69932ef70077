#pragma once

#include <opencv2/core/mat.hpp>

#include "world/projections.h"
#include "world/venue.h"

namespace followspot {

/// What the empty floor would look like now, on a coarse grid.
///
/// The camera sees the floor's colour times the room's light plus the projector's. The first two are learned, and
/// the last is known from what was drawn. Masks are of the grid's size, and non-zero where they hold.
class FloorModel {
public:
    /// Enough cells to measure something on.
    static constexpr int least_cells = 20;

    explicit FloorModel(std::shared_ptr<ProjectionHistory> projections) : projections_(std::move(projections)) {}

    struct Comparison {
        cv::Mat unlit;             ///< By the projector.
        cv::Mat visible;           ///< Brighter than the camera's noise.
        cv::Mat as_unlit, as_lit;  ///< Looks like the floor in a shadow, and like the floor under that light.
    };

    /// A source's first frame is taken for the floor. The others also correct the room's light and the projector's
    /// strength, from wherever the last call of `learn` was told that no object is. What has been learned is turned
    /// and cropped with the image.
    Comparison compare(const Frame& frame, const std::shared_ptr<const Venue>& venue, std::size_t camera);

    /// Blends the unlit parts of the last frame into the floor, but for `objects`.
    void learn(const cv::Mat& objects, Duration learning_time);

private:
    using Plane = cv::Mat_<float>;

    Vec2 pixel_of(int column, int row, Size image) const;
    void change_view(const Frame& frame);
    void find_places(std::size_t camera);
    Plane projected_at(TimePoint time) const;

    std::shared_ptr<const Venue> venue_;
    Frame view_;  ///< The last frame, without its pixels.
    std::shared_ptr<ProjectionHistory> projections_;
    /// For each output, of each cell's floor. None for one that adds no light of its own here.
    std::vector<std::vector<Vec2>> places_;
    Plane seen_;
    Plane floor_;  ///< Under the room's light alone.
    cv::Mat unlit_, objects_;
    float strength_ = 0;   ///< The projector's white over the room's light,
    float strongest_ = 0;  ///< and the most that it has been of late.
    Duration interval_{};
};

}  // namespace followspot
