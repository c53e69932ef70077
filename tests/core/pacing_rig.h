#pragma once

#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "core/governor.h"
#include "core/pacer.h"

namespace followspot::test {

enum class Swap {
    blocking,  ///< Returns at the vblank that shows the frame.
    queueing,  ///< Returns at once while fewer than two frames wait.
    unsynced   ///< Takes a fixed time, and waits for nothing.
};

/// A made-up display and GPU on a made-up clock, with a real pacer and governor. The GPU does one thing at a time, so
/// a draw waits for whatever inference was launched. A test may change any field between runs.
struct PacingRig {
    double hz = 120;
    Swap swap = Swap::blocking;
    Duration unsynced_swap = 3ms;
    Duration jitter{};  ///< Wake-ups and swap returns come up to this much late.
    Duration draw = 1ms;
    bool swap_needs_gpu = false;  ///< A frame is shown only at a vblank when the GPU is idle.
    double drop_share = 0;        ///< A compositor shows this share of frames one refresh late.
    Duration stall{};             ///< The next wake comes this much late.

    std::vector<Duration> slices;  ///< What inference really takes. Empty for none.
    bool governed = true;

    struct Result {
        int frames = 0;
        int missed = 0;           ///< As the display saw it.
        int reported_missed = 0;  ///< As the pacer did.
        int inferences = 0;
        Duration longest_wait{};     ///< Of a draw, for the GPU.
        Duration worst_forecast{};   ///< Of the vblank at which a frame was shown.
        Duration longest_latency{};  ///< From wake to that vblank.
    };
    Result run(Duration length);
    TimePoint now() const { return now_; }

    Pacer pacer{from_seconds(1.0 / 120), true};
    std::optional<Governor> governor;

private:
    void infer_until(TimePoint until, Result& result);
    TimePoint show(Result& result);
    TimePoint vblank_after(TimePoint time);
    Duration lateness() { return scaled(jitter, std::uniform_real_distribution()(random_)); }

    TimePoint now_ = TimePoint() + 1h;
    TimePoint vblank_ = now_;
    TimePoint shown_;
    std::deque<TimePoint> queued_;
    Gap gap_;
    TimePoint gpu_start_, gpu_end_ = now_, asked_ = now_;
    std::size_t next_slice_ = 0, launched_ = 0;
    std::minstd_rand random_;
};

}  // namespace followspot::test
