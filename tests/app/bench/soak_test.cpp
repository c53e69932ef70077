#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

TEST(Soak, RoundsOfChangesAndBreakagesLeaveNothingBehind) {
    const Scratch scratch;
    const Outcome outcome =
        run_program({"env", "XDG_STATE_HOME=" + scratch.path("state"), FOLLOWSPOT_PROGRAM, "bench", "soak", "--seconds",
                     "20", "--output-size", "160x120", "--rate", "20", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json result = nlohmann::json::parse(outcome.out);
    ASSERT_EQ(result["rows"].size(), 2);
    EXPECT_GT(result["edits_taken"], 10);
    EXPECT_GT(result["warnings"], 4);
    EXPECT_GT(result["rows"][1]["frames"], 0);
    EXPECT_GT(result["rows"][1]["inferences"], 0);
    // A loader may be at work, and a file open, when they are counted. A round opens more than this of either.
    EXPECT_LE(result["threads_growth"], 2);
    EXPECT_LE(result["fds_growth"], 2);
    // A round makes and drops some 60 MiB of models, frames and stages, and the least of them, a loaded model, has 4.
    EXPECT_LE(result["heap_mib_growth"], 3) << result["rows"];
}

}  // namespace
}  // namespace followspot::test
