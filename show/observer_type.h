#pragma once

#include <filesystem>
#include <stop_token>

#include "core/shared_parts.h"
#include "show/settings.h"
#include "world/observer.h"
#include "world/projections.h"

namespace followspot {

/// All that an observer is made from.
struct ObserverRequest {
    std::string name;  ///< As the user gave it.
    Settings settings;
    std::shared_ptr<ProjectionHistory> projections = std::make_shared<ProjectionHistory>();
    /// For any GPU work. It throws once the request is cancelled.
    GpuTurn turn = [](Duration, const std::function<void()>& work) { work(); };
    std::stop_token cancelled;
    bool during_show = false;  ///< It must then leave the show its CPU and its memory.
    bool stepped = false;      ///< Its clock stands still while it works, so it must do all its work on its own thread.
    /// With the show's other observers.
    std::shared_ptr<SharedParts> shared = std::make_shared<SharedParts>();
};

/// How settings become one kind of observer. Each kind's file defines one, and `engine/observer_table.cpp` lists it.
struct ObserverType {
    /// What users call it, in lower case. One that ends in a colon is followed by an argument.
    std::string_view name;
    std::string_view label;  ///< In the console's list; empty to leave it out.
    /// Throws one line that names the cause. It may be slow, and runs on any thread.
    std::unique_ptr<Observer> (*make)(const ObserverRequest&) = nullptr;
    /// It is made anew when one of these changes: a setting's path, or a group's with its dot.
    std::array<std::string_view, 4> settings{};
    bool needs_images = true;        ///< One that does not can be `camera.source`, in place of camera and model.
    bool needs_projections = false;  ///< It reads the request's `projections`.
    /// The files that it reads, if any. It is made anew when one is saved.
    std::vector<std::filesystem::path> (*files)(const ObserverRequest&) = nullptr;
    /// What it holds that only one can have at a time, if anything, such as "UDP port 3333".
    std::string (*device)(const ObserverRequest&) = nullptr;
    /// For one that holds a device: throws what `make` would on any machine.
    void (*check)(const ObserverRequest&) = nullptr;
};

/// For `make`, where the observer's constructor takes the request.
template <typename Kind>
std::unique_ptr<Observer> make_observer(const ObserverRequest& request) {
    return std::make_unique<Kind>(request);
}

inline DetectOptions detect_options(const Settings& settings) {
    return {static_cast<float>(settings.threshold), static_cast<float>(settings.iou), settings.max_detections};
}

}  // namespace followspot
