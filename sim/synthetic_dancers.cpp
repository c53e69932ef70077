#include "sim/synthetic_dancers.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

using std::numbers::pi;
using Joints = std::array<Vec2, 17>;

constexpr double box_aspect = 0.7;
constexpr int pose_count = 48;
constexpr double poses_per_s = 24;

/// In COCO's order, and in heights of the box from its top left corner.
Joints joints_at(double phase) {
    const Vec2 middle{box_aspect / 2 + 0.015 * std::sin(phase), 0};
    Joints joints{};
    joints.fill(middle + Vec2{0, 0.1});
    for (const std::size_t side : {0, 1}) {
        const double outward = side == 0 ? 1 : -1, swing = std::sin(phase + 2.2 * static_cast<double>(side));
        const auto from = [&](std::size_t joint, double length, double angle) {
            return joints[joint + side] + Vec2{outward * std::sin(angle), std::cos(angle)} * length;
        };
        joints[5 + side] = middle + Vec2{0.075 * outward, 0.235};
        joints[7 + side] = from(5, 0.125, 1.3 + 0.7 * swing);
        joints[9 + side] = from(7, 0.115, 1.8 + swing);
        joints[11 + side] = middle + Vec2{0.048 * outward, 0.52};
        joints[13 + side] = from(11, 0.22, 0.25 - 0.2 * swing);
        joints[15 + side] = from(13, 0.22, 0.08);
    }
    return joints;
}

std::vector<std::uint8_t> mask_of(const Joints& joints) {
    struct Part {
        std::size_t from, to;
        double radius;
    };
    constexpr std::array<Part, 14> parts{{{0, 0, 0.07},
                                          {5, 6, 0.05},
                                          {5, 7, 0.032},
                                          {6, 8, 0.032},
                                          {7, 9, 0.026},
                                          {8, 10, 0.026},
                                          {5, 12, 0.048},
                                          {6, 11, 0.048},
                                          {5, 11, 0.03},
                                          {6, 12, 0.03},
                                          {11, 13, 0.046},
                                          {12, 14, 0.046},
                                          {13, 15, 0.032},
                                          {14, 16, 0.032}}};
    std::vector<std::uint8_t> mask(std::size_t{mask_side} * mask_side);
    for (int i = 0; i < std::ssize(mask); ++i) {
        const int row = i / mask_side;
        const Vec2 point{(i % mask_side + 0.5) * box_aspect / mask_side, (row + 0.5) / mask_side};
        double depth = 0.035 - (point - joints[0] - Vec2{0, 0.08}).length();
        for (const Part& part : parts) {
            const Vec2 along = joints[part.to] - joints[part.from], to_point = point - joints[part.from];
            const double share =
                (to_point.x * along.x + to_point.y * along.y) / (along.x * along.x + along.y * along.y + 1e-12);
            depth = std::max(depth, part.radius - (to_point - along * std::clamp(share, 0.0, 1.0)).length());
        }
        mask[i] = static_cast<std::uint8_t>(255 * std::clamp(0.5 + depth * mask_side, 0.0, 1.0));
    }
    return mask;
}

Vec2 within(const Box& box, Vec2 share) {
    return {box.x0 + share.x * box.width(), box.y0 + share.y * box.height()};
}

}  // namespace

SyntheticDancers::SyntheticDancers(int count, Size image)
    : count_(count),
      image_(image),
      columns_(std::min(count, static_cast<int>(std::ceil(std::sqrt(1.0 * count * image.width / image.height))))),
      poses_(pose_count) {
    for (int i = 0; i < pose_count; ++i) {
        const Joints joints = joints_at(2 * pi * i / pose_count);
        poses_[i].mask = mask_of(joints);
        std::ranges::transform(joints, poses_[i].joints.begin(),
                               [](Vec2 joint) { return Vec2{joint.x / box_aspect, joint.y}; });
    }
}

const SyntheticDancers::Pose& SyntheticDancers::pose_of(int dancer, double seconds) const {
    return poses_[(static_cast<long>(seconds * poses_per_s) + 17L * dancer) % pose_count];
}

Box SyntheticDancers::box_of(int dancer, double seconds) const {
    const int rows = (count_ + columns_ - 1) / columns_, row = dancer / columns_;
    const Vec2 cell{1.0 * image_.width / columns_, 1.0 * image_.height / rows};
    const double height = 0.66 * std::min(cell.y, cell.x / box_aspect), phase = 2.5 * seconds + 0.9 * dancer;
    return box_around(
        {(dancer % columns_ + 0.5 + 0.24 * std::sin(phase)) * cell.x, (row + 0.5 + 0.1 * std::cos(phase)) * cell.y},
        {height * box_aspect, height});
}

void SyntheticDancers::detect(double seconds, DetectionBlock& block) const {
    block.count = count_;
    block.keypoint_count = std::tuple_size_v<Joints>;
    block.has_masks = 1;
    for (int dancer = 0; dancer < count_; ++dancer) {
        const Box box = box_of(dancer, seconds);
        const Pose& pose = pose_of(dancer, seconds);
        block.items[dancer] = {.box = box, .score = 0.9F};
        std::ranges::copy(pose.mask, block.masks[dancer]);
        std::ranges::transform(pose.joints, block.keypoints[dancer], [&](Vec2 joint) {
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
        track.pose.resize(std::tuple_size_v<Joints>, {.confidence = 1});
        for (int i = 0; i < std::ssize(track.path.points); ++i) {
            const double then_s = seconds + to_seconds(i * Path::step);
            const Box box = box_of(dancer, then_s);
            track.path.points[i] = box.centre();
            for (std::size_t joint = 0; joint < track.pose.size(); ++joint)
                track.pose[joint].path.points[i] = within(box, pose_of(dancer, then_s).joints[joint]);
        }
        track.pose_sighting = {track.seen, track.fade_out, track.path};
    }
}

}  // namespace followspot
