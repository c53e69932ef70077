#include "detect/close_ups.h"

#include <gtest/gtest.h>

#include "world/silhouette.h"

namespace followspot::test {
namespace {

constexpr int person = 0, chair = 1;

class CloseUp : public testing::Test {
protected:
    /// Each of a frame's pixels tells its column and its row, in fives.
    void begin(const std::vector<Detection>& detections) {
        std::vector<std::uint8_t> pixels;
        for (int y = 0; y < 600; ++y) {
            for (int x = 0; x < 1000; ++x)
                pixels.insert(pixels.end(), {static_cast<std::uint8_t>(x / 5), static_cast<std::uint8_t>(y / 5), 0});
        }
        Observation whole{make_frame({1000, 600}, 3, std::move(pixels)), make_class_names(), detections};
        whole.frame.exposure = time += 20ms;
        for (const Detection& detection : detections) whole.masks.push_back(copy_mask(*found, 0, detection.box, time));
        close_ups.begin(std::move(whole));
    }

    void find(const std::vector<Detection>& detections) {
        found->count = detections.size();
        std::ranges::copy(detections, found->items);
        close_ups.take(*found);
    }

    CloseUps close_ups{{100, 100}, person};
    std::unique_ptr<DetectionBlock> found = std::make_unique<DetectionBlock>();
    TimePoint time;
};

TEST_F(CloseUp, ADistantPersonFillsTheInputAndGetsTheFinerBoxAndMask) {
    begin({{{100, 100, 200, 300}, 0.9F, chair}, {{450, 200, 550, 400}, 0.6F, person}});
    const Frame crop = close_ups.next();
    ASSERT_EQ(crop.size, (Size{100, 100}));
    EXPECT_NEAR(crop.row(0)[0], 370 / 5.0, 1);
    EXPECT_NEAR(crop.row(0)[1], 170 / 5.0, 1);
    found->masks[1][0] = 200;
    find({{{0, 0, 20, 90}, 0.95F, person}, {{30, 5, 70, 90}, 0.8F, person}});
    EXPECT_FALSE(close_ups.has_next());
    const Observation observation = close_ups.finish();
    EXPECT_NEAR(observation.detections.at(1).box.y0, 170 + 5 * 2.6, 1);
    EXPECT_NEAR(observation.masks.at(1)->box.x1, 370 + 70 * 2.6, 1);
    EXPECT_EQ(observation.masks[1]->cells[0], 200);
    EXPECT_TRUE(observation.masks[1]->seen_twice);
    EXPECT_FALSE(observation.masks[0]->seen_twice);
}

TEST_F(CloseUp, OneWhomTheWholeImageMissesIsLookedForWhereTheyWere) {
    begin({{{950, 0, 1000, 100}, 0.6F, person}});
    close_ups.next();
    find({{{61, 0, 100, 77}, 0.8F, person}});
    close_ups.finish();
    for (const std::size_t count : {1, 0}) {
        begin({});
        ASSERT_TRUE(close_ups.has_next());
        close_ups.next();
        find(std::vector<Detection>(count, {{61, 0, 100, 77}, 0.8F, person}));
        const Observation observation = close_ups.finish();
        EXPECT_EQ(observation.detections.size(), count);
        EXPECT_EQ(observation.masks.size(), count);
    }
    begin({});
    EXPECT_FALSE(close_ups.has_next());
}

TEST_F(CloseUp, OneWhoFillsTheImageGetsNoneAndACrowdGetsAFew) {
    begin({{{100, 0, 900, 600}, 0.9F, person}});
    EXPECT_FALSE(close_ups.has_next());
    begin(std::vector<Detection>(20, {{100, 100, 150, 200}, 0.9F, person}));
    std::size_t made = 0;
    for (; close_ups.has_next(); ++made) find({});
    EXPECT_EQ(made, CloseUps::most);
    EXPECT_EQ(close_ups.finish().detections.size(), 20);
}

}  // namespace
}  // namespace followspot::test
