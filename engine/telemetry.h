#pragma once

#include <memory>

#include "core/statistics.h"
#include "engine/capped_file.h"
#include "engine/timing_log.h"

namespace followspot {

/// A run so far.
struct RunStatistics {
    Summary frames, draws, inferences, ages;
    std::vector<Tally> frame_times;
    std::uint64_t missed = 0;
    Duration elapsed{};           ///< Of output.
    Duration slowest_frame_at{};  ///< From the start of output.
    Duration lead{};              ///< The median.
    Duration period{};
    bool vsync = false;
    std::uint64_t dropped_records = 0;

    double inferences_per_second() const {
        return elapsed > 0s ? static_cast<double>(inferences.count) / to_seconds(elapsed) : 0;
    }
};

/// As the frame log has them.
std::string frames_csv(const RecentTiming& recent);

struct TelemetryOptions {
    std::filesystem::path frames_csv;
    std::filesystem::path trace;
    std::uintmax_t cap_bytes = 256 << 20;  ///< For each of the two.
    Duration warm_up{};                    ///< Output that is not counted.
    Duration length{};                     ///< Of the output to count; zero for no end.
    double asked_rate_hz = 0;
};

/// Turns the threads' records into statistics, a frame log and a trace, in bounded memory.
class Telemetry {
public:
    /// Throws if a file cannot be made.
    Telemetry(const TelemetryOptions& options, Notify notify);

    FrameRecords frames{1 << 14};
    WorkRecords capture{1 << 12};
    WorkRecords inference{1 << 15};
    WorkRecords tracking{1 << 12};
    LatencyRecords latencies{1 << 10};

    /// Empties the queues. One thread at a time.
    void drain();

    /// Completes the files, as the destructor would. Not while `drain` may be called.
    void close_files() {
        csv_.reset();
        trace_.reset();
    }

    /// Any thread.
    RunStatistics statistics();
    bool finished() const { return finished_; }

    /// Frames that are drawn after this are not counted.
    void end_at(TimePoint end) { end_ = end; }

    /// Any thread. The same for the time since `take_period`, which begins a new period and leaves the run's figures.
    RunStatistics period();
    RunStatistics take_period();

    /// Any thread. The last frames one by one, from which the status is judged. A new period leaves them.
    RecentTiming recent(Duration length);
    void forget_recent();

    /// Any thread. The vblank of the first frame that was drawn with a recent render state; nothing if none has yet.
    std::optional<TimePoint> first_shown(std::uint32_t state);

    /// Any thread. What OpenGL has reported within the last second, in words.
    std::string recent_gl_error() const;

private:
    struct Totals {
        Histogram frames, draws, inferences, ages, leads;
        RunStatistics run;
        Duration slowest_frame{};
        Duration start{};  ///< From the start of output.

        void add(const FrameRecord& record, Duration elapsed);
        RunStatistics summary() const;
    };

    void take(const FrameRecord& record);
    void take(const WorkRecord& record);
    void note_state(const FrameRecord& record);
    void note_gl_error(const FrameRecord& record);
    void check_rate(const FrameRecord& record);
    void trace(const char* name, int thread, TimePoint start, Duration length, const std::string& details = {});

    TelemetryOptions options_;
    Notify notify_;
    std::unique_ptr<CappedFile> csv_, trace_;
    TimePoint created_ = Clock::now();
    std::optional<TimePoint> start_;
    std::atomic<bool> finished_ = false;
    std::atomic<TimePoint> end_ = TimePoint::max();
    bool warned_rate_ = false;
    Guarded<Totals> totals_, period_;
    std::atomic<unsigned> gl_error_ = 0;
    std::atomic<TimePoint> gl_error_time_ = TimePoint();
    Guarded<TimingLog> recent_;
    Guarded<std::deque<std::pair<std::uint32_t, TimePoint>>> states_;
};

}  // namespace followspot
