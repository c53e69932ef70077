#include "render/prepared.h"

#include <algorithm>
#include <numbers>

#include "core/text.h"
#include "show/pin.h"

namespace followspot {
namespace {

std::int32_t choice_index(const Parameter& parameter, const Value& value) {
    const std::string word = std::get<std::string>(parameter.checked(value));
    return static_cast<std::int32_t>(std::ranges::find(parameter.choices, word) - parameter.choices.begin());
}

template <typename Choice>
Choice choice_of(const Layer& layer, std::string_view key) {
    const Member<Layer>& declared = *std::ranges::find(layer_fields(), key, &Parameter::name);
    return static_cast<Choice>(choice_index(declared, declared.get(layer)));
}

std::array<float, 4> uniform_value(const Parameter& parameter, const Value& value) {
    using enum Parameter::Kind;
    switch (parameter.kind) {
        case toggle: return {std::get<bool>(value) ? 1.0F : 0.0F};
        case number: return {static_cast<float>(std::get<double>(value))};
        case choice: return {static_cast<float>(choice_index(parameter, value))};
        case colour: return linear_colour(std::get<std::vector<double>>(value));
        case point: {
            const auto& pair = std::get<std::vector<double>>(value);
            return {static_cast<float>(pair[0]), static_cast<float>(pair[1])};
        }
        default: return {};
    }
}

void set_limbs(const Layer& layer, LayerUniforms& uniforms) {
    std::vector<Limb> limbs = limbs_of(layer.keypoints);
    if (limbs.empty())
        limbs = limbs_of(uniforms.shape == LayerShape::limb ? "left_elbow-left_wrist, right_elbow-right_wrist"
                                                            : "left_wrist, right_wrist");
    uniforms.limb_count = static_cast<std::int32_t>(limbs.size());
    std::ranges::transform(limbs, uniforms.limbs.begin(), [](Limb limb) { return std::array{limb[0], limb[1], 0, 0}; });
}

void set_placement(const Layer& layer, LayerUniforms& uniforms) {
    uniforms.offset = {static_cast<float>(layer.offset_x), static_cast<float>(layer.offset_y)};
    uniforms.turn = static_cast<float>(layer.turn * std::numbers::pi / 180);
    uniforms.stretch = static_cast<float>(layer.stretch);
    for (std::size_t i = 0; const Vec2 corner : pinned_corners(layer.corners)) {
        uniforms.corners[i++] = static_cast<float>(corner.x);
        uniforms.corners[i++] = static_cast<float>(corner.y);
    }
    if (uniforms.shape != LayerShape::between) return;
    const std::vector<Limb> ends = limbs_of(layer.keypoints);
    constexpr int centre = -1;
    uniforms.limbs[0] = {ends.empty() ? centre : ends[0][0], ends.empty() ? centre : ends[0][1]};
}

/// Sets the effect's parameters, and the quad count and frequency that follow from them.
void set_effect_values(const Layer& layer, PreparedLayer& prepared) {
    const Effect& effect = *prepared.effect;
    std::vector<Value> values(effect.parameters.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Parameter& parameter = effect.parameters[i];
        // A shader layer's parameters belong to the user's shader, even if one has the name of one of the effect's.
        values[i] = effect.media == Effect::Media::shader ? parameter.fallback : parameter_of(layer, parameter);
        prepared.uniforms.parameters[i] = uniform_value(parameter, values[i]);
    }
    prepared.uniforms.element_count = effect.quad_count(values);
    prepared.cycle_hz = effect.frequency_hz(values);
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

bool ObjectFilter::matches_name(const ScreenObject& object) const {
    return performers.empty() || std::ranges::count(performers, object.performer) > 0;
}

bool ObjectFilter::matches(const ScreenObject& object) const {
    const auto contains_object = [&](const Polygon& area) { return contains(area, object.position); };
    return (classes.empty() || (object.class_id < std::ssize(classes) && classes[object.class_id])) &&
           matches_name(object) && (zone.empty() || std::ranges::any_of(zone, contains_object)) &&
           object.height_share >= min_size && (max_size == 0 || object.height_share <= max_size);
}

std::array<float, 4> linear_colour(std::span<const double> display_colour) {
    const auto light = [&](std::size_t channel) { return static_cast<float>(std::pow(display_colour[channel], 2.2)); };
    return {light(0), light(1), light(2), static_cast<float>(display_colour[3])};
}

PreparedLayer prepare_layer(const Layer& layer, std::span<const std::string> class_names, const Notify& notify) {
    PreparedLayer prepared{
        .effect = &effect_named(layer.content),
        .uniforms = {.shape = choice_of<LayerShape>(layer, "shape"),
                     .blend = choice_of<Blend>(layer, "blend"),
                     .inverse = layer.inverse ? 1 : 0,
                     .scale = static_cast<float>(layer.scale),
                     .feather = static_cast<float>(layer.feather),
                     .opacity = static_cast<float>(layer.opacity)},
        .filter = {classes_of(layer, class_names, notify), polygons_of(layer.zone), layer.min_size, layer.max_size}};
    for (const std::string& name : items_of(layer.performers))
        prepared.filter.performers.push_back(performer_key(name));
    set_effect_values(layer, prepared);
    set_placement(layer, prepared.uniforms);
    const bool on_keypoints =
        prepared.uniforms.shape == LayerShape::keypoint || prepared.uniforms.shape == LayerShape::limb;
    if (on_keypoints && !prepared.effect->whole_pose) set_limbs(layer, prepared.uniforms);
    return prepared;
}

}  // namespace followspot
