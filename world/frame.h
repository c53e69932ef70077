#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/time.h"
#include "world/geometry.h"

namespace followspot {

/// The longest side of any picture: camera, still or output.
inline constexpr int max_image_side = 8192;

/// An 8-bit mono, RGB or RGBA picture; a camera's is never RGBA. Copies share the pixels, which never change.
struct Frame {
    Size size;
    int channels = 3;
    int stride_bytes = 0;
    std::shared_ptr<const std::uint8_t> pixels;
    TimePoint exposure;
    std::uint64_t number = 0;  ///< Counts a source's frames from 1.
    Framing framing;           ///< Set by `apply_view`.
    std::uint32_t source = 0;  ///< Counts the sources that its camera has had.

    const std::uint8_t* row(int y) const { return pixels.get() + static_cast<std::ptrdiff_t>(y) * stride_bytes; }
};

/// Whether each pixel of the two shows the same place.
inline bool same_view(const Frame& a, const Frame& b) {
    return a.source == b.source && a.size == b.size && a.framing.to_sensor == b.framing.to_sensor;
}

inline Frame without_pixels(Frame frame) {
    frame.pixels.reset();
    return frame;
}

/// Takes over tightly packed rows.
Frame make_frame(Size size, int channels, std::vector<std::uint8_t> pixels);

/// The pixel at a place between (0, 0) and (1, 1); null outside the picture.
inline const std::uint8_t* pixel_at(const Frame& picture, Vec2 place) {
    if (!picture.pixels || !(place.x >= 0 && place.x < 1 && place.y >= 0 && place.y < 1)) return nullptr;
    return picture.row(static_cast<int>(place.y * picture.size.height)) +
           static_cast<long>(place.x * picture.size.width) * picture.channels;
}

/// The mean place of all the light in a picture, in pixels; nothing if it is black.
std::optional<Vec2> centre_of_light(const Frame& picture);

/// Hands frames from capture to the observers. The newest frame wins. Any thread but the render thread.
class NewestFrame {
public:
    /// Numbers the frame and replaces the one held.
    void put(Frame frame);

    /// The frame held, which has no pixels before the first one.
    Frame get() const;

    /// Blocks until there is a frame numbered above `number`, or until `deadline`.
    void wait_for_newer(std::uint64_t number, TimePoint deadline) const;

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable arrived_;
    Frame frame_;
};

}  // namespace followspot
