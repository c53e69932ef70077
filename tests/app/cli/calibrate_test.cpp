#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "media/still.h"
#include "show/calibration_file.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Calibrate : public testing::Test {
protected:
    /// Numbered from 1 with no padding, in colour, with the finest stripes blurred away, among other files.
    void save_captures(bool lit = true) {
        StageOptions stage = small_stage();
        stage.exposure = {.defocus = 1};
        stage.infrared = !lit;
        stage.lenses = truth;
        SimRig rig(stage);
        std::vector<Pattern> patterns = gray_codes(rig.output_size());
        patterns.insert(patterns.end(), {{Pattern::Kind::flat}, {Pattern::Kind::flat, 0, true}});
        scratch.write("in/notes.txt", "Tuesday");
        scratch.write("in/._1.png", "not a picture");
        scratch.write("in/overview.jpg", "nor this");
        for (std::size_t i = 0; i < patterns.size(); ++i) {
            rig.project(patterns[i]);
            rig.idle(200ms);
            write_png(scratch.path(text("in/", i + 1, ".png")), rig.next_frame());
        }
    }

    Outcome solve(const std::string& projector) {
        return run_followspot(
            {"calibrate", "--captures", scratch.path("in"), "--projector", projector, "--output", file, "--json"});
    }

    Outcome map(const std::string& input, const std::string& height) {
        return run_program({"sh", "-c", R"(exec "$0" map --calibration "$1" --height "$2" < "$3")", FOLLOWSPOT_PROGRAM,
                            file, height, scratch.write("points", input)});
    }

    Scratch scratch;
    std::string file = scratch.path("calibration.toml");
    Calibration truth = rescale_calibration(true_lenses({}), {400, 300}, {800, 600});
};

TEST_F(Calibrate, SolvesCapturesAsPeopleSaveThemAndKeepsTheOldFileOnARefusal) {
    save_captures();
    const Outcome solved = solve("800x600");
    ASSERT_EQ(solved.status, 0) << solved.err;
    EXPECT_LT(nlohmann::json::parse(solved.out)["rms_px"], 0.9);
    EXPECT_GT(nlohmann::json::parse(solved.out)["inlier_share"], 0.9);
    EXPECT_LT(error_from_truth(read_calibration(file), truth), 0.3);
    EXPECT_THAT(map("1 1\n", "0.3").err, HasSubstr("only one plane"));

    const std::string before = contents(file);
    const auto expect_refusal = [&](const std::string& projector, const char* cause) {
        const Outcome outcome = solve(projector);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(contents(file), before);
    };
    expect_refusal("1920x1080", "another projector size");
    expect_refusal("600x800", "size is wrong");
    expect_refusal("2048x512", "size");
    save_captures(false);
    expect_refusal("800x600", "unlit");
    std::filesystem::remove(scratch.path("in/7.png"));
    expect_refusal("800x600", "number of captures");
}

TEST_F(Calibrate, MapCountsPixelsAsOpenCvDoes) {
    save_calibration(file, truth);
    const Vec2 lit = truth.map({100.5, 50.5}, {.offset_m = 0.3});
    const std::string line = fixed(lit.x - 0.5, 4) + " " + fixed(lit.y - 0.5, 4) + "\n";
    EXPECT_EQ(map("x,y\r\n100,50\r\n\r\n 100\t50", "0.3").out, line + line);
    EXPECT_THAT(map("1 2\n3 four\n", "0").err, HasSubstr("line 2"));
    EXPECT_EQ(map("", "nan").status, 2);
}

TEST_F(Calibrate, RealCapturesGiveAPlaneEachAndBothLensesTogether) {
    REQUIRE_DATA();
    std::vector<std::string> joint{"calibrate", "--projector", "1024x768", "--json",    "--board",
                                   "9x7",       "--square",    "75",       "--captures"};
    for (const char* pose : {"0", "2", "4"}) {
        joint.push_back(data("graycode/board_1024x768/capture_") + pose);
        const Outcome alone =
            run_followspot({"calibrate", "--captures", joint.back(), "--projector", "1024x768", "--json"});
        ASSERT_EQ(alone.status, 0) << alone.err;
        EXPECT_LE(nlohmann::json::parse(alone.out)["rms_px"], 0.9);
        EXPECT_GE(nlohmann::json::parse(alone.out)["inlier_share"], 0.5);
    }
    const Outcome outcome = run_followspot(joint);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto result = nlohmann::json::parse(outcome.out);
    EXPECT_LE(result["rms_px"], 0.3);
    for (const char* key : {"fx", "fy"}) EXPECT_NEAR(result["projector"][key].get<double>() / 1882, 1, 0.03);
}

TEST_F(Calibrate, AShowIsCalibratedThroughTheRunningEngine) {
    const std::string show = scratch.write("show.toml", "# Mine.\nformat = 1\n[[outputs]]\nsize = \"480x360\"\n");
    const Outcome outcome = run_followspot({"calibrate", show, "--headless"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(error_from_truth(read_calibration(file), rescale_calibration(true_lenses({}), {}, {480, 360})), 0.5);
    EXPECT_THAT(contents(show), testing::AllOf(HasSubstr("# Mine."), HasSubstr("\"calibration.toml\"")));
    EXPECT_EQ(run_followspot({"calibrate", show, "--headless", "--check"}).status, 0);

    Calibration bumped = read_calibration(file);
    bumped.projector.centre.x += 6;
    save_calibration(file, bumped);
    EXPECT_THAT(run_followspot({"calibrate", show, "--headless", "--check"}).err, HasSubstr("has moved"));
}

}  // namespace
}  // namespace followspot::test
