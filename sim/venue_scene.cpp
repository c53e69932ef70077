#include "sim/venue_scene.h"

#include <algorithm>

namespace followspot {
namespace {

constexpr double length_m = 10;

/// From -1 to 1, and the same at every run.
double quirk(std::size_t index, int which) {
    return std::sin(12.9 * static_cast<double>(index + 1) + 4.7 * which);
}

double middle_m(std::size_t index, std::size_t count) {
    return length_m * ((static_cast<double>(index) + 0.5) / static_cast<double>(count) - 0.5);
}

std::vector<StageObject> props_at(double seconds) {
    constexpr double reach_m = 4.4, speed = 1.3;
    std::vector<StageObject> props;
    for (std::size_t index = 0; index < 7; ++index) {
        const Vec3 centre{1.45 * (static_cast<double>(index) - 3), 0.75 + 0.25 * quirk(index, 0),
                          0.6 + 0.3 * quirk(index, 1)};
        props.push_back({StageObject::Kind::card, centre, {0.3, 0.3, 0.3}, 0, {0.35, 0, 0}, {0, 0.25, 0}});
    }
    if (seconds < 2) return props;
    const double phase = (seconds - 2) * speed / reach_m, stride = 0.22 * std::sin(phase) * std::sin(6 * seconds);
    props.insert(props.begin(), {StageObject::Kind::figure,
                                 {-reach_m * std::cos(phase), -0.6, 0.9},
                                 {0.6, 0.5, 0.45},
                                 0,
                                 {0, 0.2, 0},
                                 {stride, 0, 0}});
    return props;
}

}  // namespace

Scene venue_scene_with_walker() {
    return {props_at, 0.9, Mounting::venue};
}

PinholeModel venue_camera(std::size_t index, std::size_t count) {
    const double width_m = std::max(length_m / static_cast<double>(count) + 3, 6.0), x = middle_m(index, count);
    const double focal = 640 * 6.5 / width_m * (1 + 0.05 * quirk(index, 2));
    PinholeModel lens{
        .size = {640, 480},
        .focal = {focal, focal},
        .centre = {320 + 5 * quirk(index, 3), 240 + 5 * quirk(index, 4)},
        .k1 = -0.12 + 0.04 * quirk(index, 5),
        .k2 = 0.04,
        .position = {x * 1.2 + 0.4 * quirk(index, 6), -4 + 0.5 * quirk(index, 7), 5 + 0.3 * quirk(index, 8)}};
    lens.aim_at({x, 0, 0.3}, {0.04 * quirk(index, 9), 0, 1});
    return lens;
}

PinholeModel venue_projector(std::size_t index, std::size_t count) {
    const double width_m = std::max(length_m / static_cast<double>(count) + 1.5, 4.5), x = middle_m(index, count);
    const double focal = 1024 * 6.2 / width_m * (1 + 0.03 * quirk(index, 10));
    PinholeModel lens{.size = {1024, 768},
                      .focal = {focal, focal},
                      .centre = {512, 300 + 40 * quirk(index, 11)},
                      .position = {x + 0.3 * quirk(index, 12), -1.5 + 0.3 * quirk(index, 13), 6}};
    lens.aim_at({x, 0.35, 0}, {0.03 * quirk(index, 14), 1, 0});
    return lens;
}

}  // namespace followspot
