#pragma once

#include <cstdint>

#include "world/frame.h"

namespace followspot::test {

/// A live GStreamer source of numbered mono frames at 120 a second, which can fail as cameras do.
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

    static void set(State state);
    static std::uint32_t newest_number();
    static std::uint32_t number_of(const Frame& frame);
};

}  // namespace followspot::test
