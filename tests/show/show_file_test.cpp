#include "show/show_file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "core/text.h"
#include "show/live_state.h"
#include "show/show_document.h"
#include "show/toml.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view annotated = R"(# The foyer.
format = 1

[master]   # first, because I change it most
dimmer = 0.50  # the council complained

[[cameras]]
source = './clips/foyer.avi'
rotate = 90

[track]
classes = [
    "person",  # and no dogs
    "kite",
]

# For the evening.
[[looks]]
name = "dusk"
background = "#102030"

# The pool.
[[looks.layers]]
scale = 2

# Its tail.
[[looks.layers]]
content = "trail"
parameters = { length_s = 2 }

# For the morning.
[[looks]]
name = "dawn"
)";

std::string replaced(std::string_view words, const std::string& from, const std::string& to) {
    std::string result(words);
    for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size())
        result.replace(at, from.size(), to);
    return result;
}

std::string after_setting(std::string_view old, const std::string& path, const Value& value) {
    Show show = parse_show(old, "/shows");
    control_at(show, path).assign(value);
    return show_text(show, "/shows", old);
}

TEST(ShowFile, AnUnchangedShowIsSavedByteForByte) {
    for (const std::string& old : {std::string(annotated), "\xEF\xBB\xBF" + replaced(annotated, "\n", "\r\n")})
        EXPECT_EQ(show_text(parse_show(old, "/shows"), "/shows", old), old);
}

TEST(ShowFile, AChangeTouchesOnlyItsValue) {
    EXPECT_EQ(after_setting(annotated, "master.dimmer", 0.25), replaced(annotated, "0.50", "0.25"));
    EXPECT_EQ(after_setting(annotated, "looks.dusk.2.length_s", 3.0),
              replaced(annotated, "length_s = 2", "length_s = 3"));
    EXPECT_EQ(after_setting(annotated, "camera.gain", 7.0), replaced(annotated, "= 90\n", "= 90\ngain = 7\n"));
    EXPECT_EQ(after_setting(annotated, "looks.dusk.name", std::string("a \"b\"")),
              replaced(annotated, "\"dusk\"", R"("a \"b\"")"));
}

TEST(ShowFile, CommentsMoveWithTheirLooksAndLayers) {
    Show show = parse_show(annotated, "/shows");
    std::swap(show.looks[0], show.looks[1]);
    show.looks[1].layers.erase(show.looks[1].layers.begin());
    const std::string saved = show_text(show, "/shows", annotated);
    EXPECT_THAT(saved, testing::ContainsRegex("morning.*dawn.*evening.*dusk.*Its tail.*trail"));
    EXPECT_THAT(saved, Not(HasSubstr("The pool")));
}

/// Any value that the parameter accepts.
Value random_value(const Parameter& parameter, std::mt19937& random) {
    using enum Parameter::Kind;
    const double share = std::uniform_real_distribution(0.0, 1.0)(random);
    const std::array<std::string, 4> words{"a b", "\"#[x]\" = \\ '", "\xC3\xA9\t\n", "sim"};
    switch (parameter.kind) {
        case toggle: return share < 0.5;
        case whole: return std::round(std::lerp(parameter.lowest, parameter.highest, share));
        case number: return std::lerp(parameter.lowest, parameter.highest, share);
        case choice: return parameter.choices[random() % parameter.choices.size()];
        case size: return std::string("320x200");
        case areas: return std::string("0,0,1,0,0.5,0.5; 0,0,0.1,0.1");
        case colour: return std::vector<double>{share, 0, 1, 1};
        case point: return std::vector<double>{share, 1};
        case file: return (share < 0.5 ? "/shows/" : "/elsewhere/") + words[random() % words.size()];
        default: return words[random() % words.size()];
    }
}

void change_at_random(Show& show, std::mt19937& random) {
    const auto any = [&](auto&& all) -> auto& { return all[random() % all.size()]; };
    const auto set = [&](const Control& control) {
        error_from([&] { control.assign(random_value(control.parameter, random)); });
    };
    Look& look = any(show.looks);
    const unsigned action = random() % 8;
    if (action == 0) {
        std::ranges::shuffle(show.looks, random);
    } else if (action == 1 || look.layers.empty()) {
        look.layers.resize(random() % 4);
    } else if (action == 2) {
        set(look_control(show, look, any(look_fields()).name));
    } else if (action == 3) {
        set(layer_control(any(look.layers), any(layer_fields()).name));
    } else if (Layer& layer = any(look.layers); action == 4 && !content_parameters(layer.content).empty()) {
        set(content_control(layer, any(content_parameters(layer.content))));
    } else {
        set(control_at(show, any(setting_declarations()).name));
    }
}

TEST(ShowFile, AnyShowIsReadAsItWasSavedAndKeepsItsComments) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        std::string saved(annotated);
        Show show = parse_show(saved, "/shows");
        for (int round = 0; round < 6; ++round) {
            for (int change = 0; change < 4; ++change) change_at_random(show, random);
            saved = show_text(show, "/shows", saved);
            ASSERT_TRUE(parse_show(saved, "/shows") == show) << "seed " << seed << "\n" << saved;
            for (const char* comment : {"# The foyer", "# the council", "# For the evening", "# For the morning"})
                ASSERT_THAT(saved, HasSubstr(comment)) << "seed " << seed;
        }
    }
}

TEST(ShowFile, ItsFolderCanBeMoved) {
    Show show;
    show.settings = {.cameras = {{.source = "/old/sim"}}, .model = "/old/models/a.onnx", .names = "/usr/share/a.names"};
    show.settings.outputs[0].display = "HDMI-1";
    const Settings moved = parse_show(show_text(show, "/old"), "/new").settings;
    EXPECT_EQ(moved.cameras[0].source, "/new/sim");
    EXPECT_EQ(moved.model, "/new/models/a.onnx");
    EXPECT_EQ(moved.names, "/usr/share/a.names");
    EXPECT_EQ(moved.outputs[0].display, "HDMI-1");
    for (const std::string source :
         {"sim", "/dev/video0", "rtsp://camera/a.sdp", "gst:videotestsrc ! a/b", "tuio:3333"})
        EXPECT_EQ(parse_show("format = 1\n[[cameras]]\nsource = '" + source + "'", "/new").settings.cameras[0].source,
                  source);
}

TEST(ShowFile, ItIsReadAsPeopleSaveIt) {
    const Show clean = parse_show(annotated, "/shows");
    for (const std::string& form : {replaced(annotated, "\n", "\r"), replaced(annotated, "\n", " \t\n\n"),
                                    replaced(replaced(annotated, "dimmer", "Dimmer"), "[track]", "[TRACK]"),
                                    replaced(annotated, "[[cameras]]", "[cameras]")})
        EXPECT_TRUE(parse_show(form, "/shows") == clean) << form;
    const char* shouted = "format = 1\ncameras.source = 'SIM'\nmodel.file = 'Builtin'\nsim.scene = 'DEMO'";
    EXPECT_TRUE(parse_show(shouted, "/shows") == Show());
}

TEST(ShowFile, EachAreaInAListStandsAlone) {
    const std::vector<Polygon> two = polygons_of("0,0,0.2,1; 0.8,0,1,1");
    for (const char* list : {"['0,0,0.2,1', '0.8, 0, 1, 1']", "[[0,0,0.2,1], [0.8,0,1,1]]",
                             "[[0,0,0.2,1], '0.8,0,1,1']", "['0,0,0.2,1;', [0.8,0,1,1]]"}) {
        const Show show =
            parse_show(text("format = 1\n[[cameras]]\nignore = ", list, "\n[[outputs]]\nkeep_out = ", list,
                            "\n[[looks]]\nname = 'a'\n[[looks.layers]]\nzone = ", list),
                       "/shows");
        EXPECT_EQ(polygons_of(show.settings.outputs[0].keep_out), two) << list;
        EXPECT_EQ(polygons_of(show.settings.cameras[0].ignore), two) << list;
        EXPECT_EQ(polygons_of(show.looks[0].layers[0].zone), two) << list;
    }
    const Show corners = parse_show("format = 1\n[[outputs]]\nkeep_out = ['0,0', '1,0', '1,1']", "/shows");
    EXPECT_EQ(polygons_of(corners.settings.outputs[0].keep_out), polygons_of("0,0,1,0,1,1"));
}

TEST(ShowFile, TextThatCouldNotBeSavedIsRefusedWhenItIsSet) {
    Show show;
    show.looks[0].layers[0].content = "label";
    EXPECT_THAT(error_from([&] { control_at(show, "looks.spots.1.text").assign("Gr\xfc\xdf"); }),
                testing::HasSubstr("not UTF-8"));
}

TEST(ShowFile, AnErrorNamesTheFileTheLineAndTheKey) {
    const Scratch scratch;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[master]\ndimer = 1", "line 3: unknown key 'dimer' in [master]; did you mean 'dimmer'?"},
        {"[camera]", "line 2: unknown key 'camera'; did you mean 'cameras'?"},
        {"[master]\ndimmer = 2", "line 3: dimmer: '2' is not a number from 0 to 1"},
        {"[master]\ndimmer = nan", "line 3: dimmer: expected a finite number"},
        {"[master]\ndimmer = 1\nDimmer = 0", "line 4: Dimmer is also given as dimmer"},
        {"[master]\nlook = 'spot'", "line 3: look: there is no look named 'spot'; did you mean 'spots'?"},
        {"[model]\nfile = a.onnx", "line 3: 'file = a.onnx': this is not a value"},
        {"cameras = [{}, {}, {}, {}, {}, {}, {}, {}, {}]", "line 2: cameras: the limit is 8"},
        {"master = 1", "line 2: master: expected a section"},
        {"[[looks]]\nname = 'a'\n[[looks]]\nname = 'A'", "line 5: name: another look is named 'A'"},
        {"[[looks]]\nname = 'a'\n[[looks.layers]]\nparameters.color = 1", "line 5: unknown key 'color'"},
        {"a = " + std::string(5000, '['), "line 2: nested more than 32 deep"},
        {std::string(4200000, '\n'), "larger than the limit of 4096 KiB"}};
    for (const auto& [body, message] : cases) {
        const std::string file = scratch.write("bad.toml", "format = 1\n" + body);
        EXPECT_THAT(error_from([&] { read_show(file); }), HasSubstr(text(file, ": ", message)));
    }
    EXPECT_THAT(error_from([] { parse_show("format = 2\n[lasers]", ""); }), HasSubstr("format 2 is from a newer"));
    EXPECT_THAT(error_from([] { parse_show("", ""); }), HasSubstr("format is missing"));
}

TEST(ShowFile, FormatOneOpensWhole) {
    const fs::path file = FOLLOWSPOT_SOURCE "/tests/show/fixtures/format-1.toml";
    const Show show = read_show(file);
    EXPECT_EQ(show_text(show, file.parent_path(), contents(file)), contents(file));
    EXPECT_EQ(show.settings.outputs[0].calibration, file.parent_path() / "rig.toml");
    EXPECT_EQ(show.settings.outputs[0].size, (Size{1280, 800}));
    EXPECT_EQ(show.looks[show.current_look()].name, "comets");
    EXPECT_EQ(show.looks.at(show.current_look()).layers.at(0).content, "trail");
}

class Document : public testing::Test {
protected:
    /// Long enough for an edit to be seen.
    void look_at_disk(bool disk_wins = false) {
        for (int look = 0; look < 3; ++look) show = document.poll(show, now += 1s, disk_wins).value_or(show);
    }
    void edit(const std::string& from, const std::string& to) const { write_file(file, replaced(annotated, from, to)); }

    Scratch scratch;
    Messages messages;
    std::string file = scratch.write("show.toml", annotated);
    ShowDocument document{file, {{"detect.threshold", 0.75}}, messages.notify()};
    Show show = document.saved();
    TimePoint now;
};

TEST_F(Document, AnEditOnDiskJoinsUnsavedChangesAndFlags) {
    show.settings.cameras[0].gain = 5;
    edit("0.50", "0.125");
    look_at_disk();
    EXPECT_EQ(show.settings.dimmer, 0.125);
    EXPECT_EQ(show.settings.cameras[0].gain, 5);
    EXPECT_EQ(show.settings.threshold, 0.75);
    EXPECT_FALSE(document.is_saved(show));
}

TEST_F(Document, ABrokenEditChangesNothingAndIsNotSavedOver) {
    edit("0.50", "half");
    look_at_disk();
    EXPECT_TRUE(document.is_saved(show));
    EXPECT_THAT(messages.all.copy(), HasSubstr("show.toml: line 5: 'dimmer = half"));
    EXPECT_THAT(error_from([&] { document.save(show); }), HasSubstr("edited since it was read"));
    document.save(show, true);
    EXPECT_THAT(contents(file + ".bak"), HasSubstr("half"));
}

TEST_F(Document, TwoChangesToOneSettingAreAConflict) {
    show.settings.search_light = 1;
    edit("dimmer = 0.50", "search_light = 0.125");
    look_at_disk();
    EXPECT_EQ(show.settings.search_light, 1);
    EXPECT_EQ(document.conflict(), "master.search_light");
    EXPECT_EQ(document.reload().settings.search_light, 0.125);
    EXPECT_EQ(document.conflict(), "");
}

TEST_F(Document, ADimmerEditedOnDiskActsAndIsNoConflict) {
    show.settings.dimmer = 1;
    edit("0.50", "0.125");
    look_at_disk();
    EXPECT_EQ(show.settings.dimmer, 0.125);
    EXPECT_EQ(document.conflict(), "");
}

TEST_F(Document, TheOpeningCueAndDimmerAreSavedOnlyWhenAsked) {
    show.looks = built_in_looks();
    show.go_to_cue(2);
    show.settings.dimmer = 0.25;
    document.open_with(show);
    show.go_to_cue(3);
    EXPECT_FALSE(document.is_saved(show));
    for (const char* name : {"first name", "second name"}) {
        look_control(show, show.looks[2], "name").assign(name);
        document.save(show);
        EXPECT_TRUE(document.is_saved(show));
        EXPECT_EQ(live_state_of(read_show(file)), (LiveState{name, 0.25}));
    }
}

TEST(Cue, FollowsItsLookThroughEditsOnDisk) {
    Show base;
    base.go_to_cue(1);
    const auto cue_after = [&](const std::function<void(Show&)>& edit) {
        Show theirs = base, mine = base;
        mine.go_to_cue(3);
        edit(theirs);
        merge(base, theirs, mine);
        return mine.settings.look;
    };
    EXPECT_EQ(cue_after([](Show& show) { show.looks[3].name = "renamed"; }), "renamed");
    EXPECT_EQ(cue_after([](Show& show) { show.looks[3] = {.name = "remade"}; }), "remade");
    EXPECT_EQ(cue_after([](Show& show) {
                  show.looks[3].name = "moved";
                  std::swap(show.looks[3], show.looks[5]);
              }),
              "moved");
    EXPECT_EQ(cue_after([](Show& show) { show.looks.erase(show.looks.begin() + 3); }), base.looks[4].name);
    EXPECT_EQ(cue_after([](Show& show) { show.settings.look = show.looks[1].name = "opening"; }), base.looks[3].name);
    EXPECT_EQ(cue_after([](Show& show) { show.go_to_cue(4); }), base.looks[4].name);
}

TEST(ShowFile, EachObserversFileMovesWithTheShow) {
    Show show;
    show.settings.cameras[0].observers = "blobs, /old/models/b.onnx,tuio:3333";
    EXPECT_EQ(parse_show(show_text(show, "/old"), "/new").settings.cameras[0].observers,
              "blobs,/new/models/b.onnx,tuio:3333");
}

TEST_F(Document, FlagsAndLiveStateAreNotSaved) {
    show.settings.blackout = true;
    show.settings.dimmer = 0.75;
    EXPECT_TRUE(document.is_saved(show));
    document.save(show);
    EXPECT_EQ(contents(file), annotated);
}

/// Runs `work` in a process of its own, and returns its status.
int in_child(const std::function<void()>& work, Duration kill_after = {}) {
    const pid_t child = fork();
    if (child == 0) _exit(error_from(work) == "no error" ? 0 : 1);
    if (kill_after > 0s) {
        std::this_thread::sleep_for(kill_after);
        kill(child, SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

TEST(Saving, AKillAtAnyPointLeavesTheOldFileOrTheNew) {
    const Scratch scratch;
    const std::string one(100000, 'a'), other(150000, 'b'), file = scratch.write("show.toml", one);
    const auto save_for_ever = [&] {
        for (bool odd = true;; odd = !odd) save_file(file, odd ? other : one);
    };
    for (Duration delay = 1ms; delay < 20ms; delay += 330us) {
        ASSERT_TRUE(WIFSIGNALED(in_child(save_for_ever, delay)));
        ASSERT_TRUE(contents(file) == one || contents(file) == other);
    }
}

TEST(Saving, ADiskThatFillsAtAnyPointLeavesTheOldFile) {
    const Scratch scratch;
    const std::string old(1000, 'a'), file = scratch.write("show.toml", old);
    for (const rlim_t room : {0, 500, 1000, 1999}) {
        const int status = in_child([&] {
            const rlimit limit{room, room};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &limit);
            save_file(file, std::string(2000, 'b'));
        });
        EXPECT_EQ(WEXITSTATUS(status), 1);
        EXPECT_EQ(contents(file), old);
    }
}

}  // namespace
}  // namespace followspot::test
