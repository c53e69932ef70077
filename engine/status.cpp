#include "engine/status.h"

#include <algorithm>

namespace followspot {

Duration EngineStatus::longest_silence() const {
    Duration longest{};
    for (const CameraStatus& camera : cameras) {
        for (const ObserverReport& observer : camera.observers) longest = std::max(longest, observer.silence);
    }
    return longest;
}

bool EngineStatus::gpu_failed() const {
    return std::ranges::any_of(cameras, [](const CameraStatus& camera) {
        return std::ranges::any_of(camera.observers, &ObserverReport::gpu_failed);
    });
}

std::string EngineStatus::detection_failure() const {
    for (const CameraStatus& camera : cameras) {
        for (const ObserverReport& observer : camera.observers) {
            if (!observer.failure.empty()) return text(observer.name, ": ", observer.failure);
        }
    }
    return tracking_failure;
}

}  // namespace followspot
