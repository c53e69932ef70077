#include "app/console/self_aim_box.h"

#include "app/console/form.h"
#include "app/console/show_files.h"
#include "app/console/widgets.h"
#include "engine/live_show.h"
#include "show/calibration_file.h"

namespace followspot {
namespace {

bool has_correction(const OutputStatus& output) {
    return output.self_aim.correction != AimCorrection();
}

/// As the calibration wizard does, in new files, so that it can be undone.
void accept_corrections(ConsoleModel& console) {
    const std::vector<OutputStatus> outputs = console.snapshot().status.outputs;
    const Calibrations calibrations = console.live().control()->calibrations;
    console.edit("the calibration", [&](Show& show) {
        const std::size_t count = std::min({outputs.size(), calibrations.size(), show.settings.outputs.size()});
        for (std::size_t index = 0; index < count; ++index) {
            const std::optional<Calibration>& calibration = calibrations[index];
            if (!calibration || !has_correction(outputs[index])) continue;
            OutputSettings& output = show.settings.outputs[index];
            const Duration delay = calibration->light_delay.value_or(from_ms(output.light_delay_ms));
            output.calibration = new_calibration_file(text("output ", index + 1));
            save_calibration(output.calibration, corrected(*calibration, delay, outputs[index].self_aim.correction));
        }
    });
}

bool is_on(const OutputStatus& output) {
    return output.self_aim.state != SelfAimStatus::State::off;
}

/// With several outputs, a line for each.
std::string describe_all(const std::vector<OutputStatus>& outputs) {
    if (outputs.size() == 1) return describe(outputs.front().self_aim);
    std::string lines;
    for (std::size_t index = 0; index < outputs.size(); ++index)
        lines += text(index > 0 ? "\n" : "", "Output ", index + 1, ": ", describe(outputs[index].self_aim));
    return lines;
}

}  // namespace

QWidget* make_self_aim_box(ConsoleModel& console) {
    QLabel* state = plain_label();
    QPushButton* accept = button("Accept the correction", "Make what self-aim has corrected a part of the calibration",
                                 [&console] { accept_corrections(console); });
    auto* box = new QWidget;
    auto* column = new QVBoxLayout(box);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(new Form(console, {"output.self_aim"}));
    column->addWidget(state);
    column->addWidget(accept);
    console.on_snapshot(box, [=, &console] {
        const std::vector<OutputStatus>& outputs = console.snapshot().status.outputs;
        state->setText(qtext(describe_all(outputs)));
        state->setVisible(std::ranges::any_of(outputs, is_on));
        accept->setVisible(std::ranges::any_of(outputs, is_on));
        accept->setEnabled(std::ranges::any_of(outputs, has_correction));
    });
    return box;
}

}  // namespace followspot
