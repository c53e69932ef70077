#pragma once

// Looks as the loader hands them to the render thread: ready to draw, and never changed after. Only the loader's
// thread frees any of it.

#include <memory>

#include "render/assets/layer_media.h"
#include "render/object_table.h"
#include "show/effect.h"

namespace followspot {

/// In the order of the choices in show/look.cpp.
enum class LayerShape : std::int32_t { ellipse, box, mask, keypoint, limb, quad, output };
enum class Blend : std::int32_t { screen, add, normal, multiply, lighten };

/// As in layer.glsl.
struct LayerStyle {
    std::array<std::array<float, 4>, max_effect_parameters> values{};
    std::array<std::array<std::int32_t, 4>, max_limbs> limbs{};
    LayerShape shape = LayerShape::ellipse;
    std::int32_t limb_count = 1;
    Blend blend = Blend::screen;
    std::int32_t inverse = 0;
    float scale = 1, feather = 0, opacity = 1;
    std::int32_t pieces = 1;  ///< Rectangles for each shape, or cells along a side of its grid.
    std::uint32_t cycle = 0;
    float phase = 0;
    std::int32_t picture_flags = 0, tile_columns = 1;
    std::array<float, 2> tile_px{1, 1};
    alignas(16) std::array<std::uint32_t, max_objects> chosen{};
};

/// Which objects a layer lights.
struct Selection {
    std::vector<bool> classes;  ///< All if it is empty.
    std::vector<Polygon> zone;
    double min_size = 0, max_size = 0;

    bool takes_all() const { return classes.empty() && zone.empty() && min_size == 0 && max_size == 0; }
    bool takes(const ScreenObject& object) const;
};

/// How far a layer has played. It is the render thread's alone, and lasts through changes to the layer.
struct Playback {
    Duration time{};
    /// Summed frame by frame, so that a change of rate makes no jump and no age makes it coarse.
    std::uint32_t cycle = 0;
    double phase = 0;

    struct Pick {
        std::uint64_t serial = 0;
        double presence = 0;
    };
    std::array<Pick, max_objects> picks;
};

struct PreparedLayer {
    const Effect* effect = nullptr;
    LayerStyle style;
    Selection selection;
    double cycles_per_s = 0;
    Media media;
    std::shared_ptr<Playback> playback;
};

struct PreparedLook {
    std::uint32_t id = 0;  ///< The same through changes to the look.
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
    std::shared_ptr<const Picture> overlay;
};

/// All but its media and its playback. Warns of a class that the model lacks; throws for text that cannot be read.
PreparedLayer prepare_layer(const Layer& layer, std::span<const std::string> class_names, const Notify& notify);

std::array<float, 4> linear_colour(std::span<const double> shown);

}  // namespace followspot
