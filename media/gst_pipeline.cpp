#include "media/gst_pipeline.h"

#include <algorithm>
#include <future>
#include <thread>

#include "core/error.h"
#include "media/camera_list.h"
#include "media/gst_outlet.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

constexpr std::string_view pipeline_prefix = "gst:";
/// What leaves the pipeline as it is.
constexpr const char* packet_caps = "image/jpeg; video/x-bayer; video/x-raw";

/// Users' paths and addresses are set as properties, and never become part of this text.
std::string description_for(SourceKind kind, const std::string& source) {
    const std::string sink = text(" ! appsink name=followspot_sink enable-last-sample=false caps=\"", packet_caps, '"');
    // A hardware decoder would take turns with drawing on the GPU.
    const std::string decoder = text(" force-sw-decoders=true caps=\"", packet_caps, "; audio/x-raw\"");
    switch (kind) {
        case SourceKind::file: return "filesrc name=input ! decodebin" + decoder + sink;
        case SourceKind::camera: return "v4l2src name=input ! capsfilter name=mode ! decodebin" + decoder + sink;
        case SourceKind::url: return "uridecodebin name=input" + decoder + sink;
        case SourceKind::pipeline: break;
    }
    return source.substr(pipeline_prefix.size()) + " ! decodebin" + decoder + sink;
}

void set_up_source(GstElement* /*bin*/, GstElement* source, gpointer outlet) {
    // A network stream's default jitter buffer would put the light two seconds behind.
    constexpr unsigned latency_ms = 30;
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(source), "drop-on-latency") != nullptr)
        g_object_set(source, "latency", latency_ms, nullptr);
    static_cast<Outlet*>(outlet)->listen_to_http(source);
}

}  // namespace

SourceKind kind_of(const std::string& source) {
    if (source.starts_with(pipeline_prefix)) return SourceKind::pipeline;
    if (source.starts_with("/dev/video") || source.starts_with("/dev/v4l/") || source.starts_with(camera_prefix))
        return SourceKind::camera;
    return source.find("://") != std::string::npos ? SourceKind::url : SourceKind::file;
}

struct VideoPipeline::State {
    GstOwner<GstElement> pipeline;
    GstOwner<GstElement> sink;
    GstOwner<GstBus> bus;
    bool playing = false;
    std::string ending;  ///< Why the stream has stopped, if it has.
    std::shared_ptr<Outlet> outlet = std::make_shared<Outlet>();

    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        if (!pipeline) return;
        // Stopping waits for the streaming threads, and one may be stuck in a driver.
        std::packaged_task<void()> stop(
            [element = std::move(pipeline)] { gst_element_set_state(element.get(), GST_STATE_NULL); });
        const std::future<void> done = stop.get_future();
        std::thread(std::move(stop)).detach();
        done.wait_for(300ms);
    }

    GstOwner<GstElement> element(const char* name) const {
        return GstOwner<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
    }

    GstStateChangeReturn change_state(GstState target) {
        const GstStateChangeReturn result = gst_element_set_state(pipeline.get(), target);
        if (result != GST_STATE_CHANGE_FAILURE) return result;
        read_messages();
        fail("it does not start");
    }

    void choose_camera_mode(GstElement* camera, const ModeRequest& request) {
        change_state(GST_STATE_READY);
        if (const auto mode = choose_mode(modes_offered_by(camera, request.size, request.rate_hz), request))
            g_object_set(element("mode").get(), "caps", caps_of(*mode).get(), nullptr);
    }

    /// A segment seek that does not flush joins the start to the end with no gap in the time stamps.
    bool rewind(int flags) const {
        return gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME,
                                       static_cast<GstSeekFlags>(flags | GST_SEEK_FLAG_SEGMENT), 0) != 0;
    }

    void play() {
        playing = true;
        change_state(GST_STATE_PLAYING);
    }

    void read_messages() {
        while (const MiniOwner<GstMessage> message{gst_bus_pop(bus.get())}) {
            GError* error = nullptr;
            switch (GST_MESSAGE_TYPE(message.get())) {
                case GST_MESSAGE_ERROR:
                    gst_message_parse_error(message.get(), &error, nullptr);
                    if (error->domain == GST_STREAM_ERROR && outlet->has_http_camera()) {
                        g_error_free(error);
                        fail("the stream has ended");
                    }
                    fail(take_message(error));
                case GST_MESSAGE_ASYNC_DONE:
                    if (playing) break;
                    rewind(GST_SEEK_FLAG_FLUSH);
                    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
                    playing = true;
                    break;
                case GST_MESSAGE_SEGMENT_DONE:
                    if (rewind(GST_SEEK_FLAG_NONE)) break;
                    [[fallthrough]];
                case GST_MESSAGE_EOS: fail("the stream has ended");
                default: break;
            }
        }
    }
};

VideoPipeline::VideoPipeline(const std::string& source, const ModeRequest& mode) : state_(std::make_unique<State>()) {
    const SourceKind kind = kind_of(source);
    State& state = *state_;
    state.pipeline = parse_pipeline(description_for(kind, source));
    GstElement* parsed = state.pipeline.get();
    state.sink = state.element("followspot_sink");
    state.outlet->listen_to_sink(state.sink.get());
    state.bus.reset(gst_element_get_bus(parsed));
    gst_pipeline_use_clock(GST_PIPELINE(parsed), GstOwner<GstClock>(gst_system_clock_obtain()).get());

    const GstOwner<GstElement> input = state.element("input");
    if (kind == SourceKind::file) g_object_set(input.get(), "location", source.c_str(), nullptr);
    if (kind == SourceKind::url) {
        g_object_set(input.get(), "uri", source.c_str(), nullptr);
        g_signal_connect(input.get(), "source-setup", G_CALLBACK(set_up_source), state.outlet.get());
    }
    if (kind == SourceKind::camera) {
        g_object_set(input.get(), "device", source.c_str(), nullptr);
        state.choose_camera_mode(input.get(), mode);
    }
    // A recording is played at its own rate once it is ready. A live source sets its own pace, and must not be held.
    const bool live = state.change_state(GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL;
    g_object_set(state.sink.get(), "sync", static_cast<gboolean>(!live), nullptr);
    if (!live) return;
    state.outlet->set_live();
    state.play();
}

VideoPipeline::~VideoPipeline() = default;

std::optional<Packet> VideoPipeline::pull(Duration timeout) {
    std::optional<Packet> packet = state_->outlet->take(timeout);
    try {
        state_->read_messages();
    } catch (const Error& error) {
        // The stream's last frame is still of use.
        if (state_->ending.empty()) state_->ending = error.what();
    }
    if (!packet) packet = state_->outlet->take(0s);
    if (!packet && !state_->ending.empty()) fail(state_->ending);
    if (packet && packet->raw && std::max(packet->size.width, packet->size.height) > max_image_side)
        fail(packet->size.width, "x", packet->size.height, " pixels is past the limit of ", max_image_side, " a side");
    return packet;
}

}  // namespace followspot
