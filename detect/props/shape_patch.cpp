#include "detect/props/shape_patch.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace followspot {
namespace {

constexpr double camera_gamma = 2.2;

cv::Mat wrap(const Frame& frame) {
    return {frame.size.height, frame.size.width, CV_8UC(frame.channels), const_cast<std::uint8_t*>(frame.row(0)),
            static_cast<std::size_t>(frame.stride_bytes)};
}

cv::Mat3b as_rgb(const cv::Mat& image) {
    if (image.channels() == 3) return image;
    cv::Mat3b rgb;
    cv::cvtColor(image, rgb, image.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_RGBA2RGB);
    return rgb;
}

/// Samples to a side of each pixel. One alone would alias where the picture shrinks.
int supersampling(const Region& region, cv::Size size) {
    return region.side() > 1.5 * std::sqrt(size.area()) ? 2 : 1;
}

cv::Mat shrunk(const cv::Mat& image, cv::Size size) {
    if (image.size() == size) return image;
    cv::Mat small;
    cv::resize(image, small, size, 0, 0, cv::INTER_AREA);
    return small;
}

cv::Mat resample(const cv::Mat& image, const Region& region, cv::Size size) {
    const cv::Size fine = size * supersampling(region, size);
    const Vec2 step{region.size.x / fine.width, region.size.y / fine.height};
    // OpenCV has a pixel's centre at whole numbers.
    const Vec2 first = region.origin() + step * 0.5 - Vec2{0.5, 0.5};
    cv::Mat samples;
    cv::warpAffine(image, samples, cv::Matx23d(step.x, 0, first.x, 0, step.y, first.y), fine,
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    return shrunk(samples, size);
}

/// What the projector sent to each pixel of a patch.
cv::Mat3b light_on(const Patch& patch, const ProjectedLight& light) {
    // The mapping is smooth and costly, so it is interpolated. The knots reach past the patch, since `resize` does
    // not extrapolate.
    constexpr int spans = 8;
    const cv::Size fine = patch.pixels.size() * supersampling(patch.region, patch.pixels.size());
    const cv::Size span((fine.width + spans - 1) / spans, (fine.height + spans - 1) / spans);
    const Vec2 step{patch.region.size.x * span.width / fine.width, patch.region.size.y * span.height / fine.height};
    cv::Mat2f knots(spans + 2, spans + 2), map;
    for (int y = 0; y < knots.rows; ++y) {
        for (int x = 0; x < knots.cols; ++x) {
            const Vec2 place = light.to_output(patch.region.origin() + Vec2{(x - 0.5) * step.x, (y - 0.5) * step.y});
            knots(y, x) =
                cv::Vec2d(place.x * light.picture.size.width - 0.5, place.y * light.picture.size.height - 0.5);
        }
    }
    if (!cv::checkRange(knots)) return cv::Mat3b::zeros(patch.pixels.size());
    cv::resize(knots, map, span * (spans + 2));
    cv::Mat samples;
    cv::remap(wrap(light.picture), samples, map(cv::Rect(cv::Point(span), fine)), cv::noArray(), cv::INTER_LINEAR);
    return as_rgb(shrunk(samples, patch.pixels.size()));
}

using Table = std::array<float, 256>;

/// The logarithm of the factor by which each projected value raises a pixel. `gain` is the projector's white
/// over the room's light.
Table log_factors(double gain) {
    static const Table linear = [] {
        Table table{};
        for (std::size_t value = 0; value < table.size(); ++value) table[value] = std::pow(value / 255.0, camera_gamma);
        return table;
    }();
    Table table{};
    for (std::size_t value = 0; value < table.size(); ++value)
        table[value] = std::log(1 + static_cast<float>(gain) * linear[value]) / camera_gamma;
    return table;
}

/// The gain that leaves least of the projected picture's edges in the patch.
double estimate_gain(const cv::Mat3b& seen, const cv::Mat3b& sent) {
    struct Edge {
        float seen_step;
        std::uint8_t from, to;
    };
    // Across a few pixels, so that blur and a small error of aim matter little.
    constexpr int reach = 3, least_step = 12, most_samples = 6000;
    const int stride = 1 + static_cast<int>(std::sqrt(seen.total() / most_samples));
    std::vector<Edge> edges;
    const auto add = [&](cv::Point a, cv::Point b, int channel) {
        const std::uint8_t from = sent(a)[channel], to = sent(b)[channel];
        if (std::abs(from - to) >= least_step)
            edges.push_back({std::log((seen(b)[channel] + 1.F) / (seen(a)[channel] + 1.F)), from, to});
    };
    for (int y = 0; y + reach < seen.rows; y += stride) {
        for (int x = 0; x + reach < seen.cols; x += stride) {
            add({x, y}, {x + reach, y}, (x + y) / stride % 3);
            add({x, y}, {x, y + reach}, (x + y) / stride % 3);
        }
    }
    double best = 0, least = INFINITY;
    for (const double gain : {0., 0.25, 0.5, 0.9, 1.4, 2., 2.8, 4., 6., 9., 14., 22., 40.}) {
        const Table factors = log_factors(gain);
        float left = 0;
        for (const Edge& edge : edges) left += std::abs(edge.seen_step - factors[edge.to] + factors[edge.from]);
        if (left < least) least = left, best = gain;
    }
    return best;
}

}  // namespace

Region Region::around(const Quad& corners) {
    const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x, corners[3].x});
    const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
    return {{(left + right) / 2, (top + bottom) / 2}, {right - left, bottom - top}};
}

Quad Region::corners() const {
    const Vec2 low = origin(), high = low + size;
    return {low, {high.x, low.y}, high, {low.x, high.y}};
}

Patch Patch::of(const Frame& frame, const Region& region, cv::Size size) {
    return {as_rgb(resample(wrap(frame), region, size)), region};
}

Patch Patch::of_whole(const Frame& frame, cv::Size size) {
    const Vec2 sides{1.0 * frame.size.width, 1.0 * frame.size.height};
    cv::Mat small;
    cv::resize(wrap(frame), small, size, 0, 0, cv::INTER_AREA);
    return {as_rgb(small), {sides * 0.5, sides}};
}

Patch Patch::part(const Region& inner, cv::Size size) const {
    const Vec2 scale{pixels.cols / region.size.x, pixels.rows / region.size.y}, from = inner.centre - region.origin();
    const Region in_pixels{{from.x * scale.x, from.y * scale.y}, {inner.size.x * scale.x, inner.size.y * scale.y}};
    return {resample(pixels, in_pixels, size), inner};
}

cv::Rect Patch::rect_of(const Region& inner) const {
    const auto pixel = [&](Vec2 point) {
        const Vec2 from = point - region.origin();
        return cv::Point(cvRound(from.x * pixels.cols / region.size.x), cvRound(from.y * pixels.rows / region.size.y));
    };
    return cv::Rect(pixel(inner.origin()), pixel(inner.origin() + inner.size)) & cv::Rect({}, pixels.size());
}

void remove_light(Patch& patch, const ProjectedLight& light, bool is_mono) {
    if (!light.picture.pixels || !light.to_output) return;
    cv::Mat3b sent = light_on(patch, light);
    if (is_mono) {
        cv::Mat grey;
        cv::cvtColor(sent, grey, cv::COLOR_RGB2GRAY);
        sent = as_rgb(grey);
    }
    const double gain = estimate_gain(patch.pixels, sent);
    if (gain == 0) return;
    Table inverses = log_factors(gain);
    for (float& value : inverses) value = std::exp(-value);
    cv::Mat factors;
    cv::LUT(sent, inverses, factors);
    cv::multiply(patch.pixels, factors, patch.pixels, 1, CV_8U);
}

}  // namespace followspot
