#include <cuda_fp16.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "detect/cpu/cpu_detector.h"
#include "detect/cuda/tuner.h"
#include "media/still.h"
#include "media/video_source.h"
#include "tests/support/files.h"
#include "tests/support/random_graph.h"
#include "tests/support/references.h"
#include "tests/support/ring_check.h"
#include "world/view.h"

namespace followspot::test {
namespace {

constexpr double half_error = 1e-2, float_error = 2e-4;

class Cuda : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string reason = error_from([] { use_cuda_device(0); }); reason != "no error")
            GTEST_SKIP() << reason;
    }

    static MakeDetector in(Precision precision) {
        return [precision](std::shared_ptr<const Model> model) {
            return make_cuda_detector(std::move(model), {.precision = precision});
        };
    }

    static std::shared_ptr<const Model> reference_model(const std::string& file) {
        return std::make_shared<const Model>(load_model({data("models/" + file)}));
    }
};

TEST_F(Cuda, EveryModelMatchesItsReferenceInBothPrecisions) {
    REQUIRE_DATA();
    for (const std::string& file : reference_models()) {
        for (const Precision precision : {Precision::fp16, Precision::fp32}) {
            SCOPED_TRACE(file + (precision == Precision::fp16 ? " in FP16" : " in FP32"));
            expect_reference_detections(file, in(precision));
        }
    }
}

/// What half precision may cost in a network, since some amplify rounding more than others. The CPU measures the
/// effect of rounding the weights; rounding each layer's sums and its output, and the head's output, adds to it.
double half_error_of(const std::string& cfg) {
    Model model = load_model({.file = data("models/cfg-only/" + cfg), .size = 160, .seeded_weights = true});
    const auto last_output = [&] {
        const std::unique_ptr<Detector> cpu = make_cpu_detector(std::make_shared<const Model>(model));
        detect(*cpu, noise_frame({160, 160}, 3), {});
        return cpu->read_output(model.outputs().back());
    };
    const auto round_to_half = [](std::vector<float>& values) {
        for (float& value : values) value = static_cast<float>(__half(value));
    };
    const std::vector<float> exact = last_output();
    for (Node& node : model.graph.nodes) {
        if (auto* conv = std::get_if<op::Conv>(&node.operation)) round_to_half(conv->weights);
    }
    std::vector<float> rounded = last_output();
    round_to_half(rounded);
    const double error = relative_error(rounded, exact);
    testing::Test::RecordProperty(name_for_test(cfg) + "_rounding", text(error));
    return std::max(half_error, 3 * error);
}

TEST_F(Cuda, EveryCfgMatchesOpenCvsImporterInBothPrecisions) {
    REQUIRE_DATA();
    for (const std::string& file : weightless_cfgs()) {
        SCOPED_TRACE(file);
        expect_same_as_opencv_importer(file, in(Precision::fp16), half_error_of(file));
        expect_same_as_opencv_importer(file, in(Precision::fp32), float_error);
    }
}

TEST_F(Cuda, RandomGraphsAgreeWithTheCpuOnColourAndMonoFrames) {
    for (unsigned seed = 0; seed < 24; ++seed) {
        Model random = random_model(seed);
        random.preprocessing = {.resize = static_cast<Resize>(seed % 3), .bgr = seed % 4 == 0};
        finish_import(random);
        const auto model = std::make_shared<const Model>(std::move(random));
        const Frame frame = noise_frame({50 + 7 * static_cast<int>(seed), 61}, seed % 5 == 0 ? 1 : 3);
        const std::unique_ptr<Detector> cpu = make_cpu_detector(model),
                                        gpu = in(seed % 2 == 0 ? Precision::fp16 : Precision::fp32)(model);
        detect(*cpu, frame, {});
        detect(*gpu, frame, {});
        EXPECT_LT(relative_error(gpu->read_output(model->outputs()[0]), cpu->read_output(model->outputs()[0])),
                  seed % 2 == 0 ? 2 * half_error : 5 * float_error)
            << "seed " << seed;
    }
}

TEST_F(Cuda, YuvFramesAndFramesInLentMemoryGiveTheSameAsOthers) {
    Model random = random_model(1);
    finish_import(random);
    const auto model = std::make_shared<const Model>(std::move(random));
    const std::unique_ptr<Detector> gpu = in(Precision::fp32)(model);
    const auto output_for = [&](const Frame& frame) {
        detect(*gpu, frame, {});
        return gpu->read_output(model->outputs()[0]);
    };
    DetailNeed need;
    gpu->prepare_for(need);
    for (const char* format : {"YUY2", "NV12"}) {
        const std::unique_ptr<Source> source = open_video(
            {text("gst:videotestsrc is-live=true pattern=smpte75 ! video/x-raw,width=642,height=482,format=", format)},
            {});
        source->set_need({.needs = {need}});
        std::optional<Frame> frame;
        ASSERT_TRUE(eventually([&] { return (frame = source->next()) && yuv_of(*frame) != nullptr; }));
        const View view{.quarter_turns = format[0] == 'N' ? 1 : 0, .crop = {0.1, 0.2, 0.9, 0.7}};
        const Frame seen = apply_view(view, frame.value()), lent = in_full_detail(seen);
        std::vector<std::uint8_t> copy, read;
        for (int y = 0; y < lent.size.height; ++y) {
            copy.insert(copy.end(), lent.row(y), lent.row(y) + 3L * lent.size.width);
            for (int x = 0; x < lent.size.width; ++x)
                std::ranges::copy(yuv_of(seen)->layout.rgb_at(yuv_of(seen)->bytes.get(), x, y),
                                  std::back_inserter(read));
        }
        EXPECT_LT(relative_error(output_for(seen), output_for(make_frame(lent.size, 3, read))), 1e-3) << format;
        EXPECT_EQ(relative_error(output_for(lent), output_for(make_frame(lent.size, 3, copy))), 0) << format;
    }
}

/// Runs a graph's last convolution with every variant, in two parts, over whatever the run before left.
void expect_every_variant(const Graph& graph) {
    const CudaDevice device = use_cuda_device(0);
    const Stream stream = make_stream(StreamPriority::lowest);
    const Queue queue{.stream = stream.get(), .shared_bytes = static_cast<int>(device.shared_memory_bytes)};
    const TensorId last = static_cast<TensorId>(graph.nodes.size()) - 1;
    std::vector<TensorId> all(graph.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    SharedParts shared;
    const DeviceNetwork network(graph, all, queue, shared);
    network.clear(stream.get());
    std::vector<std::uint16_t> noise(graph.shape(0).pixels() * chunk);
    for (std::size_t i = 0; i < noise.size(); ++i)
        noise[i] = static_cast<std::uint16_t>(0x3800 + i * 2654435761U % 2039);  // Halves from 0.5 to 2.
    check(cudaMemcpyAsync(network.tensor(0).data, noise.data(), 2 * noise.size(), cudaMemcpyHostToDevice, stream.get()),
          "testing");
    const std::vector<float> expected = evaluate_plainly(graph, network.download(0, stream.get())).back();
    for (TensorId step = 1; step < last; ++step) network.launch_step(queue, step, network.args(step).pixels, {});

    const LayerArgs& layer = network.args(last);
    for (const ConvChoice choice : possible_choices(layer, device, kernel_features(stream.get()))) {
        check(cudaMemsetAsync(layer.out.data, 0x55, 2UL * layer.pixels.end * layer.out.pitch, stream.get()), "testing");
        network.launch_step(queue, last, {0, layer.pixels.end / 3}, choice);
        network.launch_step(queue, last, {layer.pixels.end / 3, layer.pixels.end}, choice);
        EXPECT_LT(relative_error(network.download(last, stream.get()), expected), 2e-3)
            << network.describe(last) << ": " << describe(choice);
    }
}

TEST_F(Cuda, EveryVariantOfTheConvolutionMatchesPlainLoops) {
    struct Case {
        int channels, filters;
        Window window;
    };
    for (const Case& layer : {Case{128, 128, {3, 1, 1, 1}},
                              {24, 255, {1}},
                              {51, 51, {3, 1, 1, 1}},
                              {8, 16, {6, 2, 2, 2}},
                              {192, 40, {3, 2, 0, 1}},
                              {32, 32, {3, 1, 1, 1}},
                              {28, 72, {3, 2, 1, 1}},
                              {64, 72, {3, 1, 1, 1}},
                              {320, 64, {3, 1, 1, 1}},
                              {128, 128, {1}},
                              {256, 72, {1}},
                              {384, 255, {1}},
                              {512, 40, {1}},
                              {640, 72, {1}},
                              {768, 72, {1}},
                              {1024, 136, {1}}}) {
        Graph graph;
        graph.add(op::Input{{3, 23, 19}}, {});
        std::vector inputs{add_random_conv(graph, {0}, {{3, 1, 1, 1}, layer.channels})};
        if (layer.channels == layer.filters) inputs.push_back(inputs[0]);
        add_random_conv(graph, inputs, {layer.window, layer.filters, 1, {Activation::Kind::silu}});
        expect_every_variant(graph);
    }
    for (const int channels : {32, 64, 128, 256, 512}) {
        Graph graph;
        graph.add(op::Input{{3, 46, 38}}, {});
        add_random_conv(graph, {add_random_conv(graph, {0}, {{3, 1, 1, 1}, channels})},
                        {{3, 2, 1, 1}, 72, 1, {Activation::Kind::silu}});
        expect_every_variant(graph);
    }
    for (const Case& layer : {Case{3, 40, {3, 1, 1, 1}}, {3, 8, {3, 2, 1, 1}}, {1, 16, {3, 2, 0, 1}}}) {
        Graph graph;
        graph.add(op::Input{{layer.channels, 37, 29}}, {});
        add_random_conv(graph, {0}, {layer.window, layer.filters, 1, {Activation::Kind::silu}});
        expect_every_variant(graph);
    }
}

TEST_F(Cuda, SlicesGiveTheSameAsTheWholeWhileTheNextFrameArrives) {
    REQUIRE_DATA();
    const auto model = std::make_shared<const Model>(
        load_model({.file = data("models/cfg-only/yolov3-tiny.cfg"), .size = 4096, .seeded_weights = true}));
    const std::unique_ptr<Detector> detector = in(Precision::fp16)(model);
    const Frame frame = noise_frame({640, 480}, 3), next = noise_frame({320, 200}, 1);
    detect(*detector, frame, {});
    const std::vector<float> whole = detector->read_output(model->outputs()[0]);
    detect(*detector, next, {});

    detector->stage(frame, {});
    ASSERT_GT(detector->costs().slices.size(), 2U);
    for (std::size_t slice = 0; slice < detector->costs().slices.size(); ++slice) {
        detector->launch(slice, 1);
        if (detector->can_stage()) detector->stage(next, {});
        while (!detector->finished()) {
        }
    }
    EXPECT_EQ(relative_error(detector->read_output(model->outputs()[0]), whole), 0);
}

TEST_F(Cuda, DetectorsOfOneModelShareItsWeightsAndOutliveEachOther) {
    REQUIRE_DATA();
    const auto model = std::make_shared<const Model>(
        load_model({.file = data("models/cfg-only/yolov2.cfg"), .size = 160, .seeded_weights = true}));
    const CudaOptions options;
    std::unique_ptr<Detector> first = make_cuda_detector(model, options);
    const Frame frame = noise_frame({160, 160}, 3);
    detect(*first, frame, {});
    const std::vector<float> expected = first->read_output(model->outputs()[0]);
    const std::size_t with_one = used_device_bytes();
    const std::unique_ptr<Detector> second = make_cuda_detector(model, options);
    constexpr std::size_t weight_bytes = 100'000'000;
    EXPECT_LT(used_device_bytes(), with_one + weight_bytes / 2);
    first.reset();
    detect(*second, frame, {});
    EXPECT_EQ(relative_error(second->read_output(model->outputs()[0]), expected), 0);
}

TEST_F(Cuda, AnOverflowIsFlaggedAndKeepsTheBest) {
    REQUIRE_DATA();
    const auto model = reference_model("yolo11n_320.onnx");
    const Frame frame = read_image(data("images/dog.jpg"));
    const std::unique_ptr<Detector> cpu = make_cpu_detector(model), gpu = in(Precision::fp32)(model);
    const DetectOptions everything{.threshold = 0, .iou = 1, .max_count = max_detections};
    const DetectionBlock &expected = detect(*cpu, frame, everything), &found = detect(*gpu, frame, everything);
    EXPECT_NE(found.overflow, 0U);
    ASSERT_EQ(found.count, expected.count);
    for (std::size_t i = 0; i < found.count; ++i)
        EXPECT_NEAR(found.items[i].score / expected.items[i].score, 1, 0.01) << i;
    EXPECT_EQ(detect(*gpu, frame, {}).overflow, 0U);
    EXPECT_EQ(detect(*gpu, frame, {.threshold = 1}).count, 0U);
}

TEST_F(Cuda, MasksAgreeWithTheCpuCellByCell) {
    REQUIRE_DATA();
    const auto model = reference_model("yolov8n-seg_320.onnx");
    const Frame frame = read_image(data("images/dog.jpg"));
    const std::unique_ptr<Detector> cpu = make_cpu_detector(model);
    const std::unique_ptr<CudaDetector> gpu = make_cuda_detector(model, {.precision = Precision::fp32});
    const DetectionBlock& expected = detect(*cpu, frame, {});
    detect(*gpu, frame, {});
    const auto found = std::make_unique<DetectionBlock>();
    gpu->download_result(*found);
    ASSERT_EQ(found->count, expected.count);
    for (std::size_t i = 0; i < found->count; ++i) {
        EXPECT_TRUE(std::ranges::equal(found->masks[i], expected.masks[i], [](int a, int b) {
            return std::abs(a - b) <= 3;
        })) << i;
        EXPECT_TRUE(std::ranges::equal(gpu->result().masks[i], found->masks[i])) << "the copy for tracking of " << i;
    }
}

TEST_F(Cuda, ADamagedTuningCacheIsRebuilt) {
    const Scratch scratch;
    Model random = random_model(1);
    finish_import(random);
    const auto model = std::make_shared<const Model>(std::move(random));
    int turns = 0;
    const auto turns_to_load = [&] {
        turns = 0;
        make_cuda_detector(
            model, {.cache_folder = scratch.path("cache"), .turn = [&](Duration, const std::function<void()>& work) {
                        ++turns;
                        work();
                    }});
        return turns;
    };
    const int cold = turns_to_load(), warm = turns_to_load();
    EXPECT_LT(warm, cold);
    const std::filesystem::path file = std::filesystem::directory_iterator(scratch.path("cache"))->path();
    std::string damaged = contents(file);
    std::ranges::replace(damaged, 'm', '9');
    write_file(file, damaged);
    // How many variants are tried again in place depends on their times.
    EXPECT_GT(turns_to_load(), (warm + cold) / 2);
    EXPECT_EQ(turns_to_load(), warm);
}

TEST_F(Cuda, InteropSlotsNeverTearOrGoBack) {
    const DeviceMemory device = allocate_device(sizeof(DetectionBlock));
    expect_whole_slots_in_order(
        [&](const DetectionBlock& block) {
            check(cudaMemcpy(device.get(), &block, sizeof block, cudaMemcpyHostToDevice), "testing");
            synchronise(nullptr);
            return static_cast<const DetectionBlock*>(device.get());
        },
        true);
}

}  // namespace
}  // namespace followspot::test
