#pragma once

#include <map>
#include <opencv2/dnn/dnn.hpp>

#include "detect/model/model.h"

namespace followspot {

/// A model's graph as OpenCV layers. They are built from our graph, since OpenCV 4.6 imports no current export.
class OpenCvNetwork {
public:
    /// The model's weights are used in place, so it must outlive the network.
    explicit OpenCvNetwork(const Model& model);

    /// Takes [1, channels, height, width], and gives the model's outputs, which live until the next call.
    std::map<TensorId, cv::Mat> run(const cv::Mat& input);

private:
    cv::dnn::Net net_;
    std::vector<TensorId> outputs_;
    std::vector<std::string> output_names_;
};

}  // namespace followspot
