#include <QComboBox>
#include <algorithm>

#include "app/console/device_choice.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "show/trim.h"

namespace followspot {
namespace {

constexpr std::array corner_names{"top left", "top right", "bottom right", "bottom left"};

std::string shift_words(Vec2 percent, Size output) {
    const auto part = [](double share, int side, const char* less, const char* more) {
        return share == 0 ? "" : text(fixed(std::abs(share) * side / 100, 1), " px ", share < 0 ? less : more);
    };
    const std::string across = part(percent.x, output.width, "left", "right"),
                      down = part(percent.y, output.height, "up", "down");
    return across + (across.empty() || down.empty() ? "" : " and ") + down;
}

std::string readout(const OutputSettings& trim, Size output) {
    std::string words;
    const auto add = [&](bool is_set, const auto&... parts) {
        words += is_set ? text(words.empty() ? "" : "; ", parts...) : "";
    };
    add(trim.trim_x != 0 || trim.trim_y != 0, shift_words({trim.trim_x, trim.trim_y}, output));
    add(trim.trim_scale != 1, "scaled to ", fixed(100 * trim.trim_scale, 1), "%");
    add(trim.trim_turn_deg != 0, "turned ", fixed(trim.trim_turn_deg, 2), "°");
    const Quad corners = corner_shifts(trim.trim_corners);
    for (std::size_t i = 0; i < corners.size(); ++i)
        add(corners[i] != Vec2(), corner_names[i], " corner ", shift_words(corners[i], output));
    add(trim.trim_ms != 0, "delay ", trim.trim_ms > 0 ? "+" : "", fixed(trim.trim_ms, 1), " ms");
    return words.empty() ? "No trim." : "Trim: " + words + ".";
}

/// `corner` is negative for the whole picture.
void nudge(const ConsoleModel& console, Show& show, int corner, Vec2 shift_px) {
    const Size output = console.snapshot().output_size;
    // So that a step there and back gives exactly zero.
    const auto step = [](double from, double px, int side) { return std::round((from + 100 * px / side) * 1e4) / 1e4; };
    const auto moved = [&](Vec2 from) {
        return Vec2{step(from.x, shift_px.x, output.width), step(from.y, shift_px.y, output.height)};
    };
    const OutputSettings& trim = console.output_in(show);
    if (corner < 0) {
        const Vec2 shift = moved({trim.trim_x, trim.trim_y});
        control_at(show, console.chosen_path("output.trim_x")).assign(shift.x);
        control_at(show, console.chosen_path("output.trim_y")).assign(shift.y);
        return;
    }
    Quad corners = corner_shifts(trim.trim_corners);
    corners.at(corner) = moved(corners.at(corner));
    control_at(show, console.chosen_path("output.trim_corners")).assign(corner_shifts_text(corners));
}

void reset_trim(const ConsoleModel& console, Show& show) {
    for (const SettingDeclaration& setting : setting_declarations()) {
        if (setting.name.starts_with("output.trim_"))
            control_at(show, console.chosen_path(setting.name)).assign(setting.fallback);
    }
}

}  // namespace

QWidget* make_trim_pad(ConsoleModel& console) {
    QComboBox* target = combo_box("What to nudge");
    target->addItem("The whole picture");
    for (const char* corner : corner_names) target->addItem(qtext("The ", corner, " corner"));
    const auto arrow = [&](const char* name, Vec2 shift_px) {
        QPushButton* made = button(name, "Move the light by one projector pixel", [=, &console] {
            console.edit("the trim", [&](Show& show) { nudge(console, show, target->currentIndex() - 1, shift_px); });
        });
        made->setAutoRepeat(true);
        set_role(made, "small");
        return made;
    };
    QLabel* words = plain_label();
    words->setObjectName("Trim readout");
    QPushButton* reset = button("Reset trim", "Take back all trim", [&console] {
        console.edit("resetting the trim", std::bind_front(reset_trim, std::cref(console)));
    });
    console.on_show(words, [=, &console] {
        const std::string now = readout(console.output_in(console.show()), console.snapshot().output_size);
        const bool is_trimmed = now != readout({}, {});
        words->setText(qtext(now));
        set_role(words, is_trimmed ? "doubtful" : "faint");
        reset->setEnabled(is_trimmed);
    });
    auto* pad = new QWidget;
    auto* column = new QVBoxLayout(pad);
    column->setContentsMargins({});
    column->addLayout(
        row_of({target, arrow("←", {-1, 0}), arrow("↑", {0, -1}), arrow("↓", {0, 1}), arrow("→", {1, 0})}));
    QHBoxLayout* last = row_of({words, reset});
    last->setStretchFactor(words, 1);
    last->setAlignment(reset, Qt::AlignTop);
    column->addLayout(last);
    return pad;
}

QWidget* make_trim_panel(ConsoleModel& console) {
    return column_of({plain_label("Trim moves the light on the objects, and leaves the calibration as it is.", "faint"),
                      make_output_choice(console),
                      make_device_form(console, {"output.trim_x", "output.trim_y", "output.trim_scale",
                                                 "output.trim_turn_deg", "output.trim_ms"}),
                      plain_label("Nudge", "heading"), make_trim_pad(console)});
}

}  // namespace followspot
