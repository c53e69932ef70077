#include "detect/patch_observer.h"

#include <opencv2/imgproc.hpp>

#include "detect/simple_detectors.h"

namespace followspot {
namespace {

class BlobDetector final : public MaskDetector {
public:
    explicit BlobDetector(double level) : MaskDetector(4), level_(level) {}

private:
    cv::Mat mark(const Frame& frame) override { return grey_of(frame) > 255 * level_; }

    double level_;
};

}  // namespace

cv::Mat grey_of(const Frame& frame) {
    if (frame.channels == 1) return image_of(frame);
    cv::Mat grey;
    cv::cvtColor(image_of(frame), grey, cv::COLOR_RGB2GRAY);
    return grey;
}

void MaskDetector::find(const Frame& frame, const DetectOptions& options, DetectionBlock& result) {
    const cv::Mat mask = mark(frame);
    const Vec2 scale{1.0 * frame.size.width / mask.cols, 1.0 * frame.size.height / mask.rows};
    cv::Mat labels, sizes, centres;
    std::vector<Detection> found;
    for (int label = cv::connectedComponentsWithStats(mask, labels, sizes, centres) - 1; label > 0; --label) {
        const int* patch = sizes.ptr<int>(label);
        if (patch[cv::CC_STAT_AREA] < least_pixels_) continue;
        // The centre of mass is far steadier than the middle of the bounds.
        const Vec2 centre{(centres.at<double>(label, 0) + 0.5) * scale.x,
                          (centres.at<double>(label, 1) + 0.5) * scale.y};
        found.push_back({box_around(centre, {patch[cv::CC_STAT_WIDTH] * scale.x, patch[cv::CC_STAT_HEIGHT] * scale.y}),
                         1 - 0.5F * least_pixels_ / patch[cv::CC_STAT_AREA]});
    }
    std::ranges::sort(found, std::greater(), &Detection::score);
    std::erase_if(found, [&](const Detection& detection) { return detection.score <= options.threshold; });
    result.count = std::min<std::size_t>(found.size(), options.max_count);
    std::copy_n(found.begin(), result.count, result.items);
}

std::unique_ptr<Detector> make_blob_detector(double level) {
    return std::make_unique<BlobDetector>(level);
}

}  // namespace followspot
