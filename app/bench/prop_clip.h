#pragma once

#include <opencv2/core.hpp>

#include "detect/props/prop_tracker.h"

namespace followspot {

/// A made-up 1080p clip, in which a poster, a hat and a board with tags are carried before a busy backdrop.
class PropClip {
public:
    static constexpr int rate_hz = 60, tags = 4;
    static constexpr const char* tag_family = "apriltag_36h11";

    struct Shot {
        cv::Mat image;  ///< Has the pixels of `frame`.
        Frame frame;
        Frame lit;  ///< With `light` on the poster and the hat.
        ProjectedLight light;
        Quad poster, hat;
        std::array<Quad, tags> tag_corners;  ///< By their numbers.
    };

    PropClip();

    Shot shot(int number) const;

private:
    cv::Mat backdrop_, poster_, hat_, hat_outline_, board_, video_;
};

}  // namespace followspot
