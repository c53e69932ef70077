#include "detect/props/shape_model.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace followspot {
namespace {

constexpr int cells = CorrelationFilter::cells, window_px = cells * cell_px;
constexpr double scale_step = 0.05;

/// The margin is the same both ways, since a thin prop moves sideways as fast as a round one.
Vec2 share_of_window(const Region& box) {
    constexpr double sides = 2.5;
    const double margin = sides * box.side();
    return {box.size.x / (box.size.x + margin), box.size.y / (box.size.y + margin)};
}

/// The mean probability in a box at each place of the filter's response.
cv::Mat1f colour_response(const cv::Mat1f& probabilities, Vec2 share) {
    cv::Mat1f response;
    cv::resize(probabilities, response, {cells, cells}, 0, 0, cv::INTER_AREA);
    // An even size puts the box's middle on a cell's corner, where the filter has its samples.
    constexpr double core = 0.9;
    const auto even = [](double part) { return 2 * std::max(1, cvRound(part * core * cells / 2)); };
    cv::blur(response, response, {even(share.x), even(share.y)}, {-1, -1}, cv::BORDER_CONSTANT);
    return response;
}

/// The top of a Gaussian that stands on `ground`, through a sample and its neighbours.
Vec2 refined_peak(const cv::Mat1f& scores, cv::Point at, float ground) {
    const auto height = [&](cv::Point point) { return std::log(std::max(scores(point) - ground, 0.F) + 0.05); };
    const auto offset = [&](cv::Point step) {
        const double before = height(at - step), after = height(at + step), curve = 2 * height(at) - before - after;
        return curve > 0 ? std::clamp((after - before) / (2 * curve), -1.0, 1.0) : 0;
    };
    return {at.x + offset({1, 0}), at.y + offset({0, 1})};
}

}  // namespace

ShapeModel::ShapeModel(const Frame& frame, const ProjectedLight& light, const Region& box)
    : share_(share_of_window(box)),
      first_size_(box.size),
      filter_(share_ * cells),
      scales_{ScaleFilter({scale_step, scale_step}), ScaleFilter({scale_step, -scale_step})} {
    const ShapeEstimate first = look(frame, light, box);
    filter_.learn(first.spectra, {}, 1);
    for (ScaleFilter& scale : scales_) scale.learn(scale.sample(first.window, box), 1);
    colours_.learn(first.window, box, 1);
    first_ = recent_ = Descriptor(first.window, box);
    usual_contrast_ = colour_contrast(colours_.probabilities(first.window), first.window, box);
}

ShapeEstimate ShapeModel::look(const Frame& frame, const ProjectedLight& light, const Region& box) const {
    Patch window = Patch::of(frame, box.scaled(1 / share_.x, 1 / share_.y), {window_px, window_px});
    remove_light(window, light, frame.channels == 1);
    return {.window = window, .spectra = CorrelationFilter::transform(window.pixels), .box = box};
}

ShapeEstimate ShapeModel::locate(const Frame& frame, const ProjectedLight& light, const Region& expected) const {
    constexpr float colour_weight = 0.5;
    ShapeEstimate estimate = look(frame, light, expected);
    const Patch& window = estimate.window;
    const cv::Mat1f probabilities = colours_.probabilities(window);
    const cv::Mat1f by_filter = filter_.respond(estimate.spectra);
    const cv::Mat1f by_colour = colour_response(probabilities, share_) * colour_weight, both = by_filter + by_colour;
    cv::Point at;
    cv::minMaxLoc(both(cv::Rect(1, 1, cells - 2, cells - 2)), nullptr, nullptr, nullptr, &at);
    at += cv::Point(1, 1);
    const Vec2 peak = refined_peak(both, at, by_colour(at)) * (1.0 / cells);
    estimate.box.centre = window.region.origin() + Vec2{peak.x * window.region.size.x, peak.y * window.region.size.y};
    estimate.descriptor = Descriptor(window, estimate.box);
    estimate.colour_contrast = colour_contrast(probabilities, window, estimate.box);

    // The filter's peak says little: any strong edge raises it, that of whatever hides the prop included. Colour
    // has a say as far as it usually tells the prop from its surroundings.
    constexpr float peak_say = 0.2, most_colour_say = 0.6;
    const float likeness = std::max(recent_.likeness(estimate.descriptor), first_.likeness(estimate.descriptor));
    const float of_shape = std::lerp(likeness, std::min(by_filter(at), 1.F), peak_say);
    const float usual = std::max(usual_contrast_, 0.05F);
    const float of_colour = std::clamp(estimate.colour_contrast / usual, 0.F, 1.F);
    estimate.confidence = std::clamp(std::lerp(of_shape, of_colour, most_colour_say * usual), 0.F, 1.F);
    return estimate;
}

void ShapeModel::update(ShapeEstimate& estimate, double trust) {
    // Each is a frame's share of what is remembered.
    constexpr double filter_rate = 0.025, scale_rate = 0.05, colour_rate = 0.03, descriptor_rate = 0.04,
                     contrast_rate = 0.02;
    constexpr double proportions_damping = 0.7, most_change = 6;
    const Patch& window = estimate.window;
    Region& box = estimate.box;

    turn_ = 1 - turn_;
    ScaleFilter& scale = scales_[turn_];
    box = scale.resized(box, scale.steps(scale.sample(window, box)) * trust * (turn_ ? proportions_damping : 1));
    box.size = {std::clamp(box.size.x, first_size_.x / most_change, first_size_.x * most_change),
                std::clamp(box.size.y, first_size_.y / most_change, first_size_.y * most_change)};
    scale.learn(scale.sample(window, box), trust * scale_rate);

    const Vec2 offset = (box.centre - window.region.centre) * cells;
    filter_.learn(estimate.spectra, {offset.x / window.region.size.x, offset.y / window.region.size.y},
                  trust * filter_rate);
    colours_.learn(window, box, trust * colour_rate);
    recent_.blend(estimate.descriptor, trust * descriptor_rate);
    usual_contrast_ += trust * contrast_rate * (estimate.colour_contrast - usual_contrast_);
}

}  // namespace followspot
