#include <opencv2/imgproc.hpp>

#include "detect/floor_model.h"
#include "detect/patch_observer.h"
#include "detect/simple_detectors.h"

namespace followspot {
namespace {

class FloorDetector final : public MaskDetector {
public:
    explicit FloorDetector(FloorModel floor) : MaskDetector(FloorModel::least_cells), floor_(std::move(floor)) {}

private:
    cv::Mat mark(const Frame& frame) override {
        constexpr Duration learning_time = 5s;
        const FloorModel::Sight sight = floor_.look(frame);
        cv::Mat mask = ~(sight.as_unlit | sight.as_lit);
        cv::morphologyEx(mask, mask, cv::MORPH_OPEN, cv::Mat::ones(2, 2, CV_8U));
        cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat::ones(5, 5, CV_8U));
        floor_.learn(mask, learning_time);
        return mask;
    }

    FloorModel floor_;
};

}  // namespace

std::unique_ptr<Detector> make_floor_detector(const std::optional<Calibration>& calibration,
                                              std::shared_ptr<ProjectionHistory> projections) {
    return std::make_unique<FloorDetector>(FloorModel(calibration, std::move(projections)));
}

}  // namespace followspot
