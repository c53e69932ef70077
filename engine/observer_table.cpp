#include "engine/observer_table.h"

#include "core/text.h"
#include "detect/props/prop_observer.h"

namespace followspot {

extern const ObserverType model_observer, blob_observer, floor_observer, tuio_observer, psn_observer, idle_observer,
    prop_observer, tag_observer, leader_observer;

namespace {

/// Stands in for those that have no place, so that the change is refused as any other that cannot be made.
const ObserverType too_many{
    .name = "too many", .make = [](const ObserverRequest&) -> std::unique_ptr<Observer> {
        fail("a camera runs at most ", max_observers,
             " observers, of which props take two and lone tags one; list fewer in camera.observers");
    }};

/// With no model, the props take its place: the first observer's timing is the show's.
std::vector<std::string> observer_names(const Settings& settings, std::size_t camera) {
    const CameraSettings& own = settings.cameras[camera];
    const bool has_images = !is_observer(own.source), has_props = has_images && !items_of(settings.props).empty();
    std::vector<std::string> names = items_of(own.observers), added;
    if (has_props) added.emplace_back(prop_observer_name);
    if (has_props || (has_images && !settings.tags.empty())) added.emplace_back(tag_observer_name);
    const bool takes_place = !added.empty() && lower_case(settings.model) == no_observer;
    names.insert(names.begin(), takes_place ? added.front() : has_images ? settings.model : own.source);
    names.insert(names.end(), added.begin() + (takes_place ? 1 : 0), added.end());
    if (names.size() > max_observers) {
        names.resize(max_observers);
        names.back() = too_many.name;
    }
    return names;
}

}  // namespace

std::span<const ObserverType* const> observer_types() {
    // The first also takes every name that no other has.
    static constexpr std::array types{&model_observer, &blob_observer, &floor_observer, &tuio_observer,   &psn_observer,
                                      &idle_observer,  &prop_observer, &tag_observer,   &leader_observer, &too_many};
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
    std::vector<ObserverRequest> requests;
    for (const std::string& name : observer_names(settings, camera)) {
        ObserverRequest& request = requests.emplace_back(ObserverRequest{name, settings});
        if (requests.size() > 1) choose_model(request.settings, name);
        if (lower_case(request.name) == observer_type(request.name).name) request.name = lower_case(request.name);
    }
    return requests;
}

bool follows_props(std::string_view name) {
    return name == prop_observer_name || name == tag_observer_name;
}

}  // namespace followspot
