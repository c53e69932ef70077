#pragma once

// Effects: the values of a layer's `content`. Each is a file in shaders/effects and a row in effect_table.cpp.

#include <map>

#include "show/parameter.h"

namespace followspot {

/// The size of the uniform array that holds an effect's parameters, the colour parameters included.
inline constexpr int max_effect_parameters = 12;

/// A GLSL file and what it declares. The declaration is TOML in a comment between the lines `/* effect` and `*/`:
///
///     geometry         "fill", "outline" or "quads". Required.
///     colour           The default of the parameter `colour`. White if omitted.
///     quads, cycle_hz, outlives_object, whole_pose    Optional. See the members below.
///     [constants]      name = number. A whole number is an int in the GLSL.
///     [parameters]     name = { default = ..., help = "..." }
///
/// A parameter's kind follows from its default: a number or a pair of numbers (both need `min` and `max`), a boolean,
/// a colour of three or four numbers, or text. Text with `choices = [...]` is a choice.
///
/// The GLSL sees each constant and parameter as a macro with its name in capitals, and each choice as NAME_CHOICE.
/// Both shader stages are compiled from the one file: the vertex stage with VERTEX defined. shaders/layer.glsl has the
/// functions that they can call, and shaders/shape.glsl has more for "fill" and "outline".
struct Effect {
    enum class Geometry {
        fill,     ///< A mesh over the layer's shape. An inverse layer fills the rest of the output instead.
        outline,  ///< The same mesh, for light along the shape's edge.
        quads     ///< Quads that the vertex shader places itself.
    };

    /// What is loaded for a layer and bound to texture unit 0.
    enum class Media {
        none,
        text,   ///< A glyph atlas for the parameters `text` and `font`. There is one quad for each glyph.
        image,  ///< This and the next two are read from the layer's `file`.
        video,
        shader
    };

    std::string_view name;
    std::string_view file;
    std::string_view glsl;  ///< The whole file.
    Media media = Media::none;

    Geometry geometry = Geometry::fill;
    /// Arithmetic expressions over the constants, the number parameters and `max_keypoints`.
    std::string quads = "1";       ///< Quads for each shape, rounded up.
    std::string cycle_hz = "0";    ///< How fast `layer.phase` runs from 0 to 1.
    bool outlives_object = false;  ///< It is still drawn after its object is lost, as a trail is.
    bool whole_pose = false;       ///< It is drawn once for each object, even on the shapes keypoint and limb.
    std::map<std::string, double> constants;
    std::vector<Parameter> parameters;  ///< The colour parameters that every effect has, then its own.

    bool reads_file() const { return media >= Media::image; }

    /// `quads` and `cycle_hz` for one checked value of each parameter. They throw if the result is out of range.
    int quad_count(std::span<const Value> values) const;
    double frequency_hz(std::span<const Value> values) const;
};

/// Every effect, in the order of menus and the reference. Any thread; the first call parses the files.
std::span<const Effect> effects();

/// Ignores letter case. Null if there is none.
const Effect* find_effect(std::string_view name);

/// The same, but throws if there is none.
const Effect& effect_named(std::string_view name);

/// Fills in what `effect.glsl` declares. Throws, naming the file and the line.
Effect read_declaration(Effect effect);

}  // namespace followspot
