#include "app/ui/main_window.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "app/ui/camera_view.h"
#include "app/ui/histogram_view.h"
#include "app/ui/theme.h"
#include "core/text.h"

namespace followspot {
namespace {

void set_colour(QLabel* label, QColor colour) {
    QPalette palette = label->palette();
    palette.setColor(QPalette::WindowText, colour);
    label->setPalette(palette);
}

/// Names and messages come from users' files, so no label ever reads its text as markup.
QLabel* plain_label(const QString& name, QColor colour) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    set_colour(label, colour);
    return label;
}

template <typename... Parts>
void put(QLabel* label, const Parts&... parts) {
    label->setText(QString::fromStdString(text(parts...)));
}

}  // namespace

MainWindow::MainWindow(std::function<void(const std::string&)> open_model)
    : open_model_(std::move(open_model)),
      audience_(new CameraView("The simulated stage, as the audience sees it")),
      camera_(new CameraView("Camera")),
      histogram_(new HistogramView),
      facts_(new QFormLayout),
      model_button_(new QPushButton),
      minimum_(plain_label("Minimum", theme::text)),
      minimum_note_(plain_label("Minimum note", theme::faint)),
      warning_(plain_label("Warning", theme::bad)),
      lows_(add_fact("Lows")),
      draw_(add_fact("Draw")),
      clock_(add_fact("Clock")),
      source_(add_fact("Camera")),
      model_(add_fact("Model")),
      backend_(add_fact("Back end")),
      inference_(add_fact("Inference")),
      hand_over_(add_fact("Hand-over")) {
    setWindowTitle("Followspot");
    QFont large = minimum_->font();
    large.setPointSizeF(2 * large.pointSizeF());
    minimum_->setFont(large);
    connect(model_button_, &QPushButton::clicked, this, &MainWindow::ask_for_model);

    auto* side = new QWidget;
    side->setFixedWidth(24 * fontMetrics().height());
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(minimum_);
    column->addWidget(minimum_note_);
    column->addWidget(histogram_, 1);
    column->addLayout(facts_);
    column->addWidget(model_button_);

    auto* grid = new QGridLayout(this);
    grid->setHorizontalSpacing(14);
    auto* views = new QVBoxLayout;
    views->addWidget(audience_, 3);
    views->addWidget(camera_, 2);
    audience_->hide();
    grid->addLayout(views, 0, 0);
    grid->addWidget(warning_, 1, 0);
    grid->addWidget(side, 0, 1, 2, 1);
    grid->setRowStretch(0, 1);
    resize(1100, 690);
}

QLabel* MainWindow::add_fact(const QString& name) {
    QLabel* title = plain_label({}, theme::faint);
    title->setText(name);
    title->setWordWrap(false);
    QLabel* value = plain_label(name, theme::text);
    facts_->addRow(title, value);
    return value;
}

void MainWindow::ask_for_model() {
    auto* dialog = new QFileDialog(this, "Open a model", {}, "YOLO models (*.onnx *.cfg *.weights);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& file) { open_model_(QFile::encodeName(file).toStdString()); });
    dialog->open();
}

void MainWindow::show_status(const EngineStatus& status, const std::string& warning) {
    const RunStatistics& run = status.run;
    const InferenceStatus& inference = status.inference;
    camera_->show_inference(inference);
    audience_->show_inference({.frame = status.source.audience});
    audience_->setVisible(status.source.audience.pixels != nullptr);
    histogram_->show_frames(run.frame_times, run.period);

    put(minimum_, fixed(fps(run.frames.max_ms), 1), " FPS minimum");
    set_colour(minimum_, run.missed == 0 ? theme::good : theme::bad);
    put(minimum_note_, run.frames.count, " frames, ",
        run.missed == 0 ? "none missed"
                        : text(run.missed, " missed, the worst at ", fixed(to_seconds(run.slowest_frame_at), 1), " s"));
    put(lows_, "1%: ", fixed(fps(run.frames.slowest_1_percent_ms), 1),
        " FPS, 0.1%: ", fixed(fps(run.frames.slowest_01_percent_ms), 1), " FPS");
    put(draw_, fixed(run.draws.p50_ms, 2), " ms, p99 ", fixed(run.draws.p99_ms, 2), " ms");
    put(clock_, run.vsync ? "vsync" : "software: there is no vsync");
    put(source_, !status.source.problem.empty() ? status.source.problem
                                                : text(inference.frame.size.width, "x", inference.frame.size.height,
                                                       " at ", fixed(status.source.fps, 1), " FPS"));
    set_colour(source_, status.source.problem.empty() ? theme::text : theme::bad);
    put(model_, inference.model ? inference.model->name : "");
    put(backend_, inference.on_gpu ? "CUDA: " : "CPU: ", inference.reason);
    put(inference_, fixed(run.inferences.p50_ms, 2), " ms, ", fixed(run.inferences_per_second(), 1), " a second");
    put(hand_over_, inference.interop ? "interop" : "upload");
    put(warning_, warning);
    model_button_->setEnabled(!status.loading_model);
    model_button_->setText(status.loading_model ? "Loading the model..." : "Open a &model...");
}

}  // namespace followspot
