#include "app/console/master_bar.h"

#include <QMenu>
#include <QToolBar>

#include "app/console/editors.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

/// A button with a key and a menu entry that do the same.
QPushButton* master_button(QMenu& menu, const QString& name, const QString& help, const QList<QKeySequence>& keys,
                           const std::function<void()>& pressed) {
    QPushButton* made = button(name, help + " (" + keys.first().toString() + ")", pressed);
    QAction* action = menu.addAction(name.left(1) + name.mid(1).toLower(), made, pressed);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::ApplicationShortcut);
    action->setAutoRepeat(false);
    return made;
}

QPushButton* switch_button(ConsoleModel& console, QMenu& menu, const QString& name, const std::string& path,
                           const QList<QKeySequence>& keys) {
    const SettingDeclaration* setting = find_setting(path);
    const auto is_on = [&console, setting] { return std::get<bool>(setting->get(console.show().settings)); };
    QPushButton* made =
        master_button(menu, name, qtext(setting->help), keys, [=, &console] { console.set(path, !is_on()); });
    made->setCheckable(true);
    console.on_show(made, [=] { made->setChecked(is_on()); });
    return made;
}

}  // namespace

void add_master_controls(ConsoleModel& console, QToolBar& bar, QMenu& menu) {
    const auto step = [&console](int cues) {
        return [&console, cues] { console.go_to_cue(static_cast<long>(console.show().current_look()) + cues); };
    };
    // Presenters' clickers send the page keys. A letter is lost while a text has the focus, so the blackout has a
    // second key.
    QPushButton* back =
        master_button(menu, "BACK", "Fade to the cue before", {Qt::SHIFT | Qt::Key_G, Qt::Key_PageUp}, step(-1));
    QPushButton* go = master_button(menu, "GO", "Fade to the next cue", {Qt::Key_G, Qt::Key_PageDown}, step(1));
    QPushButton* freeze = switch_button(console, menu, "Freeze", "master.freeze", {Qt::Key_F});
    QPushButton* blackout = switch_button(console, menu, "BLACKOUT", "master.blackout", {Qt::Key_B, Qt::Key_F12});
    menu.addSeparator();
    menu.addAction("Open the show with this cue and dimmer", &bar, [&console] { console.open_with_present_cue(); });
    set_role(go, "go");
    set_role(blackout, "blackout");

    auto* cue = new ShortLabel;
    cue->setObjectName("Cue");
    cue->setMinimumWidth(8 * cue->fontMetrics().height());
    const Editor dimmer = make_editor(*find_setting("master.dimmer"),
                                      [&console](const Value& level) { console.set("master.dimmer", level); });
    dimmer.widget->setFixedWidth(13 * cue->fontMetrics().height());
    console.on_show(cue, [=, &console] {
        const Show& show = console.show();
        const std::size_t place = show.current_look();
        const bool last = place + 1 == show.looks.size();
        cue->show_words(qtext("Cue ", place + 1, ": ", show.looks[place].name,
                              last ? "" : "     next: " + show.looks[place + 1].name));
        back->setEnabled(place > 0);
        go->setEnabled(!last);
        dimmer.show(show.settings.dimmer);
    });

    auto* holder = new QWidget;
    QHBoxLayout* row = row_of({back, go, cue, plain_label("Dimmer", "faint"), dimmer.widget, freeze, blackout});
    row->setStretchFactor(cue, 1);
    row->setSpacing(8);
    holder->setLayout(row);
    holder->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(holder);
}

}  // namespace followspot
