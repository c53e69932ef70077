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

/// Another machine's top folder, with stand-ins for its programs.
class Machine : public testing::Test {
protected:
    void add_program(const std::string& path, const std::string& script) const {
        fs::permissions(scratch.write(path, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
    }

    /// With those programs first on the path.
    Outcome run(std::vector<std::string> words) const {
        words.insert(words.begin(), {"env", "-u", "CUDA_PATH", "PATH=" + scratch.path("usr/bin") + ":/usr/bin:/bin"});
        return run_program(words);
    }

    Scratch scratch;
};

TEST_F(Machine, TheCudaToolkitAndTheAdviceSuitItsDriver) {
    const auto with_driver = [&](const std::string& version) {
        scratch.write("sys/module/nvidia/version", version + "\n");
        return run({FOLLOWSPOT_SOURCE "/scripts/find-nvcc", fs::path(scratch.path("usr")).parent_path()});
    };
    const auto add_toolkit = [&](const std::string& folder, const std::string& version) {
        add_program(folder + "/bin/nvcc", "echo Cuda compilation tools, release " + version);
    };
    scratch.write("sys/bus/pci/devices/0/vendor", "0x10de\n");
    add_toolkit("usr", "11.8");
    EXPECT_EQ(with_driver("535.247.01").out, "");
    EXPECT_THAT(with_driver("535.247.01").err, testing::AllOf(HasSubstr("toolkit-12"), Not(HasSubstr("toolkit-13"))));
    EXPECT_THAT(with_driver("580.65").err, HasSubstr("install cuda-toolkit-13"));
    EXPECT_THAT(with_driver("470.256").err, HasSubstr("525 or later"));
    add_toolkit("usr/local/cuda", "13.0");
    EXPECT_THAT(with_driver("535.247.01").err, HasSubstr("toolkit-12"));
    add_toolkit("usr/local/cuda-12.9", "12.9");
    EXPECT_EQ(with_driver("535.247.01").out, scratch.path("usr/local/cuda-12.9/bin/nvcc\n"));
    EXPECT_EQ(with_driver("580.65").out, scratch.path("usr/local/cuda/bin/nvcc\n"));
    EXPECT_EQ(with_driver("580.65").err, "");
}

TEST_F(Machine, CudasDevicesAreMadeBeforeTheKioskGivesUpItsPrivileges) {
    for (const char* name : {"nvidia-modprobe", "setpriv"})
        add_program(text("usr/bin/", name), text("echo ", name, " $*"));
    add_program("usr/bin/Xorg", "echo 7 >&3");
    add_program("usr/bin/xauth", "cat >/dev/null");
    const std::string name = run({"id", "-un"}).out, user = name.substr(0, name.size() - 1);
    const std::string script = FOLLOWSPOT_SOURCE "/packaging/kiosk-session.in";
    const Outcome outcome = run({"env", "RUNTIME_DIRECTORY=" + scratch.path(""), "sh", script, user});
    EXPECT_THAT(outcome.out, testing::ContainsRegex("nvidia-modprobe -u -c 0\nsetpriv .*--no-new-privs"))
        << outcome.err;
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
