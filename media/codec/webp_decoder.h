#pragma once

#include "media/codec/decoder.h"

namespace followspot {

/// An animated WebP, which FFmpeg cannot read. It holds the whole file in memory.
std::unique_ptr<Decoder> open_animated_webp(const std::string& file, const DecodeOptions& options);

}  // namespace followspot
