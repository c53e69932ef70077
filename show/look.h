#pragma once

#include <map>
#include <optional>

#include "show/parameter.h"
#include "show/show_clock.h"

namespace followspot {

inline constexpr std::size_t max_looks = 5000, max_layers = 16, longest_look_name = 80;

/// Which objects are lit, in what shape, and with which effect. `layer_fields` says what each member means.
struct Layer {
    std::string name;
    bool persist = false;
    bool inherited = false;  ///< Not a field: it marks the copy of a persisting layer that a later look is drawn with.
    bool enabled = true;
    std::string classes;
    std::string performers;
    std::string zone;
    double min_size = 0;
    double max_size = 0;
    std::string shape = "ellipse";
    std::string keypoints;
    std::string corners;
    std::string surface;
    double scale = 1;
    double stretch = 1;
    double turn = 0;
    double offset_x = 0;
    double offset_y = 0;
    double feather = 0.2;
    bool inverse = false;
    std::string content = "spot";
    std::string file;
    std::string blend = "screen";
    double opacity = 1;
    /// The effect's parameters. A missing one has its default.
    std::map<std::string, Value> parameters;
    std::optional<ShowMoment> chase;  ///< Not a field: when its clip began, if that keeps to an outside clock.

    bool operator==(const Layer&) const = default;
};

/// A stack of layers, the first at the bottom. A show's looks are also its cues, in order.
struct Look {
    std::string name;
    double fade_s = 1;
    Colour background{0, 0, 0, 1};
    std::vector<Layer> layers;
    std::string number;  ///< Empty for its place in the list; see show/cues.h.
    std::string notes;
    double wait_s = 0;
    double follow_s = -1;  ///< Negative for none.
    std::string timecode;  ///< At which it fires; empty for none.

    bool operator==(const Look&) const = default;
};

std::span<const Member<Layer>> layer_fields();
std::span<const Member<Look>> look_fields();

/// The parameters of the effect with this name. None for a shader, which declares its own inputs.
std::span<const Parameter> content_parameters(std::string_view content);

/// The layer's value for one of its `content_parameters`: the default if its value is missing or invalid.
Value parameter_of(const Layer& layer, const Parameter& parameter);

/// The same, by the parameter's name. Throws if the layer's effect does not declare it.
Value parameter_named(const Layer& layer, std::string_view name);

/// The indices of two keypoints in a pose. They are the same for a single keypoint.
using Limb = std::array<int, 2>;

inline constexpr std::size_t max_limbs = 16;

/// Reads a list such as "nose, 9, left_elbow-left_wrist". Throws.
std::vector<Limb> limbs_of(std::string_view keypoints);

/// Ready-made looks, with every effect that needs no file. A show with no looks of its own has these, and starts in the
/// first. Such shows fire them by number, so new ones go at the end.
std::vector<Look> built_in_looks();

}  // namespace followspot
