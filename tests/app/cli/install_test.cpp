#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Install, TheInstalledProgramRunsFromElsewhereAndItsUnitIsNotEnabled) {
    const Scratch scratch;
    const std::string prefix = scratch.path("prefix");
    const Outcome installed =
        run_program({CMAKE_PROGRAM, "--install", fs::path(FOLLOWSPOT_PROGRAM).parent_path(), "--prefix", prefix});
    ASSERT_EQ(installed.status, 0) << installed.err;
    for (const char* file : {"applications/followspot.desktop", "icons/hicolor/scalable/apps/followspot.svg",
                             "man/man1/followspot.1.gz", "doc/followspot/docs/kiosk.md"})
        EXPECT_TRUE(fs::exists(prefix + "/share/" + file)) << file;
    for (const auto& entry : fs::recursive_directory_iterator(prefix)) EXPECT_NE(entry.path().extension(), ".wants");

    const std::string session = prefix + "/libexec/followspot/kiosk-session", program = prefix + "/bin/followspot";
    EXPECT_THAT(contents(prefix + "/lib/systemd/system/followspot-kiosk@.service"), HasSubstr("ExecStart=" + session));
    EXPECT_THAT(contents(session), HasSubstr(program));
    EXPECT_EQ(run_program({"env", "-C", scratch.path(""), program, "--headless", "--seconds", "0.2"}).status, 0);
}

TEST(Doctor, ItCoversEveryTopicAndGivesEachLackARemedy) {
    const Outcome outcome = run_program({"env", "-u", "DISPLAY", FOLLOWSPOT_PROGRAM, "doctor"});
    EXPECT_EQ(outcome.status, 0);
    for (const char* topic : {"GPU", "driver", "CUDA", "OpenGL", "interop", "compositor", "camera", "codecs"})
        EXPECT_THAT(outcome.out, HasSubstr(topic));
    EXPECT_THAT(outcome.out, testing::ContainsRegex("! +displays +no X server answers\n +remedy: "));
}

}  // namespace
}  // namespace followspot::test
