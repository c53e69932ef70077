#include <algorithm>
#include <iostream>
#include <utility>

#include "app/cli/commands.h"
#include "show/cast.h"
#include "show/show_file.h"

namespace followspot {
namespace {

std::string takes(const Parameter& parameter) {
    using enum Parameter::Kind;
    std::string range = value_text(parameter.lowest) + " to " + value_text(parameter.highest);
    std::string choices;
    switch (parameter.kind) {
        case toggle: return "true, false";
        case whole: return "whole, " + range;
        case number: return range;
        case size: return "WxH";
        case colour: return "colour";
        case point: return "two numbers";
        case areas: return "areas";
        case file: return "name";
        case choice:
            for (const std::string& one : parameter.choices) choices += (choices.empty() ? "" : ", ") + one;
            return choices;
        default: return "text";
    }
}

void print_heading(const std::string& title, bool with_flags = false) {
    std::cout << "\n"
              << title << "\n\n| Key | " << (with_flags ? "Flag | " : "") << "Takes | Default | |\n"
              << (with_flags ? "|---" : "") << "|---|---|---|---|\n";
}

void print_row(const Parameter& parameter, const std::string& flag = {}) {
    const bool* on = std::get_if<bool>(&parameter.fallback);
    const std::string fallback = on != nullptr ? (*on ? "true" : "false") : value_text(parameter.fallback);
    std::cout << "| `" << parameter.name.substr(parameter.name.find('.') + 1) << "` | "
              << (flag.empty() ? "" : "`" + flag + "` | ") << takes(parameter) << " | " << fallback << " | "
              << parameter.help << " |\n";
}

void print_settings() {
    std::string section;
    for (const SettingDeclaration& setting : setting_declarations()) {
        if (std::exchange(section, section_of(setting)) != section_of(setting))
            print_heading("## `" + section + "`", true);
        print_row(setting, setting.flag);
    }
}

void print_looks() {
    print_heading("## `[[looks]]`");
    for (const Parameter& parameter : look_fields()) print_row(parameter);
    print_heading("## `[[looks.layers]]`");
    for (const Parameter& parameter : layer_fields()) print_row(parameter);
    std::cout << "\n## `[looks.layers.parameters]`\n\nA shader's are its own inputs.\n";
    const std::span<const Member<Layer>> fields = layer_fields();
    for (const std::string& content : std::ranges::find(fields, "content", &Parameter::name)->choices) {
        if (!content_parameters(content).empty()) print_heading("### " + content);
        for (const Parameter& parameter : content_parameters(content)) print_row(parameter);
    }
}

}  // namespace

void run_reference() {
    std::cout << R"(# Settings

`followspot reference` prints this page. Each heading is a section of the [show file](show.md). Elsewhere a setting goes
by its path, such as `camera.gain`, and over [OSC](network.md) that is `/followspot/camera/gain`.

| Takes | Is written as |
|---|---|
| areas | `LEFT,TOP,RIGHT,BOTTOM`, or corners `X,Y,X,Y,X,Y...`, each from 0 to 1, with `;` between areas |
| colour | `"#RRGGBB"`, or three or four numbers from 0 to 1 |
| name | Text that names a file, a device or a host. OSC cannot set it |
| true, false | In a flag also `on` and `off` |
)";
    print_settings();
    print_heading("## `[[performers]]`");
    for (const Parameter& parameter : performer_fields()) print_row(parameter);
    print_looks();
}

}  // namespace followspot
