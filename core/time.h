#pragma once

#include <chrono>

namespace followspot {

/// The one clock. Four moments are named on it: *exposure* (the camera saw it), *wake* (drawing starts),
/// *vblank* (scan-out starts) and *photon* (light lands).
using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

using namespace std::chrono_literals;

constexpr double to_seconds(Duration time) {
    return std::chrono::duration<double>(time).count();
}
constexpr double to_ms(Duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
}
constexpr Duration from_seconds(double seconds) {
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}
constexpr Duration from_ms(double ms) {
    return from_seconds(ms / 1000);
}
constexpr Duration scaled(Duration time, double factor) {
    return from_seconds(to_seconds(time) * factor);
}
constexpr double ratio(Duration part, Duration whole) {
    return to_seconds(part) / to_seconds(whole);
}

}  // namespace followspot
