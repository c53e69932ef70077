#include "engine/pack.h"

#include <gmock/gmock.h>

#include "engine/show_assets.h"
#include "media/codec/clip_files.h"
#include "render/shader/shader_file.h"
#include "show/show_file.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Each file holds its own first path, so that a copy says where it came from.
class Pack : public testing::Test {
protected:
    Pack() {
        for (const char* name :
             {"old/a/clip.mp4", "old/b/Clip.mp4", "old/net/cfg/tiny.cfg", "old/net/backup/tiny_best.weights",
              "old/net/data/tiny.names", "old/pose.onnx", "old/rig.toml", "old/things/hat.prop",
              "old/things/unused.prop", "old/art/noise.png", "old/fx/photo.png", "old/film.avi"})
            scratch.write(name, name);
        scratch.write("old/fx/wave.vs", "void main() { isf_vertShaderInit(); }");
        scratch.write("old/fx/wave.fs", R"(/*{"INPUTS": [{"NAME": "photo", "TYPE": "image"}],
            "IMPORTED": {"noise": {"PATH": "../art/noise.png"}}}*/ void main() { gl_FragColor = IMG_THIS_PIXEL(noise); })");
    }

    void expect_all_there(const fs::path& opened) const {
        Show show = read_show(opened);
        EXPECT_THAT(missing_files(show), testing::IsEmpty());
        const std::vector<Layer>& layers = show.looks[0].layers;
        EXPECT_EQ(contents(layers[0].file), "old/a/clip.mp4");
        EXPECT_EQ(contents(layers[1].file), "old/b/Clip.mp4");
        EXPECT_EQ(layers[2].file, layers[0].file);
        const fs::path shader = layers[3].file;
        EXPECT_EQ(contents(read_shader(shader).imported.at(0).file), "old/art/noise.png");
        EXPECT_TRUE(exists(vertex_file_of(shader)));
        EXPECT_EQ(contents(shader.parent_path() / value_text(layers[3].parameters.at("photo"))), "old/fx/photo.png");
        EXPECT_EQ(contents(items_of(show.settings.cameras[0].observers).at(1)), "old/pose.onnx");
        EXPECT_EQ(contents(show.settings.cameras[0].source), "old/film.avi");
        EXPECT_EQ(contents(show.settings.outputs[0].calibration), "old/rig.toml");
        EXPECT_EQ(contents(show.settings.props_folder + "/hat.prop"), "old/things/hat.prop");
    }

    Scratch scratch;
    Messages messages;
    const std::string file = scratch.write("old/shows/gala.toml", R"(# For the tour.
format = 1
cameras = [{source = "../film.avi", observers = "blobs, ../pose.onnx"}]
outputs = [{calibration = "../rig.toml"}]
model.file = "../net/cfg/tiny.cfg"
props = {names = "hat", folder = "../things"}
[[looks]]
name = "one"
layers = [{content = "video", file = "../a/clip.mp4"}, {content = "video", file = "../b/Clip.mp4"},
          {content = "video", file = "../b/../a/clip.mp4"},
          {content = "shader", file = "../fx/wave.fs", parameters = {photo = "photo.png"}}]
)");
};

TEST_F(Pack, AShowOpensFromAnotherPlaceOnceTheOriginalsHaveGone) {
    const Outcome outcome = run_followspot({"pack", file, scratch.path("packed/")});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    fs::remove_all(scratch.path("old"));
    fs::rename(scratch.path("packed"), scratch.path("tour"));
    expect_all_there(scratch.path("tour/gala.toml"));
    EXPECT_THAT(contents(scratch.path("tour/gala.toml")), testing::StartsWith("# For the tour."));
    for (const char* partner : {"tiny.cfg", "tiny_best.weights", "tiny.names"})
        EXPECT_TRUE(fs::exists(scratch.path("tour/models/tiny/") + partner)) << partner;
    EXPECT_FALSE(fs::exists(scratch.path("tour/props/unused.prop")));
}

TEST_F(Pack, TakesAllOfANumberedSequence) {
    for (const char* name : {"wave_01.png", "wave_02.png", "wave_04.png"}) scratch.write(name, name);
    const std::string show = scratch.write(
        "s.toml", "format = 1\nlooks = [{name = 'a', layers = [{content = 'video', file = 'wave_01.png'}]}]");
    const std::vector<fs::path> files =
        files_of_clip(read_show(pack_show(show, scratch.path("packed"), {})).looks[0].layers[0].file);
    EXPECT_THAT(files, testing::ElementsAre(scratch.path("packed/media/wave_01/wave_01.png"),
                                            scratch.path("packed/media/wave_01/wave_02.png")));
}

TEST_F(Pack, RefusesAFolderInUseAndLeavesNothingWhenItFails) {
    const auto pack_into = [&](const char* folder) {
        return error_from([&] { pack_show(file, scratch.path(folder), messages.notify()); });
    };
    EXPECT_THAT(pack_into("old/a"), HasSubstr("is there already"));
    EXPECT_EQ(contents(scratch.path("old/a/clip.mp4")), "old/a/clip.mp4");
    fs::remove(scratch.path("old/art/noise.png"));
    EXPECT_THAT(pack_into("packed"), HasSubstr("noise.png"));
    for (const char* name : {"old/rig.toml", "old/things/hat.prop"}) fs::remove(scratch.path(name));
    EXPECT_THAT(pack_into("packed"), testing::AllOf(HasSubstr("rig.toml"), HasSubstr("hat.prop")));
    EXPECT_FALSE(fs::exists(scratch.path("packed")));
}

TEST_F(Pack, MissingFilesAreRelinkedTogether) {
    Show show = read_show(file);
    fs::rename(scratch.path("old"), scratch.path("moved"));
    relink(show, search_for(missing_files(show), scratch.path("")));
    expect_all_there(scratch.write("relinked.toml", show_text(show, scratch.path(""))));
}

}  // namespace
}  // namespace followspot::test
