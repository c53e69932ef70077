#include "app/kiosk/watchdog.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/statistics.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr Duration loading_time = 2min;  // A large model is tuned for the GPU when it is first used.
constexpr int first_frame_factor = 3;    // Shaders are compiled, and the pacer probes for vsync.
constexpr Duration shortest_back_off = 250ms, longest_back_off = 4s, healthy_run = 30s;

/// A GPU that fails again at once would otherwise keep the projector black, when the CPU could carry the show.
constexpr Duration between_gpu_restarts = 10min;

std::string seconds_text(Duration time) {
    return text(fixed(to_seconds(time), 0), " s");
}

}  // namespace

void Watchdog::started(TimePoint now) {
    heartbeat_.reset();
    has_drawn_ = false;
    start_ = now;
    excuse(now);
}

void Watchdog::feel(const Heartbeat& heartbeat, TimePoint now) {
    if (!heartbeat_ || heartbeat.frames > 0) last_frame_ = now;
    last_heartbeat_ = now;
    heartbeat_ = heartbeat;
    if (heartbeat.frames == 0) return;
    has_drawn_ = true;
    false_starts_ = 0;
}

std::string Watchdog::complaint(TimePoint now) const {
    const Duration silence = now - last_heartbeat_, stillness = now - last_frame_;
    if (!heartbeat_) return silence > loading_time ? text("the engine has not started in ", seconds_text(silence)) : "";
    if (stillness > heartbeat_->patience * (has_drawn_ ? 1 : first_frame_factor))
        return text(2 * silence > stillness ? "the engine has not answered" : "no frame has been drawn", " for ",
                    seconds_text(stillness));
    if (heartbeat_->inference_silence > heartbeat_->patience)
        return text("the detector has hung for ", seconds_text(heartbeat_->inference_silence));
    return heartbeat_->gpu_failed && now >= next_gpu_restart_ ? "CUDA has failed" : "";
}

TimePoint Watchdog::failed(TimePoint now) {
    if (heartbeat_ && heartbeat_->gpu_failed) next_gpu_restart_ = now + between_gpu_restarts;
    if (!has_drawn_) ++false_starts_;
    if (has_drawn_ && now - start_ > healthy_run) back_off_ = 0s;
    back_off_ = std::clamp(2 * back_off_, shortest_back_off, longest_back_off);
    return now + back_off_;
}

void HourTally::add(const Heartbeat& heartbeat) {
    frames_ += heartbeat.frames;
    missed_ += heartbeat.missed;
    output_ms_ += heartbeat.output_ms;
    slowest_frame_ms_ = std::max(slowest_frame_ms_, heartbeat.slowest_frame_ms);
}

std::string HourTally::take() {
    const HourTally past = std::exchange(*this, {});
    const double mean_ms = past.frames_ > 0 ? past.output_ms_ / static_cast<double>(past.frames_) : 0;
    return text("minimum ", fixed(fps(past.slowest_frame_ms_), 1), " FPS, average ", fixed(fps(mean_ms), 1), ", ",
                past.frames_, " frames, ", past.missed_, " missed, ", past.restarts_, " restarts");
}

}  // namespace followspot
