#include "app/console/layer_editors.h"

#include <QMenu>
#include <algorithm>

#include "app/console/body_diagram.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "show/areas.h"

namespace followspot {
namespace {

using Send = std::function<void(const Value&)>;

/// One that can be ticked, with the value that the field has after a click on it.
struct Option {
    std::string words;
    bool is_ticked = false;
    std::string toggled;
};
using Options = std::function<std::vector<Option>(const std::string& value)>;

std::vector<Option> name_options(const std::vector<std::string>& names, const std::string& value) {
    std::vector<Option> options;
    for (const std::string& name : names) {
        std::vector<std::string> items = items_of(value);
        const bool is_ticked =
            std::erase_if(items, [&](const std::string& item) { return lower_case(item) == lower_case(name); }) > 0;
        if (!is_ticked) items.push_back(name);
        Option& option = options.emplace_back(Option{name, is_ticked});
        for (const std::string& item : items) option.toggled += (option.toggled.empty() ? "" : ", ") + item;
    }
    return options;
}

std::vector<Option> zone_options(const Show& show, const std::string& value) {
    std::vector<Option> options;
    for (const NamedArea& zone : areas_in(show, AreaKind::zone)) {
        std::vector<NamedArea> own = named_areas_of(value);
        const bool is_ticked = std::erase(own, zone) > 0;
        if (!is_ticked) own.push_back(zone);
        options.push_back(
            {zone.name.empty() ? text("The zone at ", excerpt(areas_text(std::span(&zone.corners, 1)))) : zone.name,
             is_ticked, named_areas_text(own)});
    }
    return options;
}

Editor with_list(ConsoleModel& console, const Editor& line, const Send& send, const Options& options,
                 const char* if_none) {
    const auto value = std::make_shared<std::string>();
    auto* holder = new QWidget;
    QPushButton* choose = button("▾", "Choose from a list", [=, &console] {
        auto* menu = new QMenu(holder);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        console.attempt([&] {
            for (const Option& option : options(*value)) {
                QAction* action =
                    menu->addAction(without_mnemonics(qtext(option.words)), holder, [=] { send(option.toggled); });
                action->setCheckable(true);
                action->setChecked(option.is_ticked);
            }
        });
        if (menu->isEmpty()) menu->addAction(if_none)->setEnabled(false);
        menu->popup(holder->mapToGlobal(holder->rect().bottomLeft()));
    });
    choose->setObjectName("Choose " + line.widget->objectName());
    set_role(choose, "small");
    holder->setLayout(row_of({line.widget, choose}));
    holder->layout()->setSpacing(4);
    set_help(holder, line.widget->accessibleDescription());
    return {holder, [=](const Value& shown) {
                *value = value_text(shown);
                line.show(shown);
            }};
}

Editor with_body(ConsoleModel& console, const Editor& line, const Send& send) {
    auto* body = new BodyDiagram(send);
    auto* holder = new QWidget;
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(body);
    column->addWidget(line.widget);
    set_help(holder, line.widget->accessibleDescription());
    return {holder, [=, &console](const Value& shown) {
                const Layer* layer = console.layer_in(console.show());
                body->show_choice(value_text(shown), layer != nullptr && layer->shape == "limb");
                line.show(shown);
            }};
}

}  // namespace

Editor make_layer_editor(ConsoleModel& console, const Parameter& parameter, const Send& send) {
    Editor plain = make_editor(parameter, send);
    const auto listing = [&](const Options& options, const char* if_none) {
        return with_list(console, plain, send, options, if_none);
    };
    if (parameter.name == "keypoints") return with_body(console, plain, send);
    if (parameter.name == "performers")
        return listing(
            [&console](const std::string& value) { return name_options(names_of(console.show().performers), value); },
            "Add performers in the Cast panel");
    if (parameter.name == "classes")
        return listing(
            [&console](const std::string& value) {
                return name_options(*console.snapshot().status.world->class_names, value);
            },
            "The model names no classes");
    if (parameter.name == "zone")
        return listing([&console](const std::string& value) { return zone_options(console.show(), value); },
                       "Draw one with the Zone tool");
    return plain;
}

}  // namespace followspot
