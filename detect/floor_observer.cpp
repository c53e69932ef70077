// Finds what differs from the floor as it first was, for a camera that looks down. It follows daylight, never learns
// an object that stands still, and allows for the projector's light.

#include <opencv2/imgproc.hpp>

#include "detect/floor_model.h"
#include "detect/patches.h"
#include "show/observer_type.h"

namespace followspot {
namespace {

class FloorObserver final : public FrameObserver {
public:
    explicit FloorObserver(const ObserverRequest& request)
        : FrameObserver(request.name, "floor difference", {"object"}), floor_(request.projections) {}

    /// Several pixels for each cell of the floor model, which averages their noise away.
    DetailNeed detail() const override { return {{320, 1}, true}; }

private:
    std::vector<Detection> find(const Frame& frame, const ObserverLinks& links) override {
        constexpr Duration learning_time = 5s;
        const FloorModel::Comparison seen = floor_.compare(frame, links.venue, links.camera);
        cv::Mat mask = ~(seen.as_unlit | seen.as_lit);
        cv::morphologyEx(mask, mask, cv::MORPH_OPEN, cv::Mat::ones(2, 2, CV_8U));
        cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat::ones(5, 5, CV_8U));
        floor_.learn(mask, learning_time);
        return patches_of(mask, frame.size, FloorModel::least_cells);
    }

    FloorModel floor_;
};

}  // namespace

extern const ObserverType floor_observer{.name = "floor",
                                         .label = "Anything on the empty floor",
                                         .make = make_observer<FloorObserver>,
                                         .needs_projections = true};

}  // namespace followspot
