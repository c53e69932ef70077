#pragma once

// What assets hand to the render thread.

#include <atomic>
#include <memory>
#include <optional>

#include "core/mailbox.h"
#include "render/shader/shader.h"

namespace followspot {

inline constexpr int max_letters = 256;
inline constexpr Size letter_cell{120, 96};

/// RGBA in display colours, top row first.
struct Picture {
    GlObject texture;  ///< It may be larger.
    Size size;
};

/// The frames of a video.
struct VideoTextures {
    Mailbox<Picture> frames;
    std::atomic<bool> wanted = false;  ///< Set in every frame in which its look is on.
};

struct Lettering {
    GlObject letters;  ///< An array of textures.
    GlObject lines;    ///< As in label.glsl.
    int line_length = 0;
};

/// What a layer's file or text has become. At most one is set; none while it loads, or if it cannot.
struct Media {
    std::shared_ptr<const Picture> still;  ///< Its colours are multiplied by its alpha.
    std::shared_ptr<VideoTextures> video;
    std::shared_ptr<const Lettering> lettering;
    std::optional<Shader> shader;
    bool filters_layers_below = false;
    std::uint64_t shader_key = 0;  ///< For the hang guard.
};

}  // namespace followspot
