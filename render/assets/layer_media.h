#pragma once

// What assets hand to the render thread.

#include <atomic>
#include <memory>
#include <optional>

#include "core/mailbox.h"
#include "render/shader/shader.h"

namespace followspot {

inline constexpr int max_glyphs = 256;
inline constexpr Size glyph_cell{120, 96};

/// RGBA in display colours, top row first.
struct ImageTexture {
    GlObject texture;  ///< It may be larger than the image, which lies in its corner.
    Size size;
};

/// The frames of a video.
struct VideoTextures {
    Mailbox<ImageTexture> frames;
    std::atomic<bool> wanted = false;  ///< Set in every frame in which its look is visible.
};

struct GlyphAtlas {
    GlObject texture;  ///< A texture array with one layer for each glyph.
    GlObject table;    ///< The buffer GlyphTable in label.glsl.
    int line_length = 0;
};

/// A layer's loaded file or text. At most one kind is set, and none while it loads or if loading failed.
struct LayerMedia {
    std::shared_ptr<const ImageTexture> still;  ///< Premultiplied alpha.
    std::shared_ptr<VideoTextures> video;
    std::shared_ptr<const GlyphAtlas> glyphs;
    std::optional<Shader> shader;
    bool filters_layers_below = false;
    std::uint64_t shader_key = 0;  ///< For the hang guard.
};

}  // namespace followspot
