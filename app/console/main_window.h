#pragma once

#include <QMainWindow>
#include <QPointer>

#include "app/console/show_files.h"

namespace followspot {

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

    /// Whether the operator has closed it, and has dealt with unsaved changes.
    bool has_ended() const { return ended_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void add_edit_menu();
    void add_top_bar();
    void add_docks(const std::function<std::string()>& report);
    void show_messages(Banner& banner, QDockWidget& dock);
    void set_up();
    void calibrate();
    void keep_off_the_projector();

    ConsoleModel& console_;
    std::unique_ptr<ShowFiles> files_;
    QPointer<QWidget> setup_, calibration_;
    QByteArray first_layout_;
    bool ended_ = false;
};

}  // namespace followspot
