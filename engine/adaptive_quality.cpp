#include "engine/adaptive_quality.h"

#include <cmath>
#include <utility>

namespace followspot {
namespace {

constexpr Duration interval = 250ms, time_to_load = 1min;
/// The frames that are judged: none of them was drawn before the last change.
constexpr Duration window = interval * 3 / 4;
/// Every YOLO network takes a multiple of this.
constexpr int side_step = 32;

int side_at(int full_side, const Quality& quality) {
    return side_step * std::max(2, static_cast<int>(std::lround(full_side * quality.network / side_step)));
}

}  // namespace

bool AdaptiveQuality::step(Engine& engine, bool enabled, TimePoint now) {
    if (!enabled) return std::exchange(*this, {}).quality() != Quality();
    if (now < next_step_) return false;
    next_step_ = now + interval;
    const RecentTiming recent = engine.telemetry().recent(window);
    const ObserverReport observer = engine.cameras().front().observers.front();
    const int wanted_side = quality().network < 1 ? side_at(full_side_, quality()) : full_side_;
    // Until a network of another size has loaded, the old one would be judged in its place.
    if (recent.frames.empty() || (observer.resizable_side != wanted_side && now < loaded_by_)) return false;
    if (quality().network == 1) full_side_ = observer.resizable_side;

    std::vector<double> draws_ms;
    draws_ms.reserve(recent.frames.size());
    for (const FrameRecord& frame : recent.frames) draws_ms.push_back(to_ms(frame.draw_end - frame.wake));
    for (const WorkRecord& work : recent.work) {
        if (work.kind == WorkRecord::Kind::inference) network_ = work.length;
    }
    const GpuLoad load{recent.frames.back().period, from_ms(summarise_samples(draws_ms).p50_ms),
                       observer.on_gpu ? network_ : 0s, full_side_ > 0};
    const Quality before = quality();
    if (!policy_.update(load, now)) return false;
    if (quality().network != before.network) loaded_by_ = now + time_to_load;
    return true;
}

Settings AdaptiveQuality::adapted(Settings settings) const {
    if (quality().network < 1 && full_side_ > 0) settings.model_size = side_at(full_side_, quality());
    return settings;
}

std::string describe(const Quality& quality) {
    if (quality == Quality()) return {};
    const auto percent = [](double share) { return std::lround(100 * share); };
    return text("The GPU is short of time, so heavy layers are drawn at ", percent(quality.detail), "% resolution",
                quality.network < 1 ? text(", and the model runs at ", percent(quality.network), "% of its size") : "");
}

}  // namespace followspot
