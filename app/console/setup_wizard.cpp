#include "app/console/setup_wizard.h"

#include <QDialog>
#include <QStackedWidget>

#include "app/console/demo.h"
#include "app/console/form.h"
#include "app/console/look_gallery.h"
#include "app/console/panels.h"
#include "app/console/track_view.h"
#include "app/console/widgets.h"
#include "show/cues.h"

namespace followspot {
namespace {

struct Step {
    const char *name, *advice;
    QWidget* controls;
    PictureView::Of view;
};

QWidget* calibration_step(ConsoleModel& console, const std::function<void()>& calibrate) {
    QPushButton* start = button("Calibrate...", "Choose a method and run it", calibrate);
    set_role(start, "primary");
    QLabel* state = plain_label();
    console.on_snapshot(state, [state, &console] {
        const bool calibrated = console.snapshot().calibration.has_value();
        state->setText(calibrated ? "This rig is calibrated." : "This rig is not calibrated yet.");
        set_role(state, calibrated ? "good" : "doubtful");
    });
    return column_of({state, start, plain_label("Where the objects are", "heading"),
                      new Form(console, {"depth.mode", "depth.height_m", "depth.upright_m"})});
}

/// Goes to the cue of that name, which is made first if the show has none.
void show_look(ConsoleModel& console, const Look& look) {
    const std::vector<Look>& cues = console.show().looks;
    const auto find = [&] { return std::ranges::find(cues, look.name, &Look::name); };
    if (find() == cues.end() &&
        !console.edit("the new cue", [&](Show& show) { insert_cue(show, show.looks.size(), look); }))
        return;
    const long place = std::min(find(), cues.end() - 1) - cues.begin();
    console.execute(GoToCue{place});
    console.select(place, 0);
}

QWidget* look_step(ConsoleModel& console) {
    auto* step = new QWidget;
    auto* column = new QVBoxLayout(step);
    column->setContentsMargins(0, 6, 4, 0);
    column->addWidget(
        make_look_gallery(console, built_in_looks(), [&console](const Look& look) { show_look(console, look); }), 1);
    column->addWidget(new Form(console, {"master.dimmer", "master.search_light"}));
    return step;
}

}  // namespace

QWidget* make_setup_wizard(ConsoleModel& console, QWidget* parent, const std::function<void()>& calibrate) {
    using enum PictureView::Of;
    const std::vector<Step> steps{
        {"Camera",
         "Choose the camera. Hang it as near to the projector's lens as you can, so that it sees all that the "
         "projector lights.",
         make_camera_panel(console), camera},
        {"Projector", "Choose the projector's display. Press Identify to show a test card, then focus and aim.",
         make_projector_panel(console), output},
        {"Model",
         "Choose what to light, such as outlines or limbs, and press Download. For a prop of your own, choose A prop "
         "and press Teach. Balls and white cards need neither. Each object found gets a box.",
         make_model_panel(console), camera},
        {"Calibration", "Calibrating teaches Followspot where the projector's light lands. It takes about a minute.",
         calibration_step(console, calibrate), camera},
        {"Look", "Click a look to put it on stage. Edit it in the Looks panel, and save with File > Save.",
         look_step(console), output}};

    auto* dialog = new QDialog(parent);
    console.edit("removing the demo's video", leave_demo);
    dialog->setObjectName("Set-up");
    dialog->setWindowTitle("Set up");
    auto* pages = new QStackedWidget;
    QHBoxLayout* trail = row_of({});
    QList<QLabel*> names;
    for (const Step& step : steps) {
        names << plain_label(qtext(names.size() + 1, "  ", step.name));
        trail->addWidget(names.last());
        auto* page = new QWidget;
        auto* grid = new QGridLayout(page);
        grid->setContentsMargins({});
        grid->addWidget(plain_label(step.name, "title"), 0, 0, 1, 2);
        grid->addWidget(plain_label(step.advice), 1, 0, 1, 2);
        grid->addWidget(step.controls, 2, 0);
        grid->addWidget(new TrackView(console, step.view), 2, 1);
        step.controls->setFixedWidth(22 * dialog->fontMetrics().height());
        pages->addWidget(page);
    }
    QPushButton* back = button("&Back", "The step before", [=] { pages->setCurrentIndex(pages->currentIndex() - 1); });
    QPushButton* next = button("&Next", "The next step", [=, &console] {
        if (pages->currentIndex() + 1 == pages->count()) {
            console.open_with_present_cue();
            dialog->close();
        }
        pages->setCurrentIndex(pages->currentIndex() + 1);
    });
    set_role(next, "primary");
    const auto follow = [=](int index) {
        for (int i = 0; i < names.size(); ++i) set_role(names[i], i == index ? "doubtful" : "faint");
        back->setEnabled(index > 0);
        next->setText(index + 1 == names.size() ? "&Done" : "&Next");
    };
    QObject::connect(pages, &QStackedWidget::currentChanged, dialog, follow);
    follow(0);

    auto* column = new QVBoxLayout(dialog);
    column->addLayout(trail);
    column->addWidget(pages, 1);
    column->addLayout(row_of({nullptr, back, next}));
    dialog->resize(QSize(56, 34) * dialog->fontMetrics().height());
    return dialog;
}

}  // namespace followspot
