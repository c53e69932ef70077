#include "show/persistence.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

struct Persisting {
    Layer layer;
    bool is_beneath = false;
};

bool same_name(const Layer& one, const Layer& other) {
    return lower_case(one.name) == lower_case(other.name);
}

}  // namespace

void inherit_layers(std::span<Look> looks) {
    std::vector<Persisting> persisting;
    for (Look& look : looks) {
        std::vector<Persisting> added;
        bool is_beneath = true;
        for (std::size_t i = 0; i < look.layers.size(); ++i) {
            Layer& layer = look.layers[i];
            is_beneath = is_beneath && layer.persist;
            // A comma at the start keeps it apart from any name that a user is likely to give.
            if (layer.persist && layer.name.empty()) layer.name = text(",", look.name, ",", i);
            std::erase_if(persisting, [&](const Persisting& old) { return same_name(old.layer, layer); });
            if (layer.persist && layer.enabled) added.push_back({layer, is_beneath});
        }
        auto beneath = 0L;
        for (const Persisting& old : persisting) {
            const auto place = old.is_beneath ? look.layers.begin() + beneath++ : look.layers.end();
            look.layers.insert(place, old.layer)->inherited = true;
        }
        persisting.insert(persisting.end(), added.begin(), added.end());
        if (persisting.size() > max_layers) persisting.erase(persisting.begin(), persisting.end() - max_layers);
    }
}

std::string continuity_key(const Look& look, std::size_t index) {
    const Layer& layer = look.layers[index];
    if (layer.name.empty()) return {};
    const auto namesakes = std::ranges::count_if(std::span(look.layers).first(index),
                                                 [&](const Layer& other) { return same_name(other, layer); });
    // A layer that lights other objects, or draws something else, has nothing to carry on from.
    return text(lower_case(layer.name), "\n", namesakes, "\n", layer.content, "\n", layer.shape, "\n", layer.keypoints,
                "\n", layer.classes, "\n", layer.performers, "\n", layer.zone);
}

std::size_t layer_number(const Look& look, std::size_t index) {
    return std::ranges::count(std::span(look.layers).first(index + 1), false, &Layer::inherited);
}

std::optional<double> number_of_layer(std::span<const Look> looks, std::string_view look, std::string_view word) {
    const auto owner = std::ranges::find(looks, lower_case(look), [](const Look& one) { return lower_case(one.name); });
    if (parse_number(word) || owner == looks.end() || word.empty()) return parse_number(word);
    const auto named =
        std::ranges::find(owner->layers, lower_case(word), [](const Layer& layer) { return lower_case(layer.name); });
    if (named == owner->layers.end()) fail("the look ", excerpt(look), " has no layer named ", excerpt(word));
    return named - owner->layers.begin() + 1;
}

}  // namespace followspot
