#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

#include "media/camera.h"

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

/// The raw and MJPEG modes among a camera's caps. A range of sizes counts as its size nearest to `wanted`.
std::vector<CameraMode> modes_of(const GstCaps* caps, Size wanted);

/// The same for a source element that is ready.
std::vector<CameraMode> modes_offered_by(GstElement* camera, Size wanted);

MiniOwner<GstCaps> caps_of(const CameraMode& mode);

}  // namespace followspot
