// Appearance under our own light, and what the tracker makes of it.

#include <gtest/gtest.h>

#include <random>

#include "track/appearance_reader.h"
#include "track/tracker.h"

namespace followspot::test {
namespace {

struct Figure {
    Box box;
    LinearRgb top, legs;
};

constexpr Size size{200, 100};
constexpr LinearRgb warm{0.5F, 0.3F, 0.15F}, cool{0.15F, 0.3F, 0.5F}, dark{0.08F, 0.08F, 0.08F};

std::uint8_t encoded(double light) {
    return static_cast<std::uint8_t>(std::lround(255 * std::pow(std::clamp(light, 0.0, 1.0), 1 / 2.2)));
}

/// A dim room, and a projector that floods it in one colour.
class Appearances : public testing::Test {
protected:
    Observation observe(const std::vector<Figure>& figures, const LinearRgb& thrown = {}) {
        constexpr double room = 0.2;
        std::vector<std::uint8_t> pixels;
        for (int i = 0; i < size.width * size.height; ++i) {
            const int row = i / size.width;
            const Vec2 point{1.0 * (i % size.width), 1.0 * row};
            LinearRgb light{0.2F, 0.15F, 0.1F};
            for (const Figure& figure : figures) {
                if (figure.box.contains(point)) light = point.y < figure.box.centre().y ? figure.top : figure.legs;
            }
            for (int c = 0; c < 3; ++c) light[c] *= static_cast<float>(room + strength * thrown[c] + noise(random));
            if (mono) light = {(light[0] + light[1] + light[2]) / 3};
            for (int c = 0; c < (mono ? 1 : 3); ++c) pixels.push_back(encoded(light[c]));
        }
        Observation observation{make_frame(size, mono ? 1 : 3, std::move(pixels))};
        observation.frame.exposure = now += 50ms;
        for (const Figure& figure : figures) observation.detections.push_back({figure.box, 0.9F});
        const Frame picture = make_frame({1, 1}, 3, {encoded(thrown[0]), encoded(thrown[1]), encoded(thrown[2])});
        observation.appearances = reader.read(observation.frame, observation.detections,
                                              {picture, [](const Box&) { return Affine{{0.5, 0.5}, {}, {}}; }});
        return observation;
    }

    /// Two are learned in the room's light, and must then be known under each colour that we throw.
    void expect_known_under_any_light(const Figure& one, const Figure& other) {
        Signature signature;
        for (int frame = 0; frame < 10; ++frame) signature.learn(observe({one, other}).appearances[0], 50ms, 1s);
        for (const LinearRgb& thrown : {LinearRgb{0, 0.2F, 1}, LinearRgb{1, 0.2F, 0}, LinearRgb{1, 1, 1}}) {
            for (int frame = 0; frame < 15; ++frame) observe({one, other}, thrown);
            const std::vector<Appearance> seen = observe({one, other}, thrown).appearances;
            EXPECT_GT(signature.likeness(seen[0]), 6) << thrown[0] << thrown[2];
            EXPECT_LT(signature.likeness(seen[1]), 0) << thrown[0] << thrown[2];
        }
    }

    static constexpr Box left{20, 10, 50, 90}, right{140, 10, 170, 90};
    double strength = 1.5;
    bool mono = false;
    AppearanceReader reader;
    TimePoint now = TimePoint() + 1h;
    std::minstd_rand random;
    std::normal_distribution<double> noise{0, 0.01};
};

TEST_F(Appearances, AreKnownUnderLightThatIsFarStrongerThanTheRoomsAndHasTheOthersColour) {
    expect_known_under_any_light({left, warm, warm}, {right, cool, cool});
}

TEST_F(Appearances, AreKnownToAMonoCamera) {
    mono = true;
    expect_known_under_any_light({left, warm, warm}, {right, dark, dark});
}

TEST_F(Appearances, AreKnownToACameraThatIsBlindToTheProjector) {
    mono = true;
    strength = 0;
    expect_known_under_any_light({left, warm, warm}, {right, dark, dark});
}

TEST_F(Appearances, SayNothingOfWhatIsHiddenOrOutsideTheImage) {
    const Observation seen = observe({{left, warm, dark}, {{15, 50, 55, 99}, cool, cool}, {{300, 0, 330, 80}}});
    EXPECT_EQ(seen.appearances[0].features.front().variance, 0);
    EXPECT_EQ(seen.appearances[0].features.back().variance, Appearance::unknown);
    EXPECT_EQ(seen.appearances[1].features.back().variance, 0);
    EXPECT_EQ(seen.appearances[2].features.front().variance, Appearance::unknown);
}

TEST_F(Appearances, KeepTheIdentitiesOfTwoWhoMeetOutOfSightAndTurnBack) {
    for (const bool uses_appearance : {true, false}) {
        Tracker tracker;
        for (int frame = -30; frame <= 30; ++frame) {
            const double apart = 1.0 * std::abs(frame);
            std::vector<Figure> figures;
            if (apart > 6)
                figures = {{box_around({100 - 2 * apart, 50}, {24, 80}), warm, dark},
                           {box_around({100 + 2 * apart, 50}, {24, 80}), cool, cool}};
            Observation observation = observe(figures);
            if (!uses_appearance) observation.appearances.clear();
            tracker.update(observation, now);
        }
        const std::vector<Track> tracks = tracker.tracks(now);
        ASSERT_EQ(tracks.size(), 2U);
        EXPECT_EQ(tracks[0].id == 1 && tracks[0].measured.centre().x < 100, uses_appearance);
    }
}

}  // namespace
}  // namespace followspot::test
