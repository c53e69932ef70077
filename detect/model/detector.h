#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/governor.h"
#include "world/detection.h"
#include "world/frame.h"

namespace followspot {

/// A model on one back end. A frame is staged, and then the network's slices are launched in order, a few at a time.
/// One thread at a time. Any call may throw, after which the detector is of no more use.
class Detector {
public:
    Detector() = default;
    Detector(const Detector&) = delete;
    Detector& operator=(const Detector&) = delete;
    virtual ~Detector() = default;

    /// There is at least one slice.
    virtual SliceCosts costs() const = 0;

    /// Adds how this back end gets frames soonest. Once, as it is loaded.
    virtual void prepare_for(DetailNeed& /*need*/) {}

    /// Makes this the frame that slice 0 takes when it is next launched. It has pixels, or else the YUV that was asked
    /// for.
    virtual void stage(const Frame& frame, const DetectOptions& options) = 0;

    /// A frame may be staged while another is under way, except while that one is partly read.
    virtual bool can_stage() const { return true; }

    /// Only when the launch before has finished. The GPU back end returns at once; the CPU does the work here.
    virtual void launch(std::size_t first, std::size_t count) = 0;

    /// Nothing until the launch has finished. Then what each slice took, or one time for a launch of all slices.
    /// Never blocks; the times live until the next launch.
    virtual std::optional<std::span<const Duration>> finished() = 0;

    /// After the last slice, and until it is launched again. From the GPU it has only `max_copied_masks`.
    virtual const DetectionBlock& result() const = 0;

    /// The whole result in GPU memory, or null.
    virtual const DetectionBlock* device_result() const { return nullptr; }

    /// One of the model's `outputs` after the last frame, channel by channel. Slow: for checking a back end.
    virtual std::vector<float> read_output(int /*tensor*/) { return {}; }
};

/// Runs the staged frame, waits for it, and returns what it took.
inline Duration run_whole(Detector& detector) {
    detector.launch(0, detector.costs().slices.size());
    for (;;) {
        if (const auto times = detector.finished()) return times->front();
    }
}

/// Runs a frame from start to end, and waits for it.
inline const DetectionBlock& detect(Detector& detector, const Frame& frame, const DetectOptions& options) {
    detector.stage(frame, options);
    run_whole(detector);
    return detector.result();
}

}  // namespace followspot
