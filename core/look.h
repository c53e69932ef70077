#pragma once

#include <map>

#include "core/parameter.h"

namespace followspot {

inline constexpr std::size_t max_looks = 64, max_layers = 16;

/// Which objects get light, in what shape, and of what. `layer_fields` says what each member means.
struct Layer {
    bool enabled = true;
    std::string classes;
    std::string zone;
    std::string shape = "ellipse";
    std::string content = "spot";
    std::string file;
    std::string blend = "screen";
    double opacity = 1;
    /// Of its content. One that is not here has its default.
    std::map<std::string, Value> parameters;

    bool operator==(const Layer&) const = default;
};

/// A stack of layers, the first at the bottom. A show's looks are also its cues, in order.
struct Look {
    std::string name;
    double fade_s = 1;
    Colour background{0, 0, 0, 1};
    std::vector<Layer> layers;

    bool operator==(const Look&) const = default;
};

std::span<const Member<Layer>> layer_fields();
std::span<const Member<Look>> look_fields();

/// Of a built-in content, or of media. A shader declares its own.
std::span<const Parameter> content_parameters(std::string_view content);

/// Ready-made looks, one for each built-in content. A show with no looks of its own has these, and starts in the first.
std::vector<Look> built_in_looks();

}  // namespace followspot
