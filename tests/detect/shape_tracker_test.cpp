#include "detect/props/shape_tracker.h"

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "core/error.h"

namespace followspot {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const cv::Size stage(480, 320);

/// Smooth blotches, about `grain` pixels across.
cv::Mat3b blotches(cv::Size size, int seed, int grain, int low, int high) {
    cv::Mat3b coarse(size / grain + cv::Size(2, 2)), picture;
    cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, low, high);
    cv::resize(coarse, picture, size, 0, 0, cv::INTER_CUBIC);
    return picture;
}

cv::Mat3b backdrop(int seed = 1) {
    return blotches(stage, seed, 12, 50, 110);
}

/// An oval with a pattern and a main colour that depend on the seed.
cv::Mat3b with_prop(const cv::Mat3b& picture, const cv::Rect& box, int seed = 0) {
    cv::Mat3b print = blotches({64, 64}, 100 + seed, 10, 0, 110), result = picture.clone();
    cv::Scalar tint;
    tint[seed % 3] = 70;
    cv::resize(print + tint, print, box.size());
    cv::Mat1b oval = cv::Mat1b::zeros(box.size());
    cv::ellipse(oval, {cv::Point2f(box.size()) / 2, box.size(), 0}, 255, cv::FILLED);
    print.copyTo(result(box), oval);
    return result;
}

/// Its rows are padded, as a camera's may be.
Frame frame_of(const cv::Mat& picture) {
    const auto padded = std::make_shared<cv::Mat>();
    cv::copyMakeBorder(picture, *padded, 0, 0, 0, 3, cv::BORDER_CONSTANT);
    return {.size = {picture.cols, picture.rows},
            .channels = picture.channels(),
            .stride_bytes = static_cast<int>(padded->step),
            .pixels = {padded, padded->data}};
}

cv::Mat mono(const cv::Mat& picture) {
    cv::Mat grey;
    cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
    return grey;
}

Quad corners_of(const cv::Rect2d& box) {
    return {Vec2{box.x, box.y}, {box.br().x, box.y}, {box.br().x, box.br().y}, {box.x, box.br().y}};
}

PropView view_of(const cv::Mat& picture, const cv::Rect& box) {
    const cv::Rect kept = cv::Rect(box.tl() - cv::Point(box.size()), box.size() * 3) & cv::Rect({}, picture.size());
    return {frame_of(picture(kept).clone()), corners_of(box - kept.tl())};
}

std::unique_ptr<PropTracker> taught(std::vector<PropView> views) {
    return make_shape_tracker({.name = "hat", .kind = Prop::Kind::shape, .views = std::move(views)});
}

/// Taught from this picture, and following from there.
std::unique_ptr<PropTracker> following(const cv::Mat& picture, const cv::Rect& box) {
    std::unique_ptr<PropTracker> tracker = taught({view_of(picture, box)});
    tracker->resume(frame_of(picture), corners_of(box));
    return tracker;
}

/// Intersection over union; 0 for no match.
double overlap(const std::optional<PropMatch>& match, const cv::Rect2d& truth) {
    if (!match) return 0;
    const Quad& corners = match->corners;
    const cv::Rect2d box(cv::Point2d(corners[0].x, corners[0].y), cv::Point2d(corners[2].x, corners[2].y));
    const double both = (box & truth).area();
    return both / (box.area() + truth.area() - both);
}

const cv::Rect start(60, 120, 56, 72);

TEST(ShapeTracker, FindsTheTaughtPictureExactly) {
    for (const cv::Rect& box :
         {start, cv::Rect(0, 0, 40, 40), cv::Rect(201, 33, 15, 17), cv::Rect(90, 290, 260, 30), cv::Rect({}, stage)}) {
        const cv::Mat picture = with_prop(backdrop(), box);
        EXPECT_GT(overlap(taught({view_of(picture, box)})->search(frame_of(picture), {}), box), 0.97) << box;
    }
}

TEST(ShapeTracker, HasNoAnswerUntilItHasAPlaceToStart) {
    const cv::Mat picture = with_prop(backdrop(), start);
    const auto tracker = taught({view_of(picture, start)});
    EXPECT_FALSE(tracker->follow(frame_of(picture), {}));
    tracker->resume(frame_of(picture), {});
    EXPECT_FALSE(tracker->follow(frame_of(picture), {}));
    tracker->resume(frame_of(picture), corners_of(start));
    EXPECT_GT(overlap(tracker->follow(frame_of(picture), {}), start), 0.97);
}

TEST(ShapeTracker, FollowsAPropThatMovesAndChangesSizeInColourAndInMono) {
    for (const bool is_mono : {false, true}) {
        const auto picture = [&](const cv::Rect& box) {
            const cv::Mat colour = with_prop(backdrop(), box);
            return is_mono ? mono(colour) : colour;
        };
        const auto tracker = following(picture(start), start);
        for (int i = 0; i < 40; ++i) {
            const cv::Rect box(start.x + 7 * i, start.y + cvRound(50 * std::sin(i / 5.0)), start.width + i,
                               start.height + i / 2);
            ASSERT_GT(overlap(tracker->follow(frame_of(picture(box)), {}), box), 0.8) << i << ' ' << is_mono;
        }
    }
}

TEST(ShapeTracker, LetsGoOfAHiddenPropAndDoesNotLearnWhatHidesIt) {
    const cv::Mat3b picture = with_prop(backdrop(), start), screen = blotches({130, 150}, 7, 9, 60, 200);
    const auto tracker = following(picture, start);
    const auto screened = [&](int left) {
        cv::Mat3b result = picture.clone();
        screen.copyTo(result(cv::Rect({left, 80}, screen.size())));
        return frame_of(result);
    };
    for (int left = 130; left > 20; left -= 4) tracker->follow(screened(left), {});
    for (int i = 0; i < 20; ++i) ASSERT_FALSE(tracker->follow(screened(20), {})) << i;
    const cv::Rect beside = start + cv::Point(15, -10);
    const Frame back = frame_of(with_prop(backdrop(), beside));
    tracker->follow(back, {});
    EXPECT_GT(overlap(tracker->follow(back, {}), beside), 0.7);
}

TEST(ShapeTracker, TakesNothingElseForItsProp) {
    const auto tracker = following(with_prop(backdrop(), start), start);
    ASSERT_TRUE(tracker->follow(frame_of(with_prop(backdrop(), start)), {}));
    for (const int seed : {1, 2, 4, 5}) {
        const Frame other = frame_of(with_prop(backdrop(seed), start, seed));
        EXPECT_FALSE(tracker->follow(other, {})) << seed;
        EXPECT_FALSE(tracker->search(other, {})) << seed;
    }
    EXPECT_FALSE(tracker->search(frame_of(cv::Mat3b::zeros(stage)), {}));
    EXPECT_FALSE(tracker->search(frame_of(cv::Mat3b::zeros(2, 2)), {}));
}

TEST(ShapeTracker, FindsAnyOfItsViewsOnAnotherStageInOtherLight) {
    const auto tracker =
        taught({view_of(with_prop(backdrop(), start, 0), start), view_of(with_prop(backdrop(), start, 1), start)});
    for (const auto& [seed, box] : {std::pair(0, cv::Rect(300, 40, 84, 108)), {1, cv::Rect(211, 230, 42, 54)}}) {
        const cv::Mat dim = with_prop(backdrop(9), box, seed).mul(cv::Scalar(0.7, 0.62, 0.55));
        EXPECT_GT(overlap(tracker->search(frame_of(dim), {}), box), 0.85) << seed;
    }
}

TEST(ShapeTracker, DoesNotGuessBetweenTwins) {
    const auto tracker = taught({view_of(with_prop(backdrop(), start), start)});
    const cv::Mat3b one = with_prop(cv::Mat3b(stage, {150, 150, 150}), start);
    EXPECT_TRUE(tracker->search(frame_of(one), {}));
    EXPECT_FALSE(tracker->search(frame_of(with_prop(one, start + cv::Point(240, 0))), {}));
}

/// The gain is the projector's white over the room's light. An infrared camera has none.
TEST(ShapeTracker, FollowsAndFindsAPropUnderOurOwnLightWhateverItsGain) {
    for (const double gain : {0.0, 2.0, 10.0}) {
        const auto tracker = following(with_prop(backdrop(), start), start);
        tracker->follow(frame_of(with_prop(backdrop(), start)), {});
        cv::Mat1f factors(1, 256);
        for (int value = 0; value < factors.cols; ++value)
            factors(value) = 0.5 * std::pow(1 + gain * std::pow(value / 255.0, 2.2), 1 / 2.2);
        for (int i = 1; i <= 20; ++i) {
            const cv::Rect box = start + cv::Point(6 * i, 2 * i);
            // It lags behind the prop, and would hold a tracker back.
            cv::Mat3b sent = cv::Mat3b::zeros(stage);
            blotches(box.size(), 50 + i / 8, 8, 0, 256).copyTo(sent(box - cv::Point(6, 2)));
            cv::Mat lighting, seen;
            cv::LUT(sent, factors, lighting);
            cv::multiply(with_prop(backdrop(), box), lighting, seen, 1, CV_8U);
            const ProjectedLight light{frame_of(sent),
                                       [](Vec2 pixel) { return Vec2{pixel.x / stage.width, pixel.y / stage.height}; }};
            ASSERT_GT(overlap(tracker->follow(frame_of(seen), light), box), 0.85) << gain << ' ' << i;
            if (i == 20) {
                EXPECT_GT(overlap(tracker->search(frame_of(seen), light), box), 0.85) << gain;
            }
        }
    }
}

TEST(ShapeTracker, RefusesWhatCannotBeFollowedWithAdvice) {
    const Frame picture = frame_of(backdrop()), blank = frame_of(cv::Mat3b(stage, {90, 90, 90}));
    const auto refusal = [](const char* words) { return ThrowsMessage<Error>(HasSubstr(words)); };
    EXPECT_THAT([] { taught({}); }, refusal("draw a box"));
    EXPECT_THAT([&] { taught({{picture, corners_of({10, 10, 4, 50})}}); }, refusal("too small"));
    EXPECT_THAT([&] { taught({{picture, corners_of({450, 10, 50, 50})}}); }, refusal("not inside the picture"));
    EXPECT_THAT([&] { taught({{blank, corners_of(start)}}); }, refusal("nothing to follow"));
}

}  // namespace
}  // namespace followspot
