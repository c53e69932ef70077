#include <opencv2/core.hpp>

#include "detect/floor_model.h"
#include "detect/simple_detectors.h"

namespace followspot {
namespace {

constexpr Duration learning_time = 100ms;
constexpr double core_share = 0.6;   // Of a box's sides: the part that is surely the object.
constexpr double ghost_share = 0.7;  // Of that part, which must look like lit floor.

class GhostFilter {
public:
    explicit GhostFilter(FloorModel floor) : floor_(std::move(floor)) {}

    void operator()(const Frame& frame, std::span<Detection> detections) {
        const FloorModel::Sight sight = floor_.look(frame);
        const cv::Size grid = sight.unlit.size();
        if (bare_views_.size() != grid) bare_views_ = cv::Mat::zeros(grid, CV_8U);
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
        const cv::Mat lit_floor = sight.as_lit & ~sight.unlit & (bare_views_ >= enough_views);
        cv::Mat objects = cv::Mat::zeros(grid, CV_8U);
        for (Detection& detection : detections) {
            const cv::Rect core = cells_of(box_around(detection.box.centre(), detection.box.size() * core_share));
            if (core.empty()) continue;
            if (cv::countNonZero(lit_floor(core)) >= ghost_share * core.area()) {
                detection.score = 0;
            } else {
                objects(cells_of(detection.box)) = 255;
            }
        }
        cv::add(bare_views_, 1, bare_views_, sight.unlit & ~objects);
        // An object that looks like the learned floor with no light on it has been learned as floor.
        bare_views_.setTo(0, sight.unlit & sight.as_unlit & objects);
        // In the dark, whatever we light would be taken for the floor.
        bare_views_.setTo(0, sight.unlit & ~sight.visible);
        floor_.learn(objects, learning_time);
    }

private:
    FloorModel floor_;
    cv::Mat bare_views_;
};

}  // namespace

std::function<void(const Frame&, std::span<Detection>)> make_ghost_filter(
    const Calibration& calibration, std::shared_ptr<ProjectionHistory> projections) {
    return GhostFilter(FloorModel(calibration, std::move(projections)));
}

}  // namespace followspot
