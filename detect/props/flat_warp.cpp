#include "detect/props/flat_warp.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace followspot::flat {
namespace {

/// Places are in fixed point, with this many bits of fraction.
constexpr int bits = 8, one = 1 << bits;

template <int Channels>
void interpolate(const Frame& frame, int x, int y, std::uint8_t* out) {
    x = std::clamp(x - one / 2, 0, (frame.size.width - 1) * one - 1);
    y = std::clamp(y - one / 2, 0, (frame.size.height - 1) * one - 1);
    const int right = x & (one - 1), down = y & (one - 1), step = frame.channels;
    const std::uint8_t *above = frame.row(y >> bits) + (x >> bits) * step, *below = above + frame.stride_bytes;
#pragma GCC unroll 3
    for (int c = 0; c < Channels; ++c) {
        const int top = above[c] * one + (above[c + step] - above[c]) * right;
        const int bottom = below[c] * one + (below[c + step] - below[c]) * right;
        out[c] = static_cast<std::uint8_t>((top * one + (bottom - top) * down + one * one / 2) >> (2 * bits));
    }
}

template <int Channels>
void average(const Frame& frame, int x, int y, cv::Point reach, std::uint8_t* out) {
    const int left = (std::max(x - reach.x, 0) >> bits) * frame.channels;
    const int right = std::min((x + reach.x) >> bits, frame.size.width - 1) * frame.channels;
    const std::uint8_t* above = frame.row(std::max(y - reach.y, 0) >> bits);
    const std::uint8_t* below = frame.row(std::min((y + reach.y) >> bits, frame.size.height - 1));
#pragma GCC unroll 3
    for (int c = 0; c < Channels; ++c)
        out[c] = static_cast<std::uint8_t>(
            (above[left + c] + above[right + c] + below[left + c] + below[right + c] + 2) / 4);
}

template <int Channels>
cv::Mat resample(const Frame& frame, const Homography& to_frame, cv::Size size) {
    cv::Mat result = cv::Mat::zeros(size, CV_8UC(Channels));
    if (frame.size.width < 2 || frame.size.height < 2) return result;
    const Affine local = Affine::near({size.width / 2.0, size.height / 2.0}, [&](Vec2 p) { return map(to_frame, p); });
    const Vec2 footprint{std::hypot(local.per_x.x, local.per_y.x), std::hypot(local.per_x.y, local.per_y.y)};
    if (!(footprint.length() < max_image_side)) return result;
    const bool is_reduced = footprint.x * footprint.y > 5;
    const cv::Point reach(cvRound(footprint.x * one / 4), cvRound(footprint.y * one / 4));
    const Homography fixed = scaling(one, one) * to_frame * translation({0.5, 0.5});
    const double width = frame.size.width * one, height = frame.size.height * one;
    for (int row = 0; row < size.height; ++row) {
        std::uint8_t* out = result.ptr(row);
        double u = fixed(0, 1) * row + fixed(0, 2), v = fixed(1, 1) * row + fixed(1, 2);
        double w = fixed(2, 1) * row + fixed(2, 2);
        for (int i = 0; i < size.width; ++i, out += Channels, u += fixed(0, 0), v += fixed(1, 0), w += fixed(2, 0)) {
            const double scale = 1 / w, x = u * scale, y = v * scale;
            if (!(x >= 0 && y >= 0 && x < width && y < height)) continue;
            if (is_reduced)
                average<Channels>(frame, static_cast<int>(x), static_cast<int>(y), reach, out);
            else
                interpolate<Channels>(frame, static_cast<int>(x), static_cast<int>(y), out);
        }
    }
    return result;
}

}  // namespace

Homography place_of(const Quad& corners) {
    // Heckbert's closed form. OpenCV's solver takes only floats.
    const auto& [a, b, c, d] = corners;
    const Vec2 twist = a - b + c - d;
    const double g = cross(twist, d - c) / cross(b - c, d - c), h = cross(b - c, twist) / cross(b - c, d - c);
    const Vec2 across = b * (1 + g) - a, down = d * (1 + h) - a;
    return {across.x, down.x, a.x, across.y, down.y, a.y, g, h, 1};
}

Quad corners_of(const Homography& place) {
    Quad corners;
    std::ranges::transform(unit_square, corners.begin(), [&](Vec2 corner) { return map(place, corner); });
    return corners;
}

double area_of(const Quad& corners) {
    return cross(corners[2] - corners[0], corners[3] - corners[1]) / 2;
}

Vec2 sides_of(const Quad& corners) {
    const auto& [a, b, c, d] = corners;
    return Vec2{(b - a).length() + (c - d).length(), (d - a).length() + (c - b).length()} * 0.5;
}

bool is_plausible(const Quad& corners) {
    constexpr double least_side_px = 6, least_sine = 0.15, most_taper = 4;
    for (std::size_t i = 0; i < 4; ++i) {
        const Vec2 side = corners[(i + 1) % 4] - corners[i], next = corners[(i + 2) % 4] - corners[(i + 1) % 4];
        const Vec2 opposite = corners[(i + 3) % 4] - corners[(i + 2) % 4];
        if (!(corners[i].length() < 4 * max_image_side && side.length() >= least_side_px &&
              cross(side, next) > least_sine * side.length() * next.length() &&
              side.length() < most_taper * opposite.length()))
            return false;
    }
    return true;
}

cv::Mat rectify(const Frame& frame, const Homography& to_frame, cv::Size size) {
    return frame.channels == 1 ? resample<1>(frame, to_frame, size) : resample<3>(frame, to_frame, size);
}

cv::Mat rectify_finely(const Frame& frame, const Homography& to_frame, cv::Size size) {
    const Affine local = Affine::near({size.width / 2.0, size.height / 2.0}, [&](Vec2 p) { return map(to_frame, p); });
    const int factor = std::clamp(cvRound(std::max(local.per_x.length(), local.per_y.length()) / 1.5), 1, 6);
    cv::Mat result;
    cv::resize(rectify(frame, to_frame * scaling(1.0 / factor, 1.0 / factor), size * factor), result, size, 0, 0,
               cv::INTER_AREA);
    return result;
}

cv::Mat grey_of(const cv::Mat& picture) {
    cv::Mat grey;
    picture.convertTo(grey, CV_32F);
    if (grey.channels() == 3) cv::cvtColor(grey, grey, cv::COLOR_RGB2GRAY);
    return grey;
}

cv::Mat normalise_contrast(const cv::Mat& grey) {
    // The floor keeps a camera's noise from being raised to the level of print.
    constexpr double noise_floor = 1.5, spread = 40;
    static const cv::Mat narrow = cv::getGaussianKernel(5, 0.9, CV_32F), wide = cv::Mat(9, 1, CV_32F, 1.0 / 9);
    cv::Mat detail, local, result;
    cv::sepFilter2D(grey, detail, CV_32F, narrow, narrow);
    cv::sepFilter2D(detail, local, CV_32F, wide, wide);
    detail -= local;
    cv::sepFilter2D(cv::abs(detail), local, CV_32F, wide, wide, {-1, -1}, noise_floor);
    cv::divide(detail, local, detail);
    detail.convertTo(result, CV_8U, spread, 128);
    return result;
}

}  // namespace followspot::flat
