#include "detect/patches.h"

#include <opencv2/imgproc.hpp>

#include "detect/cpu/host_detector.h"

namespace followspot {

cv::Mat grey_of(const Frame& frame) {
    if (frame.channels == 1) return image_of(frame);
    cv::Mat grey;
    cv::cvtColor(image_of(frame), grey, cv::COLOR_RGB2GRAY);
    return grey;
}

std::vector<Detection> patches_of(const cv::Mat& mask, Size image, int least_pixels) {
    const Vec2 scale{1.0 * image.width / mask.cols, 1.0 * image.height / mask.rows};
    cv::Mat labels, sizes, centres;
    std::vector<Detection> found;
    for (int label = cv::connectedComponentsWithStats(mask, labels, sizes, centres) - 1; label > 0; --label) {
        const int* patch = sizes.ptr<int>(label);
        if (patch[cv::CC_STAT_AREA] < least_pixels) continue;
        // The centre of mass is far steadier than the middle of the bounds.
        const Vec2 centre{(centres.at<double>(label, 0) + 0.5) * scale.x,
                          (centres.at<double>(label, 1) + 0.5) * scale.y};
        found.push_back({box_around(centre, {patch[cv::CC_STAT_WIDTH] * scale.x, patch[cv::CC_STAT_HEIGHT] * scale.y}),
                         1 - 0.5F * least_pixels / patch[cv::CC_STAT_AREA]});
    }
    std::ranges::sort(found, std::greater(), &Detection::score);
    return found;
}

}  // namespace followspot
