#include "show/prop_view.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace followspot {
namespace {

/// Some programs count from the middle of the first pixel, or from 1.
constexpr double edge_tolerance_px = 1;
constexpr double narrowest_px = 8;

double cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

/// The top left and the bottom right.
std::pair<Vec2, Vec2> extent_of(const Quad& corners) {
    const auto [left, right] = std::ranges::minmax(corners, {}, &Vec2::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &Vec2::y);
    return {{left.x, top.y}, {right.x, bottom.y}};
}

std::optional<double> brightness_at(const Frame& picture, Vec2 pixel) {
    const std::uint8_t* values = pixel_at(picture, {pixel.x / picture.size.width, pixel.y / picture.size.height});
    if (values == nullptr) return std::nullopt;
    return std::accumulate(values, values + picture.channels, 0.0);
}

}  // namespace

Quad corners_of_box(Vec2 one, Vec2 other) {
    const auto [low, high] = extent_of({one, other, one, other});
    return {low, {high.x, low.y}, high, {low.x, high.y}};
}

double signed_area(const Quad& corners) {
    return cross(corners[2] - corners[0], corners[3] - corners[1]) / 2;
}

void check_corners(const Quad& corners, Size picture) {
    int right_turns = 0, left_turns = 0;
    double longest = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 corner = corners[i], next = corners[(i + 1) % 4], after = corners[(i + 2) % 4];
        if (!(corner.x >= -edge_tolerance_px && corner.x <= picture.width + edge_tolerance_px &&
              corner.y >= -edge_tolerance_px && corner.y <= picture.height + edge_tolerance_px))
            fail("the corner at ", corner.x, ",", corner.y, " lies outside the picture, which is ", picture.width, "x",
                 picture.height, "; teach the prop from a picture that shows all of it");
        const double turn = cross(next - corner, after - next);
        right_turns += turn > 0 ? 1 : 0;
        left_turns += turn < 0 ? 1 : 0;
        longest = std::max(longest, (next - corner).length());
    }
    constexpr const char* order = "; give them in order, clockwise from the prop's top left";
    if (right_turns == 2 && left_turns == 2) fail("the corners cross", order);
    if (std::abs(signed_area(corners)) < narrowest_px * std::max(longest, narrowest_px))
        fail("the corners enclose next to nothing; the prop must be at least ", narrowest_px,
             " pixels across, so bring it nearer or turn it toward the camera");
    if (left_turns == 4) fail("the corners go anticlockwise", order);
    if (right_turns != 4) fail("one corner lies between the other three; put each on a corner of the prop");
}

PropView cut_view(const Frame& frame, const Quad& corners) {
    check_corners(corners, frame.size);
    const auto [low, high] = extent_of(corners);
    const Vec2 from = low - (high - low), to = high + (high - low);
    const int left = std::max(0, static_cast<int>(std::floor(from.x)));
    const int top = std::max(0, static_cast<int>(std::floor(from.y)));
    const Size size{std::min(frame.size.width, static_cast<int>(std::ceil(to.x))) - left,
                    std::min(frame.size.height, static_cast<int>(std::ceil(to.y))) - top};
    std::vector<std::uint8_t> pixels;
    for (int y = top; y < top + size.height; ++y) {
        const std::uint8_t* first = frame.row(y) + static_cast<long>(left) * frame.channels;
        pixels.insert(pixels.end(), first, first + static_cast<long>(size.width) * frame.channels);
    }
    const Vec2 origin{1.0 * left, 1.0 * top};
    PropView view{make_frame(size, frame.channels, std::move(pixels)), corners};
    for (Vec2& corner : view.corners) corner = corner - origin;
    view.picture.framing.to_sensor = frame.framing.to_sensor;
    view.picture.framing.to_sensor.origin = frame.framing.to_sensor(origin);
    return view;
}

std::optional<Quad> corners_if_unmoved(const PropView& view, const Frame& frame) {
    // The margin holds a blank board's edges.
    constexpr double margin = 0.1, least_correlation = 0.95;
    constexpr int samples_a_side = 48;
    const auto in_frame = [&, from_sensor = frame.framing.to_sensor.inverse()](Vec2 pixel) {
        return from_sensor(view.picture.framing.to_sensor(pixel));
    };
    const auto [low, high] = extent_of(view.corners);
    const Vec2 first = low - (high - low) * margin, step = (high - low) * ((1 + 2 * margin) / samples_a_side);
    double count = 0, sum_then = 0, sum_now = 0, squares_then = 0, squares_now = 0, products = 0;
    for (int y = 0; y < samples_a_side; ++y) {
        for (int x = 0; x < samples_a_side; ++x) {
            const Vec2 pixel{std::floor(first.x + x * step.x) + 0.5, std::floor(first.y + y * step.y) + 0.5};
            const std::optional<double> then = brightness_at(view.picture, pixel);
            if (!then) continue;
            const std::optional<double> now = brightness_at(frame, in_frame(pixel));
            if (!now) return std::nullopt;
            ++count;
            sum_then += *then;
            sum_now += *now;
            squares_then += *then * *then;
            squares_now += *now * *now;
            products += *then * *now;
        }
    }
    const double spread = (count * squares_then - sum_then * sum_then) * (count * squares_now - sum_now * sum_now);
    if (spread <= 0 || count * products - sum_then * sum_now < least_correlation * std::sqrt(spread))
        return std::nullopt;
    Quad corners;
    std::ranges::transform(view.corners, corners.begin(), in_frame);
    return corners;
}

}  // namespace followspot
