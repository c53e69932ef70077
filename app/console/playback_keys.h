#pragma once

#include <QKeyCombination>
#include <QObject>

class QKeyEvent;
class QWidget;

namespace followspot {

class ConsoleModel;

/// Sees every key before the widget that has the focus does, in all of the console's windows. So Space is GO and never
/// presses a button, and a field gives the keys back once the operator has finished with it.
class PlaybackKeys : public QObject {
public:
    PlaybackKeys(ConsoleModel& console, QObject* parent);

    /// False if it is no playback key.
    bool press(QKeyCombination key);

protected:
    bool eventFilter(QObject* receiver, QEvent* event) override;

private:
    bool take_key(QWidget& receiver, QKeyEvent& event);
    bool take_escape(QWidget& receiver, const QKeyEvent& event);

    ConsoleModel& console_;
};

}  // namespace followspot
