#include "detect/props/tag_finder.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "detect/props/tag_reader.h"

namespace followspot {

TagFinder::TagFinder(const std::string& family) : reader_(std::make_unique<TagReader>(family)) {}
TagFinder::TagFinder(TagFinder&&) noexcept = default;
TagFinder& TagFinder::operator=(TagFinder&&) noexcept = default;
TagFinder::~TagFinder() = default;

std::vector<FoundTag> TagFinder::find(const Frame& frame) {
    const cv::Mat picture(frame.size.height, frame.size.width, CV_8UC(frame.channels),
                          const_cast<std::uint8_t*>(frame.pixels.get()), frame.stride_bytes);
    cv::Mat grey = picture;
    if (frame.channels > 1) cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
    return reader_->read(grey, 1);
}

}  // namespace followspot
