#pragma once

#include <QMainWindow>
#include <QPointer>

#include "app/console/show_files.h"

namespace followspot {

class DockLayout;
class PlaybackKeys;

/// The operator's window: the views, with the panels docked round them.
class MainWindow : public QMainWindow {
public:
    /// `report` gives the run's statistics as JSON.
    MainWindow(ConsoleModel& console, const std::function<std::string()>& report);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow() override;

    /// Does what a key does here, for one that was pressed in the projector's window.
    void press(const std::string& key);

    ShowFiles& files() const { return *files_; }

    /// Whether the operator has closed it, and has dealt with unsaved changes.
    bool has_ended() const { return ending_.has_value(); }
    ConsoleEnding ending() const { return ending_.value_or(ConsoleEnding::quit); }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void add_undo(QMenu& menu);
    void add_show_controls(QMenu& menu);
    void add_help(QMenu& menu);
    void show_messages();
    void switch_mode();
    void start_kiosk();
    void end(ConsoleEnding ending);
    void set_up();
    void calibrate();
    void keep_off_the_projector();

    ConsoleModel& console_;
    PlaybackKeys* keys_;
    DockLayout* docks_ = nullptr;
    std::unique_ptr<ShowFiles> files_;
    QPointer<QWidget> setup_, calibration_, manual_;
    std::optional<ConsoleEnding> ending_;
};

}  // namespace followspot
