#include <QFileInfo>
#include <QListWidget>
#include <QMenu>
#include <QTabWidget>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"
#include "show/effect.h"

namespace followspot {
namespace {

Look& shown_look(Show& show) {
    return show.looks[show.current_look()];
}

QListWidget* list_named(const char* name, const char* help, int rows) {
    auto* list = new QListWidget;
    list->setObjectName(name);
    list->setAccessibleName(name);
    set_help(list, help);
    list->setFixedHeight(rows * list->fontMetrics().height() + 6);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return list;
}

/// Keeps the items that there are, since one of them may be under the mouse.
void show_rows(QListWidget* list, const QStringList& rows, int current) {
    const QSignalBlocker quiet(list);
    while (list->count() > rows.size()) delete list->takeItem(list->count() - 1);
    while (list->count() < rows.size()) list->addItem(QString());
    for (int row = 0; row < rows.size(); ++row) list->item(row)->setText(rows[row]);
    if (list->currentRow() != current) list->setCurrentRow(current);
}

QHBoxLayout* heading_with(const char* heading, std::initializer_list<QPushButton*> buttons) {
    QHBoxLayout* row = row_of({plain_label(heading, "heading"), nullptr});
    row->setSpacing(3);
    for (QPushButton* one : buttons) {
        set_role(one, "small");
        one->setObjectName(QString(heading) + " " + one->objectName());
        row->addWidget(one);
    }
    return row;
}

void add_look(ConsoleModel& console, Look look) {
    console.edit("a new look", [&](Show& show) {
        if (show.looks.size() == max_looks) fail("the limit is ", max_looks, " looks");
        const std::string stem = look.name.substr(0, look.name.find_last_not_of("0123456789 ") + 1);
        for (int number = 2; std::ranges::count(show.looks, look.name, &Look::name) > 0; ++number)
            look.name = text(stem, " ", number);
        show.looks.insert(show.looks.begin() + static_cast<long>(show.current_look()) + 1, look);
        show.settings.look = look.name;
    });
}

void remove_look(Show& show) {
    if (show.looks.size() == 1) fail("a show needs at least one look");
    const auto place = static_cast<long>(show.current_look());
    if (show.settings.idle_look == shown_look(show).name) show.settings.idle_look.clear();
    show.looks.erase(show.looks.begin() + place);
    show.go_to_cue(place);
}

/// False at the end of the list.
template <typename Item>
bool shift(std::vector<Item>& items, long place, int step) {
    if (std::min(place, place + step) < 0 || std::max(place, place + step) >= std::ssize(items)) return false;
    std::swap(items[place], items[place + step]);
    return true;
}

QHBoxLayout* look_buttons(ConsoleModel& console) {
    QPushButton* add = button("Add", "Add a look after this one", [] {});
    auto* menu = new QMenu(add);
    menu->addAction("A copy of this one", add,
                    [&console] { add_look(console, console.show().looks[console.show().current_look()]); });
    menu->addAction("An empty one", add, [&console] { add_look(console, {.name = "look"}); });
    menu->addSeparator();
    for (const Look& look : built_in_looks())
        menu->addAction(qtext(look.name), add, [&console, look] { add_look(console, look); });
    QObject::connect(add, &QPushButton::clicked, menu,
                     [=] { menu->popup(add->mapToGlobal(add->rect().bottomLeft())); });
    const auto move = [&console](int step) {
        console.edit("the order of the cues", [&](Show& show) {
            show.settings.look = shown_look(show).name;
            shift(show.looks, static_cast<long>(show.current_look()), step);
        });
    };
    return heading_with(
        "Cues",
        {add, button("Remove", "Remove this look", [&console] { console.edit("removing a look", remove_look); }),
         button("↑", "Make it an earlier cue", [=] { move(-1); }),
         button("↓", "Make it a later cue", [=] { move(1); })});
}

QHBoxLayout* layer_buttons(ConsoleModel& console) {
    const auto on_layers = [&console](const char* what, const std::function<void(std::vector<Layer>&)>& change) {
        return [&console, what, change] { console.edit(what, [&](Show& show) { change(shown_look(show).layers); }); };
    };
    const auto add = on_layers("a new layer", [&console](std::vector<Layer>& layers) {
        if (layers.size() == max_layers) fail("the limit is ", max_layers, " layers");
        console.layer = static_cast<int>(layers.size());
        layers.emplace_back();
    });
    const auto remove = on_layers("removing a layer", [&console](std::vector<Layer>& layers) {
        if (!layers.empty()) layers.erase(layers.begin() + console.layer);
    });
    const auto move = [&](int step) {
        return on_layers("the order of the layers", [&console, step](std::vector<Layer>& layers) {
            console.layer += shift(layers, console.layer, step) ? step : 0;
        });
    };
    return heading_with("Layers",
                        {button("Add", "Add a layer on top", add), button("Remove", "Remove this layer", remove),
                         button("↑", "Move this layer up", move(1)), button("↓", "Move this layer down", move(-1))});
}

/// The top layer comes first, as in a picture editor.
QWidget* make_layer_list(ConsoleModel& console) {
    QListWidget* list = list_named("Layers", "The layers of this look, the top one first", 4);
    console.on_show(list, [list, &console] {
        QStringList rows;
        for (const Layer& layer : console.show().looks[console.show().current_look()].layers) {
            const std::string file = std::filesystem::path(layer.file).filename();
            rows.prepend(qtext(rows.size() + 1, "   ", file.empty() ? layer.content : file, " on ", layer.shape,
                               layer.classes.empty() ? "" : " of " + layer.classes, layer.enabled ? "" : " (off)"));
        }
        show_rows(list, rows, static_cast<int>(rows.size()) - 1 - console.layer);
    });
    QObject::connect(list, &QListWidget::currentRowChanged, list, [list, &console](int row) {
        console.layer = list->count() - 1 - row;
        console.announce();
    });
    return list;
}

bool is_about_content(const Layer& layer, const std::string& key) {
    const bool has_file = effect_named(layer.content).reads_file();
    return key == "content" || key == "blend" || key == "opacity" || key == "enabled" || (key == "file" && has_file);
}

Form* layer_form(ConsoleModel& console, bool content) {
    auto* form = new Form(console, [&console, content](Show& show) {
        std::vector<Control> controls;
        if (console.layer >= std::ssize(shown_look(show).layers)) return controls;
        Layer& layer = shown_look(show).layers[console.layer];
        for (const Member<Layer>& member : layer_fields()) {
            if (content ? is_about_content(layer, member.name)
                        : member.name != "file" && !is_about_content(layer, member.name))
                controls.push_back(layer_control(layer, member.name));
        }
        for (const Parameter& parameter :
             content ? parameters_of(layer, console.shader_inputs()) : std::vector<Parameter>())
            controls.push_back(content_control(layer, parameter));
        return controls;
    });
    // A shader's inputs are known once it has been loaded, and change when it is saved.
    console.on_snapshot(form, [form, content, &console] {
        const std::vector<Layer>& layers = console.show().looks[console.show().current_look()].layers;
        if (content && console.layer < std::ssize(layers) && layers[console.layer].content == "shader") form->follow();
    });
    return form;
}

Form* look_form(ConsoleModel& console) {
    return new Form(console, [](Show& show) {
        std::vector<Control> controls;
        for (const Member<Look>& member : look_fields())
            controls.push_back(look_control(show, shown_look(show), member.name));
        for (const char* path : {"master.idle_look", "master.idle_after_s"}) controls.push_back(control_at(show, path));
        return controls;
    });
}

}  // namespace

QWidget* make_cue_list(ConsoleModel& console) {
    QListWidget* list = list_named("Cues", "Choose a look to fade to it", 7);
    console.on_show(list, [list, &console] {
        QStringList rows;
        for (const Look& look : console.show().looks)
            rows << qtext(rows.size() + 1, "   ", look.name,
                          look.name == console.show().settings.idle_look ? " (idle)" : "");
        show_rows(list, rows, static_cast<int>(console.show().current_look()));
    });
    QObject::connect(list, &QListWidget::currentRowChanged, list, [&console](int row) { console.go_to_cue(row); });
    return list;
}

void add_file_layer(ConsoleModel& console, const std::string& file, const std::string& classes) {
    const QString ending = QFileInfo(qtext(file)).suffix().toLower();
    const char* content = QStringList{"png", "jpg", "jpeg"}.contains(ending)   ? "image"
                          : QStringList{"fs", "frag", "glsl"}.contains(ending) ? "shader"
                                                                               : "video";
    console.edit("the new layer", [&](Show& show) {
        std::vector<Layer>& layers = show.looks[show.current_look()].layers;
        if (layers.size() == max_layers) fail("the limit is ", max_layers, " layers");
        console.layer = static_cast<int>(layers.size());
        layers.push_back({.classes = classes,
                          .shape = "quad",
                          .feather = 0.02,
                          .content = content,
                          .file = file,
                          .blend = "normal"});
    });
}

QWidget* make_looks_panel(ConsoleModel& console) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName("Parameters");
    tabs->addTab(column_of({layer_form(console, true)}), "Content");
    tabs->addTab(column_of({layer_form(console, false)}), "Shape and objects");
    tabs->addTab(column_of({look_form(console)}), "Look");
    auto* panel = new QWidget;
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins(6, 2, 2, 2);
    column->setSpacing(4);
    column->addLayout(look_buttons(console));
    column->addWidget(make_cue_list(console));
    column->addLayout(layer_buttons(console));
    column->addWidget(make_layer_list(console));
    column->addWidget(tabs, 1);
    return panel;
}

}  // namespace followspot
