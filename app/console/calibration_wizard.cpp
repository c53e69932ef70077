// What the wizard does. Its pages are laid out in calibration_pages.cpp.

#include "app/console/calibration_wizard.h"

#include <QCheckBox>
#include <QPainter>
#include <QProgressBar>
#include <QStackedWidget>

#include "app/console/show_files.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "calibrate/board_sighting.h"
#include "calibrate/procedures.h"
#include "core/text.h"
#include "engine/live_show.h"
#include "show/calibration_file.h"
#include "sim/chessboard_scene.h"

namespace followspot {
namespace {

constexpr int overlay_crosses = 9;

QColor colour_of(const ErrorCell& patch) {
    constexpr double fine_px = 0.7;
    QColor colour = !patch.fits ? theme::bad : patch.error_px < fine_px ? theme::good : theme::accent;
    colour.setAlpha(110);
    return colour;
}

void draw_ring(QPainter& painter, QPointF centre, QColor colour) {
    painter.setPen(QPen(colour, 1.5));
    painter.drawEllipse(centre, 7, 7);
}

}  // namespace

CalibrationWizard::CalibrationWizard(ConsoleModel& console, QWidget* parent)
    : QDialog(parent),
      console_(console),
      devices_(console.devices()),
      view_(new PictureView(console, PictureView::Of::camera)),
      pages_(new QStackedWidget),
      doing_(plain_label()),
      poses_(plain_label({}, "doubtful")),
      sighting_(plain_label()),
      crosses_(plain_label({}, "doubtful")),
      summary_(plain_label()),
      details_(plain_label({}, "faint")),
      progress_(new QProgressBar),
      overlay_(new QCheckBox("&Check overlay")) {
    setObjectName("Calibration");
    setWindowTitle("Calibrate");
    for (QWidget* page :
         {make_methods_page(), make_running_page(), make_chessboard_page(), make_hand_page(), make_result_page()})
        pages_->addWidget(page);
    pages_->setFixedWidth(23 * fontMetrics().height());
    view_->mark = [this](QPainter& painter) { mark(painter); };
    setLayout(row_of({pages_, view_}));
    layout()->setContentsMargins(8, 8, 8, 8);
    resize(QSize(60, 32) * fontMetrics().height());
    console.on_show(this, [this] { follow_devices(); });
    console.on_snapshot(this, [this] {
        follow_job();
        look_for_board();
    });
}

CalibrationWizard::~CalibrationWizard() {
    job_.reset();
    turn_to(Page::methods);
}

CalibrationWizard::Page CalibrationWizard::page() const {
    return static_cast<Page>(pages_->currentIndex());
}

std::optional<Calibration> CalibrationWizard::of_output() const {
    const std::shared_ptr<const ControlStatus> control = console_.live().control();
    const std::size_t output = devices_.output;
    if (output >= control->calibrations.size()) return std::nullopt;
    return control->calibrations[output] ? control->calibrations[output] : control->stored_calibrations[output];
}

std::optional<Calibration> CalibrationWizard::present() const {
    std::optional<Calibration> pair = of_output();
    if (!pair || devices_.camera == 0) return pair;
    const std::vector<VenueCamera>& cameras = console_.snapshot().status.world->venue->cameras;
    if (devices_.camera >= cameras.size() || !cameras[devices_.camera].calibrated) return std::nullopt;
    pair->camera = cameras[devices_.camera].lens;
    return pair;
}

/// Past the first page they change only if one is taken out of the show.
void CalibrationWizard::follow_devices() {
    if (std::exchange(devices_, console_.devices()) == console_.devices()) return;
    job_.reset();
    turn_to(Page::methods);
}

void CalibrationWizard::turn_to(Page page) {
    if (this->page() == Page::result && page != Page::result) console_.live().execute(TryCalibration());
    pages_->setCurrentIndex(static_cast<int>(page));
    console_.hold_devices(page != Page::methods);
    view_->magnifies = page == Page::by_hand;
    view_->clicked = nullptr;
    if (page == Page::by_hand) view_->clicked = [this](Vec2 place) { match_cross(place); };
    if (page != Page::running) rehearse(page == Page::chessboard && console_.camera_in(console_.show()).is_simulated());
    view_->setCursor(page == Page::by_hand ? Qt::CrossCursor : Qt::ArrowCursor);
    const Size output = console_.snapshot().output_size;
    Pattern pattern;
    if (page == Page::result && result_.calibration && overlay_->isChecked())
        pattern = cross_pattern(output, overlay_crosses);
    if (page == Page::chessboard) pattern.kind = Pattern::Kind::flat;
    if (page == Page::by_hand) {
        pattern = cross_pattern(output, cross_count_);
        pattern.highlighted = static_cast<int>(matched_.size());
        crosses_->setText(qtext("Cross ", matched_.size() + 1, " of ", cross_count_));
    }
    console_.live().show_pattern(pattern, devices_.output);
    solve_->setEnabled(!job_ && views_->size() >= min_board_views);
}

void CalibrationWizard::run(const Procedure& procedure, const std::function<void(const CalibrationResult&)>& then) {
    turn_to(Page::running);
    after_job_ = then;
    if (!console_.attempt([&] { job_.emplace(console_.live(), procedure, devices_.camera, devices_.output); }))
        return turn_to(Page::methods);
    follow_job();
}

void CalibrationWizard::follow_job() {
    if (!job_) return;
    const CalibrationJob::Progress progress = job_->progress();
    progress_->setValue(static_cast<int>(100 * progress.share));
    doing_->setText(qtext(progress.doing));
    const std::optional<CalibrationResult> result = job_->take();
    if (!result) return;
    job_.reset();
    after_job_ ? after_job_(*result) : show_result(*result);
}

void CalibrationWizard::rehearse(bool on) {
    if (on && !own_scene_) own_scene_ = console_.show().settings.scene;
    if (!own_scene_) return;
    console_.live().execute(SetValue{"sim.scene", on ? chessboard_scene_name(views_->size()) : *own_scene_});
    if (!on) own_scene_.reset();
}

Chessboard CalibrationWizard::board() const {
    return own_scene_ ? Chessboard{rehearsal_corners, rehearsal_square_m} : board_;
}

void CalibrationWizard::look_for_board() {
    if (page() != Page::chessboard || Clock::now() < next_look_ || std::exchange(is_looking_, true)) return;
    in_background(this,
                  [this, frame = console_.snapshot().sensor, corners = board().corners]() -> std::function<void()> {
                      return [this, found = sight_board(frame, corners)] {
                          sighted_ = found;
                          is_looking_ = false;
                          next_look_ = Clock::now() + 300ms;
                          sighting_->setText(found.empty() ? "The camera does not see the whole board."
                                                           : "The camera sees the board.");
                          set_role(sighting_, found.empty() ? "bad" : "good");
                      };
                  });
}

void CalibrationWizard::measure_the_delay() {
    run([old = of_output().value(), is_first_camera = devices_.camera == 0](Rig& rig) {
        CalibrationResult result = measure_latency(rig, old);
        if (result.calibration && !is_first_camera) {
            // In an output's file these are the first camera's.
            result.calibration->readout = old.readout;
            result.calibration->exposure_time.reset();
        }
        return result;
    });
}

void CalibrationWizard::capture_pose() {
    const auto capture = [views = views_, board = board()](Rig& rig) {
        if (views->size() == max_board_views) refuse("No more poses can be added. Press Solve.");
        views->push_back(capture_board(rig, board));
        return CalibrationResult{.accepted = true};
    };
    run(capture, [this](const CalibrationResult& result) {
        poses_->setText(qtext(result.accepted ? "" : result.summary + "\n", "Poses so far: ", views_->size()));
        turn_to(Page::chessboard);
    });
}

void CalibrationWizard::match_cross(Vec2 place) {
    const Size camera = console_.snapshot().sensor.size, output = console_.snapshot().output_size;
    if (page() != Page::by_hand || camera.width == 0) return;
    matched_.push_back({{place.x * camera.width, place.y * camera.height},
                        cross_centre(cross_pattern(output, cross_count_), static_cast<int>(matched_.size()))});
    if (std::ssize(matched_) < cross_count_) return turn_to(Page::by_hand);
    show_result(solve_by_hand({camera, output, matched_}, present()));
}

void CalibrationWizard::show_result(const CalibrationResult& result) {
    result_ = result;
    const bool maps = result.calibration && result.calibration->maps();
    summary_->setText(qtext(result.summary, result.summary.ends_with('.') ? "" : "."));
    set_role(summary_, result.accepted ? "good" : "bad");
    std::string details;
    for (const std::string& advice : result.advice) details += advice + "\n\n";
    if (!result.map.empty())
        details +=
            "Green is accurate, amber is close, and red is an obstacle or a miss. Where there is no colour, "
            "the pattern could not be read.";
    if (!result.accepted) details += "\n\nThe current calibration is kept.";
    details_->setText(qtext(trimmed(details)));
    accept_->setVisible(result.calibration.has_value());
    trial_->setVisible(maps);
    overlay_->setChecked(false);
    overlay_->setHidden(devices_.camera > 0);
    turn_to(Page::result);
    if (maps) console_.live().execute(TryCalibration{result.calibration, devices_.output});
}

void CalibrationWizard::accept_result() {
    const bool saved = console_.edit("the calibration", [&](Show& show) {
        std::string& file = console_.output_in(show).calibration;
        file = new_calibration_file(text("output ", devices_.output + 1));
        save_calibration(file, result_.calibration.value());
    });
    if (saved) close();
}

void CalibrationWizard::mark(QPainter& painter) const {
    const Size camera = console_.snapshot().sensor.size;
    const auto point_at = [&](Vec2 pixel, Size of) {
        return view_->point_of({pixel.x / of.width, pixel.y / of.height});
    };
    if (page() == Page::by_hand) {
        for (const Match& match : matched_) draw_ring(painter, point_at(match.camera, camera), theme::good);
    }
    if (page() == Page::chessboard) {
        painter.setPen(QPen(theme::good, 5, Qt::SolidLine, Qt::RoundCap));
        for (const Vec2 corner : sighted_) painter.drawPoint(view_->point_of(corner));
    }
    if (page() != Page::result) return;
    if (overlay_->isChecked()) {
        const Calibration& tried = result_.calibration.value();
        const Pattern crosses = cross_pattern(tried.projector.size, overlay_crosses);
        for (int index = 0; index < overlay_crosses; ++index)
            draw_ring(
                painter,
                point_at(transfer(tried.projector, tried.camera, cross_centre(crosses, index), {}), tried.camera.size),
                theme::good);
        return;
    }
    for (const ErrorCell& patch : result_.map) {
        const QRectF area(view_->point_of({patch.area.x0, patch.area.y0}),
                          view_->point_of({patch.area.x1, patch.area.y1}));
        painter.fillRect(area.normalized().adjusted(0.5, 0.5, -0.5, -0.5), colour_of(patch));
    }
}

}  // namespace followspot
