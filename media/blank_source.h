#pragma once

#include "media/source.h"

namespace followspot {

/// Black frames, for a camera whose observers need no image, but a frame to place their objects in.
std::unique_ptr<Source> open_blank_source();

}  // namespace followspot
