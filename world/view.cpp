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

/// A part of a picture, in whole pixels.
struct Window {
    int left, top;
    Size size;

    /// From the pixels of the window, as the view turns it, to those of the picture.
    Affine to_picture(const View& view) const {
        const Size sides = turned_size(view);
        return Affine::near({}, [&](Vec2 pixel) {
            const Vec2 within = unturned(view, {pixel.x / sides.width, pixel.y / sides.height});
            return Vec2{left + within.x * size.width, top + within.y * size.height};
        });
    }

    Size turned_size(const View& view) const {
        return view.quarter_turns % 2 == 0 ? size : Size{size.height, size.width};
    }
};

/// Shares the pixels unless they must be turned.
Frame cut(const Frame& picture, const Window& window, const View& view) {
    const Size size = window.turned_size(view);
    const int channels = picture.channels;
    if (view.quarter_turns == 0 && !view.mirror)
        return {
            size, channels, picture.stride_bytes, {picture.pixels, picture.row(window.top) + window.left * channels}};
    const Affine to_picture = window.to_picture(view);
    const long step =
        std::lround(to_picture.per_x.x) * channels + std::lround(to_picture.per_x.y) * picture.stride_bytes;
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height * channels);
    auto out = pixels.begin();
    for (int y = 0; y < size.height; ++y) {
        const Vec2 start = to_picture({0.5, y + 0.5});
        const std::uint8_t* first = picture.row(static_cast<int>(start.y)) + static_cast<long>(start.x) * channels;
        for (int x = 0; x < size.width; ++x) {
            for (int channel = 0; channel < channels; ++channel) *out++ = first[x * step + channel];
        }
    }
    return make_frame(size, channels, std::move(pixels));
}

YuvPicture cut(YuvPicture picture, const Window& window, const View& view) {
    const Affine to_picture = window.to_picture(view);
    const auto whole = [](Vec2 step) {
        return YuvLayout::Step{static_cast<int>(std::lround(step.x)), static_cast<int>(std::lround(step.y))};
    };
    picture.layout.origin = whole(to_picture({0.5, 0.5}) - Vec2{0.5, 0.5});
    picture.layout.across = whole(to_picture.per_x);
    picture.layout.down = whole(to_picture.per_y);
    return picture;
}

/// The same window in a frame's reduced picture, to the nearest pixel. Nothing if that does not hold all of it.
std::optional<Window> reduced_window(const Window& window, const Reduction& reduced) {
    const Affine to_picture = reduced.to_frame.inverse();
    const Vec2 low = to_picture({1.0 * window.left, 1.0 * window.top});
    const Vec2 high = to_picture({1.0 * window.left + window.size.width, 1.0 * window.top + window.size.height});
    const auto nearest = [](double place) { return static_cast<int>(std::lround(place)); };
    const int left = nearest(low.x), top = nearest(low.y), right = nearest(high.x), bottom = nearest(high.y);
    if (left < 0 || top < 0 || right > reduced.size.width || bottom > reduced.size.height || left >= right ||
        top >= bottom)
        return std::nullopt;
    return Window{left, top, {right - left, bottom - top}};
}

Frame with_pixels_of(Frame frame, const Frame& picture) {
    frame.pixels = picture.pixels;
    frame.stride_bytes = picture.stride_bytes;
    return frame;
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
    const Window window{left, top, {width, height}};
    const Size size = window.turned_size(view);
    const auto to_sensor = [&, corner = Vec2{1.0 * left, 1.0 * top},
                            sides = Vec2{1.0 * width, 1.0 * height}](Vec2 pixel) {
        const Vec2 within = unturned(view, {pixel.x / size.width, pixel.y / size.height});
        return Vec2{(corner.x + within.x * sides.x) / frame.size.width,
                    (corner.y + within.y * sides.y) / frame.size.height};
    };

    Frame result = without_pixels(frame);
    result.size = size;
    result.framing = {Affine::near({}, to_sensor),
                      Affine::near({}, [&](Vec2 pixel) { return turned(view, to_sensor(pixel)); })};
    const std::optional<Window> small = frame.reduced ? reduced_window(window, *frame.reduced) : std::nullopt;
    if (!small) return with_pixels_of(result, cut(in_full_detail(frame), window, view));

    const Reduction& reduced = *frame.reduced;
    const bool has_all = reduced.to_frame.per_x.x == 1;
    const std::shared_future<Frame> picture =
        on_demand([frame, small, view] { return cut(picture_of(frame), *small, view); });
    if (has_all && !reduced.yuv) return with_pixels_of(result, picture.get());
    const Affine to_small = small->to_picture(view), to_result = window.to_picture(view).inverse();
    result.reduced = std::make_shared<const Reduction>(
        Reduction{small->turned_size(view), picture,
                  Affine::near({}, [&](Vec2 pixel) { return to_result(reduced.to_frame(to_small(pixel))); }),
                  [=] { return has_all ? picture.get() : cut(in_full_detail(frame), window, view); },
                  reduced.yuv ? std::optional(cut(*reduced.yuv, window, view)) : std::nullopt});
    return result;
}

}  // namespace followspot
