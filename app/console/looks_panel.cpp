#include <QFileInfo>
#include <QListWidget>
#include <QMenu>
#include <QTabWidget>
#include <algorithm>

#include "app/console/form.h"
#include "app/console/layer_editors.h"
#include "app/console/panels.h"
#include "app/console/thumbnails.h"
#include "app/console/widgets.h"
#include "engine/layer_needs.h"
#include "media/codec/clip_files.h"
#include "media/content/sound_device.h"
#include "show/effect.h"

namespace followspot {
namespace {

enum class Tab { content, shape, objects };

/// `change` returns the layer to select.
void edit_layers(ConsoleModel& console, const char* what,
                 const std::function<std::size_t(std::vector<Layer>&)>& change) {
    std::size_t chosen = 0;
    if (console.edit(what, [&](Show& show) { chosen = change(show.looks[console.selected_cue()].layers); }))
        console.select(console.selected_cue(), chosen);
}

void add_layer(ConsoleModel& console, const Layer& layer) {
    edit_layers(console, "the new layer", [&](std::vector<Layer>& layers) {
        if (layers.size() == max_layers) fail("the limit is ", max_layers, " layers");
        layers.push_back(layer);
        return layers.size() - 1;
    });
}

void offer_layers(ConsoleModel& console, QWidget& under) {
    auto* menu = new QMenu(&under);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("A video, a picture or a shader...", &under, [&] {
        ask_for_file(&under, "Choose what to project", "Any file (*)", console.document().file().parent_path(),
                     [&console](const std::string& file) { add_file_layer(console, file); });
    });
    if (const Layer* selected = console.layer_in(console.show()))
        menu->addAction("A copy of this layer", &under, [&console, copy = *selected] { add_layer(console, copy); });
    menu->addSeparator();
    for (const Effect& effect : effects()) {
        if (!effect.reads_file())
            menu->addAction(qtext(effect.name), &under,
                            [&] { add_layer(console, {.content = std::string(effect.name)}); });
    }
    menu->popup(under.mapToGlobal(under.rect().bottomLeft()));
}

QHBoxLayout* layer_buttons(ConsoleModel& console) {
    QPushButton* add = button("Add...", "Add a layer on top", [] {});
    QObject::connect(add, &QPushButton::clicked, add, [add, &console] { offer_layers(console, *add); });
    const auto remove = [&console] {
        edit_layers(console, "removing a layer", [&](std::vector<Layer>& layers) {
            if (!layers.empty()) layers.erase(layers.begin() + static_cast<long>(console.selected_layer()));
            return console.selected_layer();
        });
    };
    const auto move = [&console](bool up) {
        edit_layers(console, "the order of the layers", [&](std::vector<Layer>& layers) {
            const std::size_t from = console.selected_layer();
            if (up ? from + 1 >= layers.size() : from == 0) return from;
            const std::size_t to = up ? from + 1 : from - 1;
            std::swap(layers[from], layers[to]);
            return to;
        });
    };
    QHBoxLayout* row = row_of({plain_label("Layers", "heading"), nullptr});
    row->setSpacing(3);
    for (QPushButton* one :
         {add, button("Remove", "Remove this layer", remove), button("↑", "Move this layer up", [=] { move(true); }),
          button("↓", "Move this layer down", [=] { move(false); })}) {
        set_role(one, "small");
        one->setObjectName("Layers " + one->objectName());
        row->addWidget(one);
    }
    return row;
}

std::string summary_of(const Layer& layer) {
    const std::string file =
        effect_named(layer.content).reads_file() ? std::filesystem::path(layer.file).filename() : "";
    const std::string& whom = layer.performers.empty() ? layer.classes : layer.performers;
    return text(layer.name.empty() ? "" : layer.name + ": ", file.empty() ? layer.content : file, " on ", layer.shape,
                whom.empty() ? "" : " of " + whom, layer.persist ? ", persists" : "");
}

/// The top layer comes first, as in a picture editor.
QWidget* make_layer_list(ConsoleModel& console) {
    auto* list = new QListWidget;
    const int line = list->fontMetrics().height();
    list->setObjectName("Layers");
    list->setAccessibleName("Layers");
    set_help(list, "The layers of the selected cue, the top one first. Untick one to hide it");
    list->setIconSize({12 * line / 5, 4 * line / 3});
    list->setMinimumHeight(5 * line);
    list->setMaximumHeight(12 * line);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // It keeps the items that there are, since one of them may be under the mouse.
    const auto fill = [list, &console] {
        const std::vector<Layer>& layers = console.show().looks[console.selected_cue()].layers;
        const int count = static_cast<int>(layers.size());
        const QSignalBlocker quiet(list);
        while (list->count() > count) delete list->takeItem(list->count() - 1);
        while (list->count() < count) list->addItem(QString());
        for (int row = 0; row < count; ++row) {
            const Layer& layer = layers[count - 1 - row];
            QListWidgetItem& item = *list->item(row);
            item.setText(qtext(count - row, "  ", summary_of(layer)));
            item.setIcon(QPixmap::fromImage(console.thumbnails().of(layer)));
            item.setCheckState(layer.enabled ? Qt::Checked : Qt::Unchecked);
        }
        list->setCurrentRow(count - 1 - static_cast<int>(console.selected_layer()));
    };
    console.on_show(list, fill);
    console.on_snapshot(list, [=, &console, shown = std::uint64_t{0}]() mutable {
        if (std::exchange(shown, console.thumbnails().revision()) != console.thumbnails().revision()) fill();
    });
    QObject::connect(list, &QListWidget::currentRowChanged, list,
                     [list, &console](int row) { console.select(console.selected_cue(), list->count() - 1 - row); });
    QObject::connect(list, &QListWidget::itemChanged, list, [list, &console](QListWidgetItem* item) {
        edit_layers(console, "hiding or showing a layer", [&](std::vector<Layer>& layers) {
            const auto place = static_cast<std::size_t>(list->count() - 1 - list->row(item));
            layers.at(place).enabled = item->checkState() == Qt::Checked;
            return place;
        });
    });
    return list;
}

Tab tab_of(std::string_view key) {
    constexpr std::array<std::string_view, 5> objects{"classes", "performers", "zone", "min_size", "max_size"};
    constexpr std::array<std::string_view, 6> content{"content", "file", "blend", "opacity", "name", "persist"};
    return is_among(key, objects) ? Tab::objects : is_among(key, content) ? Tab::content : Tab::shape;
}

Form* layer_form(ConsoleModel& console, Tab tab) {
    const auto controls = [&console, tab](Show& show) {
        std::vector<Control> found, last;
        Layer* layer = console.layer_in(show);
        if (layer == nullptr) return found;
        for (const Member<Layer>& member : layer_fields()) {
            if (member.name != "enabled" && tab_of(member.name) == tab)
                (member.name == "name" || member.name == "persist" ? last : found)
                    .push_back(layer_control(*layer, member.name));
        }
        for (const Parameter& parameter :
             tab == Tab::content ? parameters_of(*layer, console.shader_inputs()) : std::vector<Parameter>())
            found.push_back(content_control(*layer, parameter));
        found.insert(found.end(), last.begin(), last.end());
        return found;
    };
    auto* form = tab == Tab::content
                     ? new Form(console, controls)
                     : new Form(console, controls, std::bind_front(make_layer_editor, std::ref(console)));
    form->is_of_layer = true;
    form->follow();
    if (tab != Tab::content) return form;
    // A shader's inputs change when it is saved.
    console.on_snapshot(form, [form, &console] {
        if (const Layer* layer = console.layer_in(console.show()); layer != nullptr && layer->content == "shader")
            form->follow();
    });
    return form;
}

Form* sound_form(ConsoleModel& console) {
    const auto devices = std::make_shared<std::vector<std::string>>();
    auto* form = new Form(console, [devices](Show& show) {
        Control control = control_at(show, "output.sound_device");
        Parameter& device = control.parameter;
        device.kind = Parameter::Kind::choice;
        device.choices = {""};
        device.choices.insert(device.choices.end(), devices->begin(), devices->end());
        if (std::ranges::count(device.choices, value_text(control.value)) == 0)
            device.choices.push_back(value_text(control.value));
        return std::vector{control};
    });
    in_background(form, [=, &console]() -> std::function<void()> {
        std::vector<std::string> found;
        console.attempt([&] { found = names_of(sound_devices()); });
        return [=] {
            *devices = found;
            form->follow();
        };
    });
    return form;
}

QWidget* cue_settings(ConsoleModel& console) {
    auto* own = new Form(console, [&console](Show& show) {
        std::vector<Control> controls;
        for (const Member<Look>& member : look_fields())
            controls.push_back(look_control(show, show.looks[console.selected_cue()], member.name));
        return controls;
    });
    return column_of({own, plain_label("The whole show", "heading"),
                      new Form(console, {"master.fade_out_s", "master.idle_look", "master.idle_after_s"}),
                      sound_form(console)});
}

/// Said while the cue is being made, and not only once it is on stage.
QWidget* make_needs_label(ConsoleModel& console) {
    QLabel* needs = plain_label({}, "doubtful");
    needs->setObjectName("Layer needs");
    needs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    console.on_snapshot(needs, [needs, &console] {
        const std::vector<ObserverReport>& reports = console.snapshot().camera().observers;
        const Layer* layer = console.layer_in(console.show());
        std::string words =
            layer == nullptr ? "This cue is empty. Add a layer, or drop a video, a picture or a shader on the window."
                             : "";
        if (layer != nullptr && !reports.front().name.empty()) {
            const std::string need =
                unmet_need({.layers = {*layer}}, std::vector<ObserverStatus>(reports.begin(), reports.end()));
            if (const std::size_t cause = need.find("it needs"); cause != std::string::npos)
                words = text(as_sentence(qtext(need.substr(cause, need.find(';', cause) - cause))).toStdString(),
                             ". In the Model panel, choose outlines or limbs under What to light, and press Download.");
        }
        needs->setText(qtext(words));
        needs->setHidden(words.empty());
    });
    return needs;
}

}  // namespace

void add_file_layer(ConsoleModel& console, const std::string& file, const std::string& classes) {
    const QString ending = QFileInfo(qtext(file)).suffix().toLower();
    const char* content = is_still_file(file)                                  ? "image"
                          : QStringList{"fs", "frag", "glsl"}.contains(ending) ? "shader"
                                                                               : "video";
    add_layer(
        console,
        {.classes = classes, .shape = "quad", .feather = 0.02, .content = content, .file = file, .blend = "normal"});
}

QWidget* make_looks_panel(ConsoleModel& console) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName("Parameters");
    tabs->addTab(column_of({make_needs_label(console), layer_form(console, Tab::content)}), "Content");
    tabs->addTab(column_of({make_needs_label(console), layer_form(console, Tab::shape)}), "Shape");
    tabs->addTab(column_of({layer_form(console, Tab::objects)}), "Objects");
    tabs->addTab(cue_settings(console), "Cue");
    auto* panel = new QWidget;
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins(6, 2, 2, 2);
    column->setSpacing(4);
    column->addLayout(layer_buttons(console));
    column->addWidget(make_layer_list(console), 1);
    column->addWidget(tabs, 3);
    return panel;
}

}  // namespace followspot
