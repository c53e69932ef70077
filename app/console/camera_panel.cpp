#include <QComboBox>
#include <QTimer>

#include "app/console/device_choice.h"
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
        const std::string& source = console.camera_in(console.show()).source;
        const CameraInfo* camera = camera_of(cameras, source);
        show_choices(list, choices, {"The source below", camera != nullptr ? camera->identity : source});
    });
    QObject::connect(list, &QComboBox::activated, list, [=, &console] {
        console.edit("the camera", [&](Show& show) {
            const std::string source = list->currentData().toString().toStdString();
            if (source != console.camera_in(show).source) {
                // Another camera may not have them.
                console.camera_in(show).rate_hz = 0;
                console.camera_in(show).format = CameraSettings().format;
            }
            // What was measured on the simulated stage says nothing of a real one.
            if ((std::exchange(console.camera_in(show).source, source) == simulated_source) !=
                (source == simulated_source))
                (console.devices().camera > 0 ? console.camera_in(show).calibration
                                              : show.settings.outputs[0].calibration)
                    .clear();
        });
    });
    look_for_cameras(console, list, cameras);
    auto* row = new QWidget;
    row->setLayout(row_of({list, button("Search", "Look for cameras again",
                                        [=, &console] { look_for_cameras(console, list, cameras); })}));
    return row;
}

/// One of the lists that choose a camera's mode. It shows only what this camera offers, and only for a camera.
QWidget* make_mode_list(ConsoleModel& console, const Cameras& cameras, const char* name, const char* help,
                        const std::function<void(QComboBox*, const CameraInfo&, const CameraSettings&)>& fill,
                        const std::function<void(CameraSettings&, const std::string&)>& choose) {
    QComboBox* list = combo_box(name);
    set_help(list, help);
    console.on_show(list, [=, &console] {
        const CameraSettings& settings = console.camera_in(console.show());
        const CameraInfo* camera = camera_of(cameras, settings.source);
        list->setHidden(camera == nullptr);
        if (camera != nullptr) fill(list, *camera, settings);
    });
    QObject::connect(list, &QComboBox::activated, list, [=, &console] {
        console.edit("the camera's mode", [&](Show& show) {
            choose(console.camera_in(show), list->currentData().toString().toStdString());
        });
    });
    return list;
}

std::string spelt(Size size) {
    return text(size.width, "x", size.height);
}

void list_sizes(QComboBox* list, const CameraInfo& camera, const CameraSettings& settings) {
    Choices choices;
    for (const CameraMode& mode : camera.modes)
        choices.emplace_back(text(spelt(mode.size), ", up to ", fixed(mode.fps(), 0), " FPS"), spelt(mode.size));
    show_choices(list, choices, {"At least " + spelt(settings.size), spelt(settings.size)});
}

void list_formats(QComboBox* list, const CameraInfo& camera, const CameraSettings& settings) {
    Choices choices{{"Any format", "auto"}};
    for (const CameraMode& mode : camera.all_modes) {
        const Choices::value_type choice{name_of(mode.kind), name_of(mode.kind)};
        if (std::ranges::count(choices, choice) == 0) choices.push_back(choice);
    }
    show_choices(list, choices, {settings.format, settings.format});
}

void list_rates(QComboBox* list, const CameraInfo& camera, const CameraSettings& settings) {
    Choices choices{{"Fastest", "0"}};
    for (const double rate : rates_of(fitting_modes(camera.all_modes, {settings.size, 0, settings.format})))
        choices.emplace_back(text(rate, " FPS"), text(rate));
    show_choices(list, choices, {text(settings.rate_hz, " FPS"), text(settings.rate_hz)});
}

/// The rates depend on the size and the format, so a change to either goes back to the fastest.
std::vector<QWidget*> make_mode_lists(ConsoleModel& console, const Cameras& cameras) {
    const auto choose_size = [](CameraSettings& camera, const std::string& size) {
        camera.size = {std::stoi(size), std::stoi(size.substr(size.find('x') + 1))};
        camera.rate_hz = 0;
    };
    const auto choose_format = [](CameraSettings& camera, const std::string& format) {
        camera.format = format;
        camera.rate_hz = 0;
    };
    const auto choose_rate = [](CameraSettings& camera, const std::string& rate) {
        camera.rate_hz = parse_number(rate).value_or(0);
    };
    return {make_mode_list(console, cameras, "Mode",
                           "The camera's image sizes. With a faster one the light follows more closely.", list_sizes,
                           choose_size),
            make_mode_list(console, cameras, "Camera format", "The form in which the camera sends its images",
                           list_formats, choose_format),
            make_mode_list(console, cameras, "Camera rate", "The camera's frames a second at this size", list_rates,
                           choose_rate)};
}

/// The stage has its own, and a camera those that it offers, with their ranges.
std::vector<Control> source_controls(const ConsoleModel& console, Show& show, const Cameras& cameras) {
    std::vector<Control> controls{control_at(show, console.chosen_path("camera.source"))};
    if (console.camera_in(show).is_simulated()) {
        Parameter& scene = controls.emplace_back(control_at(show, "sim.scene")).parameter;
        scene.kind = Parameter::Kind::choice;
        scene.choices = items_of(scene_names, '|');
        if (std::ranges::count(scene.choices, show.settings.scene) == 0) scene.choices.push_back(show.settings.scene);
        for (const char* path : {"sim.delay_ms", "sim.infrared"}) controls.push_back(control_at(show, path));
    }
    const CameraInfo* camera = camera_of(cameras, console.camera_in(show).source);
    const std::string& source = console.camera_in(show).source;
    const bool is_unlisted = camera == nullptr && (source.starts_with(camera_prefix) || source.starts_with("/dev/"));
    for (const char* path : {"camera.size", "camera.format", "camera.rate"}) {
        if (is_unlisted) controls.push_back(control_at(show, console.chosen_path(path)));
    }
    for (const char* key : {"exposure", "gain", "focus", "white_balance"}) {
        Control control = control_at(show, console.chosen_path(text("camera.", key)));
        if (camera == nullptr) {
            if (is_unlisted) controls.push_back(control);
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
    const std::vector<QWidget*> mode = make_mode_lists(console, cameras);
    return column_of(
        {make_camera_choice(console), make_device_list(console, cameras), mode[0], mode[1], mode[2], state,
         new Form(console, [cameras, &console](Show& show) { return source_controls(console, show, cameras); }),
         plain_label("The image", "heading"),
         make_device_form(console, {"camera.rotate", "camera.mirror", "camera.crop", "camera.ignore"})});
}

}  // namespace followspot
