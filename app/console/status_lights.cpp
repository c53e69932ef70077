#include "app/console/device_choice.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

const char* role_of(const Health& health) {
    return health.level == Health::Level::good ? "good" : health.level == Health::Level::bad ? "bad" : "doubtful";
}

}  // namespace

void show_health(QLabel& label, const Health& health) {
    label.setText(qtext(health.words));
    set_role(&label, role_of(health));
}

QWidget* make_status_lights(ConsoleModel& console) {
    auto* lights = new QWidget;
    QHBoxLayout* row = row_of({});
    lights->setLayout(row);
    row->setContentsMargins(4, 0, 4, 0);
    const auto add = [&](const char* part, const std::function<Health()>& health,
                         std::string (*number)(const ConsoleModel&) = nullptr) {
        QLabel* lamp = plain_label(qtext("● ", part));
        lamp->setWordWrap(false);
        auto* words = new ShortLabel;
        words->setObjectName(qtext(part, " light"));
        row->addWidget(lamp);
        row->addWidget(words, 1);
        console.on_snapshot(lights, [=, &console] {
            const Health now = health();
            const bool good = now.level == Health::Level::good;
            // A fault may be any device's, and its words say whose.
            lamp->setText(qtext("● ", part, good && number != nullptr ? number(console) : ""));
            set_role(lamp, role_of(now));
            set_role(words, good ? "faint" : "");
            words->show_words(qtext(now.words));
            // Advice needs more room than figures do.
            row->setStretchFactor(words, good ? 1 : 2);
        });
    };
    add("Camera", [&console] { return camera_health(console.snapshot()); }, camera_number);
    add("Detector", [&console] { return detector_health(console.snapshot()); });
    add(
        "Projector", [&console] { return projector_health(console.snapshot(), console.show().settings); },
        output_number);
    return lights;
}

}  // namespace followspot
