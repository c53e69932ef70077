#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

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

/// A buffer's pixels, for as long as this lives. Throws if the buffer is too small for them.
struct MappedFrame {
    MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags = GST_MAP_READ);
    MappedFrame(const MappedFrame&) = delete;
    MappedFrame& operator=(const MappedFrame&) = delete;
    ~MappedFrame() { gst_video_frame_unmap(&frame); }

    GstVideoFrame frame{};
};

/// On one line. Frees the error.
std::string take_message(GError* error);

/// Throws for a description that is wrong or needs a plug-in that is missing.
GstOwner<GstElement> parse_pipeline(const std::string& description);

/// Shares the pixels of an RGB or GRAY8 sample, and gives its stream's stated rate. Throws if it is too large.
Frame frame_of(GstSample* sample, double& nominal_fps);

/// The modes among a camera's caps that can be used. A range counts as its size nearest to `wanted`, and as its rate
/// nearest to `rate_hz` or else its fastest.
std::vector<CameraMode> modes_of(const GstCaps* caps, Size wanted, double rate_hz = 0);

/// The same for a source element that is ready.
std::vector<CameraMode> modes_offered_by(GstElement* camera, Size wanted, double rate_hz = 0);

MiniOwner<GstCaps> caps_of(const CameraMode& mode);

}  // namespace followspot
