#include "app/console/rig_dialog.h"

#include <QCheckBox>
#include <QDialog>
#include <QProgressBar>
#include <QScrollArea>
#include <algorithm>

#include "app/console/console_model.h"
#include "app/console/widgets.h"
#include "engine/calibration_job.h"
#include "engine/rig_check.h"

namespace followspot {
namespace {

QWidget* list_of(const std::vector<Finding>& findings) {
    auto* list = new QWidget;
    auto* grid = new QGridLayout(list);
    int row = 0;
    for (const auto& [topic, found, remedy] : findings) {
        QLabel* name = plain_label(qtext(remedy.empty() ? "OK  " : "!  ", topic), remedy.empty() ? "good" : "bad");
        name->setWordWrap(false);
        grid->addWidget(name, row, 0, Qt::AlignTop);
        grid->addWidget(plain_label(qtext(found)), row++, 1);
        if (!remedy.empty()) grid->addWidget(plain_label(qtext("What to do: ", remedy), "doubtful"), row++, 1);
    }
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(row, 1);
    return list;
}

class RigDialog final : public QDialog {
public:
    RigDialog(ConsoleModel& console, QWidget* parent) : QDialog(parent), console_(console) {
        setObjectName("Rig check");
        setWindowTitle("Check the rig");
        setAttribute(Qt::WA_DeleteOnClose);
        state_->setText(
            "This measures the projector and the camera for up to a minute while your show runs. It ends with white "
            "light and with stripes that flicker, so warn anyone who is sensitive to that.");
        set_role(start_, "primary");
        set_help(pictures_, "Put two of the camera's images into the report. They show whoever is in view");
        findings_->setWidgetResizable(true);
        auto* column = new QVBoxLayout(this);
        column->addWidget(state_);
        column->addWidget(progress_);
        column->addWidget(findings_, 1);
        column->addLayout(
            row_of({start_, nullptr, pictures_, save_, button("Close", "Stop and close", [this] { close(); })}));
        resize(QSize(48, 32) * fontMetrics().height());
        console.on_snapshot(this, [this] { follow_job(); });
    }

    /// The dialog is deleted only later, and the stripes must stop now.
    void done(int result) override {
        job_.reset();
        QDialog::done(result);
    }

private:
    void start() {
        report_ = std::make_shared<RigReport>();
        findings_->setWidget(new QWidget);
        console_.attempt([&] {
            job_.emplace(console_.live(), [report = report_, check = rig_check(console_.live())](Rig& rig) {
                *report = check(rig);
                return CalibrationResult{.accepted = true};
            });
        });
        follow_job();
    }

    void follow_job() {
        if (const std::optional<CalibrationResult> result = job_ ? job_->take() : std::nullopt) {
            job_.reset();
            const auto faults = std::ranges::count_if(report_->findings, [](auto& one) { return !one.remedy.empty(); });
            state_->setText(!result->accepted ? qtext(result->summary)
                            : faults == 0
                                ? "Nothing is wrong with this rig."
                                : qtext(faults, faults == 1 ? " thing needs" : " things need", " attention."));
            findings_->setWidget(list_of(report_->findings));
        }
        if (job_) {
            const CalibrationJob::Progress progress = job_->progress();
            state_->setText(qtext(progress.doing));
            progress_->setValue(static_cast<int>(100 * progress.share));
        }
        progress_->setVisible(job_.has_value());
        start_->setEnabled(!job_);
        save_->setEnabled(!job_ && report_ && !report_->findings.empty());
    }

    void save() {
        ask_where_to_save(this, "Save the report", "Reports (*.json)", default_rig_report,
                          [this, report = report_](const std::string& file) {
                              if (console_.attempt([&] { save_rig_report(file, *report, pictures_->isChecked()); }))
                                  state_->setText(qtext("Saved as ", file));
                          });
    }

    ConsoleModel& console_;
    QLabel* state_ = plain_label();
    QProgressBar* progress_ = new QProgressBar;
    QScrollArea* findings_ = new QScrollArea;
    QCheckBox* pictures_ = new QCheckBox("With &pictures");
    QPushButton* start_ = button("Start the check", "Measure the rig", [this] { start(); });
    QPushButton* save_ = button("Save the report...", "Write one file to attach to a bug report", [this] { save(); });
    std::shared_ptr<RigReport> report_;  ///< The job's, while there is one.
    std::optional<CalibrationJob> job_;
};

}  // namespace

QWidget* make_rig_check_button(ConsoleModel& console) {
    return dialog_button("Check the rig...", "Measure vsync, missed frames, the camera and the delay",
                         [&console](QWidget* window) { return new RigDialog(console, window); });
}

}  // namespace followspot
