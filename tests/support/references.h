#pragma once

// Checks of a back end against independent references.

#include <functional>

#include "detect/model/detector.h"
#include "detect/model/model.h"

namespace followspot::test {

using MakeDetector = std::function<std::unique_ptr<Detector>(std::shared_ptr<const Model>)>;

/// The files under `models/` that have a file under `expected/`.
std::vector<std::string> reference_models();

/// The files under `models/cfg-only/`.
std::vector<std::string> weightless_cfgs();

/// Boxes and keypoints within 1.5 px, scores within 0.02, mask areas within 5%.
void expect_reference_detections(const std::string& model_file, const MakeDetector& make);

/// Compares the head's raw maps, and the decoded boxes, with those of OpenCV's own Darknet importer on seeded weights.
void expect_same_as_opencv_importer(const std::string& cfg_file, const MakeDetector& make, double tolerance);

/// The norm of the difference over that of the reference about its mean, so that a large bias hides nothing.
double relative_error(std::span<const float> values, std::span<const float> reference);

Frame noise_frame(Size size, int channels);

/// A test's name from a file's.
std::string name_for_test(std::string file);

}  // namespace followspot::test
