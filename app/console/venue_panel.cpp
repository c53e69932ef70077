// The show's cameras and outputs: a plan of them, and the settings of the one that is chosen.

#include <QComboBox>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/venue_dialog.h"
#include "app/console/venue_plan.h"
#include "app/console/widgets.h"
#include "show/devices.h"
#include "world/venue.h"

namespace followspot {
namespace {

/// Its values are the starts of the devices' paths, such as "cameras.2.".
Choices device_choices(const Settings& settings) {
    Choices choices;
    for (std::size_t number = 1; number <= settings.cameras.size(); ++number)
        choices.emplace_back(text("Camera ", number), text("cameras.", number, '.'));
    for (std::size_t number = 1; number <= settings.outputs.size(); ++number)
        choices.emplace_back(text("Output ", number), text("outputs.", number, '.'));
    return choices;
}

std::string chosen_device(const ConsoleModel& console, bool is_camera) {
    const DevicePair devices = console.devices();
    return is_camera ? text("cameras.", devices.camera + 1, '.') : text("outputs.", devices.output + 1, '.');
}

std::vector<Control> controls_of(Show& show, const std::string& device) {
    using Keys = std::vector<const char*>;
    const Keys keys = device == "cameras.1." ? Keys{"source", "size", "rate", "exposure", "gain", "ignore"}
                      : device.starts_with("cam")
                          ? Keys{"source", "size", "rate", "exposure", "gain", "ignore", "calibration"}
                          : Keys{"display", "size",       "rate",        "calibration", "area",      "blend",
                                 "gamma",   "brightness", "black_level", "keep_out",    "video_out", "matte"};
    std::vector<Control> controls;
    controls.reserve(keys.size());
    for (const char* key : keys) controls.push_back(control_at(show, device + key));
    return controls;
}

}  // namespace

QWidget* make_venue_panel(ConsoleModel& console) {
    QComboBox* devices = combo_box("Device");
    // The list is on the console's chosen camera, or else on its chosen output.
    const auto is_on_camera = std::make_shared<bool>(true);
    const auto choose = [=, &console](bool is_camera, std::size_t index) {
        *is_on_camera = is_camera;
        DevicePair pair = console.devices();
        (is_camera ? pair.camera : pair.output) = index;
        console.choose(pair);
    };
    auto* form = new Form(
        console, [=, &console](Show& show) { return controls_of(show, chosen_device(console, *is_on_camera)); });
    QObject::connect(devices, &QComboBox::activated, form, [=, &console](int place) {
        const auto index = static_cast<std::size_t>(place), cameras = console.show().settings.cameras.size();
        index < cameras ? choose(true, index) : choose(false, index - cameras);
    });
    const auto add = [&console, choose](const std::string& kind, auto list, std::size_t most) {
        return button(qtext("Add ", kind), qtext("Adds one more ", kind, " to the show"), [=, &console] {
            const bool added = console.edit("the new " + kind, [&](Show& show) {
                auto& all = show.settings.*list;
                if (all.size() == most) fail("a show has at most ", most, ' ', kind, 's');
                all.emplace_back();
            });
            if (added) choose(kind == "camera", (console.show().settings.*list).size() - 1);
        });
    };
    QPushButton* remove = button("Remove", "Takes the chosen device out of the show", [&console, devices] {
        console.edit("removing a device", [&](Show& show) {
            std::vector<CameraSettings>& cameras = show.settings.cameras;
            std::vector<OutputSettings>& outputs = show.settings.outputs;
            const long place = devices->currentIndex();
            if ((place < std::ssize(cameras) ? cameras.size() : outputs.size()) == 1)
                fail("a show needs at least one camera and one output");
            if (place < std::ssize(cameras)) {
                cameras.erase(cameras.begin() + place);
            } else {
                outputs.erase(outputs.begin() + (place - std::ssize(cameras)));
            }
        });
    });
    console.on_show(devices, [=, &console] {
        show_choices(devices, device_choices(console.show().settings), {"", chosen_device(console, *is_on_camera)});
    });
    auto* buttons = new QWidget;
    buttons->setLayout(row_of(
        {add("camera", &Settings::cameras, max_cameras), add("output", &Settings::outputs, max_outputs), remove}));
    buttons->layout()->setContentsMargins({});
    return column_of({make_venue_plan(console), make_venue_calibration_button(console),
                      plain_label("Devices", "heading"), buttons, devices, form, plain_label("Surfaces", "heading"),
                      new Form(console, {"venue.surfaces"})});
}

}  // namespace followspot
