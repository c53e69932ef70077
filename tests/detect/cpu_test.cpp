#include <gtest/gtest.h>

#include "detect/cpu/cpu_detector.h"
#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/random_graph.h"
#include "tests/support/references.h"

namespace followspot::test {
namespace {

std::string by_file(const testing::TestParamInfo<std::string>& info) {
    return name_for_test(info.param);
}

class CpuModel : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, CpuModel, testing::ValuesIn(reference_models()), by_file);

TEST_P(CpuModel, MatchesItsReference) {
    REQUIRE_DATA();
    expect_reference_detections(GetParam(), make_cpu_detector);
}

class CpuCfg : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, CpuCfg, testing::ValuesIn(weightless_cfgs()), by_file);

TEST_P(CpuCfg, MatchesOpenCvsImporter) {
    REQUIRE_DATA();
    expect_same_as_opencv_importer(GetParam(), make_cpu_detector, 1e-4);
}

TEST(Cpu, RandomGraphsMatchPlainLoopsAfterSimplification) {
    for (unsigned seed = 0; seed < 24; ++seed) {
        Model model = random_model(seed);
        const Frame frame = noise_frame({model.input().width, model.input().height}, 3);
        std::vector<float> input(model.input().elements());
        for (std::size_t i = 0; i < input.size(); ++i)
            input[i % 3 * model.input().pixels() + i / 3] = frame.pixels.get()[i] / 255.0F;
        const std::vector<float> expected = evaluate_plainly(model.graph, input).back();

        finish_import(model);
        const TensorId output = model.outputs()[0];
        const std::unique_ptr<Detector> detector = make_cpu_detector(std::make_shared<const Model>(std::move(model)));
        detect(*detector, frame, {});
        EXPECT_LT(relative_error(detector->read_output(output), expected), 1e-4) << "seed " << seed;
    }
}

TEST(Cpu, AnOverflowIsFlaggedAndKeepsTheBest) {
    REQUIRE_DATA();
    const std::unique_ptr<Detector> detector =
        make_cpu_detector(std::make_shared<const Model>(load_model({data("models/yolo-fastest-1.1.cfg")})));
    const Frame frame = read_image(data("images/dog.jpg"));
    const DetectionBlock& block = detect(*detector, frame, {});
    const std::vector<Detection> best(block.detections().begin(), block.detections().end());
    EXPECT_EQ(block.overflow, 0U);
    detect(*detector, frame, {.threshold = 0});
    EXPECT_NE(block.overflow, 0U);
    for (std::size_t i = 0; i < best.size(); ++i) EXPECT_EQ(block.items[i].score, best[i].score);
}

}  // namespace
}  // namespace followspot::test
