#pragma once

#include <deque>
#include <string>

#include "core/records.h"

namespace followspot {

struct SlowFrame {
    Duration at{};  ///< From the start of output.
    Duration length{};
    std::string cause;  ///< The likely one.
};

/// Means over the last second. With the light's delay and some waiting, they add up to `age`.
struct LatencyParts {
    Duration camera{}, inference{}, drawing{}, age{};
};

/// The recent past, for the console.
struct RecentTiming {
    TimePoint start;                  ///< Of output.
    std::vector<FrameRecord> frames;  ///< Oldest first.
    std::vector<WorkRecord> work;     ///< Of the last second.
    Duration slowest_in_second{}, slowest_in_minute{};
    std::vector<SlowFrame> worst;  ///< Of those that missed a refresh, the worst first.
    LatencyParts latency;
};

/// Keeps a minute of frames, a second of other work, and the worst frames. One thread at a time.
class TimingLog {
public:
    /// Add work before the frames that it may have delayed.
    void add(const WorkRecord& record);
    void add(const FrameRecord& record, TimePoint start);

    /// With the frames of the last `length`.
    RecentTiming recent(Duration length) const;

private:
    std::string cause_of(const FrameRecord& record) const;

    TimePoint start_;
    std::deque<FrameRecord> frames_;
    std::deque<WorkRecord> work_;
    std::vector<SlowFrame> worst_;
};

}  // namespace followspot
