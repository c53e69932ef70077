#pragma once

class QWidget;

namespace followspot {

class ConsoleModel;

/// Self-aim's switch, what it is doing, and a button that keeps its correction.
QWidget* make_self_aim_box(ConsoleModel& console);

}  // namespace followspot
