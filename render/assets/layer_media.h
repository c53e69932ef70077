#pragma once

// What assets hand to the render thread.

#include <memory>
#include <optional>

#include "render/assets/playheads.h"
#include "render/shader/shader.h"

namespace followspot {

inline constexpr int max_glyphs = 1024;
inline constexpr Size glyph_cell{128, 112};

struct GlyphAtlas {
    GlObject texture;  ///< A texture array with one layer for each glyph, in premultiplied RGBA.
    GlObject table;    ///< The buffer GlyphTable in label.glsl.
    int line_length = 0;
};

/// A layer's loaded file or text. At most one kind is set, and none while it loads or if loading failed.
struct LayerMedia {
    std::shared_ptr<const ImageTexture> still;  ///< Premultiplied alpha.
    std::shared_ptr<Playheads> video;
    PlayControls controls;  ///< For `video`.
    std::shared_ptr<const GlyphAtlas> glyphs;
    std::optional<Shader> shader;
    bool filters_layers_below = false;
    std::uint64_t shader_key = 0;  ///< For the hang guard.
};

}  // namespace followspot
