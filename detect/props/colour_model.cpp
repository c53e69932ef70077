#include "detect/props/colour_model.h"

#include <algorithm>

namespace followspot {
namespace {

constexpr int levels = 16, bins = levels * levels * levels;
/// The part of a box that is taken to hold no background.
constexpr double core = 0.8;

}  // namespace

cv::Mat1w ColourModel::bins_of(const Patch& patch) const {
    std::array<int, 256> level{};
    for (std::size_t value = 0; value < level.size(); ++value)
        level[value] = static_cast<int>(levels * value / (value + brightness_));
    cv::Mat1w found(patch.pixels.size());
    for (int y = 0; y < found.rows; ++y) {
        const cv::Vec3b* pixels = patch.pixels[y];
        for (int x = 0; x < found.cols; ++x)
            found(y, x) = (level[pixels[x][0]] * levels + level[pixels[x][1]]) * levels + level[pixels[x][2]];
    }
    return found;
}

void ColourModel::learn(const Patch& patch, const Region& box, double rate) {
    constexpr double surround = 1.5, brightness_rate = 0.3;
    const cv::Rect inner = patch.rect_of(box.scaled(core)), whole = patch.rect_of(box);
    const cv::Rect outer = patch.rect_of({box.centre, box.size + Vec2{1, 1} * (surround * box.side())});
    if (prop_.empty()) {
        prop_ = cv::Mat1f::zeros(1, bins);
        surroundings_ = prop_.clone();
        brightness_ = 128;
    }
    if (inner.empty() || outer == whole) return;
    const cv::Scalar mean = cv::mean(patch.pixels(inner));
    brightness_ += std::max(rate, brightness_rate) * ((mean[0] + mean[1] + mean[2]) / 3 + 1 - brightness_);
    prop_ *= 1 - rate;
    surroundings_ *= 1 - rate;
    const cv::Mat1w found = bins_of(patch);
    const float to_prop = rate / inner.area(), to_surroundings = rate / (outer.area() - whole.area());
    for (int y = outer.y; y < outer.br().y; ++y) {
        for (int x = outer.x; x < outer.br().x; ++x) {
            if (inner.contains({x, y})) prop_(found(y, x)) += to_prop;
            if (!whole.contains({x, y})) surroundings_(found(y, x)) += to_surroundings;
        }
    }
    if (first_.empty()) first_ = prop_.clone();
    // The first colours keep a large share, or a hand on the prop would in time pass for the prop.
    constexpr double anchor = 0.5;
    const double pull = rate * anchor;
    cv::addWeighted(prop_, 1 - pull, first_, pull, 0, prop_);
}

cv::Mat1f ColourModel::probabilities(const Patch& patch) const {
    // A colour that was never seen is taken for background.
    const cv::Mat1f odds = prop_ / (prop_ + surroundings_ + 1e-4);
    const cv::Mat1w found = bins_of(patch);
    cv::Mat1f result(found.size());
    std::transform(found[0], found[0] + found.total(), result[0], [&](int bin) { return odds(0, bin); });
    return result;
}

float colour_contrast(const cv::Mat1f& probabilities, const Patch& patch, const Region& box) {
    const cv::Rect inner = patch.rect_of(box.scaled(core)), whole = patch.rect_of(box);
    const cv::Rect outer = patch.rect_of(box.scaled(2 * core));
    if (inner.empty() || outer == whole) return 0;
    const double around = cv::sum(probabilities(outer))[0] - cv::sum(probabilities(whole))[0];
    return cv::mean(probabilities(inner))[0] - around / (outer.area() - whole.area());
}

}  // namespace followspot
