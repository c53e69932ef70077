#pragma once

#include <QObject>

#include "app/console/console_model.h"

class QDockWidget;
class QMainWindow;
class QMenu;

namespace followspot {

/// The panels round the views: where they dock, how they grow with the window, and which of them show mode puts away.
class DockLayout : public QObject {
public:
    /// `report` gives the run's statistics as JSON.
    DockLayout(ConsoleModel& console, QMainWindow& window, QMenu& cue_menu, QMenu& view_menu,
               const std::function<std::string()>& report);

    QDockWidget& dock(const char* name) const;
    void bring_up(const char* name) const;

    /// False on the first run, when there is nothing to recall.
    bool recall();
    void remember() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void add_panels(QMenu& cue_menu, QMenu& view_menu, const std::function<std::string()>& report);
    void share_room() const;
    void follow_mode();

    ConsoleModel& console_;
    QMainWindow& window_;
    QList<QDockWidget*> for_editing_;
    QByteArray first_layout_;
    QByteArray editing_layout_;  ///< Empty outside show mode.
    bool is_recalled_ = false;
};

}  // namespace followspot
