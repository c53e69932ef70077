#include "sim/synthetic_dancers.h"

#include <algorithm>
#include <cmath>

#include "sim/figure.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

constexpr double box_aspect = Figure::box_aspect;
constexpr int mask_count = 48;
constexpr double dance_s = 2;
constexpr std::size_t joint_count = std::tuple_size_v<decltype(Figure::joints)>;

double phase_of(int dancer, double seconds) {
    return seconds / dance_s + 17.0 * dancer / mask_count;
}

std::vector<std::uint8_t> mask_of(const Figure& figure) {
    std::vector<std::uint8_t> mask(std::size_t{mask_side} * mask_side);
    for (int i = 0; i < std::ssize(mask); ++i) {
        const int row = i / mask_side;
        const Vec2 point{(i % mask_side + 0.5) * box_aspect / mask_side, (row + 0.5) / mask_side};
        mask[i] = static_cast<std::uint8_t>(255 * std::clamp(0.5 - figure.distance_at(point) * mask_side, 0.0, 1.0));
    }
    return mask;
}

Vec2 within(const Box& box, Vec2 point) {
    return {box.x0 + point.x * box.width() / box_aspect, box.y0 + point.y * box.height()};
}

/// The centre of one of the cells of a square grid over `area`, in the figure's units.
Vec2 cell_centre(const Box& area, int side, int index, const Box& box) {
    const int row = index / side;
    const Vec2 share{(index % side + 0.5) / side, (row + 0.5) / side};
    return (Vec2{area.x0 - box.x0, area.y0 - box.y0} + share * area.width()) * (1.0 / box.height());
}

void draw_silhouette(Silhouette& silhouette, const Box& box, double phase) {
    constexpr int side = 112;
    constexpr double area_heights = 1.2, moment_s = 0.005;
    const Figure figure(phase), later(phase + moment_s / dance_s);
    silhouette.bounds = box;
    silhouette.area = silhouette.flow_area = box_around(box.centre(), Vec2{1, 1} * area_heights * box.height());
    silhouette.size = {side, side};
    silhouette.distances.resize(std::size_t{side} * side);
    for (int i = 0; i < side * side; ++i) {
        const double cells = figure.distance_at(cell_centre(silhouette.area, side, i, box)) * side / area_heights;
        silhouette.distances[i] = static_cast<std::int16_t>(std::lround(cells * Silhouette::steps_per_cell));
    }
    for (int i = 0; i < std::ssize(silhouette.flow); ++i) {
        const Vec2 point = cell_centre(silhouette.area, Silhouette::flow_side, i, box);
        const Vec2 flow = figure.movement_at(point, later) * (box.height() / moment_s);
        silhouette.flow[i] = {static_cast<float>(flow.x), static_cast<float>(flow.y)};
        silhouette.fastest_flow = std::max(silhouette.fastest_flow, static_cast<float>(flow.length()));
    }
}

}  // namespace

SyntheticDancers::SyntheticDancers(int count, Size image, Build build)
    : count_(count),
      build_(build),
      image_(image),
      columns_(std::min(count, static_cast<int>(std::ceil(std::sqrt(1.0 * count * image.width / image.height))))),
      masks_(mask_count) {
    for (int i = 0; i < mask_count; ++i) masks_[i] = mask_of(Figure(1.0 * i / mask_count));
}

Box SyntheticDancers::box_of(int dancer, double seconds) const {
    const int rows = (count_ + columns_ - 1) / columns_, row = dancer / columns_;
    const Vec2 cell{1.0 * image_.width / columns_, 1.0 * image_.height / rows};
    const bool is_slim = build_ == Build::slim;
    const double aspect = is_slim ? 0.7 : box_aspect, sway = is_slim ? 0.24 : 0.16,
                 phase = 2.5 * seconds + 0.9 * dancer;
    const double height =
        is_slim ? 0.66 * std::min(cell.y, cell.x / aspect) : std::min(0.75 * cell.y, 0.95 * cell.x / aspect);
    return box_around(
        {(dancer % columns_ + 0.5 + sway * std::sin(phase)) * cell.x, (row + 0.5 + 0.1 * std::cos(phase)) * cell.y},
        {height * aspect, height});
}

void SyntheticDancers::detect(double seconds, DetectionBlock& block) const {
    block.count = count_;
    block.keypoint_count = joint_count;
    block.has_masks = 1;
    for (int dancer = 0; dancer < count_; ++dancer) {
        const Box box = box_of(dancer, seconds);
        const double phase = phase_of(dancer, seconds);
        block.items[dancer] = {.box = box, .score = 0.9F};
        std::ranges::copy(masks_[std::lround(phase * mask_count) % mask_count], block.masks[dancer]);
        std::ranges::transform(Figure(phase).joints, block.keypoints[dancer], [&](Vec2 joint) {
            const Vec2 pixel = within(box, joint);
            return Keypoint{static_cast<float>(pixel.x), static_cast<float>(pixel.y), 1};
        });
    }
}

void SyntheticDancers::track(double seconds, TimePoint now, WorldState& world) const {
    world.exposure = now;
    world.framings.front().to_sensor = {{}, {1.0 / image_.width, 0}, {0, 1.0 / image_.height}};
    world.tracks.resize(count_);
    for (int dancer = 0; dancer < count_; ++dancer) {
        Track& track = world.tracks[dancer] = {.id = dancer + 1U,
                                               .detection = dancer,
                                               .size = box_of(dancer, seconds).size(),
                                               .seen = now,
                                               .fade_in = now - 1s,
                                               .fade_out = now + 1s};
        track.pose.resize(joint_count, {.confidence = 1});
        for (int i = 0; i < std::ssize(track.path.points); ++i) {
            const double then_s = seconds + to_seconds(i * Path::step);
            const Box box = box_of(dancer, then_s);
            const Figure figure(phase_of(dancer, then_s));
            track.path.points[i] = box.centre();
            for (std::size_t joint = 0; joint < track.pose.size(); ++joint)
                track.pose[joint].path.points[i] = within(box, figure.joints[joint]);
        }
        track.pose_sighting = {track.seen, track.fade_out, track.path};
    }
}

void SyntheticDancers::outline(double seconds, WorldState& world) const {
    for (int dancer = 0; dancer < std::min<int>(count_, max_silhouettes); ++dancer) {
        Track& track = world.tracks[dancer];
        auto silhouette = std::make_shared<Silhouette>();
        silhouette->exposure = silhouette->centre_seen = track.seen;
        silhouette->centre = track.path;
        std::ranges::transform(track.path.points, silhouette->drift.points.begin(),
                               [&](Vec2 point) { return point - track.path.points[0]; });
        draw_silhouette(*silhouette, box_of(dancer, seconds), phase_of(dancer, seconds));
        track.silhouette = std::move(silhouette);
    }
}

}  // namespace followspot
