#pragma once

#include <functional>
#include <mutex>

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

    /// An observer's thread. Never blocks: the lock owns nothing while another has the GPU, or a loader wants it.
    std::unique_lock<std::mutex> try_take() {
        return wanted_ ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_, std::try_to_lock);
    }

    /// A loader's thread. Waits for a gap that `cost` fits, and runs `work` in it.
    void run_in_gap(Duration cost, const std::function<void()>& work);

private:
    std::atomic<bool> governed_ = true;
    std::atomic<bool> wanted_ = false;
    std::mutex mutex_;
    Governor governor_{{}};
};

}  // namespace followspot
