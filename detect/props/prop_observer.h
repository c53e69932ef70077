#pragma once

#include "detect/props/prop_tracker.h"
#include "show/observer_type.h"

namespace followspot {

/// The names in the table of observers, which start by themselves when a show has props or tags.
inline constexpr const char *prop_observer_name = "props", *tag_observer_name = "tags";

/// Of a flat prop or one of any shape. Throws with advice if it has nothing that can be followed.
std::unique_ptr<PropTracker> make_prop_tracker(const Prop& prop);

struct FollowedProp {
    Prop prop;
    std::unique_ptr<PropTracker> tracker;
};

/// Follows these, and those of `props.names` that have another name and are not made of tags. One whose file cannot be
/// used is named in a warning and in the status's `reason`, and keeps its class.
std::unique_ptr<Observer> make_prop_observer(const ObserverRequest& request, std::vector<FollowedProp> given);

/// For `ObserverType::files`.
std::vector<std::filesystem::path> prop_files(const ObserverRequest& request);

}  // namespace followspot
