#pragma once

#include "media/codec/video_frame.h"

namespace followspot {

/// From `PixelLayout::hap` to the texture blocks that it holds: only Snappy is undone. Throws if it is damaged.
VideoFrame unpack_hap(const VideoFrame& packed);

}  // namespace followspot
