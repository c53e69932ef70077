#include "detect/props/shape_tracker.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "detect/props/colour_model.h"
#include "detect/props/correlation_filter.h"
#include "detect/props/shape_search.h"

namespace followspot {
namespace {

constexpr int cells = CorrelationFilter::cells, window_px = cells * cell_px;

/// One window, and the best place for the prop in it.
struct Look {
    Patch patch;
    CorrelationFilter::Spectra spectra;
    Region box;
    Descriptor descriptor;
    float confidence = 0;
    float peak = 0, like = 0, colour = 0, taught = 0, dist = 0;
};

/// What has been learned of the prop since it was last found.
class Pursuit {
public:
    Pursuit(const Frame& frame, const ProjectedLight& light, const Region& box)
        : box_(box), first_(box), share_(share_of(box)), filter_(share_ * cells) {
        Look look = window_at(frame, light, box.centre);
        look.box = box;
        look.descriptor = {look.patch, box};
        recent_ = look.descriptor;
        learn(look, 1);
        usual_contrast_ = contrast(colours_.probabilities(look.patch), look.patch, box);
    }

    std::optional<PropMatch> follow(const Frame& frame, const ProjectedLight& light, const ShapeSearch& taught) {
        const Vec2 expected = box_.centre + velocity_ * 0.7;
        Look look = look_at(frame, light, expected, taught);
        // The window's taper weakens whatever is far from its middle.
        const bool is_far = (look.box.centre - expected).length() > 0.3 * box_.side();
        if (is_far || look.confidence < 0.5) {
            Look second =
                look_at(frame, light, is_far && !(missed_ > 0 && look.confidence < 0.3) ? look.box.centre : elsewhere(),
                        taught);
            if (second.confidence > look.confidence) look = std::move(second);
        }
        const double jump = (look.box.centre - expected).length() / box_.side();
        const double needed = std::min(0.55, 0.3 + 0.03 * missed_ + 0.1 * jump);
        if (look.confidence < needed || !in_view(frame, look.box.centre)) {
            ++missed_;
            velocity_ = velocity_ * 0.5;
            return {};
        }
        velocity_ = missed_ ? Vec2{} : look.box.centre - box_.centre;
        missed_ = 0;
        if (look.confidence >= 0.4) {
            resize(look);
            learn(look, 0);
        }
        box_ = look.box;
        return PropMatch{box_.corners(), std::min(look.confidence, 1.F)};
    }

    int missed() const { return missed_; }

private:
    static Vec2 share_of(const Region& box) {
        const double margin = 2.5 * box.side();
        return {box.size.x / (box.size.x + margin), box.size.y / (box.size.y + margin)};
    }

    static bool in_view(const Frame& frame, Vec2 point) {
        return point.x >= 0 && point.y >= 0 && point.x < frame.size.width && point.y < frame.size.height;
    }

    static float contrast(const cv::Mat1f& probabilities, const Patch& patch, const Region& box) {
        const cv::Rect inner = patch.rect_of(box.scaled(0.8)), whole = patch.rect_of(box),
                       outer = patch.rect_of(box.scaled(1.6));
        if (inner.empty() || outer == whole) return 0;
        return cv::mean(probabilities(inner))[0] -
               (cv::sum(probabilities(outer))[0] - cv::sum(probabilities(whole))[0]) / (outer.area() - whole.area());
    }

    Vec2 elsewhere() const {
        if (missed_ == 0) return box_.centre;
        const double angle = 2.4 * missed_, distance = box_.side() * (missed_ > 8 && missed_ % 2 ? 2.2 : 1.2);
        return box_.centre + Vec2{std::cos(angle), std::sin(angle)} * distance;
    }

    Look window_at(const Frame& frame, const ProjectedLight& light, Vec2 centre) const {
        Look look;
        look.patch =
            Patch::of(frame, {centre, {box_.size.x / share_.x, box_.size.y / share_.y}}, {window_px, window_px});
        remove_light(look.patch, light, frame.channels == 1);
        look.spectra = CorrelationFilter::transform(look.patch.pixels);
        return look;
    }

    Look look_at(const Frame& frame, const ProjectedLight& light, Vec2 centre, const ShapeSearch& taught) const {
        Look look = window_at(frame, light, centre);
        const cv::Mat1f response = filter_.respond(look.spectra), probabilities = colours_.probabilities(look.patch);
        cv::Mat1f by_colour;
        cv::resize(probabilities, by_colour, {cells, cells}, 0, 0, cv::INTER_AREA);
        // An even size puts the box's middle on a cell's corner, where the response has its samples.
        const auto even = [](double share) { return 2 * std::max(1, cvRound(share * cells * 0.45)); };
        cv::blur(by_colour, by_colour, {even(share_.x), even(share_.y)}, {-1, -1}, cv::BORDER_CONSTANT);
        const cv::Mat1f merged = response + 0.5 * by_colour;
        cv::Point at;
        cv::minMaxLoc(merged(cv::Rect(1, 1, cells - 2, cells - 2)), nullptr, nullptr, nullptr, &at);
        at += cv::Point(1, 1);
        const auto offset = [&](cv::Point step) {
            if (1) {
                const float floor = 0.5 * by_colour(at);
                const auto f = [&](cv::Point p) { return std::log(std::max(merged(p) - floor, 0.F) + 0.05F); };
                return peak_offset(f(at - step), f(at), f(at + step));
            }
            return peak_offset(merged(at - step), merged(at), merged(at + step));
        };
        const Vec2 window = look.patch.region.size;
        look.box = {look.patch.region.origin() +
                        Vec2{(at.x + offset({1, 0})) * window.x, (at.y + offset({0, 1})) * window.y} * (1.0 / cells),
                    box_.size};
        look.descriptor = {look.patch, look.box};
        look.peak = response(at);
        look.like = recent_.likeness(look.descriptor);
        look.taught = taught.likeness(look.descriptor);
        look.dist = recent_.colour_distance(look.descriptor);
        look.colour = contrast(probabilities, look.patch, look.box);
        const float w = 0.4 * usual_contrast_;
        look.confidence = (1 - w) * (0.5 * std::min(look.peak, 1.F) + 0.5 * std::max(look.like, look.taught)) +
                          w * std::clamp(look.colour / std::max(usual_contrast_, 0.05F), 0.F, 1.F);
        return look;
    }

    void resize(Look& look) const {
        look.box = scale_.resized(look.box, 1 * scale_.steps(scale_.sample(look.patch, look.box)));
        if (0.5 > 0) look.box = aspect_.resized(look.box, 0.5 * aspect_.steps(aspect_.sample(look.patch, look.box)));
        look.box.size = {std::clamp(look.box.size.x, 6.0, first_.size.x * 6),
                         std::clamp(look.box.size.y, 6.0, first_.size.y * 6)};
    }

    void learn(const Look& look, double least) {
        const Vec2 offset = look.box.centre - look.patch.region.centre, window = look.patch.region.size;
        filter_.learn(look.spectra, Vec2{offset.x / window.x, offset.y / window.y} * cells,
                      std::max<double>(least, 0.025));
        scale_.learn(scale_.sample(look.patch, look.box), std::max<double>(least, 0.025));
        aspect_.learn(aspect_.sample(look.patch, look.box), std::max<double>(least, 0.025));
        colours_.learn(look.patch, look.box, std::max<double>(least, 0.04));
        recent_.blend(look.descriptor, 0.05);
        usual_contrast_ += 0.05F * (look.colour - usual_contrast_);
    }

    Region box_, first_;
    Vec2 share_, velocity_;
    CorrelationFilter filter_;
    ScaleFilter scale_{Vec2{1, 1} * 0.05}, aspect_{Vec2{1, -1} * 0.05};
    ColourModel colours_;
    Descriptor recent_;
    float usual_contrast_ = 0;
    int missed_ = 0;
};

class ShapeTracker final : public PropTracker {
public:
    explicit ShapeTracker(const Prop& prop) : search_(prop.views) {}

    std::optional<PropMatch> follow(const Frame& frame, const ProjectedLight& light) override {
        if (!frame.pixels) return {};
        if (start_.pixels) pursuit_.emplace(std::exchange(start_, {}), light, start_box_);
        if (pursuit_ && pursuit_->missed() > 90) pursuit_.reset();
        return pursuit_ ? pursuit_->follow(frame, light, search_) : std::nullopt;
    }

    std::optional<PropMatch> search(const Frame& frame, const ProjectedLight& light) const override {
        return search_.find(frame, light);
    }

    void resume(const Frame& frame, const Quad& corners) override {
        start_box_ = Region::around(corners);
        start_ = start_box_.size.x >= 1 && start_box_.size.y >= 1 ? frame : Frame{};
    }

private:
    const ShapeSearch search_;
    Frame start_;
    Region start_box_;
    std::optional<Pursuit> pursuit_;
};

}  // namespace

std::unique_ptr<PropTracker> make_shape_tracker(const Prop& prop) {
    return std::make_unique<ShapeTracker>(prop);
}

}  // namespace followspot
