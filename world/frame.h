#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/time.h"
#include "world/geometry.h"
#include "world/yuv.h"

namespace followspot {

/// The longest side of any picture: camera, still or output.
inline constexpr int max_image_side = 8192;

struct Reduction;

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
    TimePoint arrival;         ///< When a camera's frame reached this program,
    TimePoint decoded;         ///< and when the observers could have it.
    /// In place of `pixels`, when less than the whole was decoded. All else is as it would be in full detail.
    std::shared_ptr<const Reduction> reduced;

    const std::uint8_t* row(int y) const { return pixels.get() + static_cast<std::ptrdiff_t>(y) * stride_bytes; }
};

/// A frame's bytes as the camera sent them, and how to read the frame from them.
struct YuvPicture {
    std::shared_ptr<const std::uint8_t> bytes;
    std::size_t byte_count = 0;
    YuvLayout layout;
};

/// As much of a compressed or YUV frame as its observers need.
struct Reduction {
    Size size;  ///< Of `picture`.
    /// With `yuv` it is made at the first call, so that the GPU need not wait for it.
    std::shared_future<Frame> picture;
    Affine to_frame;               ///< From the pixels of `picture` to those of the frame.
    std::function<Frame()> whole;  ///< Decodes the rest, which takes milliseconds. Any thread.
    std::optional<YuvPicture> yuv;
};

/// A picture that is made when it is first asked for.
std::shared_future<Frame> on_demand(std::function<Frame()> make);

/// The frame with `pixels`, decoded now if it was reduced.
Frame in_full_detail(Frame frame);

/// The pixels that there are. In the observers' frames they cover the whole frame, to within one of them.
inline const Frame& picture_of(const Frame& frame) {
    return frame.reduced ? frame.reduced->picture.get() : frame;
}

/// Null unless the frame can be read from a camera's own bytes.
inline const YuvPicture* yuv_of(const Frame& frame) {
    return frame.reduced && frame.reduced->yuv ? &*frame.reduced->yuv : nullptr;
}

/// How small an image an observer can do with, and in what form it gets it soonest.
struct DetailNeed {
    Size input;              ///< What it scales the image to; zero if it needs every pixel.
    bool stretched = false;  ///< Otherwise the image keeps its shape, and fits inside.
    bool takes_yuv = false;
    /// May be empty. Gives memory to decode into that spares the observer a copy, or null. Any thread.
    std::function<std::shared_ptr<std::uint8_t>(std::size_t bytes)> lend;

    bool is_every_pixel() const { return input.width <= 0 || input.height <= 0; }
};

/// Whether each pixel of the two shows the same place.
inline bool same_view(const Frame& a, const Frame& b) {
    return a.source == b.source && a.size == b.size && a.framing.to_sensor == b.framing.to_sensor;
}

inline Frame without_pixels(Frame frame) {
    frame.pixels.reset();
    frame.reduced.reset();
    return frame;
}

/// Takes over tightly packed rows.
Frame make_frame(Size size, int channels, std::vector<std::uint8_t> pixels);

/// The pixel at a place between (0, 0) and (1, 1); null outside the picture.
inline const std::uint8_t* pixel_at(const Frame& frame, Vec2 place) {
    const Frame& picture = picture_of(frame);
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

    /// The frame held, in full detail. It has no pixels before the first one.
    Frame get() const { return in_full_detail(as_decoded()); }

    /// The same, but perhaps reduced. It never takes time.
    Frame as_decoded() const;

    /// Blocks until there is a frame numbered above `number`, or until `deadline`.
    void wait_for_newer(std::uint64_t number, TimePoint deadline) const;

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable arrived_;
    Frame frame_;
};

}  // namespace followspot
