#include "detect/props/flat_warp.h"

#include <algorithm>
#include <cstring>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/imgproc.hpp>

namespace followspot::flat {
namespace {

/// Places are in fixed point, with this many bits of fraction.
constexpr int bits = 8, one = 1 << bits;

/// A frame's pixels. It is passed by value, so that the compiler need not fear that the output overwrites it.
struct Source {
    const std::uint8_t* pixels;
    std::ptrdiff_t stride;
    int step, width, height;

    const std::uint8_t* at(int x, int y) const { return pixels + y * stride + x * step; }
};

void store_colour(const cv::v_uint8x16& lanes, std::uint8_t* out) {
    const std::uint32_t first = cv::v_reinterpret_as_u32(lanes).get0();
    std::memcpy(out, &first, 3);
}

template <int Channels>
void interpolate(Source source, int x, int y, std::uint8_t* out) {
    x = std::clamp(x - one / 2, 0, (source.width - 1) * one - 1);
    y = std::clamp(y - one / 2, 0, (source.height - 1) * one - 1);
    const int right = x & (one - 1), down = y & (one - 1), step = source.step;
    const std::uint8_t *above = source.at(x >> bits, y >> bits), *below = above + source.stride;
    // All channels of two pixels at once. The load is wider than they are, so the row must go on after them.
    if (Channels == 3 && (x >> bits) + 2 < source.width) {
        const auto all = [](int value) { return cv::v_setall_u16(static_cast<std::uint16_t>(value)); };
        const cv::v_uint16x8 both = cv::v_add_wrap(cv::v_mul_wrap(cv::v_load_expand(above), all(one - down)),
                                                   cv::v_mul_wrap(cv::v_load_expand(below), all(down)));
        const cv::v_uint16x8 second = step == 3 ? cv::v_rotate_right<3>(both) : cv::v_rotate_right<4>(both);
        const cv::v_uint16x8 weight = all(right * one);
        const cv::v_uint16x8 mixed = cv::v_add_wrap(cv::v_mul_hi(both, ~weight), cv::v_mul_hi(second, weight));
        store_colour(cv::v_rshr_pack<bits>(mixed, mixed), out);
        return;
    }
    for (int c = 0; c < Channels; ++c) {
        const int top = above[c] * one + (above[c + step] - above[c]) * right;
        const int bottom = below[c] * one + (below[c + step] - below[c]) * right;
        out[c] = static_cast<std::uint8_t>((top * one + (bottom - top) * down + one * one / 2) >> (2 * bits));
    }
}

template <int Channels>
void average(Source source, int x, int y, int reach_x, int reach_y, std::uint8_t* out) {
    const int left = std::max(x - reach_x, 0) >> bits, right = std::min((x + reach_x) >> bits, source.width - 1);
    const std::uint8_t* above = source.at(left, std::max(y - reach_y, 0) >> bits);
    const std::uint8_t* below = source.at(left, std::min((y + reach_y) >> bits, source.height - 1));
    const int across = (right - left) * source.step;
    if (Channels == 3 && right + 2 < source.width) {
        const cv::v_uint16x8 sum = cv::v_load_expand(above) + cv::v_load_expand(above + across) +
                                   cv::v_load_expand(below) + cv::v_load_expand(below + across);
        store_colour(cv::v_rshr_pack<2>(sum, sum), out);
        return;
    }
    for (int c = 0; c < Channels; ++c)
        out[c] = static_cast<std::uint8_t>((above[c] + above[across + c] + below[c] + below[across + c] + 2) / 4);
}

/// Where the pixels of a row come from, four at a time. Those from outside the frame get an x below zero.
void map_row(const cv::Matx33f& fixed, int row, Source source, std::vector<int>& xs, std::vector<int>& ys) {
    const cv::v_float32x4 zero = cv::v_setzero_f32(), outside = cv::v_setall_f32(-1);
    const cv::v_float32x4 width = cv::v_setall_f32(source.width * one), height = cv::v_setall_f32(source.height * one);
    cv::v_float32x4 columns(0, 1, 2, 3);
    const auto coordinate = [&](int i) {
        return columns * cv::v_setall_f32(fixed(i, 0)) + cv::v_setall_f32(fixed(i, 1) * row + fixed(i, 2));
    };
    for (std::size_t i = 0; i < xs.size(); i += 4, columns += cv::v_setall_f32(4)) {
        const cv::v_float32x4 w = coordinate(2), x = coordinate(0) / w, y = coordinate(1) / w;
        const cv::v_float32x4 is_seen = (x >= zero) & (y >= zero) & (x < width) & (y < height);
        cv::v_store(&xs[i], cv::v_trunc(cv::v_select(is_seen, x, outside)));
        cv::v_store(&ys[i], cv::v_trunc(cv::v_select(is_seen, y, outside)));
    }
}

template <int Channels>
cv::Mat resample(const Frame& frame, const Homography& to_frame, cv::Size size) {
    cv::Mat result = cv::Mat::zeros(size, CV_8UC(Channels));
    if (frame.size.width < 2 || frame.size.height < 2) return result;
    const Affine local = Affine::near({size.width / 2.0, size.height / 2.0}, [&](Vec2 p) { return map(to_frame, p); });
    const Vec2 footprint{std::hypot(local.per_x.x, local.per_y.x), std::hypot(local.per_x.y, local.per_y.y)};
    if (!(footprint.length() < max_image_side)) return result;
    const bool is_reduced = footprint.x * footprint.y > 5;
    const int reach_x = cvRound(footprint.x * one / 4), reach_y = cvRound(footprint.y * one / 4);
    const cv::Matx33f fixed = scaling(one, one) * to_frame * translation({0.5, 0.5});
    const Source source{frame.pixels.get(), frame.stride_bytes, frame.channels, frame.size.width, frame.size.height};
    std::vector<int> xs(cv::alignSize(size.width, 4)), ys(xs.size());
    for (int row = 0; row < size.height; ++row) {
        map_row(fixed, row, source, xs, ys);
        // A large prop's pixels lie far apart in memory, and waiting for them in turn would take most of the time.
        for (int i = 0; is_reduced && i < size.width; ++i) {
            if (xs[i] < 0) continue;
            __builtin_prefetch(source.at(xs[i] >> bits, std::min((ys[i] + reach_y) >> bits, source.height - 1)));
            __builtin_prefetch(source.at(xs[i] >> bits, std::max(ys[i] - reach_y, 0) >> bits));
        }
        std::uint8_t* out = result.ptr(row);
        for (const int *x = xs.data(), *y = ys.data(), *end = x + size.width; x < end; ++x, ++y, out += Channels) {
            if (*x < 0) continue;
            if (is_reduced)
                average<Channels>(source, *x, *y, reach_x, reach_y, out);
            else
                interpolate<Channels>(source, *x, *y, out);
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
