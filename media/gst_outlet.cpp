#include "media/gst_outlet.h"

#include <gst/app/gstappsink.h>

#include <utility>

#include "core/text.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

constexpr const char* mjpeg = "MJPEG";

using Holder = std::shared_ptr<Outlet>;

Outlet& outlet_of(gpointer holder) {
    return **static_cast<Holder*>(holder);
}

void release(gpointer holder) {
    delete static_cast<Holder*>(holder);
}

std::string bytes_of(GstBuffer* buffer) {
    std::string bytes(gst_buffer_get_size(buffer), '\0');
    gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
    return bytes;
}

/// The pipeline runs on the monotonic clock, which is ours, and a camera's driver stamps its buffers with it.
TimePoint stamp_of(GstSample* sample, GstElement* sink, GstClockTimeDiff offset, TimePoint now) {
    if (gst_sample_get_segment(sample)->format != GST_FORMAT_TIME) return now;
    const GstClockTime running = gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                             GST_BUFFER_PTS(gst_sample_get_buffer(sample)));
    if (!GST_CLOCK_TIME_IS_VALID(running)) return now;
    const TimePoint stamped{std::chrono::nanoseconds(gst_element_get_base_time(sink) + running + offset)};
    constexpr Duration oldest_believable = 2s;
    return stamped > now || stamped < now - oldest_believable ? now : stamped;
}

bool announces_a_camera(GstEvent* event) {
    if (gst_event_has_name(event, "http-headers") == 0) return false;
    const GValue* value = gst_structure_get_value(gst_event_get_structure(event), "response-headers");
    const GstStructure* headers = value != nullptr ? gst_value_get_structure(value) : nullptr;
    for (int i = 0; headers != nullptr && i < gst_structure_n_fields(headers); ++i) {
        const char* name = gst_structure_nth_field_name(headers, i);
        const char* type = lower_case(name) == "content-type" ? gst_structure_get_string(headers, name) : nullptr;
        if (type == nullptr) continue;
        const std::string lower = lower_case(type);
        return lower.starts_with("multipart/") || lower.starts_with("video/x-motion-jpeg");
    }
    return false;
}

}  // namespace

void Outlet::listen_to_sink(GstElement* sink) {
    GstAppSinkCallbacks callbacks{.new_sample = [](GstAppSink* own, gpointer holder) {
        outlet_of(holder).take_sample(GST_ELEMENT(own));
        return GST_FLOW_OK;
    }};
    gst_app_sink_set_callbacks(GST_APP_SINK(sink), &callbacks, new Holder(shared_from_this()), release);
    const auto before_each = [](GstPad* pad, GstPadProbeInfo* info, gpointer holder) {
        outlet_of(holder).join_loop(pad, gst_pad_probe_info_get_buffer(info));
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GstOwner<GstPad>(gst_element_get_static_pad(sink, "sink")).get(), GST_PAD_PROBE_TYPE_BUFFER,
                      before_each, new Holder(shared_from_this()), release);
}

void Outlet::listen_to_http(GstElement* source) {
    const GstOwner<GstPad> pad(gst_element_get_static_pad(source, "src"));
    if (!pad) return;
    gst_pad_add_probe(
        pad.get(), static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH),
        [](GstPad*, GstPadProbeInfo* info, gpointer holder) { return outlet_of(holder).take_http(info); },
        new Holder(shared_from_this()), release);
}

/// Some demuxers, AVI's among them, begin the next round when the last frame begins and not when it ends.
void Outlet::join_loop(GstPad* pad, GstBuffer* buffer) {
    const MiniOwner<GstEvent> event(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
    if (live_ || !event || !GST_BUFFER_PTS_IS_VALID(buffer) || !GST_BUFFER_DURATION_IS_VALID(buffer)) return;
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event.get(), &segment);
    if (segment->format != GST_FORMAT_TIME) return;
    const GstClockTime running = gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    if (!GST_CLOCK_TIME_IS_VALID(running)) return;
    const auto start = static_cast<GstClockTimeDiff>(running);
    const bool is_first = std::exchange(segment_base_, segment->base) != segment->base;
    if (is_first && segment->base > 0 && start + offset_ < last_end_) {
        offset_ = last_end_ - start;
        g_object_set(GST_PAD_PARENT(pad), "ts-offset", offset_, nullptr);
    }
    last_end_ = start + offset_ + static_cast<GstClockTimeDiff>(GST_BUFFER_DURATION(buffer));
}

void Outlet::take_sample(GstElement* sink) {
    const TimePoint now = Clock::now();
    MiniOwner<GstSample> sample(gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 0));
    if (!sample || gst_sample_get_caps(sample.get()) == nullptr) return;
    const GstStructure* caps = gst_caps_get_structure(gst_sample_get_caps(sample.get()), 0);
    Packet packet{.format = mjpeg, .stamp = stamp_of(sample.get(), sink, offset_, now), .arrival = now};
    if (int frames = 0, seconds = 1; gst_structure_get_fraction(caps, "framerate", &frames, &seconds) != 0)
        packet.nominal_fps = 1.0 * frames / seconds;
    gst_structure_get_int(caps, "height", &packet.size.height);
    const bool is_framed = gst_structure_get_int(caps, "width", &packet.size.width) != 0;

    if (gst_structure_has_name(caps, "image/jpeg") == 0) {
        const char* format = gst_structure_get_string(caps, "format");
        packet.format = format != nullptr ? format : "";
        packet.raw = std::move(sample);
        put(std::move(packet));
    } else if (is_framed) {
        // A copy, since a frame may be kept for long and a camera has few buffers.
        packet.jpeg = std::make_shared<const std::string>(bytes_of(gst_sample_get_buffer(sample.get())));
        put(std::move(packet));
    } else {
        for (JpegStream::Picture& picture : stream_.add(bytes_of(gst_sample_get_buffer(sample.get())), now)) {
            packet.jpeg = std::make_shared<const std::string>(std::move(picture.jpeg));
            put(packet);
        }
    }
}

GstPadProbeReturn Outlet::take_http(GstPadProbeInfo* info) {
    if ((info->type & GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM) != 0 &&
        announces_a_camera(gst_pad_probe_info_get_event(info)))
        http_camera_ = live_ = true;
    if (!http_camera_ || (info->type & GST_PAD_PROBE_TYPE_BUFFER) == 0) return GST_PAD_PROBE_OK;
    const TimePoint now = Clock::now();
    for (JpegStream::Picture& picture : stream_.add(bytes_of(gst_pad_probe_info_get_buffer(info)), now)) {
        put({.jpeg = std::make_shared<const std::string>(std::move(picture.jpeg)),
             .format = mjpeg,
             .stamp = picture.begun,
             .arrival = now});
    }
    return GST_PAD_PROBE_DROP;
}

void Outlet::put(Packet packet) {
    packet.exposure = live_ ? std::min(stamps_.smooth(packet.stamp), packet.arrival) : packet.stamp;
    {
        const std::lock_guard lock(mutex_);
        packet.overtaken = newest_ ? newest_->overtaken + 1 : 0;
        newest_ = std::move(packet);
    }
    arrived_.notify_one();
}

std::optional<Packet> Outlet::take(Duration timeout) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, timeout, [&] { return newest_.has_value(); });
    return std::exchange(newest_, std::nullopt);
}

}  // namespace followspot
