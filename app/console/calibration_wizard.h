#pragma once

#include <QDialog>

#include "app/console/picture_view.h"
#include "calibrate/solvers.h"
#include "engine/calibration_job.h"

class QCheckBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace followspot {

/// Leads through each way of calibrating, to a result that the operator tries and then accepts or discards.
class CalibrationWizard : public QDialog {
public:
    CalibrationWizard(ConsoleModel& console, QWidget* parent);
    CalibrationWizard(const CalibrationWizard&) = delete;
    CalibrationWizard& operator=(const CalibrationWizard&) = delete;
    ~CalibrationWizard() override;

private:
    enum class Page { methods, running, chessboard, by_hand, result };
    using Procedure = std::function<CalibrationResult(Rig&)>;

    QWidget* make_methods_page();
    QWidget* make_running_page();
    QWidget* make_chessboard_page();
    QWidget* make_hand_page();
    QWidget* make_result_page();

    /// `then` gets the result; by default it is shown.
    void run(const Procedure& procedure, const std::function<void(const CalibrationResult&)>& then = {});
    void turn_to(Page page);
    void follow_job();
    void follow_devices();
    void measure_the_delay();
    void capture_pose();
    void look_for_board();
    void rehearse(bool on);
    void match_cross(Vec2 place);
    void show_result(const CalibrationResult& result);
    void accept_result();
    void mark(QPainter& painter) const;

    /// The output's own, which is against the first camera. It may have lenses alone.
    std::optional<Calibration> of_output() const;
    /// The same between the chosen camera and output.
    std::optional<Calibration> present() const;
    Page page() const;
    Chessboard board() const;

    ConsoleModel& console_;
    DevicePair devices_;
    PictureView* view_;
    QStackedWidget* pages_;
    QLabel *doing_, *poses_, *sighting_, *crosses_, *summary_, *details_;
    QProgressBar* progress_;
    QCheckBox* overlay_;
    QPushButton *solve_ = nullptr, *accept_ = nullptr;
    QWidget* trial_ = nullptr;

    RaisedBoard raised_;
    Chessboard board_;
    int cross_count_ = 5;
    std::shared_ptr<std::vector<BoardView>> views_ = std::make_shared<std::vector<BoardView>>();
    std::vector<Vec2> sighted_;  ///< The board's corners in the camera's image, when it was last looked for.
    bool is_looking_ = false;
    TimePoint next_look_;
    std::optional<std::string> own_scene_;  ///< While the simulated stage shows the board in its place.
    std::vector<Match> matched_;
    CalibrationResult result_;
    std::function<void(const CalibrationResult&)> after_job_;
    std::optional<CalibrationJob> job_;
};

}  // namespace followspot
