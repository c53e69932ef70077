#include <gmock/gmock.h>

#include "app/cli/frame_log.h"
#include "app/run/json.h"
#include "engine/telemetry.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FrameLog, MatchesThePublishedFiguresOfEveryFormat) {
    REQUIRE_DATA();
    struct Reference {
        const char* file;
        std::uint64_t count;
        double p50_ms, p99_ms, max_ms, average_fps, low_fps;
    };
    for (const Reference& reference :
         {Reference{"CapFrameXFileWithHeader.csv", 7285, 3.428, 3.860, 8.211, 286.324, 248.556},
          {"PresentMonTestOutputFilename.csv", 1171, 12.545, 16.824, 80.095, 76.757, 29.488},
          {"mangohud_run1.csv", 298, 4.141, 4.750, 5.188, 241.201, 201.362},
          {"presentmon_test_case_0.csv", 197, 16.675, 284.660, 418.093, 41.007, 2.841},
          {"presentmon_test_case_0_v1.csv", 199, 16.675, 284.635, 418.093, 40.858, 2.841},
          {"presentmon_test_case_0_v2.csv", 197, 16.678, 284.803, 440.020, 41.008, 2.755}}) {
        SCOPED_TRACE(reference.file);
        const Json frames = frames_json(
            summarise_samples(parse_frame_log(contents(data("frametimes/") + reference.file)).frame_times_ms), 0);
        EXPECT_EQ(frames["count"], reference.count);
        for (const auto& [key, value] : {std::pair{"p50_ms", reference.p50_ms},
                                         {"p99_ms", reference.p99_ms},
                                         {"max_ms", reference.max_ms},
                                         {"avg_fps", reference.average_fps},
                                         {"low1_fps", reference.low_fps}}) {
            EXPECT_NEAR(frames[key].get<double>(), value, 0.001) << key;
        }
    }
}

TEST(FrameLog, ReadsWhatSpreadsheetsSave) {
    for (const char* saved :
         {"a,MsBetweenPresents\n1,8.5\n2,9\n", "\xEF\xBB\xBF\"a\";\"MSBETWEENPRESENTS\"\r\n1;8,5\r\n;\r\n\r\n2;9",
          "a\tmsBetweenPresents\r1\t8.5\r2\t9\r", "fps,frametime\n118,8500\n111,9000\n"}) {
        EXPECT_THAT(parse_frame_log(saved).frame_times_ms, ElementsAre(8.5, 9)) << saved;
    }
}

TEST(FrameLog, NamesTheLineThatIsBroken) {
    EXPECT_THAT(error_from([] { parse_frame_log("a,MsBetweenPresents\n1,8\n\n2,fast\n"); }),
                HasSubstr("line 4: column 2 holds 'fast'"));
    EXPECT_THAT(error_from([] { parse_frame_log("a,MsBetweenPresents\n1,8\n2\n"); }), HasSubstr("line 3"));
    EXPECT_THAT(error_from([] { parse_frame_log("a,MsBetweenPresents\n"); }), HasSubstr("no frames"));
    EXPECT_THAT(error_from([] { parse_frame_log("a,b\n1,2\n"); }), HasSubstr("not a frame log"));
}

/// Frames of 10 ms on vsync, of which the hundredth takes three refreshes.
void record_frames(Telemetry& telemetry, int count) {
    TimePoint time = Clock::now();
    for (int frame = 1; frame <= count; ++frame) {
        const int refreshes = frame == 100 ? 3 : 1;
        time += refreshes * 10ms;
        telemetry.frames.push({.wake = time - 3ms,
                               .draw_end = time - 2ms,
                               .swap_end = time,
                               .presentation = {time, refreshes * 10ms, refreshes - 1},
                               .period = 10ms,
                               .vsync = true});
        telemetry.drain();
    }
}

TEST(Telemetry, ReportsTheWorstFrameAndWritesALogThatStatsReads) {
    const Scratch scratch;
    Messages messages;
    {
        Telemetry telemetry({.frames_csv = scratch.path("frames.csv"), .length = 2s}, messages.notify());
        record_frames(telemetry, 500);
        const RunStatistics run = telemetry.statistics();
        EXPECT_TRUE(telemetry.finished());
        EXPECT_EQ(run.frames.count, 198U);
        EXPECT_EQ(run.frames.max_ms, 30);
        EXPECT_EQ(run.slowest_frame_at, 1020ms);
    }
    const FrameLog log = parse_frame_log(contents(scratch.path("frames.csv")));
    EXPECT_EQ(log.frame_times_ms.size(), 198U);
    EXPECT_EQ(log.missed, 2U);
}

TEST(Telemetry, ACapOrAFullDiskEndsTheFileAndNotTheStatistics) {
    const Scratch scratch;
    Messages messages;
    {
        Telemetry telemetry({.frames_csv = "/dev/full", .trace = scratch.path("trace.json"), .cap_bytes = 20000},
                            messages.notify());
        record_frames(telemetry, 1000);
        EXPECT_EQ(telemetry.statistics().frames.count, 1000U);
    }
    EXPECT_THAT(messages.all.copy(), HasSubstr("/dev/full ends here: No space left"));
    EXPECT_THAT(messages.all.copy(), HasSubstr("trace.json ends here: it has reached its size cap"));
    EXPECT_LE(contents(scratch.path("trace.json")).size(), 20000U);
    EXPECT_GT(Json::parse(contents(scratch.path("trace.json")))["traceEvents"].size(), 100U);
}

TEST(Telemetry, WarnsWhenTheDisplayRunsAtAnotherRateThanAsked) {
    for (const double asked_hz : {100, 200}) {
        Messages messages;
        Telemetry telemetry({.asked_rate_hz = asked_hz}, messages.notify());
        record_frames(telemetry, 10);
        EXPECT_EQ(messages.all.copy().find("refreshed at 100.0 Hz, not 200") != std::string::npos, asked_hz == 200);
    }
}

}  // namespace
}  // namespace followspot::test
