#pragma once

#include <deque>
#include <string>

#include "core/records.h"
#include "core/statistics.h"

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

/// One step on a frame's way from its arrival to the swap that first shows it.
struct LatencyStage {
    std::string name;
    Summary time;
};

struct LatencyStages {
    std::vector<LatencyStage> stages;  ///< In order.
    Summary arrival_to_tracks, arrival_to_swap;
};

/// The recent past, for the console.
struct RecentTiming {
    TimePoint start;                  ///< Of output.
    std::vector<FrameRecord> frames;  ///< Oldest first.
    std::vector<WorkRecord> work;     ///< Of the last second.
    Duration slowest_in_second{}, slowest_in_minute{};
    std::vector<SlowFrame> worst;  ///< Of those that missed a refresh, the worst first.
    LatencyParts latency;
    LatencyStages stages;
};

/// Keeps a minute of frames, a second of other work, and the worst frames. One thread at a time.
class TimingLog {
public:
    /// Add work before the frames that it may have delayed.
    void add(const WorkRecord& record);
    void add(const FrameRecord& record, TimePoint start);

    /// Add it before the frame that first shows it.
    void add(const LatencyRecord& record);

    /// With the frames of the last `length`.
    RecentTiming recent(Duration length) const;

private:
    std::string cause_of(const FrameRecord& record) const;

    TimePoint start_;
    std::deque<FrameRecord> frames_;
    std::deque<WorkRecord> work_;
    std::deque<LatencyRecord> latencies_;
    std::vector<SlowFrame> worst_;
};

}  // namespace followspot
