#pragma once

#include <QWidget>

#include "show/parameter.h"

namespace followspot {

/// The widget for one parameter.
struct Editor {
    QWidget* widget = nullptr;
    /// Shows a value, and sends nothing. It leaves alone what the operator is in the middle of typing.
    std::function<void(const Value&)> show;
};

/// `send` gets each change that the operator makes, unchecked.
Editor make_editor(const Parameter& parameter, const std::function<void(const Value&)>& send);

/// "master.idle_after_s" is "Idle after". The unit goes into the editor.
QString title_of(const Parameter& parameter);

}  // namespace followspot
