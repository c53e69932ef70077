// The whole kiosk, on an X server of the test's own, with and without a window manager.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <fstream>
#include <random>

#include "core/text.h"
#include "tests/support/files.h"
#include "tests/support/program.h"
#include "tests/support/screen.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

constexpr long whole_screen = 320L * 180;

std::string first_line(const std::string& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

/// A program that runs beside the test, with its standard output in a file.
class Background {
public:
    Background(std::vector<std::string> words, const std::string& output) {
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
        const int error = posix_spawnp(&id, arguments[0], &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0) fail("cannot run ", words[0]);
    }
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() {
        if (!ended_ && kill(id, SIGTERM) == 0) waitpid(id, nullptr, 0);
    }

    /// Waits for its end. Zero for success.
    int status() {
        int status = -1;
        ended_ = eventually([&] { return waitpid(id, &status, WNOHANG) == id; });
        return status;
    }

    pid_t id = 0;

private:
    bool ended_ = false;
};

class Kiosk : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(eventually([&] { return !first_line(scratch.path("display")).empty(); }));
        setenv("DISPLAY", text(":", first_line(scratch.path("display"))).c_str(), 1);
        setenv("XDG_STATE_HOME", scratch.path("state").c_str(), 1);
    }
    ~Kiosk() override { setenv("DISPLAY", outer_display.c_str(), 1); }

    std::vector<std::string> command(std::vector<std::string> flags) const {
        flags.insert(flags.begin(), {FOLLOWSPOT_PROGRAM, show, "--kiosk"});
        return flags;
    }

    void start(std::vector<std::string> flags = {}) {
        kiosk.emplace(command(std::move(flags)), scratch.path("out"));
        if (!eventually(is_lit)) fail("the kiosk shows nothing");
    }

    /// Zero between two engines.
    pid_t engine() const {
        const std::string children = first_line(text("/proc/", kiosk->id, "/task/", kiosk->id, "/children"));
        return static_cast<pid_t>(parse_number(trimmed(children)).value_or(0));
    }

    bool logs(const std::string& words) const {
        return eventually([&] {
            const std::string file = scratch.path("state/followspot/kiosk.log");
            return std::filesystem::exists(file) && contents(file).find(words) != std::string::npos;
        });
    }

    static bool is_lit() { return lit_pixels() > whole_screen / 2; }
    static bool is_dark() { return lit_pixels() == 0; }
    static void press(const char* key) { run_program({"xdotool", "key", key}); }

    Scratch scratch;
    const std::string outer_display = std::getenv("DISPLAY");
    /// A wash lights the whole output.
    const std::string show = scratch.write("show.toml", R"(format = 1
        [[cameras]]
        source = "gst:videotestsrc pattern=black ! video/x-raw,width=64,height=48"
        [model]
        file = "blobs"
        [[outputs]]
        rate = 20
        [master]
        search_light = 0.5)");
    Background server{{"Xvfb", "-displayfd", "1", "-screen", "0", "320x180x24", "-noreset"}, scratch.path("display")};
    std::optional<Background> manager, kiosk;
};

TEST_F(Kiosk, ItSwitchesOnTheDisplayOfAFurtherOutput) {
    const auto is_on = [] { return run_program({"xrandr"}).out.find("320x180+0+0") != std::string::npos; };
    run_program({"xrandr", "--fb", "320x180", "--output", "screen", "--off"});
    ASSERT_FALSE(is_on());
    scratch.write("show.toml", "format = 1\n[[outputs]]\ndisplay = 'HDMI-9'\n[[outputs]]\ndisplay = 'screen'\n");
    kiosk.emplace(command({}), scratch.path("out"));
    EXPECT_TRUE(eventually(is_on));
}

class KioskAnywhere : public Kiosk, public testing::WithParamInterface<bool> {
protected:
    void SetUp() override {
        Kiosk::SetUp();
        if (!GetParam()) return;
        manager.emplace(std::vector<std::string>{"openbox", "--startup", "echo ready"}, scratch.path("manager"));
        ASSERT_TRUE(eventually([&] { return !first_line(scratch.path("manager")).empty(); }));
    }
};
INSTANTIATE_TEST_SUITE_P(WindowManager, KioskAnywhere, testing::Bool());

TEST_P(KioskAnywhere, AKilledEngineComesBackOverBlackAndKeepsABlackout) {
    set_saver_timeout_s(123);
    start();
    EXPECT_EQ(place_of("Followspot projector"), "0,0 320x180");
    EXPECT_EQ(saver_timeout_s(), 0);
    run_program({"xsetroot", "-solid", "white"});  // So that black can only be ours.
    press("b");
    ASSERT_TRUE(eventually(is_dark));

    const pid_t first = engine();
    ASSERT_GT(first, 0);
    kill(first, SIGKILL);
    ASSERT_TRUE(eventually([&] {
        EXPECT_TRUE(is_dark());
        return engine() != first && place_of("Followspot projector") != "hidden";
    }));
    EXPECT_FALSE(eventually(is_lit, 1s));
    press("b");
    EXPECT_TRUE(eventually(is_lit));
    press("Escape");
    EXPECT_EQ(kiosk->status(), 0);
    EXPECT_EQ(saver_timeout_s(), 123);
    EXPECT_TRUE(logs("1 restarts"));
}

TEST_F(Kiosk, AStoppedEngineIsReplacedAndTheExitKeyStillWorks) {
    start({"--watchdog-s", "2"});
    const auto stop_engine = [&] {
        const pid_t stopped = engine();
        if (stopped > 0) kill(stopped, SIGSTOP);
        return stopped;
    };
    const pid_t first = stop_engine();
    ASSERT_TRUE(eventually([&] { return engine() != first && is_lit(); }));
    EXPECT_TRUE(logs("restarting it"));
    const pid_t second = stop_engine();
    press("q");
    EXPECT_EQ(kiosk->status(), 0);
    EXPECT_FALSE(std::filesystem::exists(text("/proc/", second)));
}

TEST_F(Kiosk, AHungDetectorIsReplacedAndTheExitKeyStillWorks) {
    // A debugger can halt one thread and leave the others running. It must also collect that thread's end.
    const auto hang_detector = [&](const std::function<void()>& then) {
        std::error_code between_engines;
        for (const auto& task :
             std::filesystem::directory_iterator(text("/proc/", engine(), "/task"), between_engines)) {
            const pid_t thread = std::stoi(task.path().filename());
            if (first_line(task.path() / "comm") != "observer" || ptrace(PTRACE_SEIZE, thread, 0, 0) != 0) continue;
            ptrace(PTRACE_INTERRUPT, thread, 0, 0);
            then();
            int status = 0;
            EXPECT_TRUE(
                eventually([&] { return waitpid(thread, &status, __WALL | WNOHANG) > 0 && !WIFSTOPPED(status); }));
            return true;
        }
        return false;
    };
    start({"--watchdog-s", "3"});
    if (!hang_detector([] {})) GTEST_SKIP() << "this system does not allow ptrace";
    EXPECT_TRUE(logs("the detector has hung"));
    ASSERT_TRUE(logs("restarting it"));
    EXPECT_TRUE(eventually([&] { return engine() > 0 && is_lit() && hang_detector([] { press("Escape"); }); }));
    EXPECT_EQ(kiosk->status(), 0);
}

TEST_F(Kiosk, AKilledSupervisorLeavesNoEngine) {
    start();
    const std::string state = text("/proc/", engine(), "/stat");
    kill(kiosk->id, SIGKILL);
    kiosk->status();
    EXPECT_TRUE(
        eventually([&] { return first_line(state).empty() || first_line(state).find(") Z") != std::string::npos; }));
}

TEST_F(Kiosk, ItOutlivesItsTerminalAndLogsTheDeathOfTheXServer) {
    start();
    kill(kiosk->id, SIGHUP);
    EXPECT_FALSE(eventually(is_dark, 500ms));
    kill(server.id, SIGTERM);
    EXPECT_EQ(kiosk->status(), 1 << 8);
    EXPECT_TRUE(logs("the X server has stopped"));
}

/// Each good version of the show keeps the light out of another strip of the screen.
class AbusedKiosk : public Kiosk {
protected:
    static constexpr int strips = 8;

    void SetUp() override {
        Kiosk::SetUp();
        std::filesystem::create_directory(disk);
        if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
            mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=128k") != 0)
            GTEST_SKIP() << "this user may not mount a small disk";
    }
    ~AbusedKiosk() override {
        kiosk.reset();
        umount2(disk.c_str(), MNT_DETACH);
    }

    void write_show(const std::string& model) {
        std::string content = sound;
        content.replace(content.find("blobs"), 5, model);
        const double left = 1.0 * strip / strips;
        content.insert(content.find("rate = 20"), text("keep_out = '", left, ",0,", left + 1.0 / strips, ",1'\n"));
        scratch.write("show.toml", content);
    }

    /// The strips that are dark while others are lit, as digits.
    static std::string dark_strips() {
        const std::vector<long> lit = lit_columns();
        std::string dark;
        for (int i = 0; i < strips; ++i) dark += lit[(2 * i + 1) * lit.size() / strips / 2] == 0 ? text(i) : "";
        return dark;
    }

    /// Until the show is on the screen and `also` holds. The keep-out must be dark whenever we look.
    bool comes_back(const std::function<bool()>& also = [] { return true; }) const {
        return eventually([&] {
            const bool is_due = also();
            const std::string dark = dark_strips();
            EXPECT_THAT(dark, HasSubstr(text(strip)));
            return is_due && dark == text(strip);
        });
    }

    bool lasts(Duration length) const {
        return comes_back([end = Clock::now() + length] { return Clock::now() > end; });
    }

    void edit_well() {
        strip = (strip + 1 + static_cast<int>(random() % (strips - 1))) % strips;
        write_show("blobs");
        ASSERT_TRUE(eventually([&] { return dark_strips() == text(strip); }));
    }

    void kill_engine() {
        const pid_t old = engine();
        ASSERT_GT(old, 0);
        kill(old, SIGKILL);
        ASSERT_TRUE(comes_back([&] { return engine() > 0 && engine() != old && is_saved(); }));
    }

    void cut_power() {
        ASSERT_TRUE(comes_back([&] { return is_saved(); }));
        kill(kiosk->id, SIGKILL);
        kiosk->status();
        ASSERT_TRUE(eventually(is_dark));
        kiosk.emplace(command(flags), scratch.path("out"));
    }

    bool is_saved() const {
        std::error_code missing;
        return std::ranges::count_if(std::filesystem::directory_iterator(disk + "/followspot/last-good", missing),
                                     [](const auto& entry) { return entry.path().extension() == ".toml"; }) >= 2;
    }

    void fill_disk() const { std::ofstream(disk + "/filler", std::ios::app) << std::string(1 << 17, 'x'); }

    void remove_folders() const {
        std::error_code in_use;
        for (const char* name : {"/filler", "/reports", "/followspot"})
            std::filesystem::remove_all(disk + name, in_use);
    }

    /// With --gtest_repeat each run has the next seed.
    static inline unsigned seed = 0;
    std::minstd_rand random{++seed};
    const std::string disk = scratch.path("state"), sound = contents(show);
    const std::vector<std::string> flags{"--report", disk + "/reports/r.json", "--frames-csv", disk + "/reports/f.csv"};
    int strip = 0;
};

TEST_F(AbusedKiosk, ItComesBackWithTheNewestShowThatLoadedAndNeverLightsItsKeepOut) {
    const auto edit_badly = [&] {
        const std::array<std::string, 3> texts{"", std::string(200, '\0'), sound + "\n[camera"};
        scratch.write("show.toml", texts[random() % texts.size()]);
    };
    const auto mistype_model = [&] {
        write_show("missing.onnx");
        ASSERT_TRUE(lasts(500ms));
    };
    std::vector<std::pair<const char*, std::function<void()>>> steps{
        {"a good edit", [&] { edit_well(); }},
        {"a bad edit", edit_badly},
        {"a wrong model", mistype_model},
        {"no show file", [&] { std::filesystem::remove(show); }},
        {"a killed engine", [&] { kill_engine(); }},
        {"a power cut", [&] { cut_power(); }},
        {"a full disk",
         [&] {
             ASSERT_TRUE(comes_back([&] { return is_saved(); }));
             fill_disk();
         }},
        {"no folders", [&] { remove_folders(); }}};
    steps.insert(steps.end(), {steps[0], steps[4]});
    std::filesystem::create_directory(disk + "/reports");
    write_show("blobs");
    start(flags);
    ASSERT_TRUE(comes_back([&] { return is_saved(); }));
    std::string story = text("seed ", seed);
    for (int round = 0; round < 2; ++round) {
        std::ranges::shuffle(steps, random);
        for (const auto& [name, step] : steps) {
            SCOPED_TRACE(story += text(", ", name));
            ASSERT_NO_FATAL_FAILURE(step());
            ASSERT_TRUE(comes_back());
        }
    }
}

TEST_F(Kiosk, ItWaitsForItsProjectorAndShowsNothingElsewhere) {
    kiosk.emplace(command({"--display", "HDMI-9"}), scratch.path("out"));
    ASSERT_TRUE(logs("waiting for the display HDMI-9"));
    EXPECT_EQ(place_of("Followspot kiosk"), "hidden");
    EXPECT_EQ(engine(), 0);
    press("Escape");
    EXPECT_EQ(kiosk->status(), 0);
}

TEST_F(Kiosk, ATimedRunFeedsSystemdAndLeavesAGoodShowToFallBackOn) {
    const Outcome wrong = run_program(command({"--model", scratch.path("missing.onnx")}));
    EXPECT_EQ(wrong.status, 1);
    EXPECT_THAT(wrong.err, HasSubstr("missing.onnx"));

    const int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    sockaddr_un address{AF_UNIX};
    scratch.path("notify").copy(address.sun_path, sizeof address.sun_path - 1);
    ASSERT_EQ(bind(systemd, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    std::vector<std::string> words = command({"--seconds", "0.5", "--report", scratch.path("report.json")});
    words.insert(words.begin(), {"env", "NOTIFY_SOCKET=" + scratch.path("notify")});
    EXPECT_EQ(run_program(words).status, 0);
    EXPECT_THAT(contents(scratch.path("report.json")), HasSubstr("min_fps"));
    std::string heard;
    for (std::array<char, 64> packet{}; recv(systemd, packet.data(), packet.size() - 1, MSG_DONTWAIT) > 0; packet = {})
        heard += packet.data();
    close(systemd);
    EXPECT_THAT(heard, testing::MatchesRegex("READY=1(WATCHDOG=1)+STOPPING=1.*"));

    scratch.write("show.toml", "format = 1\n[camera");
    start();
    EXPECT_TRUE(logs("the last good show runs instead"));
}

}  // namespace
}  // namespace followspot::test
