#pragma once

#include <opencv2/core/mat.hpp>

#include "detect/model/detector.h"

namespace followspot {

/// A detector that does a whole frame on the CPU, as its one slice.
class HostDetector : public Detector {
public:
    SliceCosts costs() const final { return {{time_}, time_}; }

    void stage(const Frame& frame, const DetectOptions& options) final {
        frame_ = frame;
        options_ = options;
    }

    void launch(std::size_t /*first*/, std::size_t /*count*/) final {
        const TimePoint start = Clock::now();
        find(frame_, options_, *result_);
        time_ = Clock::now() - start;
    }

    std::optional<std::span<const Duration>> finished() final { return std::span(&time_, 1); }
    const DetectionBlock& result() const final { return *result_; }

private:
    virtual void find(const Frame& frame, const DetectOptions& options, DetectionBlock& result) = 0;

    Frame frame_;
    DetectOptions options_;
    std::unique_ptr<DetectionBlock> result_ = std::make_unique<DetectionBlock>();
    Duration time_{};
};

/// Shares the frame's pixels, which must not be written.
inline cv::Mat image_of(const Frame& frame) {
    return {frame.size.height, frame.size.width, CV_8UC(frame.channels), const_cast<std::uint8_t*>(frame.pixels.get()),
            static_cast<std::size_t>(frame.stride_bytes)};
}

}  // namespace followspot
