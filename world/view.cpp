#include "world/view.h"

#include <algorithm>

namespace followspot {
namespace {

/// From the unit square of the turned image to that of the sensor.
Vec2 unturned(const View& view, Vec2 point) {
    if (view.mirror) point.x = 1 - point.x;
    for (int turn = 0; turn < view.quarter_turns; ++turn) point = {point.y, 1 - point.x};
    return point;
}

std::vector<std::uint8_t> resampled(const Frame& frame, Size size, const Affine& to_sensor) {
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height * frame.channels);
    auto out = pixels.begin();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, out += frame.channels) {
            std::copy_n(pixel_at(frame, to_sensor({x + 0.5, y + 0.5})), frame.channels, out);
        }
    }
    return pixels;
}

}  // namespace

Vec2 turned(const View& view, Vec2 point) {
    for (int turn = 0; turn < view.quarter_turns; ++turn) point = {1 - point.y, point.x};
    return {view.mirror ? 1 - point.x : point.x, point.y};
}

Frame apply_view(const View& view, const Frame& frame) {
    const auto span_of = [](float low, float high, int length) {
        const int first = std::clamp<int>(std::lround(low * length), 0, length - 1);
        return std::pair(first, std::clamp<int>(std::lround(high * length) - first, 1, length - first));
    };
    const auto [left, width] = span_of(view.crop.x0, view.crop.x1, frame.size.width);
    const auto [top, height] = span_of(view.crop.y0, view.crop.y1, frame.size.height);
    const Size size = view.quarter_turns % 2 == 0 ? Size{width, height} : Size{height, width};
    const auto to_sensor = [&, corner = Vec2{1.0 * left, 1.0 * top},
                            sides = Vec2{1.0 * width, 1.0 * height}](Vec2 pixel) {
        const Vec2 within = unturned(view, {pixel.x / size.width, pixel.y / size.height});
        return Vec2{(corner.x + within.x * sides.x) / frame.size.width,
                    (corner.y + within.y * sides.y) / frame.size.height};
    };

    Frame result = frame;
    const Framing framing{Affine::near({}, to_sensor),
                          Affine::near({}, [&](Vec2 pixel) { return turned(view, to_sensor(pixel)); })};
    if (view.quarter_turns == 0 && !view.mirror) {
        result.size = size;
        result.pixels = {frame.pixels, frame.row(top) + left * frame.channels};
    } else {
        result = make_frame(size, frame.channels, resampled(frame, size, framing.to_sensor));
        result.exposure = frame.exposure;
        result.source = frame.source;
    }
    result.framing = framing;
    return result;
}

}  // namespace followspot
