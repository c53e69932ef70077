#include "app/console/playback_keys.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QApplication>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTextBrowser>

#include "app/console/console_model.h"

namespace followspot {
namespace {

/// A property of a field: what it held when it got the focus.
constexpr const char* text_before = "text before";

using Action = void (*)(ConsoleModel&);

/// Presenters' clickers send the page keys.
Action action_of(QKeyCombination pressed) {
    switch (QKeyCombination(pressed.keyboardModifiers() & ~Qt::KeypadModifier, pressed.key()).toCombined()) {
        case Qt::Key_Space:
        case Qt::Key_G:
        case Qt::Key_PageDown: return [](ConsoleModel& console) { console.go(); };
        case (Qt::SHIFT | Qt::Key_G).toCombined():
        case Qt::Key_PageUp: return [](ConsoleModel& console) { console.execute(StepCues{-1}); };
        case Qt::Key_Escape: return [](ConsoleModel& console) { console.stop(); };
        case Qt::Key_F: return [](ConsoleModel& console) { console.toggle("master.freeze"); };
        case Qt::Key_B:
        case Qt::Key_F12: return [](ConsoleModel& console) { console.toggle("master.blackout"); };
        default: return nullptr;
    }
}

/// The line of a field for text or for a number; null for any other widget.
QLineEdit* line_of(QWidget* widget) {
    return qobject_cast<QAbstractSpinBox*>(widget) != nullptr ? widget->findChild<QLineEdit*>()
                                                              : qobject_cast<QLineEdit*>(widget);
}

/// A list closes its own editors.
bool edits_a_list(const QWidget& field) {
    return field.parentWidget() != nullptr &&
           qobject_cast<QAbstractItemView*>(field.parentWidget()->parentWidget()) != nullptr;
}

bool is_popup(const QWidget& widget) {
    return widget.window()->windowType() == Qt::Popup;
}

/// Whether the key has an ordinary use where it was pressed, as a letter has in a name.
bool is_wanted_by(QWidget& receiver, const QKeyEvent& event) {
    if (event.key() == Qt::Key_F12) return false;
    if (is_popup(receiver) || qobject_cast<QFileDialog*>(receiver.window()) != nullptr) return true;
    if (qobject_cast<QTextBrowser*>(&receiver) != nullptr) return event.key() != Qt::Key_B;
    if (event.text().isEmpty() || qobject_cast<QAbstractSpinBox*>(&receiver) != nullptr) return false;
    QKeyEvent question(QEvent::ShortcutOverride, event.key(), event.modifiers(), event.text());
    question.ignore();
    QApplication::sendEvent(&receiver, &question);
    return question.isAccepted();
}

}  // namespace

PlaybackKeys::PlaybackKeys(ConsoleModel& console, QObject* parent) : QObject(parent), console_(console) {
    qApp->installEventFilter(this);
}

bool PlaybackKeys::press(QKeyCombination key) {
    const Action action = action_of(key);
    if (action != nullptr) action(console_);
    return action != nullptr;
}

/// Escape first leaves a field, a drawing, a menu or a dialog. It reaches a window only if nothing there had a use for
/// it.
bool PlaybackKeys::take_escape(QWidget& receiver, const QKeyEvent& event) {
    if (is_popup(receiver) || qobject_cast<QDialog*>(receiver.window()) != nullptr) return false;
    if (QLineEdit* line = line_of(&receiver); line != nullptr && !edits_a_list(receiver) && !console_.in_show_mode()) {
        if (line->isModified()) {
            line->selectAll();
            line->insert(line->property(text_before).toString());
        }
        line->setModified(false);
        receiver.clearFocus();
        return true;
    }
    if (!receiver.isWindow()) return false;
    if (!event.isAutoRepeat()) press(event.keyCombination());
    return true;
}

bool PlaybackKeys::take_key(QWidget& receiver, QKeyEvent& event) {
    if (event.key() == Qt::Key_Escape) return take_escape(receiver, event);
    if (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter) {
        if (qobject_cast<QFileDialog*>(receiver.window()) != nullptr) return false;
        if (line_of(&receiver) != nullptr && !edits_a_list(receiver))
            QMetaObject::invokeMethod(&receiver, [&receiver] { receiver.clearFocus(); }, Qt::QueuedConnection);
        // With Space taken, this is how the keyboard presses a button. Only Tab gives one the focus.
        auto* button = qobject_cast<QAbstractButton*>(&receiver);
        if (button != nullptr && !event.isAutoRepeat()) button->click();
        return button != nullptr;
    }
    if (action_of(event.keyCombination()) == nullptr) return false;
    if (!console_.in_show_mode() && is_wanted_by(receiver, event)) return false;
    if (!event.isAutoRepeat()) press(event.keyCombination());
    return true;
}

bool PlaybackKeys::eventFilter(QObject* receiver, QEvent* event) {
    if (!receiver->isWidgetType()) return false;
    auto& widget = *static_cast<QWidget*>(receiver);
    if (event->type() == QEvent::KeyPress) return take_key(widget, *static_cast<QKeyEvent*>(event));
    if (event->type() == QEvent::Polish && qobject_cast<QAbstractButton*>(&widget) != nullptr &&
        widget.focusPolicy() != Qt::NoFocus)
        widget.setFocusPolicy(Qt::TabFocus);
    if (QLineEdit* line = event->type() == QEvent::FocusIn ? line_of(&widget) : nullptr;
        line != nullptr && !line->isModified())
        line->setProperty(text_before, line->text());
    if (event->type() != QEvent::MouseButtonPress) return false;
    // A click on a button or on nothing takes no focus, and would leave the field typing.
    QWidget* field = QApplication::focusWidget();
    if (line_of(field) != nullptr && field->window() == widget.window() && field != &widget &&
        !field->isAncestorOf(&widget))
        field->clearFocus();
    return false;
}

}  // namespace followspot
