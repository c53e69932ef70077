#include "detect/model/darknet.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view net = "[net]\nwidth=64\nheight=32\nchannels=3\n";
constexpr std::string_view layers =
    "[convolutional]\nbatch_normalize=1\nfilters=8\nsize=3\nstride=2\npad=1\nactivation=leaky\n"
    "[convolutional]\nfilters=7\nsize=1\nactivation=linear\n"
    "[yolo]\nmask=1\nanchors=4,5,10,12\nclasses=2\nnum=2\n";

class Darknet : public testing::Test {
protected:
    static std::string fingerprint(const Model& model) {
        std::string print = text(model.levels[0].grid.anchor_height, model.format.classes);
        for (const Node& node : model.graph.nodes) {
            print += text(" ", node.shape.elements());
            if (const auto* conv = std::get_if<op::Conv>(&node.operation))
                print += text(" ", conv->weights.back(), " ", conv->bias[0], " ", conv->activation.slope);
        }
        return print;
    }

    Model load(const std::string& cfg_text, const std::string& weight_bytes) const {
        scratch.write("obj.weights", weight_bytes);
        return load_model({scratch.write("obj.cfg", cfg_text)});
    }

    Scratch scratch;
    std::string cfg = text(net, layers);
    std::string weights = DarknetNetwork(cfg, 0).seeded_weights();
};

TEST_F(Darknet, ACfgAsPeopleSaveItLoadsLikeACleanOne) {
    const std::string clean = fingerprint(load(cfg, weights));
    for (const std::string line_end : {"\r\n", "\r", "  # why\n\n", "\t; note\r\n"}) {
        std::string saved = "\xEF\xBB\xBF# Trained last week\n";
        for (const char letter : text(net, "batch=64\npolicy=steps\nscales=.1,.1\n", layers, "jitter=.3\n")) {
            saved += letter == '\n'                   ? line_end
                     : letter == '=' || letter == ',' ? text("  ", letter, " ")
                                                      : text(static_cast<char>(std::toupper(letter)));
        }
        EXPECT_EQ(fingerprint(load(saved, weights)), clean);
    }
}

TEST_F(Darknet, EitherWeightsHeaderLoads) {
    std::string old = weights;
    old[4] = 1;
    old.erase(16, 4);
    EXPECT_EQ(fingerprint(load(cfg, old)), fingerprint(load(cfg, weights)));
}

TEST_F(Darknet, LetterBoxKeepsTheAspect) {
    EXPECT_EQ(load(cfg, weights).fit({100, 100}).width, 64);
    const Fit fit = load(text(net, "letter_box=1\n", layers), weights).fit({100, 100});
    EXPECT_EQ((std::array{fit.x, fit.y, fit.width, fit.height}), (std::array{16, 0, 32, 32}));
}

TEST_F(Darknet, FindsThePartnersWhereTrainingLeavesThem) {
    const std::string cfg_file = scratch.write("cfg/obj.cfg", cfg),
                      weights_file = scratch.write("backup/obj_best.weights", weights);
    EXPECT_THAT(load_model({cfg_file}).names, ElementsAre("0", "1"));
    scratch.write("data/obj.names", "\xEF\xBB\xBFred ball\r\nboard\r\n\r\n");
    EXPECT_THAT(load_model({weights_file}).names, ElementsAre("red ball", "board"));
    const ModelSource far{scratch.write("a/b/c/other.cfg", cfg), weights_file, scratch.write("one.txt", "ball")};
    EXPECT_THAT(load_model(far).names, ElementsAre("ball", "1"));

    const auto with_names = [&](const char* file, const char* content) {
        ModelSource named = far;
        named.names = scratch.write(file, content);
        return load_model(named).names;
    };
    EXPECT_THAT(with_names("a.txt", "# Ours\nball\n\nboard\n"), ElementsAre("ball", "board"));
    EXPECT_THAT(with_names("a.txt", "\nboard\n"), ElementsAre("0", "board"));
    EXPECT_THAT(with_names("data.yaml", "path: x\nnames:\n  1: board\n  0: ball\n"), ElementsAre("ball", "board"));
    EXPECT_THAT(with_names("data.yaml", "nc: 2\nnames: [ball, board]\n"), ElementsAre("ball", "board"));
    EXPECT_THAT(error_from([&] { with_names("a.txt", "classes\nball\nboard\n"); }),
                testing::HasSubstr("3 names, and the model has 2"));
}

TEST_F(Darknet, BadWeightsGetOneLineWithTheFileAndTheCause) {
    EXPECT_THAT(error_from([&] { load_model({scratch.write("alone.cfg", cfg)}); }),
                HasSubstr("alone.weights is missing"));
    std::string diverged = weights;
    diverged.replace(diverged.size() - 4, 4, "\xFF\xFF\xFF\x7F");
    const std::vector<std::pair<std::string, std::string>> cases{
        {weights.substr(0, 100), "cut short"},
        {weights.substr(0, weights.size() - 4), "cut short"},
        {weights + "12345678", "another cfg"},
        {"", "empty"},
        {diverged, "not numbers"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}};
    for (const auto& entry : cases)
        EXPECT_THAT(error_from([&] { load(cfg, entry.first); }),
                    AllOf(HasSubstr("obj.weights: "), HasSubstr(entry.second), Not(HasSubstr("\n"))));
}

TEST_F(Darknet, ABadLayerIsNamedWithItsLineBeforeAnythingIsAllocated) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[lstm]\n", "'[lstm]': this kind of layer is not supported"},
        {"[convolutional]\nfilters=99999999\n", "past the limits"},
        {"[convolutional]\nfilters=many\n", "filters holds 'many'"},
        {"[convolutional]\nstride=0\n", "must be positive"},
        {"[convolutional]\nactivation=wobble\n", "'wobble'"},
        {"[convolutional]\nxnor=1\n", "xnor"},
        {"[route]\nlayers=-3\n", "not an earlier layer"},
        {"[yolo]\nclasses=2\nanchors=1,1\n", "need filters=7"},
        {"just words\n", "expected a [section]"}};
    for (const auto& entry : cases)
        EXPECT_THAT(error_from([&] { load(text(net, entry.first, layers), weights); }),
                    AllOf(HasSubstr("obj.cfg: line 5"), HasSubstr(entry.second)));
}

}  // namespace
}  // namespace followspot::test
