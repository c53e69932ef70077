#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Cli : public testing::Test {
protected:
    Words show(const Words& more) const {
        Words words{"--headless", "--source",  "gst:videotestsrc pattern=ball",
                    "--model",    model,       "--output-size",
                    "160x90",     "--seconds", "0.5"};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    Scratch scratch;
    std::string model = scratch.write("tiny.onnx", tiny_onnx({}));
};

TEST_F(Cli, AShowWritesItsReportLogTraceAndSnapshot) {
    const Outcome outcome = run_followspot(
        show({"--backend", "cpu", "--report", scratch.path("r.json"), "--frames-csv", scratch.path("f.csv"), "--trace",
              scratch.path("t.json"), "--snapshot", scratch.path("s.png")}));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const json report = json::parse(contents(scratch.path("r.json")));
    EXPECT_EQ(text(report["backend"], report["handover"], report["clock"]), R"("cpu""upload""software")");
    for (const char* path : {"/frames/count", "/frames/avg_fps", "/frames/min_fps", "/frames/low1_fps",
                             "/frames/low01_fps", "/frames/p50_ms", "/frames/p99_ms", "/frames/max_ms", "/draw_ms/p50",
                             "/draw_ms/p99", "/draw_ms/max", "/lead_ms", "/inference/count", "/inference/per_second",
                             "/inference/p50_ms", "/inference/p99_ms", "/age_ms/p50", "/age_ms/p99"}) {
        EXPECT_GT(report.at(json::json_pointer(path)), 0) << path;
    }
    EXPECT_GE(report["frames"]["count"].get<int>() + report["frames"]["missed"].get<int>(), 60);

    const json stats = json::parse(run_followspot({"stats", scratch.path("f.csv"), "--json"}).out);
    for (const char* key : {"count", "missed", "max_ms"}) EXPECT_EQ(stats[key], report["frames"][key]) << key;
    EXPECT_THAT(json::parse(contents(scratch.path("t.json"))).dump(), HasSubstr(R"("name":"network")"));
    EXPECT_EQ(read_image(scratch.path("s.png")).size, (Size{160, 90}));
}

TEST_F(Cli, DetectPrintsALineAnImageAndNamesItsBackEnd) {
    REQUIRE_DATA();
    const Outcome outcome = run_followspot({"detect", "--model", data("models/yolo-fastest-1.1.weights"), "--max", "2",
                                            "--json", data("images/dog.jpg"), scratch.path("absent.png")});
    const json line = json::parse(outcome.out);
    EXPECT_EQ(line["image"], "dog.jpg");
    EXPECT_EQ(line["detections"].size(), 2U);
    EXPECT_EQ(line["detections"][1]["name"], "dog");
    EXPECT_THAT(outcome.err, HasSubstr("Detector: "));
    EXPECT_THAT(outcome.err, HasSubstr("absent.png: No such file"));
    EXPECT_EQ(outcome.status, 1);
}

TEST_F(Cli, WithNoArgumentsTheDemoLightsItsProps) {
    const Outcome outcome = run_followspot(
        {"--headless", "--seconds", "4", "--report", scratch.path("r.json"), "--snapshot", scratch.path("s.png")});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GE(json::parse(contents(scratch.path("r.json")))["tracks_seen"], 4);
    EXPECT_TRUE(centre_of_light(read_image(scratch.path("s.png"))));
}

TEST_F(Cli, TrackAndPredictReadTablesAndNameABrokenLine) {
    const auto track = [&](const char* rows) {
        return run_followspot({"track", scratch.write("det.txt", rows), "--fps", "30"});
    };
    EXPECT_THAT(track("2,-1,10,20,30,60,1\r\n\r\n1,-1,10,20,30,60,1\r\n").out,
                testing::StartsWith("2,1,10.00,20.00,30.00,60.00,"));
    EXPECT_THAT(track("1,-1,10,20,30,60,1\n2,-1,ten,20,30,60,1\n").err,
                HasSubstr("det.txt: line 2: column 3 holds 'ten'"));
    const auto predict = [&](const char* rows) {
        return run_followspot({"predict", scratch.write("s.csv", rows), "--latency-ms", "30", "--rate", "20"});
    };
    EXPECT_EQ(predict("X;Y;ID;T\n5,5;6;7;0\n").out, "id,t,x,y\n7,0.050000,5.500,6.000\n7,0.100000,5.500,6.000\n");
    EXPECT_THAT(predict("id,t,x,y\n1,0,5,6\n1,0.1,5\n").err, HasSubstr("s.csv: line 3"));
}

TEST_F(Cli, BenchPropsTimesOnlyMethodsThatKeepToTheirProp) {
    const Outcome outcome = run_followspot({"bench", "props", "--seconds", "0.1", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const json rows = json::parse(outcome.out)["rows"];
    EXPECT_EQ(rows.size(), 11);
    for (const json& row : rows) {
        EXPECT_EQ(row["found"], row["frames"]) << row;
        EXPECT_LT(row["error_px"], row["prop"] == "shape" ? 20 : 2) << row;
    }
}

TEST_F(Cli, BenchLatencyGivesEveryStageBesideAFullDecode) {
    const std::string clip = FOLLOWSPOT_SOURCE "/examples/media/sail.avi";
    const Outcome outcome = run_followspot({"bench", "latency", "--source", clip, "--model", "blobs", "--output-size",
                                            "64x36", "--seconds", "5", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const json result = json::parse(outcome.out);
    EXPECT_EQ(result["stages"].front()["name"], "decode");
    EXPECT_EQ(result["stages"].back()["name"], "swap");
    EXPECT_GT(result["stages"][0]["p50_ms"], 0);
    EXPECT_GT(result["arrival_to_tracks_ms"]["p50"], result["stages"][0]["p50_ms"]);
    EXPECT_GT(result["turbojpeg_ms"], 0);
}

TEST_F(Cli, EveryCommandHasHelp) {
    for (Words words : {Words{},
                        {"detect"},
                        {"stats"},
                        {"models", "list"},
                        {"models", "get"},
                        {"bench", "contention"},
                        {"bench", "duty"},
                        {"bench", "latency"},
                        {"bench", "model"},
                        {"bench", "swap"},
                        {"bench", "slip"},
                        {"bench", "looks"},
                        {"bench", "props"},
                        {"bench", "soak"},
                        {"calibrate"},
                        {"map"},
                        {"check"},
                        {"doctor"},
                        {"preview"},
                        {"reference"},
                        {"track"},
                        {"predict"}}) {
        words.emplace_back("--help");
        const Outcome outcome = run_followspot(words);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.out, HasSubstr("Usage:"));
    }
}

TEST_F(Cli, TheManualHasTheSettingsAsTheyAreDeclared) {
    EXPECT_EQ(run_followspot({"reference"}).out, contents(FOLLOWSPOT_SOURCE "/docs/settings.md"))
        << "run: build/followspot reference > docs/settings.md";
}

TEST_F(Cli, CheckNamesEachThingThatIsWrongWithAShow) {
    EXPECT_EQ(run_followspot({"check", FOLLOWSPOT_SOURCE "/examples/card.toml"}).status, 0);
    const Outcome outcome = run_followspot({"check", scratch.write("show.toml", R"(format = 1
        outputs = [{calibration = "absent.toml"}]
        track.classes = "bal"
        looks = [{name = "a", layers = [{content = "image", file = "absent.png", performers = "Ana"}]}])")});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out,
                testing::ContainsRegex("absent.toml.*did you mean 'ball'.*no performer 'Ana'.*layer 1: .*absent.png"));
    EXPECT_THAT(outcome.err, HasSubstr("4 problems"));
}

TEST_F(Cli, WrongUsageIsStatusTwo) {
    for (const Words& words : {Words{"--nonsense"},
                               {"--backend", "abacus"},
                               {"--output-size", "99999x5"},
                               {"--rate", "nan"},
                               {"--seconds", "-1"},
                               {"--seconds", "nan"},
                               {"detect"},
                               {"bench"},
                               {"--max", "1.5"}}) {
        const Outcome outcome = run_followspot(words);
        EXPECT_EQ(outcome.status, 2) << words[0];
        EXPECT_EQ(outcome.out, "");
    }
}

TEST_F(Cli, AFailureIsStatusOneAndOneLine) {
    const auto expect_failure = [](const Outcome& outcome, const std::string& cause) {
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    };
    expect_failure(run_followspot(show({"--report", scratch.path("no/folder.json")})), "folder.json: No such file");
    expect_failure(run_followspot(show({"--backend", "cuda", "--cuda-device", "63"})), "--backend cuda: ");
    expect_failure(run_program({"env", "-u", "DISPLAY", FOLLOWSPOT_PROGRAM, "--model", model}), "use --headless");
    expect_failure(run_program({"env", "__EGL_VENDOR_LIBRARY_FILENAMES=" + scratch.path("none.json"),
                                FOLLOWSPOT_PROGRAM, "--headless"}),
                   "no usable OpenGL");
}

TEST_F(Cli, ModelsAreListedWithTheirLicencesAndUsedByName) {
    const std::string home = "XDG_DATA_HOME=" + scratch.path("share");
    scratch.write("share/followspot/models/yolox_nano.onnx", tiny_onnx({}));
    EXPECT_THAT(run_program({"env", home, FOLLOWSPOT_PROGRAM, "models", "list"}).out,
                testing::ContainsRegex("^yolox_nano +Apache-2.0 [^\n]*downloaded"));
    const Outcome bench = run_program(
        {"env", home, FOLLOWSPOT_PROGRAM, "bench", "model", "--model", "yolox_nano", "--backend", "cpu", "--json"});
    EXPECT_GT(json::parse(bench.out)["pipeline_ms"], 0);
}

}  // namespace
}  // namespace followspot::test
