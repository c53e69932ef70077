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

std::string EngineStatus::failed_camera() const {
    for (std::size_t index = 0; index < cameras.size() && cameras.size() > 1; ++index) {
        if (!cameras[index].source.problem.empty())
            return text("camera ", index + 1, ": ", cameras[index].source.problem);
    }
    return "";
}

std::string EngineStatus::failed_projector() const {
    const auto away = std::ranges::find_if(outputs, &OutputStatus::is_away);
    if (away == outputs.end() || outputs.size() == 1) return "";
    return text("projector ", away - outputs.begin() + 1, ": it is unplugged or off");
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
