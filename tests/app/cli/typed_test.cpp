// What people type, and what they must not lose by it.

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

class Typed : public testing::Test {
protected:
    static Words show(const Words& more) {
        Words words{"--headless",    "--source", "gst:videotestsrc", "--model", "none",
                    "--output-size", "64x48",    "--rate",           "20"};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    /// The script gets the program and a show's flags as its arguments, in the scratch folder.
    Outcome in_shell(const std::string& script, const Words& more = {}) const {
        Words words{"env", "-C", scratch.path(""), "bash", "-c", script, "bash", FOLLOWSPOT_PROGRAM};
        for (const std::string& word : show(more)) words.push_back(word);
        return run_program(words);
    }

    Outcome predict(const std::string& table) const {
        return run_followspot({"predict", scratch.write("p.csv", table), "--latency-ms", "0", "--rate", "10"});
    }

    std::string check(const std::string& show_text) const {
        const Outcome outcome = run_followspot({"check", scratch.write("show.toml", show_text)});
        EXPECT_EQ(outcome.status, 1) << show_text;
        return outcome.out + outcome.err;
    }

    Scratch scratch;
};

TEST_F(Typed, NoResultReplacesAFileOfAnotherKindButEachReplacesItsOwn) {
    const std::string work = scratch.write("work.toml", "format = 1\n");
    Words all{"--seconds", "0.2"};
    for (const char* flag : {"--report", "--frames-csv", "--trace", "--snapshot"}) {
        EXPECT_THAT(run_followspot(show({flag, work, "--seconds", "0.2"})).err, HasSubstr("another kind of file"));
        all.insert(all.end(), {flag, scratch.path(flag + 2)});
    }
    EXPECT_EQ(contents(work), "format = 1\n");
    scratch.write("report", "{}\n");
    for (int run = 0; run < 2; ++run) EXPECT_EQ(run_followspot(show(all)).status, 0);
    EXPECT_THAT(run_followspot(show({"--report", scratch.path("x"), "--trace", scratch.path("./x")})).err,
                HasSubstr("another flag also writes"));

    const std::string shader = scratch.write("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }");
    EXPECT_THAT(run_followspot({"preview", shader, "--output", shader}).err, HasSubstr("is being read"));
    const std::string picture = scratch.path("snapshot");
    EXPECT_THAT(run_followspot({"preview", shader, "--image", picture, "--output", picture}).err,
                HasSubstr("is being read"));
}

TEST_F(Typed, NeitherACalibrationNorAPackReplacesOtherWork) {
    const std::string lens =
        "image_width: 640\nimage_height: 480\ncamera_matrix: {data: [500,0,320,0,500,240,0,0,1]}\n";
    const std::string file = scratch.write("lens.yaml", lens);
    EXPECT_THAT(run_followspot({"calibrate", "--import", file, "--output", file}).err, HasSubstr("not overwritten"));
    EXPECT_EQ(contents(file), lens);
    const std::string kept = scratch.write("tour/show.toml", "the tour");
    EXPECT_THAT(run_followspot({"pack", scratch.write("show.toml", "format = 1"), scratch.path("typo/../tour")}).err,
                HasSubstr("is there already"));
    EXPECT_EQ(contents(kept), "the tour");
}

TEST_F(Typed, AShowOutlivesItsTerminalAndAKilledOneLeavesItsLog) {
    const std::string until_logged = "for i in $(seq 600); do (($(wc -l < f.csv) > 3)) && break; sleep 0.05; done; ";
    const Outcome hung_up =
        in_shell(": > f.csv; \"$@\" 2> >(true) & p=$!; " + until_logged + "kill -HUP $p; sleep 0.2; kill $p; wait $p",
                 {"--report", "r.json", "--frames-csv", "f.csv"});
    EXPECT_EQ(hung_up.status, 0);
    EXPECT_GT(nlohmann::json::parse(contents(scratch.path("r.json")))["frames"]["count"], 2);

    in_shell(": > f.csv; \"$@\" & p=$!; " + until_logged + "kill -KILL $p", {"--frames-csv", "f.csv"});
    const std::string cut = scratch.write("cut.csv", contents(scratch.path("f.csv")) + "0.5");
    EXPECT_GT(nlohmann::json::parse(run_followspot({"stats", cut, "--json"}).out)["count"], 2);
}

TEST_F(Typed, AFullDiskCostsOnlyWhatDoesNotFit) {
    EXPECT_EQ(
        run_followspot(show({"--seconds", "0.2", "--report", "/dev/full", "--snapshot", scratch.path("s.png")})).status,
        1);
    EXPECT_EQ(read_image(scratch.path("s.png")).size, (Size{64, 48}));

    const Outcome limited =
        in_shell("ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true \"$@\"", {"--seconds", "3", "--trace", "t.json"});
    EXPECT_THAT(limited.err, HasSubstr("t.json ends here"));
    EXPECT_FALSE(nlohmann::json::parse(contents(scratch.path("t.json")))["traceEvents"].empty());
}

TEST_F(Typed, ATableIsReadByItsHeaderOrRefusedWithTheCause) {
    const std::string clean = predict("id,t,x,y\n1,0,100.5,200\n1,0.125,110,200\n").out;
    for (const char* table :
         {"id,frame,time,x,y\n1,0,0,100.5,200\n1,1,0.125,110,200\n",
          ",id,time,x,y\n0,1,0,100.5,200\n1,1,0.125,110,200\n", "Time;ID;x;y\n0;1;100,500;200\n0,125;1;110,000;200\n"})
        EXPECT_EQ(predict(table).out, clean) << table;
    for (const auto& [table, cause] : {std::pair("id,frame,x,y\n1,0,100,200\n", "no column t"),
                                       std::pair("id,t,x,y\n1,0,\"1,100\",200\n", "thousands separator"),
                                       std::pair("id,t,x,y\n1,0,000,100,5,200,5\n", "decimal commas"),
                                       std::pair("hello\n", "neither a header nor a row")}) {
        const Outcome outcome = predict(table);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    scratch.write("p.csv", "id,t,x,y\n1,0,100.5,200\n1,0.125,110,200\n");
    EXPECT_EQ(in_shell("cat p.csv | \"$1\" predict /dev/stdin --latency-ms 0 --rate 10").out, clean);
}

TEST_F(Typed, TrackSaysWhenItLeavesObjectsOut) {
    std::string table;
    for (int frame = 1; frame <= 3; ++frame) {
        for (int object = 0; object < 300; ++object) table += text(frame, ",-1,", 50 * object, ",0,20,20,1\n");
    }
    EXPECT_THAT(run_followspot({"track", scratch.write("d.txt", table), "--fps", "30"}).err,
                HasSubstr("limit of 256 objects"));
}

TEST_F(Typed, CheckRefusesWhatARunWouldAndNamesTheCause) {
    EXPECT_THAT(check("format = 1\nnetwork.tuio = '127.0.0.1'"), HasSubstr("HOST:PORT"));
    EXPECT_THAT(check("format = 1\nnetwork.osc_tracks = 'desk'"), HasSubstr("HOST:PORT"));
    EXPECT_THAT(check("format = 1\ndepth.heights = 'bal=0.1'"), HasSubstr("'bal'"));
    EXPECT_THAT(check("format = 1\n[[looks]]\nname = 'a'\n[[looks.layers]]\ncontent = 'label'\nparameters.text = '" +
                      std::string(81, 'x') + "'"),
                HasSubstr("80 characters"));
    EXPECT_THAT(check("format = 1\ncameras.source = 'tuio:x'"), HasSubstr("tuio:x: 'x' is not"));
    EXPECT_THAT(check("format = 1\ncameras.source = 'tuio:9000'\nnetwork.osc_port = 9000"), HasSubstr("already used"));
    EXPECT_THAT(check("format = 1\nnetwork.osc_port = 9000\nnetwork.osc_address = 'desk'"), HasSubstr("'desk'"));
    EXPECT_THAT(run_followspot({"--headless", "--output-size", "64x48", "--seconds", "0.1", "--heights", "bal=1"}).err,
                HasSubstr("depth.heights: the detector has no class 'bal'"));
    EXPECT_THAT(check(std::string(100, '\0')), HasSubstr("nothing but zeros"));
    EXPECT_THAT(check("format = 1\n# Gr\xfc\xdf\n"), HasSubstr("line 2: it is not UTF-8"));
    EXPECT_THAT(check("format = 1\ncameras.source = \"media\\clip.avi\""), HasSubstr("backslash"));
}

}  // namespace
}  // namespace followspot::test
