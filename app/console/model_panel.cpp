#include <QComboBox>
#include <QFormLayout>
#include <QProgressBar>

#include "app/console/device_choice.h"
#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/prop_edits.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "detect/store/model_store.h"
#include "engine/observer_table.h"
#include "show/devices.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

/// Shared with the thread that downloads.
struct Transfer {
    std::atomic<int> percent = 0;
    std::atomic<bool> cancelled = false;
};

/// Something to light, and the models that it takes. The first gives any masks. A prop takes none.
struct Purpose {
    std::string label;
    std::vector<std::string> models;
};

std::vector<Purpose> purposes() {
    std::vector<Purpose> all{{"Outlines of people", {"yolo11n-seg"}},
                             {"Limbs", {"yolo11n-pose"}},
                             {"Outlines and limbs", {"yolo11n-seg", "yolo11n-pose"}},
                             {"People or everyday things, as spots", {"yolox_nano"}},
                             {"A prop: a board, a book, a hat", {}}};
    for (const KnownModel& model : known_models()) all.push_back({std::string(model.name), {std::string(model.name)}});
    return all;
}

void use_models(ConsoleModel& console, const std::vector<std::string>& models) {
    console.edit("the model", [&](Show& show) {
        if (show.settings.model != models.front()) choose_model(show.settings, models.front());
        for (std::size_t camera = 0; camera < show.settings.cameras.size(); ++camera) {
            // Other observers stay, but for those that an earlier choice here has added.
            std::vector<std::string> others = items_of(show.settings.cameras[camera].observers);
            std::erase_if(others, find_known_model);
            others.insert(others.end(), models.begin() + 1, models.end());
            std::string listed;
            for (const std::string& name : others) listed += (listed.empty() ? "" : ", ") + name;
            control_at(show, device_path("camera.observers", camera)).assign(listed);
        }
    });
}

QWidget* make_downloader(ConsoleModel& console) {
    QComboBox* models = combo_box("What to light");
    for (const Purpose& purpose : purposes()) models->addItem(qtext(purpose.label));
    QLabel* about_it = plain_label({}, "faint");
    QPushButton* start = button("Download", "Download this model if necessary, and use it", [] {});
    QPushButton* teach =
        button("Teach...", "Click the prop's corners in the camera's picture, and name it", [=, &console] {
            open_teach_dialog(console, models, {}, [&console] {
                // It would also light whatever looks like a card or a ball.
                if (console.show().settings.model == built_in_name) choose_model(console, no_observer);
            });
        });
    const auto describe = [=, all = purposes()](int index) {
        const bool is_prop = all[index].models.empty();
        QStringList lines;
        if (is_prop)
            lines << "A prop needs no model: show it to the camera and mark it. For tags, see the Props panel.";
        for (const std::string& name : all[index].models) {
            const KnownModel& model = *find_known_model(name);
            lines << qtext(name, " finds ", model.finds, ". About ", model.size_mb, " MB. Licence: ", model.licence);
        }
        about_it->setText(lines.join("\n"));
        start->setHidden(is_prop);
        teach->setHidden(!is_prop);
    };
    QObject::connect(models, &QComboBox::currentIndexChanged, about_it, describe);

    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    bar->hide();
    const auto transfer = std::make_shared<Transfer>();
    QObject::connect(start, &QPushButton::clicked, bar, [=, &console] {
        const std::vector<std::string> names = purposes()[models->currentIndex()].models;
        transfer->cancelled = !bar->isHidden();
        if (transfer->cancelled) return;
        transfer->percent = 0;
        bar->show();
        start->setText("Cancel");
        in_background(bar, [=, &console]() -> std::function<void()> {
            const bool fetched = console.attempt([&] {
                for (const std::string& name : names) {
                    if (std::error_code unreadable; exists(model_folder() / (name + ".onnx"), unreadable)) continue;
                    fetch_model(name, model_folder(), [&](std::int64_t bytes, std::int64_t total) {
                        if (transfer->cancelled) fail("the download of ", name, " was cancelled");
                        transfer->percent = static_cast<int>(total > 0 ? 100 * bytes / total : 0);
                    });
                }
            });
            return [=, &console] {
                bar->hide();
                start->setText("Download");
                if (fetched) use_models(console, names);
            };
        });
    });
    QObject::connect(bar, &QObject::destroyed, [transfer] { transfer->cancelled = true; });
    console.on_snapshot(bar, [=] { bar->setValue(transfer->percent); });

    auto* downloader = new QWidget;
    auto* column = new QVBoxLayout(downloader);
    column->setContentsMargins({});
    column->addLayout(row_of({models, start, teach}));
    column->addWidget(bar);
    column->addWidget(about_it);
    describe(0);
    return downloader;
}

QWidget* make_chooser(ConsoleModel& console) {
    QComboBox* models = combo_box("Model");
    set_help(models, "What finds the objects. You can also drop a model's file on the window.");
    console.on_show(models, [models, &console] {
        const std::string& model = console.show().settings.model;
        Choices choices;
        for (const ObserverType* type : observer_types()) {
            if (!type->label.empty()) choices.emplace_back(type->label, type->name);
        }
        show_choices(models, choices, {std::filesystem::path(model).filename(), model});
    });
    QObject::connect(models, &QComboBox::activated, models,
                     [=, &console] { choose_model(console, models->currentData().toString().toStdString()); });
    auto* chooser = new QWidget;
    chooser->setLayout(row_of({models, button("Open...", "Use an ONNX or Darknet model", [=, &console] {
                                   ask_for_file(models, "Open a model", "YOLO models (*.onnx *.cfg *.weights)", {},
                                                [&console](const std::string& file) { choose_model(console, file); });
                               })}));
    return chooser;
}

/// Adds one of the model's classes to those that are lit.
QWidget* make_class_picker(ConsoleModel& console) {
    QComboBox* classes = combo_box("Add a class");
    classes->setPlaceholderText("Add a class to light");
    console.on_snapshot(classes, [classes, &console, shown = ClassNames()]() mutable {
        const ClassNames& names = console.snapshot().status.world->class_names;
        if (std::exchange(shown, names) == names) return;
        classes->clear();
        for (const std::string& name : *names) classes->addItem(qtext(name));
    });
    QObject::connect(classes, &QComboBox::activated, classes, [classes, &console] {
        const std::string listed = console.show().settings.classes, name = classes->currentText().toStdString();
        if (std::ranges::count(items_of(listed), name) == 0)
            console.set("track.classes", listed.empty() ? name : listed + ", " + name);
        classes->setCurrentIndex(-1);
    });
    return classes;
}

}  // namespace

void choose_model(ConsoleModel& console, const std::string& model) {
    console.edit("the model", [&](Show& show) {
        if (show.settings.model != model) choose_model(show.settings, model);
    });
}

QWidget* make_model_panel(ConsoleModel& console) {
    QLabel* state = plain_label({}, "faint");
    state->setObjectName("Model in use");
    console.on_snapshot(state, [state, &console] {
        std::string lines;
        for (const ObserverReport& observer : console.snapshot().camera().observers) {
            if (observer.name.empty() || (follows_props(observer.name) && observer.class_names->empty())) continue;
            lines += text(lines.empty() ? "" : "\n", observer.name, " runs on ", observer.on_gpu ? "CUDA" : "the CPU",
                          observer.reason.empty() && observer.input_problem.empty() ? "" : ": ", observer.reason,
                          observer.input_problem);
        }
        state->setText(console.snapshot().is_loading_model() || lines.empty() ? "Loading..." : qtext(lines));
    });
    return column_of({make_chooser(console), state, plain_label("What to light", "heading"), make_downloader(console),
                      plain_label("Detection", "heading"),
                      new Form(console, {"detect.threshold", "model.backend", "track.classes"}),
                      make_class_picker(console),
                      advanced(make_device_form(
                          console, {"camera.observers", "detect.iou", "detect.max", "detect.blob_level",
                                    "model.precision", "model.cuda_device", "model.size", "model.resize",
                                    "model.channel_order", "model.pixel_range", "model.weights", "model.names"}))});
}

}  // namespace followspot
