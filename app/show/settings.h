#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/geometry.h"

namespace followspot {

/// Everything that a user can set, with its default. `setting_declarations` says what each one means.
struct Settings {
    std::string source = "sim";
    Size camera_size{1280, 720};
    int exposure = -1;
    int gain = -1;
    std::string rotate = "0";
    bool mirror = false;
    std::string crop;
    std::string ignore;

    std::string model = "builtin";
    std::string weights;
    std::string names;
    int model_size = 0;
    std::string resize = "auto";
    std::string channel_order = "auto";
    std::string pixel_range = "auto";
    std::string backend = "auto";
    std::string precision = "auto";
    int cuda_device = 0;

    double threshold = 0.25;
    double iou = 0.45;
    int max_detections = 100;
    double blob_level = 0.8;
    std::string classes;
    std::string steady;
    std::string agile;
    bool predict = true;
    double margin_ms = 0;

    std::string scene = "demo";
    double sim_camera_hz = 0;
    double sim_delay_ms = 32;
    bool sim_infrared = false;

    std::string display;
    Size output_size;
    double rate_hz = 0;
    double light_delay_ms = 8;
    bool prime_offload = true;
    bool governor = true;
};

/// One setting, declared once. The command line derives from it.
struct SettingDeclaration {
    std::string_view path;  ///< Its group, a dot, and its name.
    std::string_view flag;
    std::variant<bool Settings::*, int Settings::*, double Settings::*, std::string Settings::*, Size Settings::*>
        member;
    std::string_view help;
    double lowest = 0;
    double highest = 0;
    std::string_view choices;  ///< Separated by '|'. Empty if any text will do.

    /// Throws, saying what would be accepted, and leaves the setting as it was.
    void assign(Settings& settings, std::string_view value) const;

    std::string value_text(const Settings& settings) const;

    /// The kind of value, for help texts.
    std::string value_hint() const;
};

std::span<const SettingDeclaration> setting_declarations();

}  // namespace followspot
