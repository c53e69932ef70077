#pragma once

#include <gst/gst.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "core/stamp_smoother.h"
#include "media/jpeg_stream.h"
#include "media/packet.h"

namespace followspot {

/// Where a pipeline's frames come out. It stamps them on the pipeline's thread, and keeps only the newest.
class Outlet : public std::enable_shared_from_this<Outlet> {
public:
    /// Takes what reaches this appsink. The sink keeps the outlet alive.
    void listen_to_sink(GstElement* sink);

    /// If this HTTP source turns out to be a camera, takes its bytes before the rest of the pipeline sees them.
    /// GStreamer would take it for a file: it buffers for seconds, and holds each frame until the next begins.
    void listen_to_http(GstElement* source);
    bool has_http_camera() const { return http_camera_; }

    /// A live source's stamps are smoothed, and a file's are exact.
    void set_live() { live_ = true; }

    /// Waits at most `timeout`.
    std::optional<Packet> take(Duration timeout);

private:
    void take_sample(GstElement* sink);
    void join_loop(GstPad* pad, GstBuffer* buffer);
    GstPadProbeReturn take_http(GstPadProbeInfo* info);
    void put(Packet packet);

    std::atomic<bool> live_ = false, http_camera_ = false;

    // Only the thread that delivers frames uses these.
    JpegStream stream_;
    StampSmoother stamps_;
    std::optional<GstClockTime> segment_base_;
    GstClockTimeDiff last_end_ = 0, offset_ = 0;

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::optional<Packet> newest_;
};

}  // namespace followspot
