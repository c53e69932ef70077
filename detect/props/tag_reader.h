#pragma once

// This includes OpenCV and libapriltag, so include it only from a .cpp file.

#include <apriltag/apriltag.h>

#include <opencv2/core.hpp>

#include "detect/props/tag_finder.h"

namespace followspot {

/// libapriltag's detector, given the codes of any of OpenCV's dictionaries. It finds smaller and more oblique tags
/// than OpenCV's own, and this way every family has its corners in one order.
class TagReader {
public:
    explicit TagReader(const std::string& family);
    TagReader(const TagReader&) = delete;
    TagReader& operator=(const TagReader&) = delete;

    /// The tags in a grey picture. Their outlines are looked for in every `step`th pixel, and read in all.
    std::vector<FoundTag> read(const cv::Mat& grey, int step);

    /// Along a side of the black square.
    int cells() const { return family_.width_at_border; }

private:
    std::vector<std::uint64_t> codes_;
    std::vector<std::uint32_t> bit_x_, bit_y_;
    std::string name_;
    apriltag_family_t family_{};
    bool has_weak_code_ = false;
    /// Last, since it refers to all of the above.
    std::unique_ptr<apriltag_detector_t, void (*)(apriltag_detector_t*)> detector_;
};

}  // namespace followspot
