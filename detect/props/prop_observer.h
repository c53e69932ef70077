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

/// Where props are in the venue, which decides what part of the projector's picture falls on them.
class PropPlanes {
public:
    PropPlanes() = default;
    PropPlanes(const PropPlanes&) = delete;
    PropPlanes& operator=(const PropPlanes&) = delete;
    virtual ~PropPlanes() = default;

    virtual void learn(Observation observation, const ObserverLinks& links) = 0;

    /// Nothing for the venue's own surface. Several threads may ask at once.
    virtual std::optional<Surface> at(int class_id, TimePoint exposure) const = 0;
};

/// Follows these, and those of `props.names` that have another name and are not made of tags. One whose file cannot be
/// used is named in a warning and in the status's `reason`, and keeps its class.
std::unique_ptr<Observer> make_prop_observer(const ObserverRequest& request, std::vector<FollowedProp> given = {},
                                             std::unique_ptr<PropPlanes> planes = {});

/// For `ObserverType::files`.
std::vector<std::filesystem::path> prop_files(const ObserverRequest& request);

}  // namespace followspot
