#include "detect/props/shape_search.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/error.h"

namespace followspot {
namespace {

constexpr int least_side_px = 8;
constexpr int levels_per_octave = 4;
constexpr double pattern_side_px = 6 * cell_px;
/// A prop is looked for at less than its taught size only while that takes no more pixels than this.
constexpr double most_level_pixels = 600e3;

/// The frame's pixels to one of a pyramid level's.
double step_at(int level) {
    return std::exp2(1.0 * level / levels_per_octave);
}

void check(const Frame& picture, const Region& box) {
    if (!(box.size.x >= least_side_px && box.size.y >= least_side_px))
        fail("the box is too small: draw it round the whole prop, or bring the prop nearer to the camera");
    const Vec2 low = box.origin(), high = low + box.size;
    if (!picture.pixels ||
        !(low.x > -1 && low.y > -1 && high.x < picture.size.width + 1 && high.y < picture.size.height + 1))
        fail("the box is not inside the picture: move the prop into full view, and draw the box again");
    // At so small a size noise is averaged away.
    constexpr double least_contrast = 3;
    cv::Mat coarse;
    cv::resize(Patch::of(picture, box.scaled(Descriptor::context), {64, 64}).pixels, coarse, {16, 16}, 0, 0,
               cv::INTER_AREA);
    cv::Scalar mean, deviation;
    cv::meanStdDev(coarse, mean, deviation);
    if (std::max({deviation[0], deviation[1], deviation[2]}) < least_contrast)
        fail("there is nothing to follow in the box: draw it round the prop's outline, or add light");
}

cv::Mat pattern_of(const Frame& picture, const Region& box, double step) {
    const auto count = [&](double side) { return std::max(2, cvRound(side / step / cell_px)); };
    const cv::Size cells(count(box.size.x), count(box.size.y));
    // With a rim, so that the outer cells are normalised as they will be in a frame.
    const cv::Size size = (cells + cv::Size(2, 2)) * cell_px;
    const Patch fine = Patch::of(picture, {box.centre, {size.width * step, size.height * step}}, size * 2);
    cv::Mat pattern = cell_features(fine.part(fine.region, size).pixels)(cv::Rect({1, 1}, cells)).clone();
    cv::Mat values = pattern.reshape(1, cells.area());
    for (int c = 0; c < feature_channels; ++c) values.col(c) -= cv::mean(values.col(c));
    values /= std::max(cv::norm(values), 1e-6);
    return pattern;
}

/// Normalised correlation with the pattern's top left at each cell. `matchTemplate` takes only four channels.
cv::Mat1f match(const cv::Mat& features, const cv::Mat& pattern) {
    cv::Mat1f squares(features.size()), scores(features.size() - pattern.size() + cv::Size(1, 1));
    for (int y = 0; y < features.rows; ++y) {
        for (int x = 0; x < features.cols; ++x)
            squares(y, x) = dot(features.ptr<float>(y, x), features.ptr<float>(y, x), feature_channels);
    }
    cv::Mat sums;
    cv::boxFilter(features, sums, -1, pattern.size(), {0, 0}, false);
    cv::boxFilter(squares, squares, -1, pattern.size(), {0, 0}, false);
    for (int y = 0; y < scores.rows; ++y) {
        for (int x = 0; x < scores.cols; ++x) {
            float product = 0;
            for (int row = 0; row < pattern.rows; ++row)
                product +=
                    dot(features.ptr<float>(y + row, x), pattern.ptr<float>(row), pattern.cols * feature_channels);
            const auto* sum = sums.ptr<float>(y, x);
            const float variance = squares(y, x) - dot(sum, sum, feature_channels) / pattern.total();
            scores(y, x) = product / std::sqrt(std::max(variance, 0.01F * pattern.total()));
        }
    }
    return scores;
}

/// The surroundings of a box, in enough detail for its descriptor.
Patch surroundings(const Frame& frame, const ProjectedLight& light, const Region& box) {
    constexpr int side = 3 * Descriptor::side_px;
    Patch patch = Patch::of(frame, box.scaled(1.5 * Descriptor::context), {side, side});
    remove_light(patch, light, frame.channels == 1);
    return patch;
}

/// Moves and resizes a box while that raises its score, by steps that halve from `first` to `last` of its size.
template <typename Score>
float climb(Region& box, double first, double last, const Score& score) {
    constexpr int most_rounds = 3;
    float best = score(box);
    for (double step = first; step >= last; step /= 2) {
        bool has_moved = true;
        for (int round = 0; has_moved && round < most_rounds; ++round) {
            has_moved = false;
            for (int axis = 0; axis < 3; ++axis) {
                for (const double by : {step, -step}) {
                    Region moved = axis == 2 ? box.scaled(std::exp(1.5 * by)) : box;
                    moved.centre = box.centre + Vec2{axis == 0 ? by * box.size.x : 0, axis == 1 ? by * box.size.y : 0};
                    const float reached = score(moved);
                    if (reached <= best) continue;
                    best = reached, box = moved, has_moved = true;
                    break;
                }
            }
        }
    }
    return best;
}

}  // namespace

ShapeSearch::ShapeSearch(const std::vector<PropView>& views) {
    if (views.empty()) fail("the prop has not been taught: draw a box round it");
    for (const auto& [picture, corners] : views) {
        const Region box = Region::around(corners);
        check(picture, box);
        const int level = std::max(0, cvRound(levels_per_octave * std::log2(box.side() / pattern_side_px)));
        views_.push_back({box.size, picture.channels == 1, Descriptor(surroundings(picture, {}, box), box), level,
                          pattern_of(picture, box, step_at(level))});
    }
}

std::vector<ShapeSearch::Candidate> ShapeSearch::scan(const Frame& frame, const ProjectedLight& light) const {
    constexpr int peaks_per_level = 4;
    const auto [smallest, largest] = std::ranges::minmax_element(views_, {}, &View::level);
    const auto size_at = [&](int level) {
        return cv::Size(cvCeil(frame.size.width / step_at(level)), cvCeil(frame.size.height / step_at(level)));
    };
    int first = smallest->level;
    while (first > std::max(0, smallest->level - levels_per_octave) && size_at(first - 1).area() <= most_level_pixels)
        --first;
    Patch whole = Patch::of_whole(frame, size_at(first));
    remove_light(whole, light, frame.channels == 1);

    std::vector<Candidate> candidates;
    for (int level = first; level <= largest->level + levels_per_octave; ++level) {
        const cv::Size size = size_at(level);
        if (std::min(size.width, size.height) < 2 * cell_px) break;
        // Bilinear resizing would alias beyond an octave.
        if (size.width * 2 <= whole.pixels.cols + 1) cv::resize(whole.pixels, whole.pixels, size, 0, 0, cv::INTER_AREA);
        cv::Mat3b pixels;
        cv::resize(whole.pixels, pixels, size);
        const cv::Mat features = cell_features(pixels);
        const Vec2 cell{1.0 * cell_px * frame.size.width / size.width, 1.0 * cell_px * frame.size.height / size.height};
        for (const View& view : views_) {
            const cv::Size cells = view.pattern.size();
            if (std::abs(level - view.level) > levels_per_octave || cells.width > features.cols ||
                cells.height > features.rows)
                continue;
            cv::Mat1f scores = match(features, view.pattern);
            for (int peak = 0; peak < peaks_per_level; ++peak) {
                double score = 0;
                cv::Point at;
                cv::minMaxLoc(scores, nullptr, &score, nullptr, &at);
                if (score <= 0) break;
                const Vec2 centre{(at.x + cells.width / 2.0) * cell.x, (at.y + cells.height / 2.0) * cell.y};
                candidates.push_back(
                    {&view, {centre, view.size * step_at(level - view.level)}, static_cast<float>(score)});
                cv::rectangle(scores, cv::Rect(at - cv::Point(cells / 2), cells), 0, cv::FILLED);
            }
        }
    }
    return candidates;
}

std::optional<PropMatch> ShapeSearch::find(const Frame& frame, const ProjectedLight& light) const {
    constexpr std::size_t most_candidates = 8;
    constexpr double rough_step = 0.06, fine_step = 0.016, finest_step = 0.0005;
    // Unrelated pictures reach about 0.45. Two places that are nearly as good leave it open which is the prop,
    // unless one is all but the taught picture.
    constexpr float least_likeness = 0.56, least_lead = 0.06, as_taught = 0.9;
    constexpr float colour_cost = 0.3;
    // Without colour, unrelated pictures come nearer.
    constexpr float mono_doubt = 0.25;
    if (!frame.pixels) return {};
    std::vector<Candidate> candidates = scan(frame, light);
    std::ranges::sort(candidates, std::greater(), &Candidate::score);
    candidates.resize(std::min(candidates.size(), most_candidates));

    for (Candidate& candidate : candidates) {
        const Patch patch = surroundings(frame, light, candidate.box);
        const Descriptor& taught = candidate.view->descriptor;
        candidate.score = climb(candidate.box, rough_step, rough_step / 2,
                                [&](const Region& box) { return taught.likeness({patch, box}); });
        const bool has_colour = !candidate.view->is_mono && frame.channels > 1;
        candidate.score -= has_colour ? colour_cost * taught.colour_distance({patch, candidate.box})
                                      : mono_doubt * (1 - candidate.score);
    }
    if (candidates.empty()) return {};
    Candidate best = std::ranges::max(candidates, {}, &Candidate::score);
    const auto is_rival = [&](const Candidate& other) {
        return other.score > best.score - least_lead && best.score < as_taught &&
               (other.box.centre - best.box.centre).length() > best.box.side() / 2;
    };
    if (best.score < least_likeness || std::ranges::any_of(candidates, is_rival)) return {};
    climb(best.box, fine_step, finest_step,
          [&](const Region& box) { return best.view->descriptor.likeness({surroundings(frame, light, box), box}); });
    return PropMatch{best.box.corners(), std::min(best.score, 1.F)};
}

}  // namespace followspot
