#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace followspot {

/// Finds the JPEGs in a stream of bytes, such as a network camera's answer over HTTP. It goes by their own markers and
/// passes over whatever lies between, since cameras get boundaries and lengths wrong in many ways. So a frame is given
/// out with its last byte, and not when the next one begins.
class JpegStream {
public:
    /// A longer frame is given out cut.
    static constexpr std::size_t most_bytes = 64 << 20;

    struct Picture {
        std::string jpeg;
        TimePoint begun;  ///< When its first bytes came.
    };

    /// The frames that these bytes end, a cut one included.
    std::vector<Picture> add(std::string_view bytes, TimePoint now);

private:
    std::string held_;       ///< From the start of a frame, if one has begun.
    std::size_t place_ = 0;  ///< At which to go on reading; zero if none has.
    TimePoint begun_;
};

}  // namespace followspot
