#pragma once

#include <cstdint>
#include <functional>

#include "world/frame.h"

namespace followspot::test {

/// A live GStreamer source of numbered mono frames at 120 a second, which can fail as cameras do.
/// It exposes on an even beat, but stamps each frame up to `most_lateness` late, when it has been sent.
/// Only one may exist at a time.
class FlakyCamera {
public:
    enum class State { well, frozen, blocked, unplugged };

    FlakyCamera();
    FlakyCamera(const FlakyCamera&) = delete;
    FlakyCamera& operator=(const FlakyCamera&) = delete;
    ~FlakyCamera();

    static constexpr const char* source =
        "gst:flakycamera ! video/x-raw,format=GRAY8,width=64,height=48,framerate=120/1";

    static constexpr Duration period = Duration(1s) / 120, most_lateness = 2ms;

    static void set(State state);
    /// Gives each frame's brightness, on the camera's thread. A change shows three frames later.
    static void set_brightness(std::function<int()> brightness);
    static std::uint32_t newest_number();
    static std::uint32_t number_of(const Frame& frame);
};

}  // namespace followspot::test
