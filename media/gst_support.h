#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

#include "media/camera.h"
#include "world/frame.h"

namespace followspot {

struct ObjectUnref {
    void operator()(void* object) const { gst_object_unref(object); }
};
template <typename T>
using GstOwner = std::unique_ptr<T, ObjectUnref>;

struct MiniObjectUnref {
    void operator()(void* object) const { gst_mini_object_unref(static_cast<GstMiniObject*>(object)); }
};
template <typename T>
using MiniOwner = std::unique_ptr<T, MiniObjectUnref>;

/// On one line. Frees the error.
std::string take_message(GError* error);

/// Throws for a description that is wrong or needs a plug-in that is missing.
GstOwner<GstElement> parse_pipeline(const std::string& description);

/// Shares the pixels of an RGB or GRAY8 sample, and gives its stream's stated rate. Throws if it is too large.
Frame frame_of(GstSample* sample, double& nominal_fps);

/// The raw and MJPEG modes among a camera's caps. A range of sizes counts as its size nearest to `wanted`.
std::vector<CameraMode> modes_of(const GstCaps* caps, Size wanted);

/// The same for a source element that is ready.
std::vector<CameraMode> modes_offered_by(GstElement* camera, Size wanted);

MiniOwner<GstCaps> caps_of(const CameraMode& mode);

}  // namespace followspot
