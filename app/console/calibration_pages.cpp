#include <QCheckBox>
#include <QFormLayout>
#include <QProgressBar>
#include <QRadioButton>
#include <QStackedWidget>

#include "app/console/board_sheet.h"
#include "app/console/calibration_wizard.h"
#include "app/console/device_choice.h"
#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/venue_dialog.h"
#include "app/console/widgets.h"
#include "calibrate/lens_import.h"
#include "calibrate/procedures.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

using enum Parameter::Kind;

struct Option {
    Parameter parameter;
    std::function<void(double)> store;
};

struct Method {
    const char *name, *how;
    std::vector<Option> options;
    std::function<void()> start;
    bool needs_floor = false;
    bool suits_any_camera = false;  ///< The others write an output's lenses, which are against the first camera.
};

QWidget* options_form(const std::vector<Option>& options) {
    auto* form = new QWidget;
    QFormLayout* rows = aligned_rows(form);
    for (const Option& option : options) {
        const Editor editor = make_editor(
            option.parameter, [store = option.store](const Value& value) { store(std::get<double>(value)); });
        editor.show(option.parameter.fallback);
        add_row(rows, title_of(option.parameter), editor.widget);
    }
    return form;
}

/// The last button is the one to press.
QWidget* page_of(const char* title, QWidget* body, std::initializer_list<QWidget*> buttons) {
    auto* page = new QWidget;
    page->setObjectName(title);
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 0, 4, 0);
    column->addWidget(plain_label(title, "title"));
    column->addWidget(body, 1);
    column->addLayout(row_of(buttons));
    if (buttons.end()[-1] != nullptr) set_role(buttons.end()[-1], "primary");
    return page;
}

CalibrationResult imported(const std::string& file) {
    return {true,
            import_lenses(file),
            "The lenses have been read.",
            {"Accept them, and then run the automatic pass to find the floor."}};
}

}  // namespace

QWidget* CalibrationWizard::make_methods_page() {
    std::vector<Method> methods{
        {"Automatic",
         "Clear the floor and dim the room. Stripes are projected for about half a minute, and the delay is measured "
         "too.",
         {},
         [this] { run([old = present()](Rig& rig) { return calibrate_floor(rig, old); }); }},
        {"Raised board",
         "For things above the floor. Lay a large plain board level on a box, in the middle of the light, and measure "
         "its height.",
         {{{"board_m", number, "The board's height above the floor", 0.05, 3, {}, raised_.height_m},
           [this](double m) { raised_.height_m = m; }},
          {{"camera_m",
            number,
            "The camera's height above the floor; 0 if you do not know",
            0,
            30,
            {},
            raised_.camera_height_m},
           [this](double m) { raised_.camera_height_m = m; }}},
         [this] {
             run([floor = *present(), board = raised_](Rig& rig) { return calibrate_raised(rig, floor, board); });
         },
         true},
        {"Chessboard, in 3D",
         "For dancers seen from the front, and for any depth. Print a board on the next page, fix it to a flat "
         "board, and measure a square.",
         {{{"square_mm", number, "The side of one square", 2, 500, {}, 1000 * board_.square_m},
           [this](double mm) { board_.square_m = mm / 1000; }},
          {{"across", whole, "Inner corners along the board", 3, 40, {}, 1.0 * board_.corners.width},
           [this](double count) { board_.corners.width = qRound(count); }},
          {{"down", whole, "Inner corners down the board", 3, 40, {}, 1.0 * board_.corners.height},
           [this](double count) { board_.corners.height = qRound(count); }}},
         [this] {
             views_->clear();
             poses_->setText("Poses so far: 0");
             turn_to(Page::chessboard);
         }},
        {"By hand",
         "For an infrared camera, which cannot see the patterns. Put something that it can see on each projected "
         "cross, and click that in its image.",
         {{{"crosses",
            whole,
            "The number of crosses; with five or more, the error can be measured",
            4,
            9,
            {},
            1.0 * cross_count_},
           [this](double count) { cross_count_ = qRound(count); }}},
         [this] {
             matched_.clear();
             turn_to(Page::by_hand);
         }},
        {"Measure the delay",
         "Measures the delay that prediction uses. Do this after changing the mode of the projector or camera.",
         {},
         [this] { measure_the_delay(); },
         true,
         true},
        {"Was it bumped?",
         "Checks in a few seconds whether the light still lands where it should. It changes nothing.",
         {},
         [this] { run([old = *present()](Rig& rig) { return check_alignment(rig, old); }); },
         true,
         true},
        {"Import lenses", "Start from a lens file of OpenCV, ROS or procam-calibration.", {}, [this] {
             ask_for_file(this, "Import lenses", "Lens files (*.yml *.yaml *.xml *.ini *.json)", {},
                          [this](const std::string& file) { run([file](Rig&) { return imported(file); }); });
         }}};

    if (const Settings& settings = console_.show().settings; settings.cameras.size() + settings.outputs.size() > 2) {
        const auto open_venue = [this] {
            make_venue_dialog(console_, parentWidget())->show();
            close();
        };
        methods.insert(methods.begin(),
                       {"The whole venue",
                        "Calibrates all cameras and outputs together, or one that was moved, so that they agree. The "
                        "other methods measure only the camera and the output that are chosen above.",
                        {},
                        open_venue,
                        false,
                        true});
    }

    auto* list = new QWidget;
    auto* column = new QVBoxLayout(list);
    column->setContentsMargins({});
    column->addWidget(make_device_choices(console_));
    auto* details = new QStackedWidget;
    QPushButton* start = button("&Start", "Run the chosen method", [=] { methods[details->currentIndex()].start(); });
    for (const Method& method : methods) {
        auto* choice = new QRadioButton(method.name);
        choice->setObjectName(method.name);
        const int index = details->addWidget(column_of({plain_label(method.how), options_form(method.options)}));
        choice->setChecked(index == 0);
        connect(choice, &QRadioButton::toggled, details, [=](bool chosen) {
            if (chosen) details->setCurrentIndex(index);
        });
        column->addWidget(choice);
        console_.on_snapshot(choice, [=, this] {
            const char* obstacle = !method.suits_any_camera && devices_.camera > 0
                                       ? "This works with camera 1. Calibrate other cameras with the whole venue"
                                   : method.needs_floor && !(present() && present()->maps())
                                       ? "Run the automatic calibration first"
                                       : "";
            const bool possible = *obstacle == '\0';
            set_help(choice, obstacle);
            choice->setEnabled(possible);
            if (choice->isChecked() && !possible) list->findChild<QRadioButton*>()->setChecked(true);
        });
    }
    column->addWidget(details, 1);
    return page_of("Choose a method", list,
                   {button("Close", "Leave the calibration as it is", [this] { close(); }), nullptr, start});
}

QWidget* CalibrationWizard::make_running_page() {
    progress_->setTextVisible(false);
    return page_of(
        "Measuring",
        column_of({progress_, doing_, plain_label("Keep out of the light, and keep the rig still.", "faint")}),
        {button("Cancel", "Stop, and keep the old calibration", [this] { job_->cancel(); }), nullptr});
}

QWidget* CalibrationWizard::make_chessboard_page() {
    solve_ = button("&Solve", "Calculate the calibration from the captured poses",
                    [this] { run([views = views_, old = present()](Rig&) { return solve_lenses(*views, old); }); });
    sighting_->setObjectName("Board sighting");
    QPushButton* print = button("Print a board...", "Save this chessboard as a PDF at true size", [this] {
        ask_where_to_save(
            this, "Save the chessboard", "PDF (*.pdf)", "chessboard.pdf",
            [this](const std::string& file) { console_.attempt([&] { write_chessboard_pdf(file, board_); }); });
    });
    QLabel* rehearsal = plain_label(
        "This is a rehearsal: the simulated stage holds up a board, and moves it after each capture.", "faint");
    console_.on_show(rehearsal,
                     [=, this] { rehearsal->setHidden(!console_.camera_in(console_.show()).is_simulated()); });
    return page_of(
        "Chessboard",
        column_of({plain_label(qtext(
                       "First lay the board flat on the floor, wholly in the light. Then prop it up at other places "
                       "and tilts. It must stand still while the stripes run. At least ",
                       min_board_views, " poses are needed, and five are better.")),
                   print, rehearsal, sighting_, poses_}),
        {button("Back", "Choose another method", [this] { turn_to(Page::methods); }), nullptr, solve_,
         button("Capture this &pose", "Project the stripes on the board", [this] { capture_pose(); })});
}

QWidget* CalibrationWizard::make_hand_page() {
    const auto step_back = [this] {
        if (matched_.empty()) return turn_to(Page::methods);
        matched_.pop_back();
        turn_to(Page::by_hand);
    };
    return page_of(
        "By hand",
        column_of({plain_label("One cross has a ring. Put a marker on it, and click the marker in the camera's image."),
                   crosses_}),
        {button("Back", "Undo the last click", step_back), nullptr});
}

QWidget* CalibrationWizard::make_result_page() {
    summary_->setObjectName("Summary");
    set_help(overlay_, "Projects crosses, and draws a ring in the camera view where each should appear");
    connect(overlay_, &QCheckBox::clicked, this, [this] { turn_to(Page::result); });
    trial_ = new QWidget;
    auto* column = new QVBoxLayout(trial_);
    column->setContentsMargins(0, 8, 0, 0);
    column->addWidget(plain_label("The show is using this calibration now, so you can try it."));
    column->addWidget(overlay_);
    column->addWidget(make_trim_pad(console_));
    accept_ = button("&Accept", "Use it, and save it with the show", [this] { accept_result(); });
    return page_of(
        "Verdict", column_of({summary_, details_, trial_}),
        {button("&Discard", "Keep the old calibration", [this] { turn_to(Page::methods); }), nullptr, accept_});
}

}  // namespace followspot
