#include "world/blend.h"

#include <algorithm>
#include <tuple>

namespace followspot {
namespace {

/// Whether another projector's light falls on the floor where this one has a place of its output.
bool also_lights(const Venue& venue, std::size_t other, std::size_t projector, Vec2 place) {
    const Beam& own = venue.beams[projector];
    const Vec2 there = own.overlap == Beam::Overlap::by_area
                           ? own.in_picture(place)
                           : transfer(venue.projectors[projector].resized({1, 1}),
                                      venue.projectors[other].resized({1, 1}), place, Surface());
    return Box{0, 0, 1, 1}.contains(venue.beams[other].in_output(there));
}

/// What all projectors of its kind give for black, at a place in the output of one.
double black_at(const Venue& venue, std::size_t projector, Vec2 place) {
    double sum = 0;
    for (std::size_t other = 0; other < venue.projectors.size(); ++other) {
        const Beam& beam = venue.beams[other];
        if (beam.overlap != venue.beams[projector].overlap || beam.own_black == 0) continue;
        if (other == projector || also_lights(venue, other, projector, place)) sum += beam.own_black;
    }
    return sum;
}

double most_black(const Venue& venue, std::size_t projector) {
    constexpr int steps = 8;
    // The grid runs along the picture's edges, where even a narrow overlap shows.
    const auto along = [](int step) { return std::clamp(1.0 * step / steps, 0.001, 0.999); };
    double most = 0;
    for (int row = 0; row <= steps; ++row) {
        for (int column = 0; column <= steps; ++column)
            most = std::max(most, black_at(venue, projector, {along(column), along(row)}));
    }
    return most;
}

}  // namespace

std::size_t main_projector(const Venue& venue, std::size_t camera) {
    const Sightline sightline{venue, camera};
    std::size_t best = 0;
    double least = INFINITY;
    for (std::size_t projector = 0; projector < venue.projectors.size(); ++projector) {
        const Beam& beam = venue.beams[projector];
        if (beam.brightness == 0) continue;
        const double apart = (beam.in_output(sightline.to_output({0.5, 0.5}, projector)) - Vec2{0.5, 0.5}).length();
        if (apart < least) std::tie(least, best) = std::pair(apart, projector);
    }
    return best;
}

PinholeModel cropped(PinholeModel lens, const Box& area) {
    lens.centre = lens.centre - Vec2{1.0 * area.x0 * lens.size.width, 1.0 * area.y0 * lens.size.height};
    lens.size = {static_cast<int>(std::lround(1.0 * area.width() * lens.size.width)),
                 static_cast<int>(std::lround(1.0 * area.height() * lens.size.height))};
    return lens;
}

bool is_in_overlap(const Venue& venue, std::size_t projector, Vec2 place) {
    for (std::size_t other = 0; other < venue.projectors.size(); ++other) {
        if (other != projector && venue.beams[other].brightness > 0 && also_lights(venue, other, projector, place))
            return true;
    }
    return false;
}

void level_beams(Venue& venue) {
    for (const Beam::Overlap overlap : {Beam::Overlap::by_area, Beam::Overlap::by_lens}) {
        const bool is_alone = std::ranges::count(venue.beams, overlap, &Beam::overlap) < 2;
        double white = INFINITY, black = 0;
        for (std::size_t projector = 0; projector < venue.projectors.size() && !is_alone; ++projector) {
            if (venue.beams[projector].overlap != overlap) continue;
            white = std::min(white, venue.beams[projector].brightness);
            black = std::max(black, most_black(venue, projector));
        }
        for (Beam& beam : venue.beams) {
            if (beam.overlap != overlap) continue;
            if (is_alone) {
                beam = {.area = beam.area};
            } else {
                beam.white = white;
                beam.black = std::min(black, white);
            }
        }
    }
}

}  // namespace followspot
