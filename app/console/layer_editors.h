#pragma once

#include "app/console/console_model.h"
#include "app/console/editors.h"

namespace followspot {

/// As `make_editor`, but joints are clicked on a figure, and classes, performers and zones are ticked in a list.
Editor make_layer_editor(ConsoleModel& console, const Parameter& parameter,
                         const std::function<void(const Value&)>& send);

}  // namespace followspot
