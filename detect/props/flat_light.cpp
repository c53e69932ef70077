#include "detect/props/flat_light.h"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "detect/props/flat_patches.h"
#include "world/projections.h"

namespace followspot::flat {
namespace {

constexpr float gamma = 2.2F;
using Table = std::array<float, 256>;

/// The gains that are tried grow by a constant ratio from zero.
constexpr int gain_steps = 16;
double gain_at(double step) {
    return std::expm1(0.3 * step);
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
    constexpr double wanted_places = 700;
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

/// A channel that the picture does not use is taken to be like another.
std::optional<LightGain> for_all_channels(const std::array<std::optional<double>, 3>& gains) {
    const std::optional<double> any = std::ranges::max(gains);
    if (!any) return std::nullopt;
    return LightGain(gains[0].value_or(*any), gains[1].value_or(*any), gains[2].value_or(*any));
}

/// A strip of a blank board that our light has missed.
struct Rim {
    double ratio = 1;  ///< Of the lit board's brightness to the strip's.
    std::array<std::optional<double>, 3> gains;
};

std::optional<Rim> rim_along(const cv::Mat& seen, const cv::Mat& shown, cv::Point start, cv::Point outward) {
    constexpr double least_light = 0.05, most_beyond = 0.75;
    const auto sum = [](const cv::Mat& picture, cv::Point at) {
        const std::uint8_t* pixel = picture.ptr(at.y, at.x);
        return std::accumulate(pixel, pixel + picture.channels(), 1.0);
    };
    const auto has_room = [&](cv::Point at) { return cv::Rect({}, seen.size()).contains(at + outward); };
    cv::Point lit = start;
    while (has_room(lit) && sum(shown, lit + outward) > 0.9 * sum(shown, start)) lit += outward;
    cv::Point unlit = lit;
    while (has_room(unlit) && sum(shown, unlit) > 0.2 * sum(shown, start)) unlit += outward;
    if (lit == start || !has_room(unlit)) return std::nullopt;
    lit -= outward;
    unlit += outward;
    cv::Point beyond = unlit;
    while (has_room(beyond) && sum(seen, beyond) > most_beyond * sum(seen, unlit)) beyond += outward;
    if (!has_room(beyond) || beyond == unlit + outward || sum(seen, lit) < 0.9 * sum(seen, start)) return std::nullopt;
    Rim rim{sum(seen, lit) / sum(seen, unlit)};
    for (int c = 0; c < seen.channels(); ++c) {
        const double light = linear_light(shown.ptr(lit.y, lit.x)[c]);
        const double ratio = (seen.ptr(lit.y, lit.x)[c] + 1.0) / (seen.ptr(unlit.y, unlit.x)[c] + 1.0);
        if (light >= least_light) rim.gains[c] = std::max(0.0, std::pow(ratio, gamma) - 1) / light;
    }
    return rim;
}

/// How far from where it was expected the picture is seen, in pixels of the grid; nothing if it cannot be made out.
std::optional<Vec2> picture_offset(const cv::Mat& seen, const cv::Mat& shown, const Grid& grid) {
    constexpr int most_reach = 8;
    constexpr double least_dip = 0.15, least_detail = 5;
    const int reach = std::min(most_reach, grid.margin);
    // The picture's own edge is left out, since it looks just like the prop's.
    const cv::Point rim(grid.inner / 12), slack(reach, reach);
    const cv::Rect core(grid.inside().tl() + rim, grid.inside().br() - rim);
    const cv::Mat a = normalise_contrast(grey_of(shown(core)));
    if (cv::norm(a, cv::Mat(a.size(), CV_8U, 128), cv::NORM_L1) < least_detail * core.area()) return std::nullopt;
    const cv::Mat b = normalise_contrast(grey_of(seen({core.tl() - slack, core.br() + slack})));
    cv::Mat1i costs(2 * reach + 1, 2 * reach + 1, 0);
    const int spacing = std::max(patch_side, cvRound(std::sqrt(core.area() / 30.0)));
    for (int y = 0; y + patch_side <= core.height; y += spacing)
        for (int x = 0; x + patch_side <= core.width; x += spacing)
            for (int v = 0; v < costs.rows; ++v)
                for (int u = 0; u < costs.cols; ++u) costs(v, u) += patch_distance(a, {x, y}, b, {x + u, y + v});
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
                       const LightMemory& memory)
    : frame_(frame), picture_(light.picture), memory_(memory), gain_(memory.is_doubted ? std::nullopt : memory.gain) {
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
    if (!gain_) gain_ = memory_.gain;
    if (!gain_) return result;
    const int channels = seen_.channels();
    cv::Mat table(1, 256, CV_32FC(channels));
    for (int value = 0; value < 256; ++value)
        for (int c = 0; c < channels; ++c)
            table.ptr<float>()[value * channels + c] =
                std::pow(1 + static_cast<float>((*gain_)[c]) * linear_light(value), -1 / gamma);
    const auto* factors = table.ptr<float>();
    const std::uint8_t* shown = shown_.ptr();
    auto* out = result.ptr<float>();
    for (const std::uint8_t* end = shown + shown_.total() * channels; shown < end; shown += channels, out += channels) {
        out[0] *= factors[shown[0] * channels];
        if (channels == 1) continue;
        out[1] *= factors[shown[1] * channels + 1];
        out[2] *= factors[shown[2] * channels + 2];
    }
    return result;
}

bool UnlitFrame::may_be_own_outline() const {
    constexpr double least_fall = 20;
    if (shown_.empty() || gain_) return false;
    const cv::Rect inside = grid_.inside();
    const auto brightness = [&](cv::Rect part) { return cv::norm(cv::mean(shown_(part))); };
    const double limit = brightness(inside) - least_fall;
    const std::array<cv::Rect, 4> borders{{{inside.x, 0, inside.width, 1},
                                           {inside.x, shown_.rows - 1, inside.width, 1},
                                           {0, inside.y, 1, inside.height},
                                           {shown_.cols - 1, inside.y, 1, inside.height}}};
    return std::ranges::count_if(borders, [&](cv::Rect border) { return brightness(border) < limit; }) >= 3;
}

/// A plain picture has no steps but its own edge, and that says nothing while it is the board's edge too. When the
/// board moves, an even strip of it comes out of the light, between that edge and the darker room.
std::optional<LightGain> UnlitFrame::gain_at_rim() const {
    constexpr int lines = 12, least_agreeing = 9;
    constexpr double tolerance = 0.06;
    const cv::Rect inside = grid_.inside();
    for (const cv::Point outward : {cv::Point(0, -1), {1, 0}, {0, 1}, {-1, 0}}) {
        std::vector<Rim> rims;
        for (int i = 0; i < lines; ++i) {
            const double along = 0.15 + 0.7 * i / (lines - 1);
            const cv::Point start(cvRound(inside.width * (outward.x != 0 ? 0.5 : along)),
                                  cvRound(inside.height * (outward.y != 0 ? 0.5 : along)));
            if (const auto rim = rim_along(seen_, shown_, inside.tl() + start, outward)) rims.push_back(*rim);
        }
        if (std::ssize(rims) < least_agreeing) continue;
        std::ranges::sort(rims, {}, &Rim::ratio);
        const Rim& median = rims[rims.size() / 2];
        const auto agrees = [&](const Rim& rim) { return std::abs(rim.ratio / median.ratio - 1) < tolerance; };
        if (std::ranges::count_if(rims, agrees) >= least_agreeing) return for_all_channels(median.gains);
    }
    return std::nullopt;
}

std::optional<LightGain> UnlitFrame::measure_gain(const cv::Mat& print) const {
    if (shown_.empty()) return std::nullopt;
    // The rim is left out, where a step in the picture may be the prop's own edge as well.
    const cv::Point rim(grid_.inner / 12);
    const cv::Rect core(rim, cv::Point(grid_.inner) - rim), in_grid = core + grid_.inside().tl();
    const cv::Mat known = !print.empty() && print.channels() == seen_.channels() ? print(core) : cv::Mat();
    std::array<std::optional<double>, 3> gains;
    for (int c = 0; c < seen_.channels(); ++c) gains[c] = channel_gain(seen_(in_grid), shown_(in_grid), known, c);
    if (const std::optional<LightGain> gain = for_all_channels(gains)) return gain;
    return memory_.colour ? gain_at_rim() : std::nullopt;
}

}  // namespace followspot::flat
