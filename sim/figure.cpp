#include "sim/figure.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace followspot {
namespace {

/// The angle is from straight down, toward the right of the picture.
Vec2 heading(double angle) {
    return {std::sin(angle), std::cos(angle)};
}

Vec2 between(Vec2 from, Vec2 to, double share) {
    return from + (to - from) * share;
}

}  // namespace

double Figure::Part::share_at(Vec2 point) const {
    const Vec2 along = to - from, offset = point - from;
    return std::clamp((offset.x * along.x + offset.y * along.y) / (along.x * along.x + along.y * along.y), 0.0, 1.0);
}

double Figure::Part::distance_at(Vec2 point) const {
    const double share = share_at(point);
    const Vec2 gap = point - between(from, to, share);
    return std::sqrt(gap.x * gap.x + gap.y * gap.y) - from_radius - (to_radius - from_radius) * share;
}

/// The weight goes from one leg to the other. The free leg lifts, the body leans away from it, and the arms swing with
/// each joint a little behind the one before.
Figure::Figure(double phase) {
    const double beat = 2 * std::numbers::pi * phase, lean = 0.2 * std::sin(beat - 0.3);
    const Vec2 pelvis{box_aspect / 2 - 0.025 * std::sin(beat), 0.555 + 0.008 * std::cos(2 * beat)};
    const Vec2 waist = pelvis - heading(0.4 * lean) * 0.085, chest = waist - heading(lean) * 0.1;
    const Vec2 neck = chest - heading(1.3 * lean) * 0.06, up = heading(1.6 * lean) * -1, across{-up.y, up.x};
    const Vec2 head = neck + up * 0.082;
    auto* part = parts_.begin();
    *part++ = {pelvis, waist, 0.057, 0.046};
    *part++ = {waist, chest, 0.046, 0.061};
    *part++ = {neck, head, 0.021, 0.018};
    *part++ = {head + up * 0.01, head - up * 0.022, 0.039, 0.029};
    joints[0] = head - up * 0.008;
    for (const std::size_t side : {0, 1}) {
        const double outward = side == 0 ? 1 : -1, own_beat = beat + std::numbers::pi * static_cast<double>(side);
        const auto limb = [&](double angle) { return heading(outward * angle); };
        const double arm = 1.5 + 0.95 * std::sin(own_beat + 0.3), forearm = 1.8 + 1.25 * std::sin(own_beat - 0.3);
        const double lift = std::pow(0.5 + 0.5 * std::sin(own_beat), 3), thigh = 0.09 + 0.85 * lift;
        const double shin = thigh - 0.07 - 0.9 * std::pow(0.5 + 0.5 * std::sin(own_beat + 0.8), 4);
        const Vec2 shoulder = neck + limb(1.2 + 0.12 * arm + 1.3 * outward * lean) * 0.076;
        const Vec2 elbow = shoulder + limb(arm) * 0.135, wrist = elbow + limb(forearm) * 0.118;
        const Vec2 hip = pelvis + limb(1.4 + 0.15 * lift) * 0.038;
        const Vec2 knee = hip + limb(thigh) * 0.195, ankle = knee + limb(shin) * 0.19;
        const Vec2 calf = between(knee, ankle, 0.3), hand = limb(1.9 + 1.4 * std::sin(own_beat - 0.8));
        *part++ = {between(neck, chest, 0.3), shoulder, 0.025, 0.025};
        *part++ = {shoulder, elbow, 0.025, 0.018};
        *part++ = {elbow, wrist, 0.019, 0.011};
        *part++ = {wrist + hand * 0.018, wrist + hand * 0.058, 0.015, 0.007};
        *part++ = {hip, knee, 0.042, 0.025};
        *part++ = {knee, calf, 0.024, 0.027};
        *part++ = {calf, ankle, 0.027, 0.013};
        *part++ = {ankle, ankle + limb(shin + 0.95 - 0.6 * lift) * 0.058, 0.016, 0.009};
        *part++ = {between(waist, chest, 0.4), between(chest, shoulder, 0.6), 0.04, 0.03};
        joints[1 + side] = head + up * 0.008 + across * (0.015 * outward);
        joints[3 + side] = head + across * (0.034 * outward);
        for (std::size_t index = 5; const Vec2 joint : {shoulder, elbow, wrist, hip, knee, ankle}) {
            joints[index + side] = joint;
            index += 2;
        }
    }
}

/// The parts are joined smoothly, as flesh is.
double Figure::distance_at(Vec2 point) const {
    constexpr double rounding = 0.008;
    double distance = 2;
    for (const Part& part : parts_) {
        const double own = part.distance_at(point), overlap = std::max(rounding - std::abs(own - distance), 0.0);
        distance = std::min(own, distance) - overlap * overlap / (4 * rounding);
    }
    return distance;
}

Vec2 Figure::movement_at(Vec2 point, const Figure& later) const {
    const auto* nearest =
        std::ranges::min_element(parts_, {}, [&](const Part& part) { return part.distance_at(point); });
    const Part& moved = later.parts_[nearest - parts_.begin()];
    return between(moved.from - nearest->from, moved.to - nearest->to, nearest->share_at(point));
}

}  // namespace followspot
