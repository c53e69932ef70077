#include "render/glsl.h"

#include <algorithm>

#include "core/error.h"
#include "render/shader/shader_file.h"
#include "render/warp/warp.h"
#include "show/effect.h"
#include "show/look.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

template <typename T>
std::string define(std::string name, const T& value) {
    std::ranges::transform(name, name.begin(), [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
    return text("#define ", name, " ", value, "\n");
}

std::string define_choices(const Parameter& parameter) {
    std::string lines;
    for (std::size_t i = 0; i < parameter.choices.size(); ++i)
        lines += define(parameter.name + "_" + parameter.choices[i], i);
    return lines;
}

std::string uniform_expression(const Parameter& parameter, int index) {
    const std::string value = text("layer.parameters[", index, "]");
    switch (parameter.kind) {
        case Parameter::Kind::colour: return text(value);
        case Parameter::Kind::point: return value + ".xy";
        case Parameter::Kind::choice: return "int(" + value + ".x)";
        default: return value + ".x";
    }
}

}  // namespace

std::string_view glsl(std::string_view name) {
    static const std::map<std::string_view, std::string_view> files{
#include "shaders.inc"
    };
    return files.at(name);
}

std::string slot_glsl() {
    return text(define("max_detections", max_detections), define("max_keypoints", max_keypoints),
                define("mask_side", mask_side), glsl("slot.glsl"));
}

std::string objects_glsl(bool writable) {
    return text(slot_glsl(), Warp::glsl(), define("max_objects", max_objects), define("history_ticks", history_ticks),
                define("tick_hz", ticks_per_s), define("field_side", field_side),
                define("silhouette_side", Silhouette::max_side), define("steps_per_cell", Silhouette::steps_per_cell),
                define("access", writable ? "" : "readonly"), glsl("objects.glsl"));
}

std::string layer_glsl(const Effect& effect) {
    std::string lines =
        text(objects_glsl(false), define("max_parameters", max_effect_parameters), define("max_limbs", max_limbs),
             define("image_bottom_up", image_bottom_up), define("image_screen_space", image_screen_space),
             define("image_premultiplied", image_premultiplied));
    lines += text(define("step_hz", steps_per_s), define("body_reach", body_reach),
                  define("body_unit", first_body_unit), define("coarse_passes", effect.passes[0]),
                  define("medium_passes", effect.passes[1]), define("fine_passes", effect.passes[2]));
    for (const Parameter& field : layer_fields()) lines += define_choices(field);
    for (const auto& [name, value] : effect.constants) lines += define(name, "(" + value_text(value) + ")");
    for (int index = 0; const Parameter& parameter : effect.parameters)
        lines += define(parameter.name, uniform_expression(parameter, index++)) + define_choices(parameter);
    return lines += glsl("layer.glsl");
}

}  // namespace followspot
