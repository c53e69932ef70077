#include "app/console/self_aim_box.h"

#include "app/console/form.h"
#include "app/console/show_files.h"
#include "app/console/widgets.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

/// As the calibration wizard does, in a new file, so that it can be undone.
void accept_correction(ConsoleModel& console) {
    const Snapshot& snapshot = console.snapshot();
    if (!snapshot.calibration) return;
    const Duration delay =
        snapshot.calibration->light_delay.value_or(from_ms(console.show().settings.outputs[0].light_delay_ms));
    const Calibration accepted = corrected(*snapshot.calibration, delay, snapshot.status.self_aim.correction);
    console.edit("the calibration", [&](Show& show) {
        show.settings.outputs[0].calibration = new_calibration_file();
        save_calibration(show.settings.outputs[0].calibration, accepted);
    });
}

}  // namespace

QWidget* make_self_aim_box(ConsoleModel& console) {
    QLabel* state = plain_label();
    QPushButton* accept = button("Accept the correction", "Make what self-aim has corrected a part of the calibration",
                                 [&console] { accept_correction(console); });
    auto* box = new QWidget;
    auto* column = new QVBoxLayout(box);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(new Form(console, {"output.self_aim"}));
    column->addWidget(state);
    column->addWidget(accept);
    console.on_snapshot(box, [=, &console] {
        const SelfAimStatus& status = console.snapshot().status.self_aim;
        const bool is_on = status.state != SelfAimStatus::State::off;
        state->setText(qtext(describe(status)));
        state->setVisible(is_on);
        accept->setVisible(is_on);
        accept->setEnabled(status.correction != AimCorrection());
    });
    return box;
}

}  // namespace followspot
