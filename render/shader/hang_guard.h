#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <functional>
#include <thread>
#include <vector>

#include "core/time.h"

namespace followspot {

/// A watchdog. It records on disk which shaders were being drawn when the GPU hung, so that the next start can
/// quarantine them. Killing the program records nothing. A shader's key is a fingerprint of its file's current version.
class HangGuard {
public:
    /// With no folder it does nothing. Otherwise it watches from a thread of its own.
    explicit HangGuard(std::filesystem::path folder, Duration timeout = 1500ms);

    bool is_quarantined(std::uint64_t key) const;

    /// Loader thread. Runs a shader's first compilation and draw, and rethrows any failure.
    void run_trial(std::uint64_t key, const std::function<void()>& trial);

    /// Render thread; these only store numbers. A frame is over when the GPU has finished it.
    void frame_begins();
    void frame_draws(std::uint64_t key);
    void frame_ends() { frame_ = 0; }

private:
    void watch(const std::stop_token& stop);
    std::vector<std::uint64_t> suspects() const;
    int strikes(std::uint64_t key) const;
    void set_strikes(std::uint64_t key, int count) const;

    std::filesystem::path folder_;
    Duration timeout_;
    std::uint64_t frames_ = 0;
    std::atomic<std::uint64_t> frame_ = 0, trial_key_ = 0, hung_trial_ = 0;  ///< Zero for none.
    std::array<std::atomic<std::uint64_t>, 64> drawn_{};
    std::atomic<std::size_t> drawn_count_ = 0;
    std::jthread watchdog_;
};

}  // namespace followspot
