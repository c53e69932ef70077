#pragma once

#include <functional>
#include <mutex>

#include "core/gap.h"
#include "core/governor.h"

namespace followspot {

/// Shares the gaps between the inference thread and the thread that loads the next model, whose tuning would
/// otherwise delay draws and be disturbed by inference.
class GpuTurns {
public:
    explicit GpuTurns(const GapBoard& gaps) : gaps_(gaps) {}

    /// The forecast to go by: none while governing is off.
    Gap gap() const { return governed_ ? gaps_.read() : Gap(); }
    void set_governed(bool governed) { governed_ = governed; }

    /// Inference thread. Never blocks: the lock owns nothing while the loader has or wants the GPU.
    std::unique_lock<std::mutex> try_take() {
        return wanted_ ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_, std::try_to_lock);
    }

    /// Loader thread. Waits for a gap that `cost` fits, and runs `work` in it.
    void run_in_gap(Duration cost, const std::function<void()>& work);

private:
    const GapBoard& gaps_;
    std::atomic<bool> governed_ = true;
    std::atomic<bool> wanted_ = false;
    std::mutex mutex_;
    Governor governor_{{}};
};

}  // namespace followspot
