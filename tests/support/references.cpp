#include "tests/support/references.h"

#include <nlohmann/json.hpp>
#include <numeric>
#include <opencv2/dnn/dnn.hpp>
#include <random>

#include "core/text.h"
#include "detect/model/darknet.h"
#include "media/still.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

constexpr double pixel_tolerance = 1.5, score_tolerance = 0.02, area_tolerance = 0.05;

double box_distance(const Box& box, const std::vector<float>& other) {
    return std::max({std::abs(box.x0 - other[0]), std::abs(box.y0 - other[1]), std::abs(box.x1 - other[2]),
                     std::abs(box.y1 - other[3])});
}

void expect_details(const DetectionBlock& block, std::size_t index, const nlohmann::json& expected) {
    const Detection& found = block.items[index];
    EXPECT_NEAR(found.score, expected["score"].get<double>(), score_tolerance);
    ASSERT_EQ(block.has_masks != 0, expected.contains("mask_pixels"));
    if (block.has_masks != 0) {
        EXPECT_NEAR(found.mask_share * found.box.area() / expected["mask_pixels"].get<double>(), 1, area_tolerance);
    }
    const auto keypoints = expected.value("keypoints", std::vector<std::array<float, 3>>());
    ASSERT_EQ(block.keypoint_count, keypoints.size());
    for (std::size_t i = 0; i < keypoints.size(); ++i) {
        EXPECT_NEAR(block.keypoints[index][i].x, keypoints[i][0], pixel_tolerance);
        EXPECT_NEAR(block.keypoints[index][i].y, keypoints[i][1], pixel_tolerance);
        EXPECT_NEAR(block.keypoints[index][i].confidence, keypoints[i][2], score_tolerance);
    }
}

void expect_image(const DetectionBlock& block, const Model& model, const nlohmann::json& references) {
    // What lies within the tolerance of the threshold may fall on either side of it.
    const double certain = DetectOptions().threshold + score_tolerance;
    std::vector<bool> matched(block.count);
    for (const nlohmann::json& expected : references) {
        SCOPED_TRACE(expected.dump());
        const auto found = std::ranges::find_if(block.detections(), [&](const Detection& detection) {
            return detection.class_id == expected["class"] &&
                   box_distance(detection.box, expected["box"]) <= pixel_tolerance;
        });
        if (found == block.detections().end()) {
            EXPECT_LT(expected["score"], certain) << "not found";
            continue;
        }
        matched[found - block.detections().begin()] = true;
        EXPECT_EQ(model.names[found->class_id], expected["name"].get<std::string>());
        expect_details(block, found - block.detections().begin(), expected);
    }
    for (std::size_t i = 0; i < matched.size(); ++i)
        EXPECT_TRUE(matched[i] || block.items[i].score < certain)
            << "an extra " << model.names[block.items[i].class_id];
}

/// The layer that feeds one of OpenCV's region layers, through the permutation in between.
std::string layer_before_head(cv::dnn::Net& net, const std::string& head) {
    const std::string permutation = net.getLayerInputs(net.getLayerId(head))[0]->name;
    return net.getLayerInputs(net.getLayerId(permutation))[0]->name;
}

}  // namespace

std::vector<std::string> reference_models() {
    return {"yolo-fastest-1.1.cfg", "yolo-fastest-1.1-xl.cfg", "yolox_nano.onnx",       "yolov5n_640_fp16.onnx",
            "yolov8n-seg_320.onnx", "yolo11n_320.onnx",        "yolo11n-pose_640.onnx", "yolo26n_640.onnx"};
}

std::vector<std::string> weightless_cfgs() {
    return {"yolov2.cfg", "yolov2-tiny.cfg", "yolov3.cfg",     "yolov3-tiny.cfg",
            "yolov4.cfg", "yolov4-tiny.cfg", "yolov7-tiny.cfg"};
}

void expect_reference_detections(const std::string& model_file, const MakeDetector& make) {
    const auto model = std::make_shared<const Model>(load_model({data("models/" + model_file)}));
    const std::unique_ptr<Detector> detector = make(model);
    const std::string lines =
        contents(data("expected/" + std::filesystem::path(model_file).stem().string() + ".jsonl"));
    ASSERT_FALSE(lines.empty());
    for (const Line& line : lines_of(lines)) {
        const nlohmann::json expected = nlohmann::json::parse(line.text);
        SCOPED_TRACE(expected["image"]);
        expect_image(detect(*detector, read_image(data("images/" + expected["image"].get<std::string>())), {}), *model,
                     expected["detections"]);
    }
}

void expect_same_as_opencv_importer(const std::string& cfg_file, const MakeDetector& make, double tolerance) {
    constexpr int side = 160;
    std::string cfg = contents(data("models/cfg-only/" + cfg_file));
    DarknetNetwork network(cfg, side);
    const std::string weights = network.seeded_weights();
    const auto model = std::make_shared<const Model>(std::move(network).with_weights(weights));
    const std::unique_ptr<Detector> detector = make(model);
    const Frame frame = noise_frame({side, side}, 3);
    const DetectionBlock& found = detect(*detector, frame, {.threshold = 1e-9F, .iou = 1, .max_count = 20});

    for (std::size_t at = 0; (at = cfg.find("\nthresh", at)) != std::string::npos;) cfg.insert(++at, "#");
    for (const std::string head : {"[yolo]", "[region]"}) {
        for (std::size_t at = 0; (at = cfg.find(head, at)) != std::string::npos;)
            cfg.insert(at += head.size(), "\nthresh=0");
    }
    cv::dnn::Net net = cv::dnn::readNetFromDarknet(cfg.data(), cfg.size(), weights.data(), weights.size());
    const std::vector<std::string> heads = net.getUnconnectedOutLayersNames();
    std::vector<std::string> wanted = heads;
    for (const std::string& head : heads) wanted.push_back(layer_before_head(net, head));
    net.setInput(
        cv::dnn::blobFromImage(cv::Mat(side, side, CV_8UC3, const_cast<std::uint8_t*>(frame.pixels.get())), 1.0 / 255));
    std::vector<cv::Mat> maps;
    net.forward(maps, wanted);

    const std::vector<TensorId> outputs = model->outputs();
    ASSERT_EQ(outputs.size(), heads.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const cv::Mat& raw = maps[heads.size() + i];
        const double error = relative_error(detector->read_output(outputs[i]), {raw.ptr<float>(), raw.total()});
        EXPECT_LT(error, tolerance) << heads[i];
        testing::Test::RecordProperty(name_for_test(text(cfg_file, " ", heads[i], " within ", tolerance)), text(error));
    }

    // OpenCV lists a cell's anchors together, as rows of centre, size, objectness and scores.
    ASSERT_GT(found.count, 0U);
    for (const Detection& detection : found.detections()) {
        int cell = detection.cell;
        auto level = model->levels.begin();
        for (; cell >= level->grid.width * level->grid.height; ++level) cell -= level->grid.width * level->grid.height;
        const cv::Mat& rows = maps[std::ranges::find(outputs, level->box.tensor) - outputs.begin()];
        const auto* row = rows.ptr<float>(cell * (rows.rows / (level->grid.width * level->grid.height)) +
                                          level->box.channel / rows.cols);
        const Box box = model->fit(frame.size)
                            .image_box(box_around({row[0] * side, row[1] * side}, {row[2] * side, row[3] * side}));
        EXPECT_LT(box_distance(detection.box, {box.x0, box.y0, box.x1, box.y1}), pixel_tolerance);
        EXPECT_NEAR(detection.score / row[5 + detection.class_id], 1, score_tolerance);
    }
}

double relative_error(std::span<const float> values, std::span<const float> reference) {
    if (values.size() != reference.size()) return INFINITY;
    const double mean =
        std::accumulate(reference.begin(), reference.end(), 0.0) / static_cast<double>(reference.size());
    double difference = 0, norm = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        difference += std::pow(values[i] - reference[i], 2);
        norm += std::pow(reference[i] - mean, 2);
    }
    return std::sqrt(difference / norm);
}

Frame noise_frame(Size size, int channels) {
    std::minstd_rand random;
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height * channels);
    std::ranges::generate(pixels, [&] { return static_cast<std::uint8_t>(random() >> 8); });
    return make_frame(size, channels, std::move(pixels));
}

std::string name_for_test(std::string file) {
    std::ranges::replace_if(file, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return file;
}

}  // namespace followspot::test
