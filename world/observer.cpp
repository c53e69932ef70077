#include "world/observer.h"

#include <utility>

namespace followspot {

std::string describe(const ObserverStatus& status) {
    const char* place = status.on_gpu ? " (CUDA)" : " (CPU)";
    if (status.reason.empty()) return text("Detector: ", status.method, place);
    return text("Detector: ", status.name, ", ", status.method, place, ": ", status.reason);
}

std::optional<TimePoint> FrameObserver::step(const ObserverLinks& links, TimePoint now) {
    Frame frame = links.frames.as_decoded();
    if (std::exchange(last_number_, frame.number) == frame.number) return std::nullopt;
    if (detail().is_every_pixel()) frame = in_full_detail(std::move(frame));
    const TimePoint start = Clock::now();
    std::vector<Detection> found = find(frame, links);
    std::erase_if(found, [&](const Detection& detection) { return detection.score <= links.options.threshold; });
    found.resize(std::min<std::size_t>(found.size(), links.options.max_count));
    const Duration time = Clock::now() - start;
    links.records.push({WorkRecord::Kind::cpu_network, now, time});
    links.records.push({WorkRecord::Kind::inference, now, time});
    Observation observation{std::move(frame), status_.class_names, std::move(found)};
    observation.taken = observation.staged = start;
    observation.inferred = start + time;
    links.deliver(std::move(observation));
    return now;
}

}  // namespace followspot
