#pragma once

#include <QWidget>
#include <functional>

#include "app/engine/engine.h"

class QFormLayout;
class QLabel;
class QPushButton;

namespace followspot {

class CameraView;
class HistogramView;

/// Shows snapshots of the engine, and holds none of its logic.
class MainWindow : public QWidget {
public:
    explicit MainWindow(std::function<void(const std::string& file)> open_model);

    void show_status(const EngineStatus& status, const std::string& warning);

private:
    QLabel* add_fact(const QString& name);
    void ask_for_model();

    std::function<void(const std::string&)> open_model_;
    CameraView *audience_, *camera_;
    HistogramView* histogram_;
    QFormLayout* facts_;
    QPushButton* model_button_;
    QLabel *minimum_, *minimum_note_, *warning_;
    QLabel *lows_, *draw_, *clock_, *source_, *model_, *backend_, *inference_, *hand_over_;
};

}  // namespace followspot
