#include "detect/props/flat_light.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "detect/props/flat_patches.h"
#include "world/projections.h"

namespace followspot::flat {
namespace {

constexpr float gamma = 2.2F;
using Table = std::array<float, 256>;

/// The gains that are tried grow by a constant ratio from zero.
constexpr int gain_steps = 14;
double gain_at(double step) {
    return std::expm1(0.35 * step);
}

/// For each gain that is tried, the logarithm of the factor by which each value of the picture raises the camera's.
const std::array<std::array<float, gain_steps>, 256>& log_factors() {
    static const auto tables = [] {
        std::array<std::array<float, gain_steps>, 256> result{};
        for (int value = 0; value < 256; ++value)
            for (int step = 0; step < gain_steps; ++step)
                result[value][step] = static_cast<float>(std::log1p(gain_at(step) * linear_light(value)) / gamma);
        return result;
    }();
    return tables;
}

float log_of(std::uint8_t value) {
    static const Table table = [] {
        Table result{};
        for (int i = 0; i < 256; ++i) result[i] = std::log(static_cast<float>(i + 1));
        return result;
    }();
    return table[value];
}

/// Where a V through three equally spaced costs has its point, from -0.5 to 0.5.
double lowest_between(double before, double at, double after) {
    const double rise = std::max(before, after) - at;
    return rise > 0 ? (before - after) / (2 * rise) : 0;
}

/// The gain that best explains the steps between nearby pixels. Print is mostly plain, so by least absolute error it
/// hardly counts, even where it is not known.
std::optional<double> channel_gain(const cv::Mat& seen, const cv::Mat& shown, const cv::Mat& print, int channel) {
    constexpr int apart = 3, least_step = 12, least_pairs = 20, darkest = 6, brightest = 250;
    constexpr double wanted_places = 1200;
    const int stride = std::max(1, cvRound(std::sqrt(static_cast<double>(seen.total()) / wanted_places)));
    const auto value = [&](const cv::Mat& picture, cv::Point at) {
        return picture.ptr(at.y)[at.x * picture.channels() + channel];
    };
    const auto& factors = log_factors();
    std::array<float, gain_steps> costs{};
    int pairs = 0;
    for (int y = 0; y + apart < seen.rows; y += stride) {
        for (int x = 0; x + apart < seen.cols; x += stride) {
            const cv::Point a(x, y);
            for (const cv::Point b : {cv::Point(x + apart, y), cv::Point(x, y + apart)}) {
                const std::uint8_t shown_a = value(shown, a), shown_b = value(shown, b);
                if (std::abs(shown_a - shown_b) < least_step) continue;
                const std::uint8_t seen_a = value(seen, a), seen_b = value(seen, b);
                if (std::min(seen_a, seen_b) < darkest || std::max(seen_a, seen_b) > brightest) continue;
                float step = log_of(seen_a) - log_of(seen_b);
                if (!print.empty()) step -= log_of(value(print, a)) - log_of(value(print, b));
                for (int i = 0; i < gain_steps; ++i)
                    costs[i] += std::abs(step - factors[shown_a][i] + factors[shown_b][i]);
                ++pairs;
            }
        }
    }
    if (pairs < least_pairs) return std::nullopt;
    const auto best = std::ranges::min_element(costs) - costs.begin();
    const bool at_end = best == 0 || best == gain_steps - 1;
    return gain_at(best + (at_end ? 0 : lowest_between(costs[best - 1], costs[best], costs[best + 1])));
}

/// How far from where it was expected the picture is seen, in pixels of the grid; nothing if it cannot be made out.
std::optional<Vec2> picture_offset(const cv::Mat& seen, const cv::Mat& shown, const Grid& grid) {
    constexpr int most_reach = 8;
    constexpr double least_dip = 0.1;
    const int reach = std::min(most_reach, grid.margin);
    const cv::Rect used = grid.inside() + cv::Size(2 * reach, 2 * reach) - cv::Point(reach, reach);
    const cv::Mat a = normalise_contrast(grey_of(shown(used))), b = normalise_contrast(grey_of(seen(used)));
    cv::Mat1i costs(2 * reach + 1, 2 * reach + 1, 0);
    const int spacing = std::max(patch_side, cvRound(std::sqrt(grid.inner.area() / 30.0)));
    for (int y = 0; y + patch_side <= grid.inner.height; y += spacing)
        for (int x = 0; x + patch_side <= grid.inner.width; x += spacing)
            for (int v = 0; v < costs.rows; ++v)
                for (int u = 0; u < costs.cols; ++u)
                    costs(v, u) += patch_distance(a, {x + reach, y + reach}, b, {x + u, y + v});
    double least = 0;
    cv::Point at;
    cv::minMaxLoc(costs, &least, nullptr, &at);
    if (!cv::Rect(1, 1, costs.cols - 2, costs.rows - 2).contains(at) || least >= (1 - least_dip) * cv::mean(costs)[0])
        return std::nullopt;
    return Vec2{at.x - reach + lowest_between(costs(at.y, at.x - 1), least, costs(at.y, at.x + 1)),
                at.y - reach + lowest_between(costs(at.y - 1, at.x), least, costs(at.y + 1, at.x))};
}

}  // namespace

UnlitFrame::UnlitFrame(const Frame& frame, const ProjectedLight& light, const Homography& around,
                       std::optional<LightGain> gain)
    : frame_(frame), picture_(light.picture), gain_(std::move(gain)) {
    if (!picture_.pixels || !light.to_output) return;
    Quad lit = corners_of(around);
    for (Vec2& corner : lit) corner = light.to_output(corner);
    const Homography to_picture = scaling(picture_.size.width, picture_.size.height) * place_of(lit) * around.inv();
    if (cv::checkRange(to_picture)) to_picture_ = to_picture;
}

void UnlitFrame::sample_picture(const Homography& to_frame) {
    shown_ = rectify(picture_, *to_picture_ * to_frame, grid_.size());
    if (shown_.channels() != seen_.channels())
        cv::cvtColor(shown_, shown_, seen_.channels() == 1 ? cv::COLOR_RGB2GRAY : cv::COLOR_GRAY2RGB);
}

cv::Mat UnlitFrame::rectified(const Homography& place, const Grid& grid) {
    const Homography to_frame = place * grid.to_unit();
    grid_ = grid;
    seen_ = rectify(frame_, to_frame, grid.size());
    cv::Mat result;
    seen_.convertTo(result, CV_32F);
    if (!to_picture_) return result;
    sample_picture(to_frame);
    if (!std::exchange(is_registered_, true)) {
        if (const std::optional<Vec2> offset = picture_offset(seen_, shown_, grid)) {
            const Vec2 centre = map(grid.to_unit().inv(), {0.5, 0.5});
            to_picture_ = *to_picture_ * translation(map(to_frame, centre) - map(to_frame, centre + *offset));
            sample_picture(to_frame);
        }
    }
    if (!gain_) gain_ = measure_gain();
    if (!gain_) return result;
    const int channels = seen_.channels();
    cv::Mat table(1, 256, CV_32FC(channels));
    for (int value = 0; value < 256; ++value)
        for (int c = 0; c < channels; ++c)
            table.ptr<float>()[value * channels + c] =
                std::pow(1 + static_cast<float>((*gain_)[c]) * linear_light(value), -1 / gamma);
    cv::LUT(shown_, table, factors_);
    cv::multiply(result, factors_, result);
    return result;
}

cv::Mat UnlitFrame::lighting() const {
    return factors_.empty() ? cv::Mat() : cv::Mat(1 / grey_of(factors_));
}

std::optional<LightGain> UnlitFrame::measure_gain(const cv::Mat& print) const {
    if (shown_.empty()) return std::nullopt;
    const cv::Mat known = print.channels() == seen_.channels() ? print : cv::Mat();
    std::array<std::optional<double>, 3> gains;
    for (int c = 0; c < seen_.channels(); ++c)
        gains[c] = channel_gain(seen_(grid_.inside()), shown_(grid_.inside()), known, c);
    // A channel that the picture does not use is taken to be like another.
    const std::optional<double> any = std::ranges::max(gains);
    if (!any) return std::nullopt;
    return LightGain(gains[0].value_or(*any), gains[1].value_or(*any), gains[2].value_or(*any));
}

}  // namespace followspot::flat
