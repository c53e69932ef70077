#pragma once

#include "show/observer_type.h"

namespace followspot {

std::span<const ObserverType* const> observer_types();

/// By its name in any letter case. A name that no type has is a model's file.
const ObserverType& observer_type(const std::string& name);

/// Whether a camera's source is an observer that needs no images, and takes the model's place.
bool is_observer(const std::string& source);

/// One for each of a camera's observers, with those that its props and tags call for. The settings of the model's file
/// belong to the first alone.
std::vector<ObserverRequest> observer_requests(const Settings& settings, std::size_t camera);

/// Whether it is one of those. The `reason` in its status names the props that it cannot follow.
bool follows_props(std::string_view name);

}  // namespace followspot
