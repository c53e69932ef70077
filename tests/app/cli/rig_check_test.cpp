#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

TEST(DoctorRig, ItMeasuresARunningShowAndWritesOneFileWithPicturesOnlyIfAsked) {
    const Scratch scratch;
    const std::string file = scratch.path("rig.json");
    for (const bool pictures : {false, true}) {
        // This camera sees no projection, so the check ends early.
        std::vector<std::string> words{
            "doctor",
            "--rig",
            "--json",
            "--headless",
            "--seconds",
            "1",
            "--report",
            file,
            "--model",
            "blobs",
            "--rate",
            "15",
            "--output-size",
            "160x120",
            "--source",
            "gst:videotestsrc pattern=black is-live=true ! video/x-raw,width=160,height=120,framerate=15/1"};
        if (pictures) words.emplace_back("--pictures");
        const Outcome outcome = run_followspot(words);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        const auto report = nlohmann::json::parse(contents(file));
        EXPECT_EQ(report["rows"], nlohmann::json::parse(outcome.out)["rows"]);
        EXPECT_EQ(report.contains("pictures"), pictures);
        EXPECT_EQ(report["camera"]["size"], "160x120");
        for (const char* fault : {"vsync", "refresh", "delay"})
            EXPECT_THAT(outcome.out, HasSubstr(text("\"", fault, "\",\"ok\":false")));
    }
}

TEST(DoctorRig, ItReplacesNoOtherFileAndItsFlagsNeedIt) {
    const Scratch scratch;
    const std::string notes = scratch.write("notes.json", "{\"mine\": 1}");
    EXPECT_THAT(run_followspot({"doctor", "--rig", "--headless", "--report", notes}).err, HasSubstr("another kind"));
    EXPECT_EQ(contents(notes), "{\"mine\": 1}");
    EXPECT_EQ(run_followspot({"doctor", "--pictures"}).status, 2);
}

}  // namespace
}  // namespace followspot::test
