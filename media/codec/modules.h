#pragma once

// FFmpeg and libvips bring hundreds of libraries with them. So each is linked into a small module, which is loaded when
// the first file needs it, from lib/followspot beside the program or beside its folder.

#include <string_view>

#include "media/codec/decoder.h"

namespace followspot {

/// Raise it with any change to the types that a module sees.
inline constexpr int module_version = 1;

/// Its symbol is `followspot_video`.
struct VideoModule {
    int version = module_version;
    /// `sequence` is used in place of `file` if it has a count.
    std::unique_ptr<Decoder> (*open_video)(const std::string& file, const NumberedFiles& sequence,
                                           const DecodeOptions& options) = nullptr;
    std::unique_ptr<SoundDecoder> (*open_sound)(const std::string& file, Duration origin) = nullptr;
};

/// Its symbol is `followspot_stills`.
struct StillModule {
    int version = module_version;
    /// Upright sRGB, as `PixelLayout::rgba` with no padding. A drawing is made `drawing_side` pixels long, or keeps its
    /// own size if that is zero.
    VideoFrame (*decode)(std::string_view bytes, int drawing_side) = nullptr;
};

/// Any thread. They throw if the module, or a library that it needs, is not installed.
const VideoModule& video_module();
const StillModule& still_module();

/// What those would throw; empty if the module loads.
std::string video_module_problem();
std::string still_module_problem();

}  // namespace followspot
