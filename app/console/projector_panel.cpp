#include <QComboBox>
#include <QPainter>
#include <QTimer>

#include "app/console/device_choice.h"
#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/rig_dialog.h"
#include "app/console/self_aim_box.h"
#include "app/console/widgets.h"
#include "engine/live_show.h"
#include "gpu/displays.h"

namespace followspot {
namespace {

QWidget* make_display_list(ConsoleModel& console) {
    QComboBox* list = combo_box("Display");
    set_help(list, "Where the picture goes: full screen on a display, or into a window");
    const auto displays = std::make_shared<std::vector<DisplayInfo>>();
    const auto fill = [=, &console] {
        Choices choices{{"A second display, or a window", ""},
                        {"A window", std::string(window_display)},
                        {"Nowhere: previews only", std::string(no_display)}};
        for (const DisplayInfo& display : *displays) {
            if (display.on) choices.emplace_back(describe(display), identity_of(display, *displays));
        }
        const std::string& chosen = console.output_in(console.show()).display;
        show_choices(list, choices, {chosen, chosen});
    };
    const auto look_again = [=, &console] {
        in_background(list, [=, &console]() -> std::function<void()> {
            std::vector<DisplayInfo> found;
            console.attempt([&] { found = list_displays(); });
            return [=] {
                *displays = found;
                fill();
            };
        });
    };
    auto* timer = new QTimer(list);
    QObject::connect(timer, &QTimer::timeout, list, [=] {
        if (list->isVisible()) look_again();
    });
    timer->start(2s);
    look_again();
    console.on_show(list, fill);
    QObject::connect(list, &QComboBox::activated, list, [=, &console] {
        const std::string chosen = list->currentData().toString().toStdString();
        const auto choose = [=, &console] { console.set(console.chosen_path("output.display"), chosen); };
        const std::optional<DisplayInfo> display = pick_projector(*displays, chosen);
        if (!display || std::ranges::count(*displays, true, &DisplayInfo::on) > 1) return choose();
        fill();
        ask(list, "This is the only display, so the picture will cover the console. Press Alt+Tab to get back to it.",
            {{"&Full screen", choose}});
    });
    return list;
}

Frame name_plate(const ConsoleModel& console, std::size_t index, Size output) {
    const std::vector<OutputSettings>& outputs = console.show().settings.outputs;
    const std::string& display = outputs[index].display;
    const Duration period = console.snapshot().status.outputs[index].run.period;
    QFont font;
    font.setPixelSize(std::max(10, output.height / 20));
    const QString words = qtext("  ", outputs.size() > 1 ? text("Output ", index + 1, "   ") : "",
                                display.empty() ? "Followspot" : display, "   ", output.width, "x", output.height,
                                "   ", std::lround(fps(to_ms(period))), " Hz  ");
    QImage plate(QFontMetrics(font).size(Qt::TextSingleLine, words).boundedTo({output.width, output.height}),
                 QImage::Format_RGBX8888);
    plate.fill(Qt::black);
    QPainter painter(&plate);
    painter.setFont(font);
    painter.setPen(Qt::white);
    painter.drawText(plate.rect(), Qt::AlignCenter, words);
    return make_frame({plate.width(), plate.height()}, 4, {plate.constBits(), plate.constBits() + plate.sizeInBytes()});
}

QWidget* make_identify_button(ConsoleModel& console) {
    QPushButton* identify = button("Identify", "Show a test card with the display's name, for focusing and aiming",
                                   [&console] { console.set("master.test_card", !console.show().settings.test_card); });
    identify->setCheckable(true);
    console.on_show(identify, [identify, &console] {
        const Settings& settings = console.show().settings;
        identify->setChecked(settings.test_card);
        const std::vector<Size> sizes = console.live().control()->output_sizes;
        const std::size_t count =
            std::min({sizes.size(), settings.outputs.size(), console.snapshot().status.outputs.size()});
        for (std::size_t index = 0; index < count; ++index)
            console.live().set_overlay(settings.test_card ? name_plate(console, index, sizes[index]) : Frame(), index);
    });
    return identify;
}

}  // namespace

QWidget* make_projector_panel(ConsoleModel& console) {
    QLabel* state = plain_label();
    console.on_snapshot(state, [state, &console] {
        show_health(*state, projector_health(console.snapshot(), console.show().settings));
    });
    QWidget *check = make_rig_check_button(console), *self_aim = make_self_aim_box(console);
    QWidget* offload = advanced(new Form(console, {"output.prime_offload"}));
    QWidget* panel =
        column_of({make_output_choice(console), make_display_list(console), state, make_identify_button(console), check,
                   make_device_form(console, {"output.size", "output.rate", "output.gamma", "output.keep_out",
                                              "output.calibration", "output.delay_ms"}),
                   self_aim, offload});
    console.on_show(panel, [=, &console] {
        for (QWidget* of_first : {check, offload, self_aim}) of_first->setHidden(console.devices().output > 0);
    });
    return panel;
}

}  // namespace followspot
