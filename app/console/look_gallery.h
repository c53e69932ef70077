#pragma once

#include "app/console/console_model.h"

class QWidget;

namespace followspot {

/// Looks as pictures. `chosen` gets the one that is clicked.
QWidget* make_look_gallery(ConsoleModel& console, const std::vector<Look>& looks,
                           const std::function<void(const Look&)>& chosen);

/// The same in a pop-up under a button.
void pop_up_look_gallery(ConsoleModel& console, QWidget& under, const std::vector<Look>& looks,
                         const std::function<void(const Look&)>& chosen);

}  // namespace followspot
