#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "detect/props/flat_face.h"
#include "detect/props/flat_patches.h"

namespace followspot::flat {
namespace {

/// Of a prop, how much its print must span to be followed at all, and to be followed well.
constexpr double least_printed_share = 0.02, ample_share = 0.25;

/// The size at which a print is compared. It sets the cost of a frame, whatever the prop's size in that frame.
cv::Size coarse_size(const Quad& corners) {
    constexpr double least_area = 44 * 44, most_area = 62 * 62, least_side = 26, longest_side = 160;
    const Vec2 sides = sides_of(corners);
    const double area = sides.x * sides.y, scale = std::sqrt(std::clamp(area / 4, least_area, most_area) / area);
    return {cvRound(std::clamp(sides.x * scale, least_side, longest_side)),
            cvRound(std::clamp(sides.y * scale, least_side, longest_side))};
}

int spacing_for(cv::Size size, int patch_count) {
    return std::max(4,
                    cvRound(std::sqrt((size.width - patch_side) * (size.height - patch_side) / (1.0 * patch_count))));
}

/// Follows print: patches of the taught picture are found in the rectified frame, at half resolution and then at full.
class PrintedFace final : public Face {
public:
    PrintedFace(const PropView& view, cv::Size size)
        : coarse_(view.picture, place_of(view.corners), size, spacing_for(size, 36)),
          fine_(view.picture, place_of(view.corners), size * 2, spacing_for(size * 2, 100)),
          features_(view),
          most_confidence_(printed_share() < ample_share ? 0.55 : 1) {}

    /// The share of the prop that its print spans; zero if the print runs only one way, or there is next to none.
    double printed_share() const {
        // Corners that were clicked a little wide make the edges of a blank board look like print.
        constexpr double rim_share = 0.06;
        constexpr std::size_t least_patches = 8;
        constexpr double least_crossing = 2;
        const cv::Point rim(cv::Point2d(fine_.size().width, fine_.size().height) * rim_share);
        const cv::Rect core(rim, cv::Point(fine_.size()) - rim);
        cv::Matx22d directions;
        std::vector<cv::Point> places;
        for (const Patch& patch : fine_.patches()) {
            const cv::Rect area(patch.corner, cv::Size(patch_side, patch_side));
            if ((area & core) != area) continue;
            directions += patch.directions;
            places.push_back(patch.corner);
        }
        if (places.size() < least_patches || coarse_.patches().size() < least_patches / 2) return 0;
        if (cv::determinant(directions) / cv::trace(directions) < least_crossing) return 0;
        std::vector<cv::Point> hull;
        cv::convexHull(places, hull);
        return cv::contourArea(hull) / (core.size() - cv::Size(patch_side, patch_side)).area();
    }

    bool needs_no_help() const override { return printed_share() >= ample_share; }

    std::optional<Alignment> align(UnlitFrame& frame, const Homography& start, Prior prior) const override {
        constexpr int close_reach = 8, rough_reach = 22, fine_reach = 3;
        constexpr double least_coarse_support = 2.5, settled_px = 1.5;
        Step coarse = step(frame, coarse_, start, prior == Prior::close ? close_reach : rough_reach, prior);
        if (coarse.support < least_coarse_support) return std::nullopt;
        if (prior != Prior::close) coarse = step(frame, coarse_, coarse.place, close_reach / 2, prior);
        if (coarse.support < least_coarse_support) return std::nullopt;
        Step fine = step(frame, fine_, coarse.place, fine_reach, prior);
        for (int i = 0; i < 3 && prior == Prior::guess && fine.support > least_coarse_support &&
                        (i == 0 || fine.moved_px > settled_px);
             ++i)
            fine = step(frame, fine_, fine.place, fine_reach, prior);

        const double least_share = prior == Prior::guess ? 0.25 : prior == Prior::rough ? 0.18 : 0.12;
        const double least_support = prior == Prior::guess ? 7 : 5;
        if (fine.share >= least_share && fine.support >= least_support)
            return Alignment{fine.place, confidence_of(fine.share), {frame.measure_gain(fine_.colours())}};
        // Blur wipes out the fine print and leaves the coarse.
        if (prior != Prior::guess && coarse.share >= 2.5 * least_share && coarse.support >= least_support)
            return Alignment{coarse.place, confidence_of(coarse.share / 2)};
        return std::nullopt;
    }

    std::vector<Homography> candidates(Overview& overview) const override { return features_.candidates(overview); }

private:
    struct Step {
        Homography place;
        double support = 0;
        double share = 0;     ///< Of all the patches.
        double moved_px = 0;  ///< By the corner that moved most.
    };

    double confidence_of(double share) const { return most_confidence_ * std::sqrt(std::min(share, 1.0)); }

    static Step step(UnlitFrame& frame, const PatchSet& set, const Homography& start, int reach, Prior prior) {
        const Grid grid{set.size(), reach + 2};
        const cv::Mat seen = normalise_contrast(grey_of(frame.rectified(start, grid)));
        std::vector<PatchMatch> matches;
        for (const Patch& patch : set.patches())
            if (const auto match = set.find(patch, seen, grid.margin, reach, prior != Prior::guess))
                matches.push_back(*match);
        const PatchFit fit = fit_motion(matches, set.size(), prior == Prior::close ? 2 : 4);
        const Quad corners = corners_of(start * fit.motion);
        if (!is_plausible(corners)) return {start};
        double moved_px = 0;
        for (const Vec2 corner : unit_square) {
            const Vec2 moved = map(fit.motion, corner) - corner;
            moved_px = std::max(moved_px, std::hypot(moved.x * set.size().width, moved.y * set.size().height));
        }
        return {place_of(corners), fit.support, fit.support / static_cast<double>(set.patches().size()), moved_px};
    }

    PatchSet coarse_, fine_;
    TaughtFeatures features_;
    double most_confidence_;  ///< Corners that lie far from a small print are not as sure as that print is.
};

}  // namespace

std::unique_ptr<Face> make_printed_face(const PropView& view) {
    auto face = std::make_unique<PrintedFace>(view, coarse_size(view.corners));
    if (face->printed_share() < least_printed_share) return nullptr;
    return face;
}

}  // namespace followspot::flat
