#include "media/jpeg_stream.h"

#include <algorithm>

#include "media/jpeg_header.h"

namespace followspot {

std::vector<JpegStream::Picture> JpegStream::add(std::string_view bytes, TimePoint now) {
    using namespace jpeg_marker;
    constexpr std::string_view start = "\xFF\xD8\xFF";
    std::vector<Picture> pictures;
    const auto byte_at = [&](std::size_t place) { return static_cast<std::uint8_t>(held_[place]); };
    const auto give_out = [&](std::size_t length) {
        pictures.push_back({held_.substr(0, length), begun_});
        held_.erase(0, length);
        place_ = 0;
    };
    for (held_ += bytes;;) {
        if (place_ == 0) {
            held_.erase(0, std::min(held_.find(start), held_.size() - std::min(held_.size(), start.size() - 1)));
            if (!held_.starts_with(start)) break;
            place_ = 2;
            begun_ = now;
        }
        if (place_ < held_.size()) place_ = std::min(held_.find('\xFF', place_), held_.size());
        if (place_ + 2 > held_.size()) break;
        const std::uint8_t marker = byte_at(place_ + 1);
        if (marker == start_of_image || marker == end_of_image) {
            give_out(place_ + (marker == end_of_image ? 2 : 0));
        } else if (marker < baseline_frame || marker == 0xFF || is_restart(marker)) {
            ++place_;
        } else if (place_ + 4 <= held_.size()) {
            // A segment may hold a thumbnail, with markers of its own.
            place_ += 2 + (byte_at(place_ + 2) << 8 | byte_at(place_ + 3));
        } else {
            break;
        }
    }
    if (held_.size() > most_bytes) give_out(held_.size());
    return pictures;
}

}  // namespace followspot
