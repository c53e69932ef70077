#pragma once

// Looks as the loader hands them to the render thread: immutable and ready to draw. Only the loader thread frees
// them.

#include <memory>

#include "render/assets/layer_media.h"
#include "render/object_table.h"
#include "show/effect.h"

namespace followspot {

/// In the order of the choices in show/look.cpp.
enum class LayerShape : std::int32_t { ellipse, box, mask, keypoint, limb, quad, output, torso, between, pin };
enum class Blend : std::int32_t { screen, add, normal, multiply, lighten };

/// The uniform block Layer in layer.glsl.
struct LayerUniforms {
    std::array<std::array<float, 4>, max_effect_parameters> parameters{};
    std::array<std::array<std::int32_t, 4>, max_limbs> limbs{};
    LayerShape shape = LayerShape::ellipse;
    std::int32_t limb_count = 1;
    Blend blend = Blend::screen;
    std::int32_t inverse = 0;
    float scale = 1, feather = 0, opacity = 1;
    std::int32_t element_count = 1;  ///< Quads for each shape, or cells along a side of its mesh.
    std::uint32_t cycle = 0;
    float phase = 0;
    std::int32_t image_flags = 0, tile_columns = 1;
    std::array<float, 2> tile_px{1, 1};
    alignas(16) std::array<float, 2> offset{};
    float turn = 0, stretch = 1;  ///< The turn is in radians.
    std::array<float, 8> corners{};
    std::int32_t selected_count = 0;
    float since_step_s = 0, detail = 1;
    alignas(16) std::array<std::uint32_t, max_objects> selected{};
};

/// Which objects a layer lights.
struct ObjectFilter {
    std::vector<bool> classes;  ///< All if it is empty.
    std::vector<Polygon> zone;
    double min_size = 0, max_size = 0;
    std::vector<std::uint64_t> performers;  ///< Each one's `performer_key`. Anyone if it is empty.

    bool matches_all() const {
        return classes.empty() && performers.empty() && zone.empty() && min_size == 0 && max_size == 0;
    }
    bool matches_name(const ScreenObject& object) const;
    bool matches(const ScreenObject& object) const;
};

/// How far each object of a table has faded into a layer.
struct ObjectFade {
    std::uint64_t serial = 0;
    double level = 0;
};
using ObjectFades = std::array<ObjectFade, max_objects>;

/// A layer's animation state. Render thread only. It is kept when the layer is edited.
struct Playback {
    Duration time{};
    /// Accumulated each frame, so that a change of rate causes no jump and a long run loses no precision.
    std::uint32_t cycle = 0;
    double phase = 0;

    std::uint64_t frame = 0;  ///< The last that it was drawn in. Two looks in a cross-fade may both have the layer.
    std::uint64_t simulation_ticket = 0;
    ObjectFades fades;

    /// For a simulation that the outputs share.
    struct Shared {
        std::uint64_t frame = 0;         ///< The last that it was drawn in.
        std::int64_t earliest_step = 0;  ///< Any before this is from an earlier run of the layer.
        ObjectFades fades;               ///< Of the objects in the common view.
    } shared;
};

struct PreparedLayer {
    const Effect* effect = nullptr;
    LayerUniforms uniforms;
    ObjectFilter filter;
    double cycle_hz = 0;
    LayerMedia media;
    std::shared_ptr<Playback> playback;
    std::uint64_t identity = 0;  ///< The same on every output, and in every look that carries the layer on.
};

struct PreparedLook {
    std::uint32_t id = 0;  ///< Kept when the look is edited.
    Duration fade{};
    std::array<float, 4> background{};  ///< In linear light.
    std::vector<PreparedLayer> layers;
};

/// Rectangles of pixels, as in keep_out.vert.
struct KeepOut {
    GlObject rectangles;
    int count = 0;
};

struct Prepared {
    std::vector<std::shared_ptr<const PreparedLook>> looks;
    const PreparedLook* current = nullptr;
    const PreparedLook* idle = nullptr;
    Duration idle_after{};
    std::shared_ptr<const KeepOut> keep_out;
    std::shared_ptr<const ImageTexture> overlay;

    std::uint32_t current_id() const { return current != nullptr ? current->id : 0; }
};

/// Sets everything but `media`, `playback` and `identity`. Warns of a class that the model lacks; throws for an invalid
/// field.
PreparedLayer prepare_layer(const Layer& layer, std::span<const std::string> class_names, const Notify& notify);

std::array<float, 4> linear_colour(std::span<const double> display_colour);

}  // namespace followspot
