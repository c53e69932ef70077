#pragma once

// Effects: the values of a layer's `content`. Each is a file in shaders/effects and a row in effect_table.cpp.

#include <map>

#include "show/parameter.h"

namespace followspot {

struct Look;

/// The size of the uniform array that holds an effect's parameters, the colour parameters included.
inline constexpr int max_effect_parameters = 12;

inline constexpr int max_particles = 32768, max_passes = 32;
/// In one look.
inline constexpr std::size_t max_simulated_layers = 4;

/// A GLSL file and what it declares. The declaration is TOML in a comment between the lines `/* effect` and `*/`:
///
///     geometry         "fill", "outline", "quads", "screen" or "particles". Required.
///     colour           The default of the parameter `colour`. White if omitted.
///     quads, cycle_hz, outlives_object, whole_pose, far_field    Optional. See the members below.
///     [passes]         coarse, medium, fine = how often each step of a simulation works on that grid.
///     [constants]      name = number. A whole number is an int in the GLSL.
///     [parameters]     name = { default = ..., help = "..." }
///
/// A parameter's kind follows from its default: a number or a pair of numbers (both need `min` and `max`), a boolean,
/// a colour of three or four numbers, or text. Text with `choices = [...]` is a choice.
///
/// The GLSL sees each constant and parameter as a macro with its name in capitals, and each choice as NAME_CHOICE.
/// Both shader stages are compiled from the one file: the vertex stage with VERTEX defined. shaders/layer.glsl has the
/// functions that they can call, and shaders/shape.glsl has more for "fill" and "outline". shaders/stage.glsl has
/// those for "screen" and "particles". A simulated effect is compiled a third time, with COMPUTE defined.
struct Effect {
    enum class Geometry {
        fill,      ///< A mesh over the layer's shape. An inverse layer fills the rest of the output instead.
        outline,   ///< The same mesh, for light along the shape's edge.
        quads,     ///< Quads that the vertex shader places itself.
        screen,    ///< The whole output, once. The layer's shapes are the bodies that it reacts to.
        particles  ///< The same, but drawn as one quad for each simulated particle.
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
    bool far_field = false;        ///< It reads the distance to the bodies everywhere, and not only near them.
    std::array<int, 3> passes{};   ///< On the coarse, medium and fine grid, in that order.
    std::map<std::string, double> constants;
    std::vector<Parameter> parameters;  ///< The colour parameters that every effect has, then its own.

    bool reads_file() const { return media >= Media::image; }
    bool takes_stage() const { return geometry >= Geometry::screen; }
    bool is_simulated() const { return geometry == Geometry::particles || passes != decltype(passes){}; }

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

/// Throws if this layer is simulated, and is one too many in its look.
void check_room_for(const Look& look, std::size_t index);

/// Fills in what `effect.glsl` declares. Throws, naming the file and the line.
Effect read_declaration(Effect effect);

}  // namespace followspot
