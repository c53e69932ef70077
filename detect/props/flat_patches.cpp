#include "detect/props/flat_patches.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace followspot::flat {
namespace {

constexpr double least_correlation = 0.45, full_correlation = 0.75;

double weight_of(const PatchMatch& match) {
    return std::min((match.correlation - least_correlation) / (full_correlation - least_correlation), 1.0);
}

double largest_eigenvalue(const cv::Matx22d& m) {
    return (m(0, 0) + m(1, 1)) / 2 + std::hypot((m(0, 0) - m(1, 1)) / 2, m(0, 1));
}

/// Sums over two patches, with their means taken out.
struct Moments {
    double aa = 0, ab = 0, bb = 0;
    cv::Vec2d slope_a, slope_b;  ///< The first's gradient times each one's values.
    cv::Matx22d slopes;          ///< The first's gradient times the second's.
};

Moments moments_of(const cv::Mat& a, cv::Point in_a, const cv::Mat& b, cv::Point in_b) {
    constexpr int count = patch_side * patch_side;
    // In 16 bits and in one run, so that the compiler turns each product into vector instructions.
    using Values = std::array<std::int16_t, count>;
    struct Unpacked {
        Values value, dx, dy;
    };
    const auto unpack = [](const cv::Mat& picture, cv::Point corner) {
        Unpacked result;
        const auto stride = static_cast<std::ptrdiff_t>(picture.step[0]);
        for (int y = 0; y < patch_side; ++y) {
            const std::uint8_t* row = picture.ptr(corner.y + y) + corner.x;
            std::array<std::uint8_t, patch_side> middle, left, right, above, below;
            std::copy_n(row, patch_side, middle.begin());
            std::copy_n(row - 1, patch_side, left.begin());
            std::copy_n(row + 1, patch_side, right.begin());
            std::copy_n(row - stride, patch_side, above.begin());
            std::copy_n(row + stride, patch_side, below.begin());
            for (int x = 0; x < patch_side; ++x) {
                result.value[y * patch_side + x] = middle[x];
                result.dx[y * patch_side + x] = static_cast<std::int16_t>(right[x] - left[x]);
                result.dy[y * patch_side + x] = static_cast<std::int16_t>(below[x] - above[x]);
            }
        }
        int sum = 0;
        for (const std::int16_t value : result.value) sum += value;
        for (std::int16_t& value : result.value) value = static_cast<std::int16_t>(value - (sum + count / 2) / count);
        return result;
    };
    const auto dot = [](const Values& p, const Values& q) {
        int sum = 0;
        for (int i = 0; i < count; ++i) sum += p[i] * q[i];
        return static_cast<double>(sum);
    };
    const Unpacked p = unpack(a, in_a), q = unpack(b, in_b);
    const double mixed = (dot(p.dx, q.dy) + dot(p.dy, q.dx)) / 2;
    return {dot(p.value, p.value),
            dot(p.value, q.value),
            dot(q.value, q.value),
            cv::Vec2d(dot(p.dx, p.value), dot(p.dy, p.value)) / 2,
            cv::Vec2d(dot(p.dx, q.value), dot(p.dy, q.value)) / 2,
            cv::Matx22d(dot(p.dx, q.dx), mixed, mixed, dot(p.dy, q.dy)) * 0.25};
}

cv::Mat motion_blurred(const cv::Mat& grey, int length, double angle) {
    constexpr int samples = 64;
    const int radius = length / 2 + 1;
    cv::Mat1f kernel(2 * radius + 1, 2 * radius + 1, 0.0F);
    for (int i = 0; i < samples; ++i) {
        const double along = length * ((i + 0.5) / samples - 0.5);
        kernel(radius + cvRound(along * std::sin(angle)), radius + cvRound(along * std::cos(angle))) += 1.0F / samples;
    }
    cv::Mat result;
    cv::filter2D(grey, result, CV_32F, kernel);
    return result;
}

/// Evenly spaced from one end of a side to the other.
std::vector<int> patch_starts(int length, int spacing) {
    const int room = length - patch_side, gaps = std::max(1, (room + spacing / 2) / spacing);
    std::vector<int> starts;
    for (int i = 0; i <= gaps; ++i) starts.push_back(i * room / gaps);
    return starts;
}

double squared_error(const PatchMatch& match, Vec2 predicted) {
    const cv::Vec2d error(match.to.x - predicted.x, match.to.y - predicted.y);
    return error.dot(match.directions * error);
}

/// RANSAC, over shifts and affine maps: within one frame's motion, perspective changes little.
Homography rough_motion(const std::vector<PatchMatch>& matches) {
    constexpr int trials = 60;
    constexpr double tolerance_px = 1.5, most_strain = 0.45;
    cv::RNG random(1);
    const auto any = [&]() -> const PatchMatch& { return matches[random(matches.size())]; };
    Affine best;
    double best_score = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const PatchMatch &a = any(), &b = any(), &c = any();
        Affine guess{.origin = a.to - a.from};
        if (trial % 4 != 0 && std::abs(cross(b.from - a.from, c.from - a.from)) > patch_side * patch_side / 2.0) {
            const Affine from = Affine{a.from, b.from - a.from, c.from - a.from}.inverse();
            guess = Affine::near({}, [&](Vec2 p) { return Affine{a.to, b.to - a.to, c.to - a.to}(from(p)); });
            if (std::max((guess.per_x - Vec2{1, 0}).length(), (guess.per_y - Vec2{0, 1}).length()) > most_strain)
                continue;
        }
        double score = 0;
        for (const PatchMatch& match : matches)
            score += weight_of(match) *
                     std::max(0.0, 1 - squared_error(match, guess(match.from)) / (tolerance_px * tolerance_px));
        if (score > best_score) std::tie(best, best_score) = std::pair(guess, score);
    }
    return {best.per_x.x, best.per_y.x, best.origin.x, best.per_x.y, best.per_y.y, best.origin.y, 0, 0, 1};
}

}  // namespace

int patch_distance(const cv::Mat& a, cv::Point in_a, const cv::Mat& b, cv::Point in_b) {
    const std::size_t stride_a = a.step[0], stride_b = b.step[0];
    const std::uint8_t *p = a.ptr(in_a.y) + in_a.x, *q = b.ptr(in_b.y) + in_b.x;
    int sum = 0;
    // The pictures are smooth, so every other row will do.
#pragma GCC unroll 8
    for (int y = 0; y < patch_side; y += 2)
        for (int x = 0; x < patch_side; ++x) sum += std::abs(p[y * stride_a + x] - q[y * stride_b + x]);
    return sum;
}

PatchSet::PatchSet(const Frame& picture, const Homography& place, cv::Size size, int spacing)
    : grid_{size, patch_side / 2},
      colours_(rectify_finely(picture, place * grid_.to_unit(), grid_.size())),
      normalised_(normalise_contrast(grey_of(colours_))) {
    constexpr int directions = 6;
    for (const int length : {6, 11})
        for (int i = 0; i < directions; ++i)
            blurred_.push_back(
                normalise_contrast(motion_blurred(grey_of(colours_), length, i * std::numbers::pi / directions)));

    // Print is judged without the surroundings, and away from the rim, where a corner clicked a little wide shows them.
    constexpr int rim = 3;
    constexpr double least_detail = 1.5;
    const cv::Rect core(rim, rim, size.width - 2 * rim, size.height - 2 * rim);
    cv::Mat smooth, shading;
    cv::GaussianBlur(grey_of(colours()(core)), smooth, {}, 1);
    cv::GaussianBlur(smooth, shading, {}, 2.5);
    const cv::Mat detail = cv::abs(smooth - shading);
    const cv::Point margin(grid_.margin, grid_.margin);
    for (const int y : patch_starts(core.height, spacing)) {
        for (const int x : patch_starts(core.width, spacing)) {
            if (cv::mean(detail({x, y, patch_side, patch_side}))[0] < least_detail) continue;
            const cv::Point corner(x + rim, y + rim);
            const cv::Matx22d tensor = moments_of(normalised_, corner + margin, normalised_, corner + margin).slopes;
            patches_.push_back({corner, tensor * (1 / largest_eigenvalue(tensor))});
        }
    }
}

std::optional<PatchMatch> PatchSet::find(const Patch& patch, const cv::Mat& seen, int margin, int reach,
                                         bool may_be_blurred) const {
    const cv::Point taught = patch.corner + cv::Point(grid_.margin, grid_.margin);
    const cv::Point home = patch.corner + cv::Point(margin, margin);
    const cv::Mat* print = &normalised_;
    cv::Point best;
    int least = std::numeric_limits<int>::max();
    const auto consider = [&](cv::Point offset) {
        // Of equal places, as along a line or in a repeating pattern, the nearest wins.
        constexpr int cost_per_px = 8;
        const int distance = patch_distance(*print, taught, seen, home + offset) +
                             cost_per_px * (std::abs(offset.x) + std::abs(offset.y));
        if (distance < least) std::tie(least, best) = std::pair(distance, offset);
    };
    // The black squares of a chessboard, and then the white ones beside the best.
    for (int y = 1 - reach; y < reach; ++y)
        for (int x = 1 - reach + ((y + reach + 1) & 1); x < reach; x += 2) consider({x, y});
    for (const cv::Point centre = best; const cv::Point step : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}})
        consider(centre + step);

    if (may_be_blurred) {
        // One of so many would often fit by chance, so it must fit clearly better.
        constexpr double clearly_better = 0.85;
        double closest = clearly_better * patch_distance(normalised_, taught, seen, home + best);
        for (const cv::Mat& blurred : blurred_)
            if (const int distance = patch_distance(blurred, taught, seen, home + best); distance < closest)
                std::tie(print, closest) = std::pair(&blurred, distance);
    }
    if (print != &normalised_) {
        constexpr int near = 2;
        least = std::numeric_limits<int>::max();
        const cv::Point centre = best;
        for (int y = std::max(centre.y - near, -reach); y <= std::min(centre.y + near, reach); ++y)
            for (int x = std::max(centre.x - near, -reach); x <= std::min(centre.x + near, reach); ++x)
                consider({x, y});
    }

    const Moments sums = moments_of(*print, taught, seen, home + best);
    const double correlation = sums.ab / std::sqrt(sums.aa * sums.bb + 1), largest = largest_eigenvalue(sums.slopes);
    if (correlation <= least_correlation || largest <= 0) return std::nullopt;
    // A step of Newton's method to the top of the correlation. With both pictures' gradients, blur does not shorten it.
    constexpr double damping = 0.03;
    const cv::Matx22d curvature = sums.slopes + cv::Matx22d::eye() * (damping * largest);
    if (cv::determinant(curvature) <= 0) return std::nullopt;
    const cv::Vec2d step = curvature.inv() * (sums.slope_a * (sums.ab / sums.aa) - sums.slope_b);
    const Vec2 offset{best.x + std::clamp(step[0], -1.0, 1.0), best.y + std::clamp(step[1], -1.0, 1.0)};
    return PatchMatch{patch.centre(), patch.centre() + offset, patch.directions, correlation};
}

PatchFit fit_motion(const std::vector<PatchMatch>& matches, cv::Size size, double freedom) {
    return matches.empty() ? PatchFit{Homography::eye()} : refine_motion(matches, size, freedom, rough_motion(matches));
}

PatchFit refine_motion(const std::vector<PatchMatch>& matches, cv::Size size, double freedom, const Homography& rough) {
    // The unknowns are shift, zoom, turn, two shears and two of perspective, each in pixels at the prop's rim.
    using Unknowns = cv::Vec<double, 8>;
    constexpr double noise_px = 0.3, shear_share = 0.02, perspective_share = 0.005;
    const double radius = std::sqrt(size.area()) / 2;
    const Homography centring = scaling(1 / radius, 1 / radius) * translation({-size.width / 2.0, -size.height / 2.0});
    const double shear = std::pow(noise_px / (freedom * shear_share * radius), 2);
    const double perspective = std::pow(noise_px / (freedom * perspective_share * radius), 2);
    const Unknowns prior(1e-3, 1e-3, shear / 4, shear / 4, shear, shear, perspective, perspective);

    Homography motion = rough;
    double support = 0;
    // Reweighted least squares, with Tukey's biweight drawn tighter each time.
    for (const double tolerance_px : {2.5, 2.0, 1.5, 1.2, 1.2}) {
        auto normal = cv::Matx<double, 8, 8>::diag(prior);
        Unknowns right;
        support = 0;
        for (const PatchMatch& match : matches) {
            const double nearness = 1 - squared_error(match, map(motion, match.from)) / (tolerance_px * tolerance_px);
            if (!(nearness > 0)) continue;
            support += weight_of(match) * nearness;
            const auto [x, y] = map(centring, match.from);
            const auto [u, v] = map(centring, match.to);
            const cv::Matx<double, 2, 8> rows(1, 0, x, -y, x, y, -u * x, -u * y, 0, 1, y, x, -y, x, -v * x, -v * y);
            // What is left of a patch that is partly hidden or lit is less exact.
            const double weight = weight_of(match) * nearness * nearness * 0.2 / (1.1 - match.correlation);
            const cv::Matx<double, 8, 2> weighted = rows.t() * (match.directions * weight);
            normal += weighted * rows;
            right += weighted * cv::Vec2d(u - x, v - y);
        }
        const Unknowns p = normal.solve(right, cv::DECOMP_CHOLESKY);
        const Homography centred(1 + p[2] + p[4], p[5] - p[3], p[0], p[5] + p[3], 1 + p[2] - p[4], p[1], p[6], p[7], 1);
        motion = centring.inv() * centred * centring;
    }
    const Homography to_pixels = scaling(size.width, size.height);
    return {to_pixels.inv() * motion * to_pixels, support};
}

}  // namespace followspot::flat
