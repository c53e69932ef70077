#include "app/console/master_bar.h"

#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QProgressBar>
#include <QTimer>
#include <QToolBar>

#include "app/console/cue_progress.h"
#include "app/console/editors.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "show/cues.h"

namespace followspot {
namespace {

/// A button and a menu entry that do the same. PlaybackKeys deals with the key.
QPushButton* master_button(QMenu& menu, const QString& name, const QString& help, const QString& key,
                           const std::function<void()>& pressed) {
    QPushButton* made = button(name, help + " (" + key + ")", pressed);
    made->setFocusPolicy(Qt::NoFocus);
    menu.addAction(name.left(1) + name.mid(1).toLower() + "\t" + key, made, pressed)->setObjectName(name);
    return made;
}

QPushButton* switch_button(ConsoleModel& console, QMenu& menu, const QString& name, const std::string& path,
                           const QString& key) {
    const SettingDeclaration* setting = find_setting(path);
    QPushButton* made = master_button(menu, name, qtext(setting->help), key, [=, &console] { console.toggle(path); });
    made->setCheckable(true);
    console.on_show(made, [=, &console] { made->setChecked(std::get<bool>(setting->get(console.show().settings))); });
    return made;
}

void ask_for_cue(ConsoleModel& console, QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("Go to a cue");
    dialog->setWindowTitle(dialog->objectName());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* number = new QLineEdit(qtext(cue_number(console.show().looks, console.selected_cue())));
    number->setObjectName("Cue number");
    number->selectAll();
    QLabel* answer = plain_label();
    answer->setObjectName("Cue found");
    const auto look_up = [=, &console]() -> std::optional<std::size_t> {
        try {
            const std::size_t place = place_of_number(console.show().looks, number->text().toStdString());
            answer->setText(qtext(cue_title(console.show().looks, place)));
            set_role(answer, "");
            return place;
        } catch (const Error& error) {
            answer->setText(as_sentence(error.what()));
            set_role(answer, "bad");
            return std::nullopt;
        }
    };
    const auto act = [=, &console](bool at_once) {
        const std::optional<std::size_t> place = look_up();
        // Enter gives up the focus, and the number has to be typed again.
        if (!place)
            return QTimer::singleShot(0, number, [number] {
                number->setFocus();
                number->selectAll();
            });
        console.execute(at_once ? Command(GoToCue{static_cast<long>(*place)}) : SetPlayhead{*place});
        dialog->close();
    };
    QObject::connect(number, &QLineEdit::textEdited, dialog, look_up);
    QObject::connect(number, &QLineEdit::returnPressed, dialog, [=] { act(true); });
    QPushButton* now = button("&Go now", "Fire this cue (Enter)", [=] { act(true); });
    set_role(now, "primary");
    auto* column = new QVBoxLayout(dialog);
    column->addLayout(row_of({plain_label("Cue number"), number}));
    column->addWidget(answer);
    column->addLayout(row_of({button("Cancel", {}, [dialog] { dialog->close(); }), nullptr,
                              button("&Stand by", "Make it the cue that GO fires", [=] { act(false); }), now}));
    look_up();
    dialog->show();
    number->setFocus();
}

std::string what_is_next(const ConsoleModel& console) {
    const CueState& state = console.cues();
    const std::vector<Look>& cues = console.show().looks;
    const std::string countdown =
        state.due ? text(" in ", fixed(std::max(to_seconds(*state.due - Clock::now()), 0.0), 1), " s") : "";
    if (state.waiting) return cue_title(cues, *state.waiting) + " starts" + countdown;
    if (state.due) return cue_title(cues, (state.running + 1) % cues.size()) + " follows" + countdown;
    if (!state.next) return "End of the list";
    const std::string& notes = cues[*state.next].notes;
    return cue_title(cues, *state.next) + (notes.empty() ? "" : "   —   " + notes);
}

QWidget* make_cue_display(ConsoleModel& console) {
    auto *running = new ShortLabel, *next = new ShortLabel;
    running->setObjectName("Cue");
    next->setObjectName("Next cue");
    set_role(next, "next");
    auto* fade = new QProgressBar;
    fade->setObjectName("Fade");
    fade->setTextVisible(false);
    const auto follow = [=, &console] {
        const CueState& state = console.cues();
        const std::string title = cue_title(console.show().looks, state.running);
        running->show_words(qtext(state.faded_out ? "Faded out. BACK brings back " : "", title));
        set_role(running, state.faded_out ? "bad" : "good");
        next->show_words(qtext(what_is_next(console)));
        const double progress = fade_progress(console.show().looks, state, Clock::now());
        fade->setValue(state.faded_out || progress == 1 ? 0 : qRound(100 * progress));
    };
    console.on_playback(running, follow);
    console.on_snapshot(running, follow);

    auto* display = new QWidget;
    auto* grid = new QGridLayout(display);
    grid->setContentsMargins(6, 0, 6, 0);
    grid->setVerticalSpacing(1);
    for (const int row : {0, 2}) {
        QLabel* title = plain_label(row == 0 ? "On stage" : "Next", "faint");
        title->setWordWrap(false);
        grid->addWidget(title, row, 0);
    }
    grid->addWidget(running, 0, 1);
    grid->addWidget(fade, 1, 1);
    grid->addWidget(next, 2, 1);
    grid->setColumnStretch(1, 1);
    return display;
}

}  // namespace

void add_master_controls(ConsoleModel& console, QToolBar& bar, QMenu& menu) {
    QPushButton* go = master_button(menu, "GO", "Fire the next cue", "Space", [&console] { console.go(); });
    QPushButton* back =
        master_button(menu, "BACK", "Fade to the cue before", "Shift+G", [&console] { console.execute(StepCues{-1}); });
    const auto ask = [&console, &bar] { ask_for_cue(console, bar.window()); };
    QPushButton* go_to = button("Go to...", "Fire a cue by its number, or make it the next (Ctrl+G)", ask);
    go_to->setFocusPolicy(Qt::NoFocus);
    menu.addAction("Go to...", Qt::CTRL | Qt::Key_G, go_to, ask)->setObjectName("Go to");
    QPushButton* stop = master_button(menu, "Fade out", "Fade to black; a second time, black out", "Esc",
                                      [&console] { console.stop(); });
    QPushButton* freeze = switch_button(console, menu, "Freeze", "master.freeze", "F");
    QPushButton* blackout = switch_button(console, menu, "BLACKOUT", "master.blackout", "B");
    set_role(go, "go");
    set_role(blackout, "blackout");
    for (QPushButton* large : {go, blackout}) large->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Expanding);

    const Editor dimmer = make_editor(*find_setting("master.dimmer"),
                                      [&console](const Value& level) { console.set("master.dimmer", level); });
    dimmer.widget->setFixedWidth(12 * bar.fontMetrics().height());
    // The arrow keys must not work it by accident.
    for (QWidget* part : dimmer.widget->findChildren<QWidget*>())
        part->setFocusPolicy(part->inherits("QSlider") ? Qt::NoFocus : Qt::ClickFocus);
    dimmer.widget->setFocusProxy(nullptr);
    console.on_playback(go, [=, &console] {
        const CueState& state = console.cues();
        back->setEnabled(state.running > 0 || state.waiting || state.faded_out);
        go->setEnabled(state.next || state.waiting);
        dimmer.show(console.show().settings.dimmer);
    });

    auto* holder = new QWidget;
    QWidget* display = make_cue_display(console);
    QHBoxLayout* row =
        row_of({go, back, go_to, display, plain_label("Dimmer", "faint"), dimmer.widget, freeze, stop, blackout});
    row->setStretchFactor(display, 1);
    row->setSpacing(6);
    holder->setLayout(row);
    holder->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(holder);
}

}  // namespace followspot
