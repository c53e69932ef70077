#include "engine/observer_table.h"

#include "core/text.h"

namespace followspot {

extern const ObserverType model_observer, blob_observer, floor_observer, tuio_observer, idle_observer;

std::span<const ObserverType* const> observer_types() {
    // The first also takes every name that no other has.
    static constexpr std::array types{&model_observer, &blob_observer, &floor_observer, &tuio_observer, &idle_observer};
    return types;
}

const ObserverType& observer_type(const std::string& name) {
    const std::string lower = lower_case(name);
    for (const ObserverType* type : observer_types()) {
        if (type->name.ends_with(':') ? lower.starts_with(type->name) : lower == type->name) return *type;
    }
    return *observer_types().front();
}

bool is_observer(const std::string& source) {
    return !observer_type(source).needs_images;
}

std::vector<ObserverRequest> observer_requests(const Settings& settings, std::size_t camera) {
    const CameraSettings& own = settings.cameras[camera];
    std::vector<ObserverRequest> requests{{is_observer(own.source) ? own.source : settings.model, settings}};
    for (const std::string& name : items_of(own.observers))
        choose_model(requests.emplace_back(ObserverRequest{name, settings}).settings, name);
    for (ObserverRequest& request : requests) {
        if (lower_case(request.name) == observer_type(request.name).name) request.name = lower_case(request.name);
    }
    return requests;
}

}  // namespace followspot
