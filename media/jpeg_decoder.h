#pragma once

#include <memory>
#include <string>

#include "media/pixel_pool.h"
#include "media/source.h"

namespace followspot {

/// By how much each side of a picture may shrink for these observers: 1, 2, 4 or 8.
int shrink_for(const ImageNeed& need, Size picture);

/// Decodes a camera's JPEG frames: only the rows and the scale that are needed, in bands on several threads. In full
/// detail the pixels are exactly those of `decode_jpeg`. One thread at a time.
class JpegDecoder {
public:
    /// As many threads beside the caller's as this machine can spare.
    static int spare_threads();

    explicit JpegDecoder(int helper_threads = spare_threads());
    JpegDecoder(const JpegDecoder&) = delete;
    JpegDecoder& operator=(const JpegDecoder&) = delete;
    ~JpegDecoder();

    /// The frame is `reduced` unless all of it is needed. Throws if it is cut, damaged or too large.
    Frame decode(const std::shared_ptr<const std::string>& jpeg, const ImageNeed& need = {});

private:
    class Crew;

    int helper_threads_;
    PixelPool pool_;
    std::unique_ptr<Crew> crew_;
};

}  // namespace followspot
