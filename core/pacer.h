#pragma once

#include <optional>

#include "core/draw_forecast.h"
#include "core/gap.h"
#include "core/vsync_probe.h"

namespace followspot {

enum class PaceMode {
    probing,    ///< Finding out whether there is vsync.
    software,   ///< There is none: a software clock stands in.
    late_wake,  ///< Drawing starts one lead before vblank.
    after_swap  ///< Swap times cannot be trusted, or misses recur: drawing starts straight after each swap.
};

/// The GPU takes up to this long to switch from CUDA to OpenGL, so the renderer claims it this long before it wakes.
inline constexpr Duration switch_time = 300us;

struct FramePlan {
    TimePoint wake;
    TimePoint vblank;
};

struct Presentation {
    TimePoint time;         ///< The vblank, or the software tick, at which the frame was shown.
    Duration frame_time{};  ///< Since the frame before. Zero for a frame that statistics should leave out.
    int missed = 0;         ///< Refreshes in between that had no new frame.
};

/// Decides when each frame is drawn: as late as is safe, so that it shows the newest detections.
/// For each frame call `plan`, `drawn` and `swapped`, in that order.
/// Render thread only. Never blocks or allocates, and reads no clock.
class Pacer {
public:
    /// `software_period` is used when there is no vsync. `has_swap` is false for an output with no window.
    Pacer(Duration software_period, bool has_swap);

    FramePlan plan(TimePoint now);

    /// The GPU has finished the frame. Returns the time that is free for others, if there is a forecast.
    std::optional<Gap> drawn(TimePoint now);

    Presentation swapped(TimePoint swap_start, TimePoint swap_end);

    /// While something may hold up a draw, frames wake as early as they can. Set it between `plan` and `drawn`.
    void set_wary(bool wary) { wary_ = wary; }

    /// The look may get much heavier at any moment, so for a short while frames wake earlier by `reserve`.
    void keep_reserve(TimePoint now);
    Duration reserve() const { return period_ / 3; }
    bool has_reserve() const { return has_reserve_ || lead() == period_; }

    /// Drawing starts now, before the planned wake.
    void wake_early(TimePoint now) { plan_.wake = now; }

    /// The display or its mode has changed.
    void look_for_vsync();

    PaceMode mode() const { return mode_; }
    bool has_vsync() const { return mode_ == PaceMode::late_wake || mode_ == PaceMode::after_swap; }
    Duration period() const { return period_; }
    Duration lead() const;

private:
    TimePoint tick_at_or_after(TimePoint time) const;
    Presentation present_on_tick();
    Presentation present_on_vblank(bool blocked, TimePoint swap_end);
    Presentation continue_probe(TimePoint swap_end);
    void watch_software_swap(TimePoint now);
    void fit(Duration error, long refreshes);
    void note_miss(TimePoint now);
    void fall_back(TimePoint now);

    Duration software_period_;
    bool has_swap_;
    PaceMode mode_;
    Duration period_;
    std::optional<TimePoint> presented_;  ///< The last frame's time, and so the phase of the grid.
    FramePlan plan_;
    TimePoint draw_end_;

    DrawForecast draws_;  ///< From the planned wake.
    bool wary_ = false, has_reserve_ = false;
    TimePoint reserve_until_;
    Duration usual_draw_{};
    Duration miss_margin_{};  ///< What misses have shown that the display needs besides the draw.

    VsyncProbe probe_;
    Duration usual_swap_{};
    Duration probed_swap_{};  ///< What a swap took when the probe found no vsync.
    bool probe_was_unclear_ = false;
    int fitted_ = 0;
    int off_grid_ = 0;   ///< Goes up for a swap that disagrees with the fit, and down for one that agrees.
    int unblocked_ = 0;  ///< Swaps in a row that did not wait.
    int recent_misses_ = 0;
    TimePoint last_miss_;
    TimePoint avoid_vblank_until_;
    TimePoint retry_at_;  ///< When a fallback mode may be left.
    Duration back_off_;
};

}  // namespace followspot
