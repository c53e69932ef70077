#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "detect/props/tag_family.h"
#include "media/footage.h"
#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/posters.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr int frames = 10;
constexpr const char* by_corners = "--teach-quad=60,70,180,70,180,160,60,160";

Poster poster_at(int frame) {
    return {1, 60 + 4 * frame, 70 + 2 * frame};
}

class FollowProps : public testing::Test {
protected:
    FollowProps() {
        FootageWriter writer(video, poster_stage, 25);
        for (int frame = 0; frame < frames; ++frame) writer.write(picture_of({poster_at(frame)}), 40ms * frame);
        writer.finish();
    }

    /// Each frame's objects.
    static std::vector<json> follow(Words words) {
        words.insert(words.begin(), {"follow", "--json"});
        const Outcome outcome = run_followspot(words);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.err, testing::Not(HasSubstr("builtin")));
        std::vector<json> lines;
        for (const Line& line : lines_of(outcome.out)) lines.push_back(json::parse(line.text).at("objects"));
        return lines;
    }

    static Quad quad_of(const json& object) {
        Quad quad;
        for (std::size_t i = 0; i < quad.size(); ++i) quad[i] = {object.at("quad")[i][0], object.at("quad")[i][1]};
        return quad;
    }

    static void expect_the_poster_in(const std::vector<json>& lines) {
        ASSERT_EQ(lines.size(), frames);
        for (int frame = 0; frame < frames; ++frame) {
            ASSERT_EQ(lines[frame].size(), 1U) << frame;
            EXPECT_EQ(lines[frame][0].at("name"), "prop");
            EXPECT_LT(worst_distance(quad_of(lines[frame][0]), poster_at(frame).corners()), 2) << frame;
        }
    }

    Scratch scratch;
    std::string video = scratch.path("poster.avi");
};

TEST_F(FollowProps, AFlatPropIsReportedFromFrame0AlsoUnderItsLightOrInATurnedImage) {
    expect_the_poster_in(follow({video, by_corners}));
    expect_the_poster_in(follow({video, by_corners, "--relight", scratch.write("lit.toml", "format = 1\n")}));
    expect_the_poster_in(follow(
        {video, by_corners, "--show", scratch.write("turned.toml", "format = 1\n[[cameras]]\nrotate = '90'\n")}));
}

TEST_F(FollowProps, APropOfAnyShapeHasABoxAndNoQuad) {
    const std::vector<json> lines = follow({video, "--teach-box", "60,70,180,160"});
    for (const int frame : {0, frames - 1}) {
        const json& object = lines.at(frame).at(0);
        const json& box = object.at("box");
        EXPECT_LT(worst_distance(corners_of_box({box[0], box[1]}, {box[2], box[3]}), poster_at(frame).corners()), 8);
        EXPECT_FALSE(object.contains("quad"));
    }
}

TEST_F(FollowProps, WhatWasTaughtIsFoundInAnotherPictureOnlyIfItIsThere) {
    follow({video, by_corners, "--save-prop", scratch.path("kept")});
    const auto objects_with = [&](const Poster& poster) {
        write_png(scratch.path("still.png"), picture_of({poster}));
        return follow({scratch.path("still.png"), "--props", "prop", "--props-folder", scratch.path("kept")}).at(0);
    };
    EXPECT_LT(worst_distance(quad_of(objects_with({1, 300, 150}).at(0)), Poster{1, 300, 150}.corners()), 2);
    EXPECT_TRUE(objects_with({2}).empty());

    const std::string show =
        "format = 1\n[model]\nfile = 'none'\n[track]\nclasses = 'prop'\n[props]\nfolder = 'kept'\n";
    EXPECT_EQ(run_followspot({"check", scratch.write("good.toml", show + "names = 'prop'\n")}).status, 0);
    const Outcome lacking = run_followspot({"check", scratch.write("bad.toml", show + "names = 'prop, hat'\n")});
    EXPECT_EQ(lacking.status, 1);
    EXPECT_THAT(lacking.out, HasSubstr("props.names: " + scratch.path("kept/hat.prop")));
}

TEST_F(FollowProps, ATagHasItsNumberAndItsBlackSquare) {
    constexpr int side = 120, cell = 10, margin = 20;
    const TagCells cells = tag_cells("6x6_250", 23);
    std::vector<std::uint8_t> pixels(1L * side * side, 255);
    for (int y = 0; y < cells.side * cell; ++y) {
        for (int x = 0; x < cells.side * cell; ++x)
            pixels[(margin + y) * side + margin + x] = cells.is_black(x / cell, y / cell) ? 0 : 255;
    }
    write_png(scratch.path("tag.png"), make_frame({side, side}, 1, pixels));
    const json object = follow({scratch.path("tag.png"), "--tags", "6x6_250"}).at(0).at(0);
    EXPECT_EQ(object.at("tag"), 23);
    EXPECT_LT(worst_distance(quad_of(object), corners_of_box({20, 20}, {100, 100})), 1);
}

TEST_F(FollowProps, WrongFlagsAndCornersAreRefusedWithAdvice) {
    const auto expect_refusal = [&](const std::string& flag, int status, const std::string& words) {
        const Outcome outcome = run_followspot({"follow", video, flag});
        EXPECT_EQ(outcome.status, status) << flag;
        EXPECT_THAT(outcome.err, HasSubstr(words));
        EXPECT_EQ(outcome.out, "");
    };
    expect_refusal("--teach-box=1,2,3", 2, "is not X0,Y0,X1,Y1");
    expect_refusal("--teach-box=1,2,nan,30,40", 2, "is not X0,Y0,X1,Y1");
    expect_refusal("--tags=qr", 2, "apriltag_36h11");
    expect_refusal("--teach-box=-20,70,180,160", 1, "-20,70 lies outside the picture");
    expect_refusal("--teach-quad=60,70,180,70,60,160,180,160", 1, "the corners cross");
    expect_refusal("--teach-quad=300,70,400,70,400,160,300,160", 1, "the taught prop: ");
}

}  // namespace
}  // namespace followspot::test
