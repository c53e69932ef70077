#pragma once

// Detection with no network, on the CPU. Each detector finds the one class 0.

#include <functional>

#include "detect/model/detector.h"
#include "world/calibration.h"
#include "world/projections.h"

namespace followspot {

/// Finds what is brighter than `level`, from 0 to 1: markers and reflective props under an infrared camera.
std::unique_ptr<Detector> make_blob_detector(double level);

/// Finds what differs from the floor as it first was, for a camera that looks down. It follows daylight, never
/// learns an object that stands still, and allows for the light that `projections` says was on the floor.
std::unique_ptr<Detector> make_floor_detector(const std::optional<Calibration>& calibration,
                                              std::shared_ptr<ProjectionHistory> projections);

/// Takes the score from a network's detections that are only our own light on the bare floor, which would otherwise
/// keep themselves alive.
std::function<void(const Frame&, std::span<Detection>)> make_ghost_filter(
    const Calibration& calibration, std::shared_ptr<ProjectionHistory> projections);

}  // namespace followspot
