#include "media/video_out.h"

#include <gst/app/gstappsrc.h>

#include <utility>

#include "core/text.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

/// What the user typed goes into properties, and never into the description.
struct Destination {
    std::string description;
    std::vector<std::pair<const char*, std::string>> properties;
};

Destination destination_of(const std::string& address) {
    const std::string scheme = lower_case(address.substr(0, address.find(':')));
    const std::string rest = address.substr(std::min(scheme.size() + 1, address.size()));
    const std::string own = " name=out sync=false async=false";
    if (address.starts_with("/dev/"))
        return {"videoconvert ! video/x-raw,format=YUY2 ! v4l2sink" + own, {{"device", address}}};
    if (scheme == "gst" && !rest.empty()) return {rest};
    if (scheme == "shm" && !rest.empty())
        return {"shmsink wait-for-connection=false shm-size=268435456" + own, {{"socket-path", rest}}};
    if (scheme == "ndi" && !rest.empty()) return {"videoconvert ! ndisink" + own, {{"ndi-name", rest}}};
    const std::size_t colon = rest.rfind(':');
    const double port = colon == std::string::npos ? 0 : parse_number(rest.substr(colon + 1)).value_or(0);
    if (scheme != "tcp" || !rest.starts_with("//") || colon <= 2 || port < 1 || port > 65535 ||
        port != std::floor(port))
        fail(excerpt(address), " is none of /dev/videoN, shm:SOCKET, tcp://ADDRESS:PORT, ndi:NAME and gst:PIPELINE");
    // A stream of PNG pictures is lossless, keeps the alpha, and can be joined at any picture.
    return {"pngenc compression-level=1 ! tcpserversink buffers-soft-max=2 recover-policy=latest" + own,
            {{"host", rest.substr(2, colon - 2)}, {"port", text(static_cast<int>(port))}}};
}

}  // namespace

struct VideoOut::Pipeline {
    std::string address;
    Notify notify;
    GstOwner<GstElement> whole, source;
    std::pair<Size, double> format;
    std::optional<TimePoint> retry_at;
    std::string last_error;

    ~Pipeline() {
        if (whole) gst_element_set_state(whole.get(), GST_STATE_NULL);
    }

    /// Empties the bus. Empty if there was no error.
    std::string take_error() const {
        const GstOwner<GstBus> bus(gst_element_get_bus(whole.get()));
        const MiniOwner<GstMessage> message(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR));
        if (!message) return "";
        GError* error = nullptr;
        gst_message_parse_error(message.get(), &error, nullptr);
        return take_message(error);
    }

    bool is_running(TimePoint now) {
        if (retry_at && now < *retry_at) return false;
        if (std::exchange(retry_at, std::nullopt)) {
            format = {};
            gst_element_set_state(whole.get(), GST_STATE_PLAYING);
        }
        const std::string error = take_error();
        if (error.empty()) return true;
        if (std::exchange(last_error, error) != error)
            notify(Severity::warning, text("video to ", address, ": ", error, "; trying again"));
        gst_element_set_state(whole.get(), GST_STATE_NULL);
        retry_at = now + 1s;
        return false;
    }
};

void check_video_address(const std::string& address) {
    destination_of(address);
}

VideoOut::VideoOut(const std::string& address, Notify notify) : pipeline_(std::make_unique<Pipeline>()) {
    const Destination destination = destination_of(address);
    Pipeline& own = *pipeline_;
    own.address = address;
    own.notify = std::move(notify);
    try {
        own.whole = parse_pipeline(
            "appsrc name=pictures is-live=true do-timestamp=true format=time max-buffers=1 max-bytes=0 "
            "leaky-type=downstream ! " +
            destination.description);
    } catch (const Error& error) {
        const std::string_view kind = destination.description;
        fail(address, ": ", error.what(),
             kind.starts_with("shmsink")                      ? "; install gstreamer1.0-plugins-bad"
             : kind.find("ndisink") != std::string_view::npos ? "; install NDI's runtime and GStreamer's plug-in for it"
                                                              : "");
    }
    own.source.reset(gst_bin_get_by_name(GST_BIN(own.whole.get()), "pictures"));
    const GstOwner<GstElement> sink(gst_bin_get_by_name(GST_BIN(own.whole.get()), "out"));
    for (const auto& [name, value] : destination.properties)
        gst_util_set_object_arg(G_OBJECT(sink.get()), name, value.c_str());
    if (gst_element_set_state(own.whole.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
        fail(address, ": ", own.take_error());
}

VideoOut::~VideoOut() = default;

void VideoOut::send(const Frame& picture, double rate_hz) {
    Pipeline& own = *pipeline_;
    if (!own.is_running(Clock::now())) return;
    GstAppSrc* source = GST_APP_SRC(own.source.get());
    if (const std::pair format(picture.size, rate_hz); std::exchange(own.format, format) != format) {
        GstVideoInfo info;
        gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGBA, picture.size.width, picture.size.height);
        gst_util_double_to_fraction(rate_hz, &info.fps_n, &info.fps_d);
        const MiniOwner<GstCaps> caps(gst_video_info_to_caps(&info));
        gst_app_src_set_caps(source, caps.get());
    }
    const std::size_t bytes = 4UL * picture.size.width * picture.size.height;
    gst_app_src_push_buffer(
        source,
        gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, const_cast<std::uint8_t*>(picture.pixels.get()), bytes, 0,
                                    bytes, new Frame(picture), [](void* held) { delete static_cast<Frame*>(held); }));
}

}  // namespace followspot
