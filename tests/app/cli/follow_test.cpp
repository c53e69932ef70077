#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "media/footage.h"
#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr Size size{320, 180};
constexpr int frames = 40;

Vec2 patch_at(int frame) {
    return {40.0 + 6 * frame, 90};
}

Frame patch_picture(Vec2 centre) {
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            pixels.insert(pixels.end(), 3, box_around(centre, {32, 32}).contains({x + 0.5, y + 0.5}) ? 255 : 60);
    }
    return make_frame(size, 3, std::move(pixels));
}

/// A white patch that moves 6 pixels in each frame of 40 ms.
class Follow : public testing::Test {
protected:
    Follow() {
        FootageWriter writer(video, size, 25);
        for (int frame = 0; frame < frames; ++frame) writer.write(patch_picture(patch_at(frame)), 40ms * frame);
        writer.finish();
    }

    static std::vector<json> follow(Words words) {
        words.insert(words.begin(), {"follow", "--json"});
        const Outcome outcome = run_followspot(words);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        std::vector<json> lines;
        for (const Line& line : lines_of(outcome.out)) lines.push_back(json::parse(line.text));
        return lines;
    }

    static double centre_x(const json& line) {
        const json& box = line.at("objects").at(0).at("box");
        return (box[0].get<double>() + box[2].get<double>()) / 2;
    }

    Scratch scratch;
    std::string video = scratch.path("patch.avi");
};

TEST_F(Follow, AnswersEachFrameFromOlderOnesAndTheSameEveryTime) {
    const Words words{video, "--model", "blobs", "--ahead-ms", "80"};
    const std::vector<json> lines = follow(words);
    ASSERT_EQ(lines.size(), frames);
    EXPECT_EQ(lines, follow(words));
    EXPECT_TRUE(lines[1]["objects"].empty());
    EXPECT_EQ(lines[30]["frame"], 30);
    EXPECT_EQ(lines[30]["t"], 1.2);
    EXPECT_EQ(lines[30]["objects"].at(0)["name"], "blob");
    EXPECT_NEAR(centre_x(lines[30]), patch_at(30).x, 1);
    EXPECT_NEAR(centre_x(follow({video, "--model", "blobs", "--ahead-ms", "80", "--predict", "off"}).at(30)),
                patch_at(28).x, 1);
}

TEST_F(Follow, SkipsFramesAndWritesMasksAndAVideoUnderTheLight) {
    const std::vector<json> lines = follow({video, "--model", "blobs", "--every", "2", "--masks", scratch.path("masks"),
                                            "--save", scratch.path("lit.mp4")});
    ASSERT_EQ(lines.size(), frames / 2);
    EXPECT_EQ(lines[15]["frame"], 30);
    const Frame labels = read_image(scratch.path("masks/00030.png"));
    EXPECT_EQ(labels.size, size);
    EXPECT_EQ(brightness_at(labels, patch_at(30)), 1);
    EXPECT_EQ(brightness_at(labels, patch_at(20)), 0);

    FootageReader saved(scratch.path("lit.mp4"));
    std::vector<Frame> all;
    while (const std::optional<Frame> frame = saved.next()) all.push_back(*frame);
    ASSERT_EQ(all.size(), frames / 2);
    EXPECT_GT(brightness_at(all[15], patch_at(30)), 220);
    EXPECT_NEAR(brightness_at(all[15], {10, 10}), 60 * std::pow(0.35, 1 / 2.2), 6);
}

TEST_F(Follow, UnderARelightTheObserversSeeTheShowsLight) {
    const auto last_objects = [&](const char* background) {
        const std::string show = scratch.write(
            "show.toml",
            text("format = 1\n[model]\nfile = 'blobs'\n[[looks]]\nname = 'wash'\nbackground = '", background, "'"));
        return follow({video, "--relight", show}).at(frames - 1)["objects"].size();
    };
    EXPECT_EQ(last_objects("#ffffff"), 1);
    EXPECT_EQ(last_objects("#000000"), 0);
}

TEST_F(Follow, NamesAPerformerOfTheShow) {
    const std::string show =
        scratch.write("show.toml", "format = 1\n[model]\nfile = 'blobs'\n[[performers]]\nname = 'lead'");
    EXPECT_EQ(follow({video, "--show", show, "--name", "Lead=1"}).at(30)["objects"].at(0)["performer"], "lead");
    EXPECT_THAT(run_followspot({"follow", video, "--show", show, "--name", "leed=1"}).err,
                HasSubstr("did you mean 'lead'"));
}

TEST_F(Follow, TakesAStillAndNamesWhatIsWrong) {
    write_png(scratch.path("still.png"), patch_picture({100, 90}));
    const std::vector<json> lines = follow({scratch.path("still.png"), "--model", "blobs"});
    ASSERT_EQ(lines.size(), 1);
    EXPECT_NEAR(centre_x(lines[0]), 100, 0.1);

    const auto refusal = [](const Words& words) {
        const Outcome outcome = run_followspot(words);
        EXPECT_EQ(outcome.status, 1);
        return outcome.err;
    };
    EXPECT_THAT(refusal({"follow", scratch.write("notes.mp4", "no video")}), HasSubstr("notes.mp4: "));
    EXPECT_THAT(refusal({"follow", video, "--save", video}), HasSubstr("would replace"));
    EXPECT_THAT(refusal({"follow", video, "--save", scratch.path("show.toml")}), HasSubstr("must end in .mp4"));
    EXPECT_THAT(run_followspot({"follow", scratch.path("still.png"), "--model", "blobs", "--look", "skeletons",
                                "--save", scratch.path("a.avi")})
                    .err,
                HasSubstr("look 'skeletons', layer 2: it needs keypoints"));
}

TEST_F(Follow, TwoModelsPutAPoseAndAMaskOnOneTrack) {
    REQUIRE_DATA();
    const std::vector<json> lines =
        follow({data("footage/dancers/tfjs-pose1/video.mp4"), "--model", data("models/yolov8n-seg_320.onnx"), "--model",
                data("models/yolo11n-pose_640.onnx"), "--classes", "person", "--every", "6", "--close-ups", "off",
                "--masks", scratch.path("m")});
    const json& last = lines.at(lines.size() - 1);
    ASSERT_EQ(last["objects"].size(), 1);
    const json& keypoints = last["objects"][0].at("keypoints");
    ASSERT_EQ(keypoints.size(), 17);
    Vec2 chest;
    for (const int joint : {5, 6, 11, 12}) chest = chest + Vec2{keypoints[joint][0], keypoints[joint][1]} * 0.25;
    const Frame labels =
        read_image(scratch.path(text("m/", std::setfill('0'), std::setw(5), last["frame"].get<int>(), ".png")));
    EXPECT_EQ(brightness_at(labels, chest), 1);
}

}  // namespace
}  // namespace followspot::test
