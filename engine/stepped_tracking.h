#pragma once

#include "engine/engine.h"
#include "gpu/interop_ring.h"

namespace followspot {

/// One camera's observers and the tracking behind them, stepped in order by the caller's thread and clock in place of
/// the engine's threads: for the closed loop and for benchmarks. Made, used and destroyed with a context current.
class SteppedTracking {
public:
    SteppedTracking(std::vector<std::unique_ptr<Observer>> observers, const EngineOptions& options,
                    std::shared_ptr<ProjectionHistory> projections, const Notify& notify);
    SteppedTracking(const SteppedTracking&) = delete;
    SteppedTracking& operator=(const SteppedTracking&) = delete;
    ~SteppedTracking();

    /// Returns once every observer has nothing more to do for this frame from the sensor.
    void observe(const Frame& frame, const std::function<TimePoint()>& clock);

    void configure(const TrackingOptions& options) { tracking_.configure(options); }

    const RenderInput& lit() const { return lit_; }
    const Tracking& tracking() const { return tracking_; }
    Casting& casting() { return tracking_.casting(); }
    ObserverStatus status(std::size_t observer = 0) const { return observers_[observer]->status(); }
    WorkRecords& records() { return records_; }

private:
    View view_;
    NewestFrame frames_;
    GpuTurns turns_;
    WorkRecords records_{1 << 12};
    InteropRing ring_;
    Tracking tracking_;
    RenderInput lit_;
    TimePoint now_;
    std::deque<ObserverLinks> links_;
    std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace followspot
