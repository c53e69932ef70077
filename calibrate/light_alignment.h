#pragma once

#include <Eigen/Core>

#include "calibrate/floor_view.h"

namespace followspot {

/// The pictures that were sent to the projector around one camera frame, and what the camera saw of them.
class LitFrame {
public:
    /// `sent` has at least two.
    LitFrame(FloorView view, std::vector<ProjectionHistory::Sent> sent, Duration readout);

    struct Light {
        Eigen::Vector3f colour = Eigen::Vector3f::Zero();
        Eigen::Matrix3f slopes = Eigen::Matrix3f::Zero();  ///< Of that, by the three parts of the aim.
    };

    /// What fell on a cell, if the aim is this: a shift in cells, and the delay in milliseconds.
    Light light_on(cv::Point cell, const Eigen::Vector3d& aim);

    const FloorView& view() const { return view_; }
    Duration refresh() const { return refresh_; }

    /// Of the exposure in the projector's refresh, from 0 to 1.
    double phase() const;

private:
    const cv::Mat3f& picture(std::size_t index);

    FloorView view_;
    std::vector<ProjectionHistory::Sent> sent_;
    double readout_ms_;
    Duration refresh_;
    std::vector<double> middles_ms_;   ///< Of each picture's refresh, after the exposure.
    std::vector<cv::Mat3f> pictures_;  ///< Made when first needed.
};

struct Alignment {
    enum class Outcome {
        nothing_to_see,  ///< Too little light changed on the bare floor.
        not_seen,
        aligned
    };

    Outcome outcome = Outcome::nothing_to_see;
    /// The aim that fits best solves `information` * aim = `weighted_aim`. One pair of frames cannot tell a delay from
    /// a shift along the light's way, so that takes the sum over several.
    Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
    Eigen::Vector3d weighted_aim = Eigen::Vector3d::Zero();
};

/// Finds the aim under which our pictures best explain how the floor changed between two frames, starting from
/// `guess`. The floor's own colour cancels in their ratio.
Alignment align_light(LitFrame& before, LitFrame& after, const Eigen::Vector3d& guess);

}  // namespace followspot
