#pragma once

#include <array>
#include <atomic>
#include <span>

#include "core/time.h"

namespace followspot {

/// The renderer's forecast of when the GPU is free: from the end of one draw to the next wake.
struct Gap {
    TimePoint open;
    TimePoint close;
    TimePoint next_open;        ///< When the next draw is expected to end.
    TimePoint vblank;           ///< When the frame just drawn is shown.
    bool avoid_vblank = false;  ///< Misses persist, so the swap may need the GPU at `vblank`.
};

/// The most projectors that a show may have.
inline constexpr std::size_t max_outputs = 8;

/// The time in which none of several renderers draws. One that has stalled is left out, so that it holds nobody up.
Gap common_gap(std::span<const Gap> gaps, TimePoint now);

/// Where the render thread posts each gap, without ever waiting, for any number of readers.
class GapBoard {
public:
    void post(const Gap& gap) {
        ++version_;  // Odd while the fields are being written.
        times_[0] = gap.open;
        times_[1] = gap.close;
        times_[2] = gap.next_open;
        times_[3] = gap.vblank;
        avoid_vblank_ = gap.avoid_vblank;
        ++version_;
    }

    Gap read() const {
        for (;;) {
            const unsigned before = version_;
            const Gap gap{times_[0], times_[1], times_[2], times_[3], avoid_vblank_};
            if (before % 2 == 0 && before == version_) return gap;
        }
    }

private:
    std::atomic<unsigned> version_ = 0;
    std::array<std::atomic<TimePoint>, 4> times_{};
    std::atomic<bool> avoid_vblank_ = false;
};

}  // namespace followspot
