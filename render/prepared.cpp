#include "render/prepared.h"

#include <algorithm>

#include "core/text.h"

namespace followspot {
namespace {

std::int32_t place_among(const Parameter& parameter, const Value& value) {
    const std::string word = std::get<std::string>(parameter.checked(value));
    return static_cast<std::int32_t>(std::ranges::find(parameter.choices, word) - parameter.choices.begin());
}

template <typename Choice>
Choice choice_of(const Layer& layer, std::string_view key) {
    const Member<Layer>& declared = *std::ranges::find(layer_fields(), key, &Parameter::name);
    return static_cast<Choice>(place_among(declared, declared.get(layer)));
}

std::array<float, 4> for_shader(const Parameter& parameter, const Value& value) {
    using enum Parameter::Kind;
    switch (parameter.kind) {
        case toggle: return {std::get<bool>(value) ? 1.0F : 0.0F};
        case number: return {static_cast<float>(std::get<double>(value))};
        case choice: return {static_cast<float>(place_among(parameter, value))};
        case colour: return linear_colour(std::get<std::vector<double>>(value));
        case point: {
            const auto& pair = std::get<std::vector<double>>(value);
            return {static_cast<float>(pair[0]), static_cast<float>(pair[1])};
        }
        default: return {};
    }
}

void choose_limbs(const Layer& layer, LayerStyle& style) {
    std::vector<Limb> limbs = limbs_of(layer.keypoints);
    if (limbs.empty())
        limbs = limbs_of(style.shape == LayerShape::limb ? "left_elbow-left_wrist, right_elbow-right_wrist"
                                                         : "left_wrist, right_wrist");
    style.limb_count = static_cast<std::int32_t>(limbs.size());
    std::ranges::transform(limbs, style.limbs.begin(), [](Limb limb) { return std::array{limb[0], limb[1], 0, 0}; });
}

/// How many pieces the content is made of, and how fast it goes round.
void set_pace(const Layer& layer, PreparedLayer& prepared) {
    constexpr double trail_pieces_per_s = 40;
    const auto number = [&](std::string_view name) { return std::get<double>(parameter_named(layer, name)); };
    const auto whole = [](double count) { return static_cast<std::int32_t>(std::ceil(count)); };
    std::int32_t& pieces = prepared.style.pieces;
    switch (prepared.content) {
        case Content::glow: prepared.cycles_per_s = number("pulse_hz"); break;
        case Content::trail: pieces = whole(trail_pieces_per_s * std::max(number("length_s"), 0.3)); break;
        case Content::particles:
            pieces = whole(number("count"));
            prepared.cycles_per_s = 1 / number("life_s");
            break;
        case Content::ripples:
            pieces = ring_sides * whole(number("rate_hz") * number("life_s"));
            prepared.cycles_per_s = number("rate_hz");
            break;
        case Content::skeleton: pieces = skeleton_bones + max_keypoints; break;
        default: break;
    }
}

std::vector<bool> classes_of(const Layer& layer, std::span<const std::string> names, const Notify& notify) {
    const std::vector<std::string> wanted = items_of(layer.classes);
    std::vector<bool> classes(wanted.empty() ? 0 : names.size() + 1);
    for (const std::string& name : wanted) {
        const auto found = std::ranges::find(names, lower_case(name), lower_case);
        if (found != names.end()) {
            classes[found - names.begin()] = true;
        } else if (!names.empty()) {
            notify(Severity::warning, "the model has no class " + excerpt(name) + suggestion(name, names));
        }
    }
    return classes;
}

}  // namespace

bool Selection::takes(const ScreenObject& object) const {
    const auto holds = [&](const Polygon& area) { return contains(area, object.position); };
    return (classes.empty() || (object.class_id < std::ssize(classes) && classes[object.class_id])) &&
           (zone.empty() || std::ranges::any_of(zone, holds)) && object.height_share >= min_size &&
           (max_size == 0 || object.height_share <= max_size);
}

Value parameter_named(const Layer& layer, std::string_view name) {
    return parameter_of(layer, *std::ranges::find(content_parameters(layer.content), name, &Parameter::name));
}

std::array<float, 4> linear_colour(std::span<const double> shown) {
    const auto light = [&](std::size_t channel) { return static_cast<float>(std::pow(shown[channel], 2.2)); };
    return {light(0), light(1), light(2), static_cast<float>(shown[3])};
}

PreparedLayer prepare_layer(const Layer& layer, std::span<const std::string> class_names, const Notify& notify) {
    PreparedLayer prepared{
        .content = choice_of<Content>(layer, "content"),
        .style = {.shape = choice_of<LayerShape>(layer, "shape"),
                  .blend = choice_of<Blend>(layer, "blend"),
                  .inverse = layer.inverse ? 1 : 0,
                  .scale = static_cast<float>(layer.scale),
                  .feather = static_cast<float>(layer.feather),
                  .opacity = static_cast<float>(layer.opacity)},
        .selection = {classes_of(layer, class_names, notify), polygons_of(layer.zone), layer.min_size, layer.max_size}};
    // A shader's picture is put on its shape as an image is, but its parameters are its own.
    const bool shader = prepared.content == Content::shader;
    std::ranges::transform(content_parameters(shader ? "image" : layer.content), prepared.style.values.begin(),
                           [&](const Parameter& parameter) {
                               return for_shader(parameter,
                                                 shader ? parameter.fallback : parameter_of(layer, parameter));
                           });
    const bool on_joints = prepared.style.shape == LayerShape::keypoint || prepared.style.shape == LayerShape::limb;
    if (on_joints && prepared.content != Content::skeleton) choose_limbs(layer, prepared.style);
    set_pace(layer, prepared);
    return prepared;
}

}  // namespace followspot
