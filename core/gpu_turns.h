#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>

#include "core/gap.h"
#include "core/governor.h"

namespace followspot {

/// Runs GPU work of about this length to its end, when the GPU can be spared. During a show that is in a gap.
using GpuTurn = std::function<void(Duration cost, const std::function<void()>& work)>;

/// Shares the gaps between the observers and the threads that load the next models, whose tuning would otherwise
/// delay draws and be disturbed by inference.
class GpuTurns {
public:
    std::array<GapBoard, max_outputs> gaps;  ///< Each renderer posts its forecast on its own.

    /// The forecast to go by: none while governing is off.
    Gap gap() const;
    void set_governed(bool governed) { governed_ = governed; }

    struct Turn {
        std::unique_lock<std::shared_mutex> alone;
        std::shared_lock<std::shared_mutex> shared;

        explicit operator bool() const { return alone || shared; }
    };

    /// An observer's thread. Never blocks: the turn is false while another has the GPU, unless both share it, and while
    /// a loader wants it.
    Turn try_take(bool shares);

    /// When the work of those who share would end if it ran one after another, which is the worst that can happen.
    TimePoint booked_until() const { return booked_until_; }
    void book_until(TimePoint end) { booked_until_ = end; }

    /// A loader's thread. Waits for a gap that `cost` fits, and runs `work` in it.
    void run_in_gap(Duration cost, const std::function<void()>& work);

private:
    std::atomic<bool> governed_ = true;
    std::atomic<bool> wanted_ = false;
    std::atomic<TimePoint> booked_until_;
    std::shared_mutex mutex_;
    Governor governor_{{}};
};

}  // namespace followspot
