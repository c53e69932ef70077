#include <QInputDialog>
#include <QListWidget>
#include <QMenu>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "show/cast.h"

namespace followspot {
namespace {

std::string whereabouts_text(const Whereabouts& where) {
    switch (where.state) {
        case Whereabouts::State::unassigned: return "not named yet";
        case Whereabouts::State::away: return "hidden or off stage";
        case Whereabouts::State::in_doubt: return text("unsure: maybe object ", where.track);
        case Whereabouts::State::followed: break;
    }
    return text("object ", where.track);
}

/// `then` gets the name once it is in the cast.
void ask_for_performer(ConsoleModel& console, QWidget* parent, const std::function<void(const std::string&)>& then) {
    auto* dialog = new QInputDialog(parent);
    dialog->setObjectName("New performer");
    dialog->setWindowTitle("New performer");
    dialog->setLabelText("Name");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent, [&console, then](const QString& typed) {
        std::string name;
        if (console.edit("a new performer", [&](Show& show) { name = add_performer(show, typed.toStdString()).name; }))
            then(name);
    });
    dialog->show();
}

}  // namespace

void offer_names(ConsoleModel& console, QWidget* parent, QPoint place, std::uint32_t id) {
    const SharedWorld world = console.snapshot().status.world;
    const auto track = std::ranges::find(world->tracks, id, &Track::id);
    if (track == world->tracks.end()) return;
    const std::string own = world->performer(*track) != nullptr ? world->performer(*track)->name : "";
    const auto assign = [&console, id](const std::string& name) { console.execute(AssignPerformer{name, id}); };

    auto* menu = new QMenu(parent);
    menu->setObjectName("Names");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (std::size_t index = 0; index < world->cast->size(); ++index) {
        const std::string& name = (*world->cast)[index].name;
        const QString shown = without_mnemonics(qtext(name));
        if (name == own) continue;
        if (!own.empty() && world->whereabouts[index].state != Whereabouts::State::unassigned) {
            menu->addAction("Swap with " + shown, parent,
                            [=, &console] { console.execute(SwapPerformers{own, name}); });
        } else {
            menu->addAction("This is " + shown, parent, [=] { assign(name); });
        }
    }
    menu->addAction("New performer...", parent, [=, &console] { ask_for_performer(console, parent, assign); });
    if (!own.empty()) menu->addAction("Nobody", parent, [=, &console] { console.execute(ReleasePerformer{own}); });
    menu->popup(place);
}

QWidget* make_performers_panel(ConsoleModel& console) {
    auto* list = new QListWidget;
    list->setObjectName("Cast");
    list->setAccessibleName("Cast");
    const auto chosen = [list](auto& show) {
        const int row = list->currentRow();
        return row >= 0 && row < std::ssize(show.performers) ? &show.performers[row] : nullptr;
    };
    auto* form = new Form(console, [chosen](Show& show) {
        std::vector<Control> controls;
        for (const Member<Performer>& member : performer_fields()) {
            if (Performer* performer = chosen(show))
                controls.push_back(performer_control(show, *performer, member.name));
        }
        return controls;
    });
    QObject::connect(list, &QListWidget::currentRowChanged, form, [form] { form->follow(); });
    console.on_snapshot(list, [list, &console] {
        const WorldState& world = *console.snapshot().status.world;
        const std::vector<Performer>& cast = console.show().performers;
        while (list->count() > std::ssize(cast)) delete list->takeItem(list->count() - 1);
        for (int row = 0; row < std::ssize(cast); ++row) {
            if (row == list->count()) list->addItem(QString());
            const int index = find_performer(*world.cast, cast[row].name);
            const Whereabouts where = index >= 0 ? world.whereabouts[index] : Whereabouts();
            QListWidgetItem& item = *list->item(row);
            item.setText(qtext(cast[row].name, ": ", whereabouts_text(where)));
            item.setData(Qt::DecorationRole, qcolour_of(cast[row].colour));
            item.setData(Qt::ForegroundRole,
                         where.state == Whereabouts::State::in_doubt ? QVariant(theme::bad) : QVariant());
        }
    });

    const auto remove = [chosen](Show& show) {
        if (chosen(show) == nullptr) fail("choose a performer in the list first");
        std::erase(show.performers, Performer(*chosen(show)));
    };
    auto* buttons = new QWidget;
    buttons->setLayout(row_of({button("Add...", "Add a performer to the cast",
                                      [=, &console] { ask_for_performer(console, list, [](auto&) {}); }),
                               button("Remove performer", "Take this performer out of the cast",
                                      [=, &console] { console.edit("removing a performer", remove); })}));
    return column_of({plain_label("To say who is who, press Name above the views and click a person. A layer can then "
                                  "select them by name.",
                                  "faint"),
                      list, buttons, form});
}

}  // namespace followspot
