#include <QComboBox>
#include <QPainter>
#include <QTimer>

#include "app/engine/live_show.h"
#include "app/ui/form.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"
#include "gpu/displays.h"

namespace followspot {
namespace {

QWidget* make_display_list(Desk& desk) {
    QComboBox* list = combo_box("Display");
    set_help(list, "Where the picture goes: full screen on a display, or into a window");
    const auto displays = std::make_shared<std::vector<DisplayInfo>>();
    const auto fill = [=, &desk] {
        Choices choices{{"A second display, or a window", ""},
                        {"A window", std::string(window_display)},
                        {"Nowhere: previews only", std::string(no_display)}};
        for (const DisplayInfo& display : *displays) {
            if (display.on) choices.emplace_back(describe(display), identity_of(display, *displays));
        }
        const std::string& chosen = desk.show().settings.display;
        show_choices(list, choices, {chosen, chosen});
    };
    const auto look_again = [=, &desk] {
        in_background(list, [=, &desk]() -> std::function<void()> {
            std::vector<DisplayInfo> found;
            desk.attempt([&] { found = list_displays(); });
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
    desk.on_show(list, fill);
    QObject::connect(list, &QComboBox::activated, list, [=, &desk] {
        const std::string chosen = list->currentData().toString().toStdString();
        const auto choose = [=, &desk] { desk.set("output.display", chosen); };
        const std::optional<DisplayInfo> display = pick_projector(*displays, chosen);
        if (!display || std::ranges::count(*displays, true, &DisplayInfo::on) > 1) return choose();
        fill();
        ask(list, "This is the only display, so the picture will cover the console. Alt+Tab comes back.",
            {{"&Full screen", choose}});
    });
    return list;
}

Frame name_plate(const Snapshot& snapshot, const std::string& display) {
    const Size output = snapshot.output_size;
    QFont font;
    font.setPixelSize(std::max(10, output.height / 20));
    const QString words = qtext("  ", display.empty() ? "Followspot" : display, "   ", output.width, "x", output.height,
                                "   ", std::lround(fps(to_ms(snapshot.status.run.period))), " Hz  ");
    QImage plate(QFontMetrics(font).size(Qt::TextSingleLine, words).boundedTo({output.width, output.height}),
                 QImage::Format_RGBX8888);
    plate.fill(Qt::black);
    QPainter painter(&plate);
    painter.setFont(font);
    painter.setPen(Qt::white);
    painter.drawText(plate.rect(), Qt::AlignCenter, words);
    return make_frame({plate.width(), plate.height()}, 4, {plate.constBits(), plate.constBits() + plate.sizeInBytes()});
}

QWidget* make_identify_button(Desk& desk) {
    QPushButton* identify = button("Identify", "Show a card with the display's name, for focus and aim",
                                   [&desk] { desk.set("master.test_card", !desk.show().settings.test_card); });
    identify->setCheckable(true);
    desk.on_show(identify, [identify, &desk] {
        const Settings& settings = desk.show().settings;
        identify->setChecked(settings.test_card);
        desk.live().engine().looks().set_overlay(settings.test_card ? name_plate(desk.snapshot(), settings.display)
                                                                    : Frame());
    });
    return identify;
}

}  // namespace

QWidget* make_projector_panel(Desk& desk) {
    QLabel* state = plain_label();
    desk.on_snapshot(state,
                     [state, &desk] { show_health(*state, projector_health(desk.snapshot(), desk.show().settings)); });
    return column_of({make_display_list(desk), state, make_identify_button(desk),
                      new Form(desk, {"output.size", "output.rate", "output.gamma", "output.keep_out",
                                      "output.calibration", "output.delay_ms", "output.prime_offload"})});
}

}  // namespace followspot
