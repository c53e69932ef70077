#include "detect/model/onnx.h"

#include <gmock/gmock.h>

#include "detect/cpu/cpu_detector.h"
#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"
#include "tests/support/references.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<float> numbers_from(Model model) {
    const std::unique_ptr<Detector> detector = make_cpu_detector(std::make_shared<const Model>(std::move(model)));
    std::vector<float> numbers;
    for (const Detection& found : detect(*detector, noise_frame({48, 32}, 3), {.iou = 1}).detections())
        numbers.insert(numbers.end(), {found.box.x0, found.box.y1, found.score});
    return numbers;
}

std::vector<float> numbers_from(const TinyExport& how) {
    return numbers_from(import_onnx(tiny_onnx(how), 0));
}

TEST(Onnx, WeightsAreReadFromBesideTheModelAndFromNowhereElse) {
    const Scratch scratch;
    std::string weights;
    const auto load = [&](const std::string& location) {
        weights.clear();
        return load_model({scratch.write("model/m.onnx", tiny_onnx({.weights_file = location, .weights = &weights}))});
    };
    EXPECT_THAT(error_from([&] { load("m.data"); }), HasSubstr("'m.data', which is missing"));
    scratch.write("model/m.data", weights);
    const Model whole = load_model({scratch.write("whole.onnx", tiny_onnx({}))});
    EXPECT_EQ(numbers_from(load("m.data")), numbers_from(whole));
    scratch.write("model/cut.data", weights.substr(1));
    EXPECT_THAT(error_from([&] { load("cut.data"); }), HasSubstr("cut short"));
    const std::string outside = scratch.write("model.data", weights);
    std::filesystem::create_symlink(outside, scratch.path("model/link"));
    for (const std::string& location : {outside, std::string("../model.data"), std::string("link")})
        EXPECT_THAT(error_from([&] { load(location); }), HasSubstr("outside the model's own folder")) << location;
}

TEST(Onnx, AttentionKeepsItsAreas) {
    for (const int areas : {1, 4}) {
        std::vector<int> found;
        for (const Model model = import_onnx(tiny_onnx({.attention_areas = areas}), 0);
             const Node& node : model.graph.nodes) {
            if (const auto* attention = std::get_if<op::Attention>(&node.operation)) found.push_back(attention->areas);
        }
        EXPECT_THAT(found, ElementsAre(areas));
    }
    EXPECT_NE(numbers_from(TinyExport{.attention_areas = 1}), numbers_from(TinyExport{.attention_areas = 4}));
}

TEST(Onnx, EveryFormOfAnExportGivesTheSameDetections) {
    const std::vector<float> plain = numbers_from(TinyExport());
    ASSERT_GT(plain.size(), 30U);
    for (const TinyExport& how :
         {TinyExport{.opset = 11}, {.opset = 22}, {.dynamic = true}, {.half = true}, {.shuffled = true}})
        EXPECT_THAT(numbers_from(how), testing::Pointwise(testing::FloatNear(1e-4), plain));
}

TEST(Onnx, TakesItsGeometryFromTheFile) {
    const Model model = import_onnx(tiny_onnx({.stride = 8.25F}), 0);
    EXPECT_NEAR(model.levels[0].grid.stride_x, 8.25, 1e-4);
    EXPECT_NEAR(model.origins.back().sides[2], 5.5 * 8.25, 1e-3);
}

TEST(Onnx, ReadsNamesFromTheMetadataAndLetsSettingsOverride) {
    EXPECT_THAT(import_onnx(tiny_onnx({}), 0).names, ElementsAre("ball", "dancer's hat", "board"));
    EXPECT_THAT(import_onnx(tiny_onnx({.names = "['a', 'b']"}), 0).names, ElementsAre("a", "b", "2"));
    EXPECT_THAT(import_onnx(tiny_onnx({.names = "{{{"}), 0).names, ElementsAre("0", "1", "2"));
    const Scratch scratch;
    const Model model = load_model({.file = scratch.write("TINY.ONNX", tiny_onnx({})),
                                    .names = scratch.write("own.txt", "x\n"),
                                    .resize = Resize::stretch,
                                    .bgr = true});
    EXPECT_EQ(model.names[0], "x");
    EXPECT_TRUE(model.preprocessing.resize == Resize::stretch && model.preprocessing.bgr);
}

TEST(Onnx, WhatCannotRunIsRefusedWithTheCauseAndTheWayOut) {
    const Scratch scratch;
    const auto refusal = [&](const std::string& name, const std::string& bytes) {
        return error_from([&] { load_model({scratch.write(name, bytes)}); });
    };
    const auto says = [](const char* cause, const char* way_out) {
        return AllOf(HasSubstr("best."), HasSubstr(cause), HasSubstr(way_out), Not(HasSubstr("\n")));
    };
    EXPECT_THAT(refusal("best.pt", "PK\3\4 and so on"), says("PyTorch", "yolo export model=best.pt format=onnx"));
    EXPECT_THAT(refusal("best.onnx", tiny_onnx({.classifier = true})), says("classifier", "yolo export"));
    EXPECT_THAT(refusal("best.onnx", tiny_onnx({.activation = "Wobble"})),
                says("operator 'Wobble' in layer '/model/Wobble'", "yolo export"));
    EXPECT_THAT(refusal("best.onnx", tiny_onnx({.activation = "DequantizeLinear"})), says("quantised", "FP32 or FP16"));
    EXPECT_THAT(refusal("best.onnx", tiny_onnx({}).substr(0, 3000)), says("cut short", "export it again"));
    EXPECT_THAT(refusal("best.onnx", "version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
                says("Git LFS", "git lfs pull"));
    EXPECT_THAT(refusal("best.onnx", "\n<!DOCTYPE html>"), says("web page", "raw file"));
    EXPECT_THAT(error_from([] { import_onnx(tiny_onnx({}), 640); }), HasSubstr("fixed at 48x32"));
}

TEST(Onnx, RefusesARealQuantisedModel) {
    REQUIRE_DATA();
    EXPECT_THAT(error_from([] { load_model({data("models/yolo11n_320_int8.onnx")}); }), HasSubstr("quantised"));
}

}  // namespace
}  // namespace followspot::test
