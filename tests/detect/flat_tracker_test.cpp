#include "detect/props/flat_tracker.h"

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "detect/props/flat_warp.h"

namespace followspot {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const cv::Size stage(400, 300), board(150, 110);

/// Discs and bars of many sizes, with values from `low` to `high`.
cv::Mat3b poster(int seed, int low = 20, int high = 235, cv::Size size = board) {
    cv::RNG random(seed);
    cv::Mat3b picture(size, cv::Vec3b::all((low + high) / 2));
    for (int i = 0; i < size.area() / 130; ++i) {
        const cv::Point at{random.uniform(0, size.width), random.uniform(0, size.height)};
        const cv::Point extent{random.uniform(2, 12), random.uniform(2, 12)};
        cv::Scalar colour;
        for (int c = 0; c < 3; ++c) colour[c] = random.uniform(low, high);
        if (i % 2 == 0)
            cv::circle(picture, at, extent.x, colour, cv::FILLED);
        else
            cv::rectangle(picture, at, at + extent, colour, cv::FILLED);
    }
    return picture;
}

cv::Mat3b plain(int value, cv::Size size = board) {
    return {size, cv::Vec3b::all(value)};
}

cv::Mat3b room() {
    return poster(99, 30, 110, stage);
}

Quad pose(Vec2 centre, double turn = 0, double tilt = 0, double zoom = 1) {
    constexpr double distance = 500;
    Quad corners;
    for (std::size_t i = 0; i < 4; ++i) {
        const double across = (flat::unit_square[i].x - 0.5) * board.width;
        const double x = across * std::cos(tilt), y = (flat::unit_square[i].y - 0.5) * board.height;
        corners[i] = centre + Vec2{x * std::cos(turn) - y * std::sin(turn), x * std::sin(turn) + y * std::cos(turn)} *
                                  (zoom * distance / (distance + across * std::sin(tilt)));
    }
    return corners;
}

/// The board sways, turns and tilts to 50 degrees.
Quad carried(int frame) {
    return pose({200 + 70 * std::sin(frame * 0.12), 150 + 30 * std::sin(frame * 0.09)}, 0.6 * std::sin(frame * 0.07),
                0.9 * std::sin(frame * 0.06));
}

/// Mixes light at the edges, as a camera does.
cv::Mat3b with(const cv::Mat3b& behind, const cv::Mat3b& face, const Quad& corners) {
    const flat::Homography warp = flat::translation({-0.5, -0.5}) * flat::place_of(corners) *
                                  flat::scaling(1.0 / face.cols, 1.0 / face.rows) * flat::translation({0.5, 0.5});
    cv::Mat light, front;
    cv::multiply(behind, behind, light, 1, CV_32F);
    cv::multiply(face, face, front, 1, CV_32F);
    cv::Mat warped, cover;
    cv::warpPerspective(front, warped, warp, behind.size());
    cv::warpPerspective(cv::Mat(face.size(), CV_32FC3, cv::Scalar::all(1)), cover, warp, behind.size());
    cv::sqrt(cv::max(light - light.mul(cover), 0) + warped, light);
    cv::Mat3b result;
    light.convertTo(result, CV_8U);
    return result;
}

Frame frame_of(const cv::Mat& picture, int number = 0) {
    const auto kept = std::make_shared<cv::Mat>(picture);
    return {.size = {picture.cols, picture.rows},
            .channels = picture.channels(),
            .stride_bytes = static_cast<int>(picture.step[0]),
            .pixels = {kept, kept->data},
            .exposure = TimePoint(number * 20ms)};
}

Frame filmed(const cv::Mat3b& scene, int number = 0) {
    cv::Mat noise(scene.size(), CV_8SC3), picture;
    cv::RNG(number + 1).fill(noise, cv::RNG::NORMAL, 0, 2);
    cv::add(scene, noise, picture, cv::noArray(), CV_8U);
    return frame_of(picture, number);
}

cv::Mat3b under(const cv::Mat3b& scene, const cv::Mat3b& picture, double gain) {
    cv::Mat1f factors(1, 256);
    for (int value = 0; value < 256; ++value)
        factors(value) = static_cast<float>(std::pow((1 + gain * std::pow(value / 255.0, 2.2)) / (1 + gain), 1 / 2.2));
    cv::Mat light, result;
    cv::LUT(picture, factors, light);
    cv::multiply(scene, light, result, 1, CV_8U);
    return result;
}

/// A small copy, which is believed to fall a little beside where it does.
ProjectedLight told_of(const cv::Mat3b& picture, Vec2 error = {}) {
    cv::Mat3b copy;
    cv::resize(picture, copy, stage * 3 / 4, 0, 0, cv::INTER_AREA);
    return {frame_of(copy),
            [=](Vec2 at) { return Vec2{(at.x + error.x) / stage.width, (at.y + error.y) / stage.height}; }};
}

std::unique_ptr<PropTracker> taught(const cv::Mat3b& face, const Quad& corners = carried(0)) {
    const Frame frame = filmed(with(room(), face, corners));
    std::unique_ptr<PropTracker> tracker = make_flat_tracker({.views = {{frame, corners}}});
    tracker->resume(frame, corners);
    return tracker;
}

/// The mean over the corners; very large if the prop was not found.
double error_px(const std::optional<PropMatch>& match, const Quad& truth) {
    double sum = 0;
    for (std::size_t i = 0; i < 4; ++i) sum += match ? (match->corners[i] - truth[i]).length() : 1e6;
    return sum / 4;
}

TEST(FlatTracker, FollowsPrintToAFractionOfAPixel) {
    const auto tracker = taught(poster(1));
    for (int i = 0; i < 30; ++i)
        ASSERT_LT(error_px(tracker->follow(filmed(with(room(), poster(1), carried(i)), i), {}), carried(i)), 0.3) << i;
}

TEST(FlatTracker, FollowsPrintThatIsHalfHiddenAndSaysThatItIsLessSure) {
    const auto tracker = taught(poster(1));
    cv::Mat3b hidden = poster(1);
    const cv::Rect left(0, 0, board.width / 2, board.height);
    poster(2)(left).copyTo(hidden(left));
    for (int i = 0; i < 20; ++i) {
        const auto match = tracker->follow(filmed(with(room(), hidden, carried(i)), i), {});
        ASSERT_LT(error_px(match, carried(i)), 1.5) << i;
        EXPECT_LT(match->confidence, 0.8);
    }
}

TEST(FlatTracker, FollowsPrintThroughBlurAndGlare) {
    const auto tracker = taught(poster(1));
    for (int i = 0; i < 15; ++i) {
        cv::Mat3b scene = with(room(), poster(1), carried(i)), glare = plain(0, stage);
        cv::circle(glare, {220, 150}, 35, cv::Scalar::all(220), cv::FILLED);
        cv::blur(glare, glare, {31, 31});
        cv::blur(scene + glare, scene, {9, 3});
        ASSERT_LT(error_px(tracker->follow(filmed(scene, i), {}), carried(i)), 1) << i;
    }
}

TEST(FlatTracker, FollowsPrintAfterAJumpAndPartlyOutOfTheFrame) {
    const auto tracker = taught(poster(1));
    for (int i = 0; i < 7; ++i) {
        const Quad corners = pose({200 + 32.0 * i, 150});
        ASSERT_LT(error_px(tracker->follow(filmed(with(room(), poster(1), corners), i), {}), corners), 1) << i;
    }
}

TEST(FlatTracker, TakesAMonoFrameWithPaddedRows) {
    const auto tracker = taught(poster(1));
    const cv::Mat padded(stage + cv::Size(13, 0), CV_8U, 255), mono = padded({{}, stage});
    cv::cvtColor(with(room(), poster(1), carried(1)), mono, cv::COLOR_RGB2GRAY);
    EXPECT_LT(error_px(tracker->follow(frame_of(mono), told_of(poster(3, 0, 255, stage))), carried(1)), 0.3);
    EXPECT_LT(error_px(tracker->search(frame_of(mono), {}), carried(1)), 0.3);
}

TEST(FlatTracker, FindsPrintAnywhereInOtherLight) {
    const auto tracker = taught(poster(1));
    for (const Quad& corners :
         {pose({110, 100}, 2.5, 0.9), pose({310, 220}, -1, -0.4, 0.6), pose({200, 150}, 3, 0, 2)}) {
        cv::Mat3b scene;
        cv::multiply(with(poster(7, 20, 235, stage), poster(1), corners), cv::Scalar(0.6, 0.4, 0.25), scene);
        EXPECT_LT(error_px(tracker->search(filmed(scene), {}), corners), 1);
    }
}

TEST(FlatTracker, FindsAndFollowsAnyOfItsViews) {
    Prop prop;
    for (const int seed : {1, 2, 3}) prop.views.push_back({filmed(with(room(), poster(seed), carried(0))), carried(0)});
    const auto tracker = make_flat_tracker(prop);
    for (const int seed : {3, 2, 1}) {
        const Frame frame = filmed(with(room(), poster(seed), carried(12)));
        const std::optional<PropMatch> found = tracker->search(frame, {});
        ASSERT_TRUE(found) << seed;
        tracker->resume(frame, found->corners);
        EXPECT_LT(error_px(tracker->follow(frame, {}), carried(12)), 0.3) << seed;
    }
}

TEST(FlatTracker, TakesNoOtherPosterForItsOwn) {
    for (const cv::Mat3b& face : {poster(1), plain(220)}) {
        const auto tracker = taught(face);
        for (int seed = 2; seed < 6; ++seed) {
            const Frame frame = filmed(with(room(), poster(seed), carried(0)), seed);
            EXPECT_FALSE(tracker->follow(frame, {}));
            EXPECT_FALSE(tracker->search(frame, {}));
        }
    }
}

TEST(FlatTracker, FollowsABlankBoardAndKeepsTheCornersThatWereClicked) {
    const auto clicked = [](int frame) {
        return flat::corners_of(flat::place_of(carried(frame)) * flat::translation({0.03, 0.02}) *
                                flat::scaling(0.95, 0.97));
    };
    const Frame first = filmed(with(room(), plain(220), carried(0)));
    const auto tracker = make_flat_tracker({.views = {{first, clicked(0)}}});
    EXPECT_LT(error_px(tracker->search(first, {}), clicked(0)), 0.05);
    tracker->resume(first, clicked(0));
    for (int i = 0; i < 25; ++i) {
        cv::Mat3b scene = with(room(), plain(220), carried(i));
        const Vec2 hand = (carried(i)[0] + carried(i)[3]) * 0.5;
        cv::circle(scene, cv::Point2d(hand.x, hand.y), 14, {190, 130, 100}, cv::FILLED);
        ASSERT_LT(error_px(tracker->follow(filmed(scene, i), {}), clicked(i)), 0.6) << i;
    }
}

TEST(FlatTracker, FindsABlankBoardElsewhere) {
    const Quad corners = pose({290, 100}, 0.5, 0.5, 0.8);
    EXPECT_LT(error_px(taught(plain(220))->search(filmed(with(room(), plain(170), corners)), {}), corners), 0.6);
}

TEST(FlatTracker, KnowsTheTopOfABoardByASmallPrint) {
    cv::Mat3b face = plain(220);
    poster(1)({0, 0, 50, 40}).copyTo(face({25, 20, 50, 40}));
    const Quad upside_down = pose({250, 170}, 3);
    EXPECT_LT(error_px(taught(face)->search(filmed(with(room(), face, upside_down)), {}), upside_down), 0.6);
}

/// The picture lags a frame behind the board, so a tracker that followed it would stand still.
double worst_error_under_light(const cv::Mat3b& face, const std::function<cv::Mat3b(int)>& video, double gain,
                               Vec2 error = {}) {
    const auto tracker = taught(face);
    Quad lit = carried(0);
    double worst = error_px(tracker->follow(filmed(with(room(), face, lit)), {}), lit);
    for (int i = 1; i < 20; ++i) {
        const cv::Mat3b picture = with(plain(0, stage), video(i), lit);
        const Frame frame = filmed(under(with(room(), face, carried(i)), picture, gain), i);
        const std::optional<PropMatch> match = tracker->follow(frame, told_of(picture, error));
        worst = std::max(worst, error_px(match, carried(i)));
        if (match) lit = match->corners;
    }
    return worst;
}

cv::Mat3b busy_video(int frame) {
    return poster(50 + frame / 4, 0, 255);
}

TEST(FlatTracker, FollowsFaintPrintUnderABrightPictureOfUnknownGain) {
    for (const double gain : {0.0, 2.0, 8.0})
        EXPECT_LT(worst_error_under_light(poster(1, 150, 220), busy_video, gain, {1.5, -1}), 1.5) << gain;
}

TEST(FlatTracker, FollowsABlankBoardAndNotThePictureOnIt) {
    EXPECT_LT(worst_error_under_light(plain(220), busy_video, 2, {1, -1}), 1.5);
    EXPECT_LT(worst_error_under_light(plain(220), [](int) { return plain(255); }, 2), 1.5);
}

TEST(FlatTracker, DoesNotTakeItsOwnPictureOnAWallForTheProp) {
    for (const cv::Mat3b& face : {poster(1), plain(220)}) {
        const cv::Mat3b picture = with(plain(0, stage), face, carried(0));
        const Frame frame = filmed(under(plain(220, stage), picture, 8));
        EXPECT_TRUE(taught(face)->search(frame, {})) << "the picture should pass for the prop unless it is known";
        EXPECT_FALSE(taught(face)->search(frame, told_of(picture)));
        EXPECT_FALSE(taught(face)->follow(frame, told_of(picture)));
    }
}

TEST(FlatTracker, AnswersNothingWithoutAPlaceOrAPicture) {
    const Frame frame = filmed(with(room(), poster(1), carried(0)));
    EXPECT_FALSE(make_flat_tracker({.views = {{frame, carried(0)}}})->follow(frame, {}));
    for (const cv::Mat3b& face : {poster(1), plain(220)}) {
        const auto tracker = taught(face);
        for (const Frame& useless : {Frame(), frame_of(plain(9, {1, 1})), frame_of(plain(9, {300, 3}))}) {
            EXPECT_FALSE(tracker->follow(useless, told_of(room())));
            EXPECT_FALSE(tracker->search(useless, told_of(room())));
        }
        tracker->resume(frame, Quad{});
        EXPECT_FALSE(tracker->follow(frame, {}));
    }
}

TEST(FlatTracker, IgnoresLightThatCannotBePlaced) {
    const Frame frame = filmed(with(room(), poster(1), carried(0)));
    EXPECT_LT(error_px(taught(poster(1))->follow(frame, told_of(room(), {std::nan(""), 0})), carried(0)), 0.1);
}

TEST(FlatTracker, RefusesWhatCannotBeFollowed) {
    const auto teach = [](const cv::Mat3b& scene, const Quad& corners) {
        return [=] { make_flat_tracker({.views = {{filmed(scene), corners}}}); };
    };
    Quad crossed = carried(0);
    std::swap(crossed[0], crossed[1]);
    cv::Mat3b stripes = plain(200, stage);
    for (int x = 0; x < stage.width; x += 14) stripes.colRange(x, x + 6) = cv::Vec3b::all(40);
    EXPECT_THAT(teach(plain(120, stage), carried(0)), ThrowsMessage<Error>(HasSubstr("no print")));
    EXPECT_THAT(teach(stripes, carried(0)), ThrowsMessage<Error>(HasSubstr("no print")));
    EXPECT_THAT(teach(room(), crossed), ThrowsMessage<Error>(HasSubstr("cross")));
    EXPECT_THAT(teach(room(), pose({30, 150})), ThrowsMessage<Error>(HasSubstr("outside")));
    EXPECT_THAT(teach(room(), pose({200, 150}, 0, 0, 0.1)), ThrowsMessage<Error>(HasSubstr("too small")));
    EXPECT_THAT([] { make_flat_tracker({}); }, ThrowsMessage<Error>(HasSubstr("no picture")));
}

}  // namespace
}  // namespace followspot
