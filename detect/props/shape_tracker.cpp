#include "detect/props/shape_tracker.h"

#include <algorithm>
#include <utility>

#include "detect/props/shape_model.h"
#include "detect/props/shape_search.h"

namespace followspot {
namespace {

/// The confidence that a prop needs where it was expected, and the most that it needs after it was lost. Without
/// colour, other things come nearer.
constexpr double to_keep = 0.33, to_regain = 0.55, to_regain_in_mono = 0.63;
/// What is added to that for each frame without the prop, and for each of its sides from where it was expected.
constexpr double per_miss = 0.03, per_side = 0.2;
/// What is added on top, without limit, for each side after the first.
constexpr double per_far_side = 0.04;
/// Learning starts at the first confidence, and has its full rate at the second. Below, the prop is partly hidden.
constexpr double to_learn = 0.48, to_learn_fully = 0.73;
/// After so many frames without the prop, only `search` can find it.
constexpr int most_misses = 120;
/// The last step's share of the velocity, and how much of that is expected to be left a frame later.
constexpr double velocity_rate = 0.7, decay = 0.8;

bool shows(const Frame& frame, Vec2 point) {
    return point.x >= 0 && point.y >= 0 && point.x < frame.size.width && point.y < frame.size.height;
}

class ShapeTracker final : public PropTracker {
public:
    explicit ShapeTracker(const Prop& prop) : search_(prop.views) {}

    std::optional<PropMatch> follow(const Frame& frame, const ProjectedLight& light) override {
        if (!frame.pixels) return {};
        // This light is the nearest that is known to the light on the first frame.
        if (first_frame_.pixels) model_.emplace(std::exchange(first_frame_, {}), light, box_);
        if (!model_) return {};

        ShapeEstimate estimate = best_estimate(frame, light);
        if (!is_convincing(estimate, frame)) {
            if (++misses_ > most_misses) model_.reset();
            return {};
        }
        const Vec2 step = (estimate.box.centre - box_.centre) * (1.0 / (misses_ + 1));
        velocity_ = velocity_ + (step - velocity_) * velocity_rate;
        misses_ = 0;
        const double trust = (estimate.confidence - to_learn) / (to_learn_fully - to_learn);
        if (trust > 0) model_->update(estimate, std::min(trust, 1.0));
        box_ = estimate.box;
        return PropMatch{box_.corners(), estimate.confidence};
    }

    std::optional<PropMatch> search(const Frame& frame, const ProjectedLight& light) const override {
        return search_.find(frame, light);
    }

    void resume(const Frame& frame, const Quad& corners) override {
        box_ = Region::around(corners);
        const bool is_box = box_.size.x >= 1 && box_.size.y >= 1 && box_.size.length() < 2 * max_image_side;
        first_frame_ = is_box ? frame : Frame{};
        model_.reset();
        velocity_ = {};
        misses_ = 0;
    }

private:
    /// A hidden prop is taken to slow down.
    Vec2 expected() const {
        return box_.centre + velocity_ * (decay * (1 - std::pow(decay, misses_ + 1)) / (1 - decay));
    }

    /// How far an estimate is from where the prop was expected, in the prop's sides.
    double surprise(const ShapeEstimate& estimate) const {
        return (estimate.box.centre - expected()).length() / box_.side();
    }

    bool is_convincing(const ShapeEstimate& estimate, const Frame& frame) const {
        const double sides = surprise(estimate), most = frame.channels == 1 ? to_regain_in_mono : to_regain;
        const double needed = std::min(most, to_keep + per_miss * misses_ + per_side * sides);
        if (sides <= 1) return estimate.confidence >= needed && shows(frame, estimate.box.centre);
        // The further afield, the more there is to mistake for it, and most of all at the frame's repeated edge.
        return estimate.confidence >= needed + per_far_side * (sides - 1) &&
               std::ranges::all_of(estimate.box.corners(), [&](Vec2 corner) { return shows(frame, corner); });
    }

    /// Where else to look: where the prop was, in case it stopped dead, and then all round there, a place a frame.
    Vec2 elsewhere() const {
        if (misses_ == 0) return box_.centre;
        constexpr double golden_angle = 2.4, near_sides = 1.2, far_sides = 2.4;
        constexpr int near_frames = 8;
        const double sides = misses_ > near_frames && misses_ % 2 ? far_sides : near_sides,
                     angle = golden_angle * misses_;
        return box_.centre + Vec2{std::cos(angle), std::sin(angle)} * (sides * box_.side());
    }

    /// From two windows at most, which bounds a frame's cost.
    ShapeEstimate best_estimate(const Frame& frame, const ProjectedLight& light) const {
        // A window's taper weakens and displaces what is further than this from its middle.
        constexpr double clear_sides = 0.3;
        ShapeEstimate first = model_->locate(frame, light, {expected(), box_.size});
        const bool is_off_centre = surprise(first) > clear_sides;
        if (!is_off_centre && first.confidence >= to_regain) return first;
        const Vec2 centre = is_off_centre && first.confidence >= to_keep ? first.box.centre : elsewhere();
        ShapeEstimate second = model_->locate(frame, light, {centre, box_.size});
        const auto merit = [&](const ShapeEstimate& estimate) {
            return estimate.confidence - per_side * surprise(estimate) / (misses_ + 1);
        };
        return merit(second) > merit(first) ? second : first;
    }

    const ShapeSearch search_;
    Frame first_frame_;  ///< From `resume`, until `follow` has learned from it.
    std::optional<ShapeModel> model_;
    Region box_;
    Vec2 velocity_;  ///< In pixels a frame.
    int misses_ = 0;
};

}  // namespace

std::unique_ptr<PropTracker> make_shape_tracker(const Prop& prop) {
    return std::make_unique<ShapeTracker>(prop);
}

}  // namespace followspot
