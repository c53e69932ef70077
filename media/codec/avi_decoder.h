#pragma once

#include "media/codec/decoder.h"

namespace followspot {

/// MJPEG and HAP in AVI files, which so play where FFmpeg is not installed. Null for any other file, and for one that
/// is interlaced or whose pixels are not square.
std::unique_ptr<Decoder> open_avi(const std::string& file, const DecodeOptions& options);

}  // namespace followspot
