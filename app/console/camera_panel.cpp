#include <QComboBox>
#include <QTimer>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "media/camera_list.h"
#include "sim/scene.h"

namespace followspot {
namespace {

using Cameras = std::shared_ptr<std::vector<CameraInfo>>;

/// Null if the source is none of them.
const CameraInfo* camera_of(const Cameras& cameras, const std::string& source) {
    const auto found = std::ranges::find_if(*cameras, [&](const CameraInfo& camera) {
        return !source.empty() && (source == camera.by_serial || source == camera.by_port || source == camera.device);
    });
    return found == cameras->end() ? nullptr : &*found;
}

void look_for_cameras(ConsoleModel& console, QWidget* owner, const Cameras& cameras) {
    in_background(owner, [=, &console]() -> std::function<void()> {
        std::vector<CameraInfo> found;
        console.attempt([&] { found = list_cameras(); });
        return [=, &console] {
            *cameras = found;
            console.announce();
        };
    });
}

QWidget* make_device_list(ConsoleModel& console, const Cameras& cameras) {
    QComboBox* list = combo_box("Device");
    set_help(list, "The cameras that are plugged in, by serial number or port");
    console.on_show(list, [=, &console] {
        Choices choices{{"The simulated stage", simulated_source}};
        for (const CameraInfo& camera : *cameras)
            choices.emplace_back(camera.name + (camera.problem.empty() ? "" : ": " + camera.problem), camera.identity);
        const std::string& source = console.show().settings.cameras[0].source;
        const CameraInfo* camera = camera_of(cameras, source);
        show_choices(list, choices, {"The source below", camera != nullptr ? camera->identity : source});
    });
    QObject::connect(list, &QComboBox::activated, list, [=, &console] {
        console.edit("the camera", [&](Show& show) {
            const std::string source = list->currentData().toString().toStdString();
            // What was measured on the simulated stage says nothing of a real one.
            if ((std::exchange(show.settings.cameras[0].source, source) == simulated_source) !=
                (source == simulated_source))
                show.settings.outputs[0].calibration.clear();
        });
    });
    look_for_cameras(console, list, cameras);
    auto* row = new QWidget;
    row->setLayout(row_of({list, button("Search", "Look for cameras again",
                                        [=, &console] { look_for_cameras(console, list, cameras); })}));
    return row;
}

QWidget* make_mode_list(ConsoleModel& console, const Cameras& cameras) {
    QComboBox* list = combo_box("Mode");
    set_help(list, "The camera's modes. With a faster one the light follows more closely.");
    console.on_show(list, [=, &console] {
        const Settings& settings = console.show().settings;
        const CameraInfo* camera = camera_of(cameras, settings.cameras[0].source);
        list->setHidden(camera == nullptr);
        if (camera == nullptr) return;
        const auto spelt = [](Size size) { return text(size.width, "x", size.height); };
        Choices choices;
        for (const CameraMode& mode : camera->modes)
            choices.emplace_back(text(spelt(mode.size), " at ", fixed(mode.fps(), 0), " FPS"), spelt(mode.size));
        show_choices(list, choices, {"At least " + spelt(settings.cameras[0].size), spelt(settings.cameras[0].size)});
    });
    QObject::connect(list, &QComboBox::activated, list,
                     [=, &console] { console.set("camera.size", list->currentData().toString().toStdString()); });
    return list;
}

/// The stage has its own, and a camera those that it offers, with their ranges.
std::vector<Control> source_controls(Show& show, const Cameras& cameras) {
    std::vector<Control> controls{control_at(show, "camera.source")};
    if (show.settings.cameras[0].is_simulated()) {
        Parameter& scene = controls.emplace_back(control_at(show, "sim.scene")).parameter;
        scene.kind = Parameter::Kind::choice;
        scene.choices = items_of(scene_names, '|');
        if (std::ranges::count(scene.choices, show.settings.scene) == 0) scene.choices.push_back(show.settings.scene);
        for (const char* path : {"sim.delay_ms", "sim.infrared"}) controls.push_back(control_at(show, path));
    }
    const CameraInfo* camera = camera_of(cameras, show.settings.cameras[0].source);
    for (const char* key : {"exposure", "gain", "focus", "white_balance"}) {
        Control control = control_at(show, text("camera.", key));
        if (camera == nullptr) {
            if (show.settings.cameras[0].source.starts_with(camera_prefix) ||
                show.settings.cameras[0].source.starts_with("/dev/"))
                controls.push_back(control);
        } else if (const auto offered = std::ranges::find(camera->controls, key, &ControlInfo::key);
                   offered != camera->controls.end()) {
            control.parameter.highest = offered->range.highest;
            control.parameter.help +=
                text(". This camera's range is ", offered->range.lowest, " to ", offered->range.highest);
            controls.push_back(control);
        }
    }
    return controls;
}

}  // namespace

QWidget* make_camera_panel(ConsoleModel& console) {
    const Cameras cameras = std::make_shared<std::vector<CameraInfo>>();
    QLabel* state = plain_label();
    state->setObjectName("Camera state");
    console.on_snapshot(state, [state, &console] { show_health(*state, camera_health(console.snapshot())); });
    return column_of({make_device_list(console, cameras), make_mode_list(console, cameras), state,
                      new Form(console, [cameras](Show& show) { return source_controls(show, cameras); }),
                      plain_label("The image", "heading"),
                      new Form(console, {"camera.rotate", "camera.mirror", "camera.crop", "camera.ignore"})});
}

}  // namespace followspot
