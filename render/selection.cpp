#include "render/selection.h"

#include <algorithm>

namespace followspot {
namespace {

constexpr std::uint32_t full_level = 0xffff;
/// A name goes when its track may be on somebody else, where a look must not linger.
constexpr Duration lost_name_fade = 60ms;

std::span<std::uint32_t> entries_of(LayerUniforms& uniforms) {
    return std::span(uniforms.selected).first(uniforms.selected_count);
}

std::uint32_t visibility_of(std::uint32_t entry, std::span<const ScreenObject> objects) {
    return static_cast<std::uint32_t>(static_cast<float>(entry >> 16) * object_of(entry, objects).opacity);
}

}  // namespace

double select_objects(const PreparedLayer& layer, std::span<const ScreenObject> objects, ObjectFades& fades,
                      Duration elapsed, LayerUniforms& uniforms) {
    const bool is_chain = uniforms.shape == LayerShape::between;
    const bool keeps_lost = layer.effect->outlives_object && !is_chain;
    double largest_size = 0;
    uniforms.selected_count = 0;
    for (std::uint32_t index = 0; index < objects.size(); ++index) {
        const ScreenObject& object = objects[index];
        if (object.serial == 0) continue;
        // An object that enters or leaves the filter fades, as it does when it is found or lost.
        ObjectFade& fade = fades[index];
        const Duration length = layer.filter.matches_name(object) ? fade_time : lost_name_fade;
        const double change = std::exchange(fade.serial, object.serial) == object.serial ? ratio(elapsed, length) : 1;
        fade.level = std::clamp(fade.level + (layer.filter.matches(object) ? change : -change), 0.0, 1.0);
        if (fade.level == 0 || (object.opacity == 0 && !keeps_lost)) continue;
        uniforms.selected[uniforms.selected_count++] = index | static_cast<std::uint32_t>(fade.level * full_level)
                                                                   << 16;
        largest_size = std::max(largest_size, object.height_share);
    }
    if (!is_chain) return largest_size;
    std::ranges::sort(entries_of(uniforms), {}, [&](std::uint32_t entry) {
        const ScreenObject& object = object_of(entry, objects);
        return std::pair(std::ranges::find(layer.filter.performers, object.performer), object.serial);
    });
    return largest_size;
}

void lead_with_strongest(std::span<const ScreenObject> objects, LayerUniforms& uniforms) {
    const std::span<std::uint32_t> entries = entries_of(uniforms);
    const auto strongest =
        std::ranges::max_element(entries, {}, [&](std::uint32_t entry) { return visibility_of(entry, objects); });
    if (strongest != entries.end()) std::rotate(entries.begin(), strongest, strongest + 1);
}

void keep_one_shape(const PreparedLayer& layer, std::span<const ScreenObject> objects, LayerUniforms& uniforms) {
    const std::uint32_t first = uniforms.selected_count > 0 ? uniforms.selected[0] : 0;
    const bool is_always_lit =
        layer.filter.matches_all() || (uniforms.inverse != 0 && uniforms.shape != LayerShape::pin);
    const std::uint32_t level = is_always_lit ? full_level : first != 0 ? visibility_of(first, objects) : 0;
    uniforms.limb_count = 1;
    uniforms.selected[0] = (first & 0xffff) | level << 16;
    uniforms.selected_count = level > 0 ? 1 : 0;
}

}  // namespace followspot
