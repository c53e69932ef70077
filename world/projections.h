#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "core/gap.h"
#include "core/mailbox.h"
#include "world/frame.h"

namespace followspot {

/// An RGBA copy of a projector frame, as the render thread hands it on.
struct Projection {
    /// Of a small copy, whatever the output's shape.
    static constexpr Size size{480, 360};

    TimePoint photon;
    Size copied;
    std::vector<std::uint8_t> pixels;  ///< Has room for the largest copy.

    static Projection with_room_for(Size output) {
        return {.pixels =
                    std::vector<std::uint8_t>(4L * std::max(size.width * size.height, output.width * output.height))};
    }
};

/// What the projectors showed of late, for those who must allow for their light. Any thread but the render thread.
class ProjectionHistory {
public:
    struct Sent {
        Frame picture;
        TimePoint vblank;
    };

    /// The frame's `exposure` is when its light is believed to arrive, which is `delay` after its vblank.
    void add(Frame frame, Duration delay = {}, std::size_t output = 0) {
        constexpr Duration memory = 600ms;
        const TimePoint vblank = frame.exposure - delay;
        frames_[output].with([&](std::deque<Sent>& frames) {
            while (frames.size() > 1 && frames[1].picture.exposure < vblank - memory) frames.pop_front();
            frames.push_back({std::move(frame), vblank});
        });
    }

    /// The frame whose light is believed to have been on the stage at that time. It has no pixels if there was none.
    Frame at(TimePoint time, std::size_t output = 0) {
        return frames_[output].with([&](const std::deque<Sent>& frames) {
            const auto after =
                std::ranges::upper_bound(frames, time, {}, [](const Sent& sent) { return sent.picture.exposure; });
            return after == frames.begin() ? Frame() : after[-1].picture;
        });
    }

    /// The frames that were going out to the projector between two times, in order. No belief about its delay enters.
    std::vector<Sent> sent_between(TimePoint from, TimePoint to, std::size_t output = 0) {
        return frames_[output].with([&](const std::deque<Sent>& frames) {
            const auto first = std::ranges::upper_bound(frames, from, {}, &Sent::vblank);
            return std::vector<Sent>(first == frames.begin() ? first : first - 1,
                                     std::ranges::upper_bound(first, frames.end(), to, {}, &Sent::vblank));
        });
    }

private:
    std::array<Guarded<std::deque<Sent>>, max_outputs> frames_;
};

/// How much light an 8-bit value stands for, from 0 to 1.
inline float linear_light(std::uint8_t value) {
    static const std::array<float, 256> table = [] {
        std::array<float, 256> lights{};
        for (std::size_t i = 0; i < lights.size(); ++i) lights[i] = std::pow(static_cast<float>(i) / 255, 2.2F);
        return lights;
    }();
    return table[value];
}

}  // namespace followspot
