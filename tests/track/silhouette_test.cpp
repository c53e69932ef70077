#include <gtest/gtest.h>

#include <random>

#include "track/silhouettes.h"
#include "track/tracker.h"
#include "world/projections.h"

namespace followspot::test {
namespace {

constexpr Size size{400, 300};
constexpr Duration interval = 20ms, ahead = 40ms;
constexpr TimePoint start = TimePoint() + 1h;

/// A body with one arm, in a patterned costume.
struct Figure {
    double walk_px_s = 0, swing_rad_s = 0;

    /// In the frame of the part that covers this point, if one does.
    std::optional<Vec2> on_body(Vec2 point, Duration time, double growth = 0) const {
        const Vec2 local = point - Vec2{150 + walk_px_s * to_seconds(time), 100};
        if (std::abs(local.x) < 25 + growth && local.y > -40 - growth && local.y < 140 + growth) return local;
        const double angle = -0.6 + swing_rad_s * to_seconds(time);
        const Vec2 arm{local.x * std::cos(angle) + local.y * std::sin(angle),
                       local.y * std::cos(angle) - local.x * std::sin(angle)};
        return arm.x > 0 && arm.x < 110 + growth && std::abs(arm.y) < 12 + growth ? std::optional(arm) : std::nullopt;
    }

    Box box(Duration time) const {
        const auto x = static_cast<float>(walk_px_s * to_seconds(time));
        return {120 + x, 20, 266 + x, 245};
    }
};

class Outlines : public testing::Test {
protected:
    /// Stripes that run across the stage.
    static std::uint8_t thrown(int x, Duration time) {
        return std::sin((x - 300 * to_seconds(time)) / 7) > 0 ? 255 : 0;
    }

    Frame picture(const std::function<double(int, int)>& value) const {
        std::vector<std::uint8_t> pixels;
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x)
                pixels.push_back(static_cast<std::uint8_t>(std::clamp(value(x, y), 0.0, 255.0)));
        }
        Frame frame = make_frame(size, 1, std::move(pixels));
        frame.exposure = start + time;
        return frame;
    }

    /// As a network's, it is soft and its edge wanders.
    std::shared_ptr<Mask> mask(const Box& box) {
        auto made = std::make_shared<Mask>(Mask{box, start + time});
        const double wander = mask_growth + 0.7 * noise(random);
        for (int i = 0; i < mask_side * mask_side; ++i) {
            const int column = i % mask_side, row = i / mask_side;
            const Vec2 point{box.x0 + (column + 0.5) / mask_side * box.width(),
                             box.y0 + (row + 0.5) / mask_side * box.height()};
            for (const double growth : {-3, -1, 1, 3})
                made->cells[i] += figure.on_body(point, time, growth + wander) ? 63 : 0;
        }
        return made;
    }

    void step() {
        time += interval;
        const Frame frame = picture([&](int x, int y) {
            const std::optional<Vec2> body = figure.on_body({x + 0.5, y + 0.5}, time);
            const double plain = body ? 120 + 25 * std::sin(body->x / 5) * std::sin(body->y / 6) : 30;
            return plain * (lit ? std::pow(1 + 2 * linear_light(thrown(x, time)), 1 / 2.2) : 1) + 3 * noise(random);
        });
        Box box = figure.box(time);
        box.y0 = std::max(box.y0, box_top);
        Observation observation{frame, make_class_names(), {{box, 0.9F}}};
        observation.has_masks = true;
        observation.masks = {mask(box)};
        tracker.update(observation, frame.exposure);
        tracks = tracker.tracks(frame.exposure);
        ThrownLight light{{}, [](const Box&) { return Affine{{}, {1.0 / size.width, 0}, {0, 1.0 / size.height}}; }};
        if (knows_light) light.picture = picture([&](int x, int) { return thrown(x, time); });
        silhouettes.update(tracks, 0, frame, light);
        silhouettes.apply(tracks);
    }

    void run(int frames) {
        for (int i = 0; i < frames; ++i) step();
        ASSERT_EQ(tracks.size(), 1);
        ASSERT_NE(tracks[0].silhouette, nullptr);
    }

    /// Where the silhouette has a point of itself when the light lands.
    Vec2 moved(Vec2 point) const {
        const Silhouette& silhouette = *tracks[0].silhouette;
        const SilhouettePlacement placed = place(tracks[0], silhouette, start + time + ahead);
        const Vec2 cell = (point - Vec2{silhouette.flow_area.x0, silhouette.flow_area.y0}) *
                          (Silhouette::flow_side / silhouette.flow_area.width());
        const auto flow =
            silhouette.flow.at(static_cast<int>(cell.y) * Silhouette::flow_side + static_cast<int>(cell.x));
        return point + placed.shift + Vec2{flow[0], flow[1]} * placed.bend_s;
    }

    /// Of the outline, left of the body's middle.
    double left_edge() const {
        const Silhouette& silhouette = *tracks[0].silhouette;
        const double cell = silhouette.area.width() / silhouette.size.width;
        const std::int16_t* row =
            &silhouette.distances.at(static_cast<int>((180 - silhouette.area.y0) / cell) * silhouette.size.width);
        int x = 0;
        while (row[x + 1] > 0) ++x;
        return silhouette.area.x0 + cell * (x + 0.5 + 1.0 * row[x] / (row[x] - row[x + 1]));
    }

    Figure figure;
    double mask_growth = 0;
    float box_top = 0;
    bool lit = false, knows_light = false;
    Duration time{};
    std::mt19937 random{1};
    std::normal_distribution<> noise;
    Tracker tracker;
    Silhouettes silhouettes;
    std::vector<Track> tracks;
};

TEST_F(Outlines, AHandGoesOnWithItsSwingWhileTheBodyWalks) {
    figure = {100, 4};
    run(10);
    const auto hand = [&](Duration at) {
        const double angle = -0.6 + figure.swing_rad_s * to_seconds(at);
        return Vec2{150 + figure.walk_px_s * to_seconds(at) + 90 * std::cos(angle), 100 + 90 * std::sin(angle)};
    };
    EXPECT_LT((moved(hand(time)) - hand(time + ahead)).length(), 0.4 * (hand(time) - hand(time + ahead)).length());
    EXPECT_LT((moved({170, 200}) - Vec2{174, 200}).length(), 1.5);
}

TEST_F(Outlines, OneWhoStandsStillDoesNotShimmer) {
    run(10);
    const double first_edge = left_edge();
    for (int frame = 0; frame < 20; ++frame) {
        step();
        EXPECT_LT((moved({130, 180}) - Vec2{130, 180}).length(), 0.3);
        EXPECT_NEAR(left_edge(), first_edge, 0.6);
    }
}

TEST_F(Outlines, AMaskThatIsTooSmallOrTooLargeIsDrawnToTheImagesEdge) {
    for (const double growth : {-2.0, 1.0}) {
        mask_growth = growth;
        run(15);
        EXPECT_NEAR(left_edge(), 125, 1.2) << growth;
    }
}

TEST_F(Outlines, AHeadIsNotCutOffAtTheBox) {
    box_top = 65;
    run(10);
    EXPECT_NEAR(tracks[0].silhouette->bounds.y0, 60, 2.5);
}

TEST_F(Outlines, OurOwnMovingLightIsNotTakenForMotion) {
    lit = true;
    run(10);
    EXPECT_GT((moved({150, 180}) - Vec2{150, 180}).length(), 3);
    knows_light = true;
    run(10);
    EXPECT_LT((moved({150, 180}) - Vec2{150, 180}).length(), 1);
    lit = false;
    run(10);
    EXPECT_LT((moved({150, 180}) - Vec2{150, 180}).length(), 1) << "an infrared camera";
}

TEST_F(Outlines, ATrackKeepsItsBodyWhenItsBoxLeaps) {
    run(10);
    time += interval;
    const Box body{125, 60, 175, 240}, bystander{135, 20, 281, 245};
    Observation observation{picture([](int, int) { return 0; }), make_class_names(), {{bystander, 0.9F}, {body, 0.9F}}};
    observation.has_masks = true;
    observation.masks = {std::make_shared<Mask>(Mask{bystander, start + time}), mask(body)};
    tracker.update(observation, start + time);
    EXPECT_EQ(tracker.tracks(start + time).at(0).mask, observation.masks[1]);
}

}  // namespace
}  // namespace followspot::test
