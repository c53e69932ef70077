#include "world/track.h"

#include <algorithm>

#include "world/joint_placer.h"
#include "world/prop_path.h"

namespace followspot {
namespace {

double ramp(TimePoint start, TimePoint time) {
    return std::clamp(ratio(time - start, fade_time), 0.0, 1.0);
}

Duration ahead_of(TimePoint seen, const Track& track, TimePoint photon, const Prediction& prediction) {
    return prediction.on ? photon - seen - track.row_delay : Duration::zero();
}

}  // namespace

Vec2 Path::at(Duration ahead) const {
    return PathReading(ahead).of(*this);
}

PathReading::PathReading(Duration ahead) {
    constexpr double easing_steps = 4;
    constexpr auto last = static_cast<double>(std::tuple_size_v<decltype(Path::points)> - 1);
    double steps = std::max(0.0, ratio(ahead, Path::step));
    if (steps > last - easing_steps) steps = last - easing_steps * (1 - std::tanh((steps - last) / easing_steps + 1));
    middle_ = static_cast<std::size_t>(std::clamp(std::floor(steps), 1.0, last - 1));
    const double t = steps - static_cast<double>(middle_);
    weights_ = {t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2};
}

Placement place(const Track& track, TimePoint photon, const Prediction& prediction) {
    const Duration ahead = ahead_of(track.seen, track, photon, prediction);
    const Vec2 centre = track.path.at(ahead);
    const double growth = (track.path.at(ahead + Path::step) - centre).length() * ratio(prediction.margin, Path::step);
    const PropPath* const prop = track.prop_path.get();
    const Box box = box_around(centre, (prop != nullptr ? prop->size.at(ahead) : track.size) + Vec2{growth, growth});
    Quad corners{{{box.x0, box.y0}, {box.x1, box.y0}, {box.x1, box.y1}, {box.x0, box.y1}}};
    // Corners move on arcs, so their straight course is not followed far.
    constexpr double longest_turn_s = 0.15;
    const double turned_s = longest_turn_s * std::tanh(std::max(0.0, to_seconds(ahead)) / longest_turn_s);
    for (std::size_t i = 0; track.corners.known && i < corners.size(); ++i)
        corners[i] = prop != nullptr ? prop->corners[i].at(ahead)
                                     : centre + track.corners.offsets[i] + track.corners.rates[i] * turned_s;
    const auto opacity = static_cast<float>(std::min(ramp(track.fade_in, photon), 1 - ramp(track.fade_out, photon)));
    return {box, opacity, corners, prop != nullptr && prop->surfaces ? prop->surfaces->at(ahead) : track.surface};
}

JointPlacer::JointPlacer(const Track& track, TimePoint photon, const Prediction& prediction)
    : reading_(ahead_of(track.pose_sighting.seen, track, photon, prediction)),
      // A track that is lost with its pose fades as a whole.
      freshness_(track.pose_sighting.seen < track.seen ? 1 - ramp(track.pose_sighting.fade_out, photon) : 1) {
    const PoseSighting& sighting = track.pose_sighting;
    // A box moves whenever a limb does, so it is a worse guide than a joint's own path until that is old.
    constexpr Duration trusted = 100ms, handing_over = 150ms;
    if (const double share = ratio(track.seen - sighting.seen - trusted, handing_over); share > 0) {
        const Vec2 unforeseen =
            track.path.at(ahead_of(track.seen, track, photon, prediction)) - reading_.of(sighting.centre);
        carried_ = unforeseen * std::min(share, 1.0);
    }
}

JointPlacement place(const Track& track, const Joint& joint, TimePoint photon, const Prediction& prediction) {
    return JointPlacer(track, photon, prediction)(joint);
}

}  // namespace followspot
