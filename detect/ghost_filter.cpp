#include "detect/ghost_filter.h"

#include <opencv2/core.hpp>
#include <utility>

#include "detect/floor_model.h"

namespace followspot {
namespace {

constexpr Duration learning_time = 100ms;
constexpr double core_share = 0.6;   // Of a box's sides: the part that is surely the object.
constexpr double ghost_share = 0.7;  // Of that part, which must look like lit floor.

class LitFloorFilter {
public:
    explicit LitFloorFilter(FloorModel floor) : floor_(std::move(floor)) {}

    void operator()(Observation& observation, const std::shared_ptr<const Venue>& venue) {
        const Frame& frame = observation.frame;
        const FloorModel::Comparison seen = floor_.compare(frame, venue, observation.camera);
        const cv::Size grid = seen.unlit.size();
        if (!same_view(std::exchange(view_, without_pixels(frame)), frame)) bare_views_ = cv::Mat::zeros(grid, CV_8U);
        const auto cells_of = [&](const Box& box) {
            const auto cell = [&](float x, float y) {
                return cv::Point(cvRound(x * grid.width / frame.size.width),
                                 cvRound(y * grid.height / frame.size.height));
            };
            return cv::Rect(cell(box.x0, box.y0), cell(box.x1, box.y1)) & cv::Rect({}, grid);
        };

        // Where the floor has not yet been seen bare, as under a prop that has lain there all along, nothing is
        // doubted.
        constexpr int enough_views = 12;
        const cv::Mat lit_floor = seen.as_lit & ~seen.unlit & (bare_views_ >= enough_views);
        cv::Mat objects = cv::Mat::zeros(grid, CV_8U);
        for (Detection& detection : observation.detections) {
            const cv::Rect core = cells_of(box_around(detection.box.centre(), detection.box.size() * core_share));
            if (core.empty()) continue;
            if (cv::countNonZero(lit_floor(core)) >= ghost_share * core.area()) {
                detection.score = 0;
            } else {
                objects(cells_of(detection.box)) = 255;
            }
        }
        cv::add(bare_views_, 1, bare_views_, seen.unlit & ~objects);
        // An object that looks like the learned floor with no light on it has been learned as floor.
        bare_views_.setTo(0, seen.unlit & seen.as_unlit & objects);
        // In the dark, whatever we light would be taken for the floor.
        bare_views_.setTo(0, seen.unlit & ~seen.visible);
        floor_.learn(objects, learning_time);
    }

private:
    FloorModel floor_;
    Frame view_;
    cv::Mat bare_views_;
};

}  // namespace

GhostFilter make_ghost_filter(std::shared_ptr<ProjectionHistory> projections) {
    return LitFloorFilter(FloorModel(std::move(projections)));
}

}  // namespace followspot
