#include "app/show/settings.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/detection.h"
#include "core/error.h"
#include "core/frame.h"
#include "core/text.h"

namespace followspot {
namespace {

// clang-format off
constexpr SettingDeclaration declarations[] = {
    {"camera.source", "--source", &Settings::source, "sim for the simulated stage, a video file, /dev/videoN, a URL, or gst:PIPELINE"},
    {"camera.size", "--camera-size", &Settings::camera_size, "The fastest camera mode of at least this size is used", 1, max_image_side},
    {"camera.exposure", "--exposure", &Settings::exposure, "In the driver's units, usually 0.1 ms; -1 is automatic", -1, 1e6},
    {"camera.gain", "--gain", &Settings::gain, "In the driver's units; -1 is automatic", -1, 1e6},
    {"camera.rotate", "--rotate", &Settings::rotate, "Turns the image clockwise before detection", 0, 0, "0|90|180|270"},
    {"camera.mirror", "--mirror", &Settings::mirror, "Mirrors the image after turning it"},
    {"camera.crop", "--crop", &Settings::crop, "LEFT,TOP,RIGHT,BOTTOM from 0 to 1 of the unturned image; by default the projected area"},
    {"camera.ignore", "--ignore", &Settings::ignore, "Areas like the crop's in which nothing is detected, separated by semicolons"},

    {"model.file", "--model", &Settings::model, "An .onnx file, a Darknet .cfg or .weights, a name from 'models list', builtin, blobs or floor"},
    {"model.weights", "--weights", &Settings::weights, "A Darknet model's weights, when they lie elsewhere"},
    {"model.names", "--names", &Settings::names, "Class names, one a line; missing names become numbers"},
    {"model.size", "--size", &Settings::model_size, "The input's side, for a cfg or a dynamic ONNX file; 0 keeps the model's own", 0, max_image_side},
    {"model.resize", "--resize", &Settings::resize, "How the image is fitted to the input", 0, 0, "auto|stretch|letterbox|top-left"},
    {"model.channel_order", "--channel-order", &Settings::channel_order, "The order of the input's colours", 0, 0, "auto|rgb|bgr"},
    {"model.pixel_range", "--pixel-range", &Settings::pixel_range, "The input's value for white", 0, 0, "auto|1|255"},
    {"model.backend", "--backend", &Settings::backend, "Where the network runs; auto measures both", 0, 0, "auto|cuda|cpu"},
    {"model.precision", "--precision", &Settings::precision, "On CUDA; auto is FP16 from Turing on", 0, 0, "auto|fp16|fp32"},
    {"model.cuda_device", "--cuda-device", &Settings::cuda_device, "Which GPU runs the network", 0, 63},

    {"detect.threshold", "--threshold", &Settings::threshold, "The score that a detection needs", 0, 1},
    {"detect.iou", "--iou", &Settings::iou, "Of two boxes of a class that overlap by more, the worse goes", 0, 1},
    {"detect.max", "--max", &Settings::max_detections, "The most detections in one image", 1, max_detections},
    {"detect.blob_level", "--blob-level", &Settings::blob_level, "How bright a pixel must be for the model blobs", 0, 1},
    {"track.classes", "--classes", &Settings::classes, "The classes to light, separated by commas; all if empty"},
    {"track.steady", "--steady", &Settings::steady, "Classes that keep their course, as walkers do; by default the tracker finds out"},
    {"track.agile", "--agile", &Settings::agile, "Classes that dart about, as balls do"},
    {"track.predict", "--predict", &Settings::predict, "Put the light where the object will be when it lands"},
    {"track.margin_ms", "--margin-ms", &Settings::margin_ms, "Widen the light by as far as the object moves in this time", 0, 500},

    {"sim.scene", "--scene", &Settings::scene, "demo, sway, rest, thrown, bouncing, crossing, walkers, or a CSV file of t,x,y"},
    {"sim.camera_hz", "--sim-camera-hz", &Settings::sim_camera_hz, "The simulated camera's rate; 0 is 60, or 30 in a show drawn in software", 0, 240},
    {"sim.delay_ms", "--sim-delay-ms", &Settings::sim_delay_ms, "From its exposure until its frame arrives", 0, 400},
    {"sim.infrared", "--sim-infrared", &Settings::sim_infrared, "It is mono, and blind to the projector"},

    {"output.display", "--display", &Settings::display, "The projector's connector, such as HDMI-1; by default a second display, or a window"},
    {"output.size", "--output-size", &Settings::output_size, "By default the projector's own, or 1920x1080", 1, max_image_side},
    {"output.rate", "--rate", &Settings::rate_hz, "Frames a second; 0 is the display's refresh, or 120 on the software clock", 0, 1000},
    {"output.delay_ms", "--light-delay-ms", &Settings::light_delay_ms, "From the start of scan-out until the light lands", 0, 500},
    {"output.prime_offload", "--prime-offload", &Settings::prime_offload, "Draw on a hybrid laptop's NVIDIA GPU"},
    {"output.governor", "--governor", &Settings::governor, "Launch inference only in the gaps between draws"},
};
// clang-format on

struct Parser {
    const SettingDeclaration& declaration;
    std::string_view value;

    std::optional<double> number(std::string_view digits, bool whole) const {
        const std::optional<double> parsed = parse_number(digits);
        return parsed && *parsed >= declaration.lowest && *parsed <= declaration.highest &&
                       (!whole || *parsed == std::floor(*parsed))
                   ? parsed
                   : std::nullopt;
    }

    template <typename T>
    T require(const std::optional<T>& parsed) const {
        if (!parsed) fail(excerpt(value), " is not ", declaration.value_hint());
        return *parsed;
    }

    void operator()(int& setting) const { setting = static_cast<int>(require(number(value, true))); }
    void operator()(double& setting) const { setting = require(number(value, false)); }

    void operator()(bool& setting) const {
        const std::string word = lower_case(value);
        const bool on = word == "on" || word == "true" || word == "1";
        setting = require(on || word == "off" || word == "false" || word == "0" ? std::optional(on) : std::nullopt);
    }

    void operator()(std::string& setting) const {
        const std::string word = lower_case(value);
        const bool listed = std::ranges::count(split(declaration.choices, '|'), word) > 0;
        setting =
            declaration.choices.empty() ? std::string(value) : require(listed ? std::optional(word) : std::nullopt);
    }

    void operator()(Size& setting) const {
        const std::string word = lower_case(value);
        const std::vector<std::string_view> sides = split(word, 'x');
        const auto side = [&](std::size_t index) {
            return static_cast<int>(require(sides.size() == 2 ? number(sides[index], true) : std::nullopt));
        };
        setting = {side(0), side(1)};
    }
};

}  // namespace

void SettingDeclaration::assign(Settings& settings, std::string_view value) const {
    std::visit([&](auto pointer) { Parser{*this, value}(settings.*pointer); }, member);
}

std::string SettingDeclaration::value_text(const Settings& settings) const {
    return std::visit(
        [&]<typename T>(T Settings::* pointer) -> std::string {
            const T& value = settings.*pointer;
            if constexpr (std::is_same_v<T, Size>) {
                return value.width > 0 ? text(value.width, "x", value.height) : "";
            } else if constexpr (std::is_same_v<T, bool>) {
                return value ? "on" : "off";
            } else {
                return text(value);
            }
        },
        member);
}

std::string SettingDeclaration::value_hint() const {
    if (std::holds_alternative<bool Settings::*>(member)) return "on|off";
    if (std::holds_alternative<std::string Settings::*>(member)) return choices.empty() ? "TEXT" : std::string(choices);
    if (std::holds_alternative<Size Settings::*>(member)) return text("WxH, at most ", highest, " a side");
    return text(std::holds_alternative<int Settings::*>(member) ? "a whole number" : "a number", " from ",
                std::lround(lowest), " to ", std::lround(highest));
}

std::span<const SettingDeclaration> setting_declarations() {
    return declarations;
}

}  // namespace followspot
