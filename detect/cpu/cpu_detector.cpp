#include "detect/cpu/cpu_detector.h"

#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "detect/cpu/decode.h"
#include "detect/cpu/host_detector.h"
#include "detect/cpu/opencv_network.h"

namespace followspot {
namespace {

cv::Mat network_input(const Model& model, const Frame& frame, const Fit& fit) {
    const cv::Mat image = image_of(frame);
    cv::Mat canvas(model.input().height, model.input().width, image.type(),
                   cv::Scalar::all(model.preprocessing.padding));
    cv::resize(image, canvas(cv::Rect(fit.x, fit.y, fit.width, fit.height)), {fit.width, fit.height}, 0, 0,
               cv::INTER_LINEAR);
    if (frame.channels != model.input().channels)
        cv::cvtColor(canvas, canvas, frame.channels == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_RGB2GRAY);
    return cv::dnn::blobFromImage(canvas, model.preprocessing.scale, {}, {}, model.preprocessing.bgr);
}

class CpuDetector final : public HostDetector {
public:
    explicit CpuDetector(std::shared_ptr<const Model> model) : model_(std::move(model)), network_(*model_) {}

    std::vector<float> read_output(TensorId tensor) override {
        const cv::Mat& map = outputs_.at(tensor);
        return {map.ptr<float>(), map.ptr<float>() + map.total()};
    }

private:
    void find(const Frame& frame, const DetectOptions& options, DetectionBlock& result) override {
        const Fit fit = model_->fit(frame.size);
        try {
            outputs_ = network_.run(network_input(*model_, frame, fit));
        } catch (const cv::Exception& error) {
            fail(model_->name, ": OpenCV cannot run it: ", error.err);
        }
        const auto view = [&](const Field& field) {
            const auto pixels = static_cast<int>(model_->graph.shape(field.tensor).pixels());
            return FieldView<float>{outputs_.at(field.tensor).ptr<float>() + field.channel * pixels, 1, pixels};
        };
        decode_detections(model_->format, model_->level_views<float>(view, model_->origins.data()),
                          model_->prototype_view<float>(view), fit, options, result);
    }

    std::shared_ptr<const Model> model_;
    OpenCvNetwork network_;
    std::map<TensorId, cv::Mat> outputs_;
};

}  // namespace

std::unique_ptr<Detector> make_cpu_detector(std::shared_ptr<const Model> model) {
    return std::make_unique<CpuDetector>(std::move(model));
}

void leave_a_core_for_drawing() {
    cv::setNumThreads(std::max(1, cv::getNumberOfCPUs() - 1));
}

}  // namespace followspot
