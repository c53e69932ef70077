#include "calibrate/board_sighting.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace followspot {

std::vector<Vec2> sight_board(const Frame& frame, Size corners) {
    constexpr int smallest_side = 32;
    if (!frame.pixels || std::min(frame.size.width, frame.size.height) < smallest_side) return {};
    const cv::Mat image(frame.size.height, frame.size.width, CV_8UC(frame.channels),
                        const_cast<std::uint8_t*>(frame.pixels.get()), frame.stride_bytes);
    cv::Mat grey = image;
    if (frame.channels > 1) cv::cvtColor(image, grey, cv::COLOR_RGB2GRAY);
    std::vector<cv::Point2f> found;
    if (!cv::findChessboardCorners(
            grey, {corners.width, corners.height}, found,
            cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK))
        return {};
    std::vector<Vec2> places;
    places.reserve(found.size());
    for (const cv::Point2f corner : found)
        places.push_back({(corner.x + 0.5) / frame.size.width, (corner.y + 0.5) / frame.size.height});
    return places;
}

}  // namespace followspot
