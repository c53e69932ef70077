#include "app/console/venue_dialog.h"

#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QProgressBar>

#include "app/console/console_model.h"
#include "app/console/show_files.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "engine/calibration_job.h"
#include "engine/live_show.h"
#include "engine/venue_calibration.h"

namespace followspot {
namespace {

class VenueDialog final : public QDialog {
public:
    VenueDialog(ConsoleModel& console, QWidget* parent)
        : QDialog(parent), console_(console), devices_(VenueCalibration::devices_of(console.show().settings)) {
        setObjectName("Venue calibration");
        setWindowTitle("Calibrate the venue");
        setAttribute(Qt::WA_DeleteOnClose);
        which_->addItem("All cameras and outputs");
        for (const Device device : devices_) which_->addItem(qtext("Only ", device.name(), ", which was moved"));
        state_->setObjectName("Venue verdict");
        state_->setText(
            "Leave most of the floor bare, and stand some boxes of different heights in each projector's light. "
            "Dim the room, and keep everyone off the floor. Each projector shows stripes that flicker, for about ten "
            "seconds.");
        length_->setObjectName("Length");
        length_->setRange(0, VenueCalibration::most_length_m);
        length_->setDecimals(3);
        length_->setSuffix(" m");
        length_->setSpecialValueText("Not measured");
        connect(length_, &QDoubleSpinBox::valueChanged, this, [this] { show_result(); });
        taping_->setLayout(row_of({plain_label("Tape the floor between the two crosses:"), length_}));
        taping_->layout()->setContentsMargins({});
        set_role(accept_, "primary");
        auto* column = new QVBoxLayout(this);
        for (QWidget* part : std::initializer_list<QWidget*>{which_, state_, progress_, taping_, places_})
            column->addWidget(part);
        column->addStretch();
        column->addLayout(row_of(
            {start_, nullptr, button("Close", "Stop, and keep the old calibration", [this] { close(); }), accept_}));
        resize(QSize(34, 22) * fontMetrics().height());
        console.on_snapshot(this, [this] { follow_job(); });
    }

    /// The dialog is deleted only later, and the patterns must stop now.
    void done(int result) override {
        forget();
        QDialog::done(result);
    }

private:
    bool is_whole() const { return which_->currentIndex() == 0; }
    bool lacks_length() const { return taping_->isVisible() && length_->value() < VenueCalibration::least_length_m; }

    void forget() {
        job_.reset();
        if (std::exchange(is_solved_, false)) venue_->show_crosses(console_.live().engine(), false);
    }

    void start() {
        forget();
        places_->clear();
        length_->setValue(0);
        console_.attempt([&] {
            const Settings& settings = console_.show().settings;
            if (VenueCalibration::devices_of(settings) != devices_ ||
                VenueCalibration::devices_of(console_.live().control()->running) != devices_)
                fail("the show's cameras or outputs have changed; close this window, and open it again");
            venue_ = std::make_shared<VenueCalibration>(
                settings, is_whole() ? std::nullopt : std::optional(devices_[which_->currentIndex() - 1]));
            job_.emplace(console_.live(), [venue = venue_, &live = console_.live()](Rig& rig) {
                venue->measure(live, rig);
                return CalibrationResult{.accepted = true};
            });
        });
        follow_job();
    }

    void follow_job() {
        if (const std::optional<CalibrationResult> result = job_ ? job_->take() : std::nullopt) {
            job_.reset();
            is_solved_ = result->accepted;
            state_->setText(is_solved_ ? qtext("The error is ", fixed(venue_->fit().error_px, 2), " px.")
                                       : qtext("Not calibrated: ", result->summary));
            set_role(state_, is_solved_ ? "good" : "bad");
            taping_->setVisible(is_solved_ && is_whole());
            if (is_solved_) venue_->show_crosses(console_.live().engine(), is_whole());
            show_result();
        }
        if (job_) {
            const CalibrationJob::Progress progress = job_->progress();
            state_->setText(qtext(progress.doing));
            set_role(state_, "");
            progress_->setValue(static_cast<int>(100 * progress.share));
        }
        progress_->setVisible(job_.has_value());
        if (!is_solved_) taping_->hide();
        which_->setEnabled(!job_);
        start_->setEnabled(!job_);
        accept_->setEnabled(is_solved_ && !lacks_length());
    }

    void show_result() {
        places_->clear();
        if (!is_solved_ || lacks_length()) return;
        if (taping_->isVisible()) venue_->set_length(length_->value());
        std::string lines;
        for (const std::string& line : venue_->describe()) lines += line + '\n';
        places_->setText(qtext(lines));
    }

    void accept_result() {
        const bool saved = console_.edit("the venue's calibration", [&](Show& show) {
            Settings& settings = show.settings;
            if (VenueCalibration::devices_of(settings) != devices_)
                fail("the show's cameras or outputs have changed; calibrate again");
            const Settings before = settings;
            for (const Device device : devices_) {
                if (device != Device{true, 0})
                    VenueCalibration::file_of(settings, device) = new_calibration_file(device.name());
            }
            // A matte keeps the view of the projector whose file it had.
            for (OutputSettings& matte : settings.outputs) {
                const auto source = std::ranges::find(before.outputs, matte.calibration, &OutputSettings::calibration);
                if (matte.matte) matte.calibration = settings.outputs[source - before.outputs.begin()].calibration;
            }
            venue_->save(settings);
        });
        if (saved) close();
    }

    ConsoleModel& console_;
    std::vector<Device> devices_;
    QComboBox* which_ = combo_box("Devices to calibrate");
    QLabel *state_ = plain_label(), *places_ = plain_label({}, "faint");
    QProgressBar* progress_ = new QProgressBar;
    QWidget* taping_ = new QWidget;
    QDoubleSpinBox* length_ = new Steady<QDoubleSpinBox>;
    QPushButton* start_ = button("Start the patterns", "Measure the chosen devices", [this] { start(); });
    QPushButton* accept_ = button("Accept", "Use it, and save it with the show", [this] { accept_result(); });
    std::shared_ptr<VenueCalibration> venue_;  ///< The job's, while there is one.
    bool is_solved_ = false;
    std::optional<CalibrationJob> job_;
};

}  // namespace

QWidget* make_venue_dialog(ConsoleModel& console, QWidget* parent) {
    // Two would show their patterns at once.
    auto* open = parent->findChild<QWidget*>("Venue calibration");
    return open != nullptr && open->isVisible() ? open : new VenueDialog(console, parent);
}

QWidget* make_venue_calibration_button(ConsoleModel& console) {
    return dialog_button("Calibrate the venue...", "Find where all cameras and projectors hang, in metres",
                         std::bind_front(make_venue_dialog, std::ref(console)));
}

}  // namespace followspot
