#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "detect/props/flat_edges.h"
#include "detect/props/flat_face.h"

namespace followspot::flat {
namespace {

/// What one look at the frame says of a board.
struct Look {
    Homography place;
    Outline outline;
    cv::Vec3f colour;
    double plain_share = 0;  ///< Of its inside, what has that colour.
    double roughness = 0;    ///< The mean difference between nearby pixels there, over its brightness.
};

/// With square pixels as the board is seen now, and no finer than the camera's.
Grid grid_for(const Homography& place, double most_side, int margin) {
    constexpr double least_side = 20;
    const Vec2 sides = sides_of(corners_of(place));
    const double scale = std::min(1.0, most_side / std::sqrt(sides.x * sides.y));
    return {{cvRound(std::clamp(sides.x * scale, least_side, 3 * most_side)),
             cvRound(std::clamp(sides.y * scale, least_side, 3 * most_side))},
            margin};
}

/// Spread over the inside of the grid.
std::vector<cv::Vec3f> samples_of(const cv::Mat3f& seen, const Grid& grid) {
    constexpr int count = 12;
    std::vector<cv::Vec3f> samples;
    for (int y = 1; y < count; ++y)
        for (int x = 1; x < count; ++x)
            samples.push_back(
                seen(grid.margin + grid.inner.height * y / count, grid.margin + grid.inner.width * x / count));
    return samples;
}

/// The median sample or, of a board whose colour is known, the median of those like it: half of it may be hidden.
cv::Vec3f colour_of(std::vector<cv::Vec3f> samples, const std::optional<cv::Vec3f>& known) {
    const auto is_known = [&](const cv::Vec3f& sample) { return is_like(sample, *known); };
    if (known && std::ranges::count_if(samples, is_known) > std::ssize(samples) / 4)
        std::erase_if(samples, std::not_fn(is_known));
    const auto middle = samples.begin() + std::ssize(samples) / 2;
    cv::Vec3f colour;
    for (int c = 0; c < 3; ++c) {
        std::ranges::nth_element(samples, middle, {}, [&](const cv::Vec3f& sample) { return sample[c]; });
        colour[c] = (*middle)[c];
    }
    return colour;
}

double roughness_of(const cv::Mat3f& seen, const Grid& grid) {
    constexpr int apart = 3;
    const cv::Rect core(grid.inside().tl() + cv::Point(grid.inner / 6), grid.inner * 2 / 3 - cv::Size(apart, apart));
    return cv::norm(seen(core), seen(core + cv::Point(apart, apart)), cv::NORM_L1) /
           (cv::norm(seen(core), cv::NORM_L1) + 1);
}

std::optional<Look> look(UnlitFrame& frame, const Homography& start, double most_side, int margin) {
    const Grid grid = grid_for(start, most_side, margin);
    cv::Mat seen = frame.rectified(start, grid);
    if (seen.channels() == 1) cv::cvtColor(seen, seen, cv::COLOR_GRAY2RGB);
    const std::vector<cv::Vec3f> samples = samples_of(seen, grid);
    const cv::Vec3f colour = colour_of(samples, frame.memory().colour);
    Outline outline = find_outline(seen, grid, colour, start, frame.frame().size);
    const std::optional<Homography> place = fit_outline(outline, start);
    if (!place) return std::nullopt;
    const auto plain = std::ranges::count_if(samples, [&](const cv::Vec3f& sample) { return is_like(sample, colour); });
    return Look{*place, std::move(outline), colour, static_cast<double>(plain) / static_cast<double>(samples.size()),
                roughness_of(seen, grid)};
}

/// From a wide look at low resolution to a narrow one at high.
std::optional<Look> close_in(UnlitFrame& frame, const Homography& start, Prior prior) {
    constexpr double coarse_side = 52, fine_side = 120;
    constexpr int close_margin = 12, rough_margin = 22, fine_margin = 10;
    std::optional<Look> found = look(frame, start, coarse_side, prior == Prior::close ? close_margin : rough_margin);
    for (int i = 0; found && i < (prior == Prior::guess ? 3 : 1); ++i) {
        std::optional<Look> finer = look(frame, found->place, fine_side, fine_margin);
        if (finer || prior == Prior::guess) found = std::move(finer);
    }
    return found;
}

/// Something that passes in front makes an edge too. It is told by making the board narrower and not being straight.
bool drop_false_sides(Look& found, const Homography& expected) {
    constexpr double most_narrowing = 0.015;
    const Quad corners = corners_of(expected.inv() * found.place);
    const auto inward = [&](std::size_t side, std::size_t end) {
        return cross(unit_square[(side + 1) % 4] - unit_square[side], corners[(side + end) % 4] - unit_square[side]);
    };
    for (std::size_t side = 0; side < 4; ++side) {
        const std::size_t opposite = (side + 2) % 4;
        const double narrowing = std::max(inward(side, 0) + inward(opposite, 1), inward(side, 1) + inward(opposite, 0));
        if (found.outline.is_overhung[side] && narrowing > most_narrowing) found.outline.sides[side].clear();
    }
    const std::optional<Homography> place = fit_outline(found.outline, expected);
    if (place) found.place = *place;
    return place.has_value();
}

/// But for the hands that hold it.
bool is_whole(const Look& found) {
    return found.outline.sides_over(0.4) == 4 && found.outline.mean_share() >= 0.7 && found.plain_share >= 0.7;
}

double ratio_of(double a, double b) {
    return std::max(a / b, b / a);
}

/// Follows a board with no print by its four edges. It cannot be told from another of its shape and colour.
class BlankFace final : public Face {
public:
    BlankFace(const PropView& view, const Look& taught)
        : outline_(corners_of(taught.place)),
          to_clicked_(taught.place.inv() * place_of(view.corners)),
          taught_(taught) {}

    bool needs_no_help() const override { return true; }

    std::optional<Alignment> align(UnlitFrame& frame, const Homography& start, Prior prior) const override {
        const Homography expected = start * to_clicked_.inv();
        std::optional<Look> found = close_in(frame, expected, prior);
        const std::optional<cv::Vec3f>& before = frame.memory().colour;
        const bool is_continued = prior == Prior::close && before;
        if (!found || (is_continued ? !drop_false_sides(*found, expected) : frame.may_be_own_outline()))
            return std::nullopt;
        const Quad corners = corners_of(found->place * to_clicked_);
        if (!is_plausible(corners)) return std::nullopt;
        const Vec2 sides = sides_of(corners), expected_sides = sides_of(corners_of(start));
        const double growth = std::max(ratio_of(sides.x, expected_sides.x), ratio_of(sides.y, expected_sides.y));
        // An edge is a weak clue, so a board must either be just as it was, or be seen whole.
        const bool is_unchanged = is_continued && is_like(found->colour, *before) && growth < 1.2 &&
                                  found->outline.mean_share() >= 0.35 && found->plain_share >= 0.3;
        if (!is_unchanged && !(resembles(*found, frame.frame().size) && (prior == Prior::guess || growth < 1.4)))
            return std::nullopt;
        return Alignment{place_of(corners),
                         found->outline.mean_share() * std::sqrt(found->plain_share),
                         {frame.measure_gain(), found->colour}};
    }

    std::vector<Homography> candidates(Overview& overview) const override {
        constexpr std::size_t most_candidates = 12;
        std::vector<Quad> quads = plain_quads(overview.grey());
        for (Quad& quad : quads) {
            for (Vec2& corner : quad) corner = map(overview.to_frame(), corner);
            quad = turned_as_taught(quad);
        }
        std::ranges::sort(quads, {}, [&](const Quad& quad) { return zoom_of(quad) * stretch_of(quad); });
        std::vector<Homography> places;
        for (const Quad& quad : quads)
            if (places.size() < most_candidates && zoom_of(quad) < 1.5 * most_zoom)
                places.push_back(place_of(quad) * to_clicked_);
        return places;
    }

private:
    static constexpr double most_zoom = 2.2;

    double zoom_of(const Quad& quad) const { return std::sqrt(ratio_of(area_of(quad), area_of(outline_))); }

    double stretch_of(const Quad& quad) const {
        const Vec2 sides = sides_of(quad), taught = sides_of(outline_);
        return ratio_of(sides.x / sides.y, taught.x / taught.y);
    }

    /// Nothing marks its top, so of the turns that fit its proportions it is given the least.
    Quad turned_as_taught(Quad quad) const {
        const auto cost = [&](const Quad& turned) {
            const Vec2 top = turned[1] - turned[0], taught = outline_[1] - outline_[0];
            constexpr double per_radian = 0.35;
            return std::log(stretch_of(turned)) +
                   per_radian * std::abs(std::atan2(cross(top, taught), top.x * taught.x + top.y * taught.y));
        };
        Quad best = quad;
        for (int turn = 1; turn < 4; ++turn) {
            std::ranges::rotate(quad, quad.begin() + 1);
            if (cost(quad) < cost(best)) best = quad;
        }
        return best;
    }

    bool resembles(const Look& found, Size frame_size) const {
        constexpr double most_stretch = 1.7, most_dimming = 2.5, least_cosine = 0.97, least_same_contrast = 0.7;
        constexpr double slack = 0.15, noise = 0.025;
        const Quad corners = corners_of(found.place);
        const double level = cv::norm(found.colour), taught_level = cv::norm(taught_.colour);
        const double lighter = found.outline.lighter_share;
        return is_whole(found) && found.outline.mean_share() >= taught_.outline.mean_share() - slack &&
               found.plain_share >= taught_.plain_share - slack && found.roughness < 1.5 * taught_.roughness + noise &&
               std::ranges::all_of(
                   corners, [&](Vec2 corner) { return is_inside(frame_size, corner); }) &&
               zoom_of(corners) < most_zoom && stretch_of(corners) < most_stretch &&
               ratio_of(level + 1, taught_level + 1) < most_dimming &&
               found.colour.dot(taught_.colour) >= least_cosine * level * taught_level &&
               std::abs(lighter - taught_.outline.lighter_share) <= 1 - least_same_contrast;
    }

    Quad outline_;
    Homography to_clicked_;  ///< The user's corners need not be quite the board's.
    Look taught_;
};

}  // namespace

std::unique_ptr<Face> make_blank_face(const PropView& view) {
    const ProjectedLight none;
    const Homography clicked = place_of(view.corners);
    UnlitFrame frame(view.picture, none, clicked, {});
    const std::optional<Look> found = close_in(frame, clicked, Prior::guess);
    if (!found || !is_whole(*found)) return nullptr;
    return std::make_unique<BlankFace>(view, *found);
}

}  // namespace followspot::flat
