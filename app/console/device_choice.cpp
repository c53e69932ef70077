#include "app/console/device_choice.h"

#include <QComboBox>

#include "app/console/form.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

template <typename List>
QWidget* make_choice(ConsoleModel& console, const char* kind, List Settings::* list, std::size_t DevicePair::* chosen) {
    QComboBox* box = combo_box(qtext(kind, " choice"));
    box->setMinimumContentsLength(static_cast<int>(text(kind, " 8").size()));
    // The arrow keys and the wheel belong to the cue list and the views.
    box->setFocusPolicy(Qt::TabFocus);
    set_help(box, "The one that the views, the panels and Calibrate show and change");
    QObject::connect(box, &QComboBox::activated, box, [&console, chosen](int index) {
        DevicePair devices = console.devices();
        devices.*chosen = index;
        console.choose(devices);
    });
    console.on_show(box, [=, &console] {
        Choices choices((console.show().settings.*list).size());
        for (std::size_t index = 0; index < choices.size(); ++index)
            choices[index] = {text(kind, ' ', index + 1), text(index)};
        show_choices(box, choices, choices[console.devices().*chosen]);
        // Until it has a parent, showing it would make it a window.
        if (choices.size() == 1 || box->parentWidget() != nullptr) box->setHidden(choices.size() == 1);
    });
    console.on_snapshot(box, [box, &console] { box->setEnabled(!console.holds_devices()); });
    return box;
}

}  // namespace

QWidget* make_camera_choice(ConsoleModel& console) {
    return make_choice(console, "Camera", &Settings::cameras, &DevicePair::camera);
}

QWidget* make_output_choice(ConsoleModel& console) {
    return make_choice(console, "Output", &Settings::outputs, &DevicePair::output);
}

QWidget* make_device_choices(ConsoleModel& console) {
    auto* both = new QWidget;
    both->setLayout(row_of({make_camera_choice(console), make_output_choice(console)}));
    both->layout()->setSpacing(3);
    return both;
}

std::string camera_number(const ConsoleModel& console) {
    return console.show().settings.cameras.size() > 1 ? text(' ', console.snapshot().devices.camera + 1) : "";
}

std::string output_number(const ConsoleModel& console) {
    return console.show().settings.outputs.size() > 1 ? text(' ', console.snapshot().devices.output + 1) : "";
}

QWidget* make_device_form(ConsoleModel& console, std::vector<std::string> paths) {
    return new Form(console, [&console, paths = std::move(paths)](Show& show) {
        std::vector<Control> controls(paths.size());
        std::ranges::transform(paths, controls.begin(),
                               [&](const std::string& path) { return control_at(show, console.chosen_path(path)); });
        return controls;
    });
}

std::size_t device_with(const ConsoleModel& console, AreaKind kind) {
    return kind == AreaKind::keep_out ? console.devices().output : console.devices().camera;
}

}  // namespace followspot
