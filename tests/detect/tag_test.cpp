// Tags on made-up pictures.

#include <gmock/gmock.h>

#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>

#include "detect/props/tag_finder.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// A sheet of grey paper with tags on it, in linear light.
class Sheet {
public:
    explicit Sheet(cv::Size size = {320, 240}) : light_(size, 0.6F) {}

    Sheet& with(const TagCells& cells, const Quad& corners) {
        constexpr int fine = 4;
        const auto side = static_cast<float>(cells.side);
        const std::array<cv::Point2f, 4> square{{{0, 0}, {side, 0}, {side, side}, {0, side}}};
        std::array<cv::Point2f, 4> seen;
        std::ranges::transform(corners, seen.begin(), [](Vec2 at) { return cv::Point2d(at.x, at.y); });
        const cv::Matx33d to_cells = cv::getPerspectiveTransform(seen.data(), square.data());
        const cv::Rect area = cv::boundingRect(seen) & cv::Rect({}, light_.size());
        for (int y = fine * area.y; y < fine * area.br().y; ++y) {
            for (int x = fine * area.x; x < fine * area.br().x; ++x) {
                const cv::Vec3d at = to_cells * cv::Vec3d((x + 0.5) / fine, (y + 0.5) / fine, 1);
                const int column = cvFloor(at[0] / at[2]), row = cvFloor(at[1] / at[2]);
                if (cv::Rect(0, 0, cells.side, cells.side).contains({column, row}) && cells.is_black(column, row))
                    light_(y / fine, x / fine) -= 0.56F / (fine * fine);
            }
        }
        return *this;
    }

    /// With a lens's blur, and a sensor's response and noise.
    Frame photograph() const {
        cv::Mat values, noise(light_.size(), CV_32F), grey;
        cv::GaussianBlur(light_, values, {}, 0.7);
        cv::pow(values, 1 / 2.2, values);
        cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 2);
        cv::Mat(values * 255 + noise).convertTo(grey, CV_8U);
        return make_frame({grey.cols, grey.rows}, 1, {grey.datastart, grey.dataend});
    }

private:
    cv::Mat_<float> light_;
};

Quad square(Vec2 centre, double side_px, double turn_degrees = 0) {
    return corners_on_prop({0, side_px, centre, turn_degrees});
}

double furthest_px(const Quad& a, const Quad& b) {
    double furthest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) furthest = std::max(furthest, (a[i] - b[i]).length());
    return furthest;
}

TEST(Tags, EveryFamilyIsFoundAtAnyTurnToAFractionOfAPixel) {
    double turn_degrees = 10;
    for (const std::string& family : tag_families()) {
        const int id = tag_count(family) - 2;
        Quad corners = square({160.3, 119.6}, 70, turn_degrees += 50);
        corners[1] = corners[1] + Vec2{5, 3};
        const std::vector<FoundTag> found =
            TagFinder(family).find(Sheet().with(tag_cells(family, id), corners).photograph());
        ASSERT_EQ(found.size(), 1U) << family;
        EXPECT_EQ(found[0].id, id) << family;
        EXPECT_LT(furthest_px(found[0].corners, corners), 0.15) << family;
    }
}

TEST(Tags, OpenCvReadsWhatWePrintWithItsCornersInTheSameOrder) {
    const Quad corners = square({160, 120}, 80, 100);
    for (const auto& [family, dictionary] :
         {std::pair("apriltag_36h11", cv::aruco::DICT_APRILTAG_36h11), std::pair("5x5_100", cv::aruco::DICT_5X5_100)}) {
        const Frame frame = Sheet().with(tag_cells(family, 9), corners).photograph();
        std::vector<std::vector<cv::Point2f>> theirs;
        std::vector<int> ids;
        cv::aruco::detectMarkers(cv::Mat(240, 320, CV_8U, const_cast<std::uint8_t*>(frame.row(0))),
                                 cv::aruco::getPredefinedDictionary(dictionary), theirs, ids);
        ASSERT_EQ(ids, std::vector{9});
        for (std::size_t i = 0; i < 4; ++i) EXPECT_LT((Vec2{theirs[0][i].x, theirs[0][i].y} - corners[i]).length(), 3);
    }
}

TEST(Tags, AWrongFamilyOrNumberIsRefusedWithWhatThereIs) {
    EXPECT_THAT(error_from([] { const TagFinder finder("36h11"); }), HasSubstr("apriltag_36h11, apriltag_36h10"));
    EXPECT_THAT(error_from([] { tag_cells("4x4_50", 50); }), HasSubstr("from 0 to 49"));
    EXPECT_THAT(error_from([] { tag_cells("4x4_50", -1); }), HasSubstr("from 0 to 49"));
}

TEST(Tags, NewOnesAreFoundAtOnceIfTheyAreNotTinyAndAreThenKept) {
    constexpr const char* family = "apriltag_36h11";
    const cv::Size size{1280, 720};
    TagFinder finder(family);
    EXPECT_TRUE(finder.find(Sheet(size).photograph()).empty());
    const Frame frame = Sheet(size)
                            .with(tag_cells(family, 1), square({300, 350}, 400, 20))
                            .with(tag_cells(family, 2), square({800, 100}, 40, 45))
                            .with(tag_cells(family, 2), square({900, 600}, 60))
                            .with(tag_cells(family, 3), square({1200, 384}, 17))
                            .photograph();
    EXPECT_GE(finder.find(frame).size(), 3U);
    for (int count = 0; count < 30; ++count) finder.find(frame);
    for (int count = 0; count < 3; ++count) EXPECT_EQ(finder.find(frame).size(), 4U);
    EXPECT_TRUE(finder.find(Sheet(size).photograph()).empty());
}

TEST(Tags, AMirroredImageIsReadAsTheSensorHadIt) {
    const Quad upright = square({100, 120}, 60), mirrored{upright[1], upright[0], upright[3], upright[2]};
    Frame frame = Sheet().with(tag_cells("6x6_250", 5), mirrored).photograph();
    frame.framing.to_sensor = {{1, 0}, {-1.0 / 320, 0}, {0, 1.0 / 240}};
    const std::vector<FoundTag> found = TagFinder("6x6_250").find(frame);
    ASSERT_EQ(found.size(), 1U);
    EXPECT_LT(furthest_px(found[0].corners, mirrored), 0.15);
}

TEST(Tags, NoneIsFoundInClutterOrInAPictureOfAFewPixels) {
    TagFinder finder("4x4_1000");
    cv::RNG random(3);
    for (const cv::Size size : {cv::Size(640, 480), cv::Size(1, 1), cv::Size(9, 9), cv::Size(500, 3)}) {
        cv::Mat coarse(size / 5 + cv::Size(1, 1), CV_8U), clutter;
        random.fill(coarse, cv::RNG::UNIFORM, 0, 256);
        cv::resize(coarse, clutter, size, 0, 0, cv::INTER_NEAREST);
        EXPECT_TRUE(
            finder.find(make_frame({size.width, size.height}, 1, {clutter.datastart, clutter.dataend})).empty());
    }
}

TEST(Tags, APropsCornersComeFromAnyOfItsTagsAndNotFromASpareCopy) {
    const Prop prop{.size_m = {0.6, 0.4},
                    .tags = {{1, 0.1, {0.1, 0.1}}, {2, 0.08, {0.5, 0.3}, 90}, {3, 0.1, {0.3, -0.1}, 30}}};
    const auto in_image = [](Quad quad) {
        for (Vec2& at : quad)
            at = Vec2{100 + 700 * at.x + 90 * at.y, 200 - 60 * at.x + 650 * at.y} * (1 / (1 + 0.3 * at.x));
        return quad;
    };
    const Quad truth = in_image({{{0, 0}, {0.6, 0}, {0.6, 0.4}, {0, 0.4}}});
    std::vector<FoundTag> found{{9, square({50, 50}, 40)}};
    EXPECT_FALSE(prop_corners(prop, found));
    for (const PropTag& tag : prop.tags) {
        found.push_back({tag.id, in_image(corners_on_prop(tag))});
        EXPECT_LT(furthest_px(prop_corners(prop, std::span(found).last(1)).value(), truth), 0.01);
    }
    found[0].id = 1;
    EXPECT_LT(furthest_px(prop_corners(prop, found).value(), truth), 0.01);
}

}  // namespace
}  // namespace followspot::test
