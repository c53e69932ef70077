#include "media/gst_pipeline.h"

#include <gst/app/gstappsink.h>

#include <algorithm>
#include <future>
#include <thread>

#include "core/error.h"
#include "media/camera_list.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

constexpr std::string_view pipeline_prefix = "gst:";
constexpr const char* to_sink =
    " ! videoconvert ! video/x-raw,format={RGB,GRAY8} ! appsink name=followspot_sink max-buffers=1 drop=true "
    "enable-last-sample=false";

/// Users' paths and addresses are set as properties, and never become part of this text.
std::string description_for(SourceKind kind, const std::string& source) {
    switch (kind) {
        case SourceKind::file: return "filesrc name=input ! decodebin";
        case SourceKind::camera: return "v4l2src name=input ! capsfilter name=mode ! decodebin";
        case SourceKind::url: return "uridecodebin name=input";
        case SourceKind::pipeline: break;
    }
    return source.substr(pipeline_prefix.size()) + " ! decodebin";
}

/// A network stream's default jitter buffer would put the light two seconds behind.
void shorten_buffering(GstElement* /*bin*/, GstElement* source, gpointer /*data*/) {
    constexpr unsigned latency_ms = 30;
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(source), "drop-on-latency") != nullptr)
        g_object_set(source, "latency", latency_ms, nullptr);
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
    double nominal_fps = 0;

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

    void choose_camera_mode(GstElement* camera, Size wanted) {
        change_state(GST_STATE_READY);
        if (const auto mode = choose_mode(modes_offered_by(camera, wanted), wanted))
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

    /// The pipeline runs on the monotonic clock, which is ours, and a camera's driver stamps its buffers with it.
    TimePoint exposure_of(GstSample* sample) const {
        const TimePoint now = Clock::now();
        const GstClockTime running = gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                                 GST_BUFFER_PTS(gst_sample_get_buffer(sample)));
        if (!GST_CLOCK_TIME_IS_VALID(running)) return now;
        const TimePoint stamped{std::chrono::nanoseconds(gst_element_get_base_time(sink.get()) + running)};
        constexpr Duration oldest_believable = 2s;
        return stamped > now || stamped < now - oldest_believable ? now : stamped;
    }
};

VideoPipeline::VideoPipeline(const std::string& source, Size camera_size) : state_(std::make_unique<State>()) {
    const SourceKind kind = kind_of(source);
    State& state = *state_;
    state.pipeline = parse_pipeline(description_for(kind, source) + to_sink);
    GstElement* parsed = state.pipeline.get();
    state.sink = state.element("followspot_sink");
    state.bus.reset(gst_element_get_bus(parsed));
    gst_pipeline_use_clock(GST_PIPELINE(parsed), GstOwner<GstClock>(gst_system_clock_obtain()).get());

    const GstOwner<GstElement> input = state.element("input");
    if (kind == SourceKind::file) g_object_set(input.get(), "location", source.c_str(), nullptr);
    if (kind == SourceKind::url) {
        g_object_set(input.get(), "uri", source.c_str(), nullptr);
        g_signal_connect(input.get(), "source-setup", G_CALLBACK(shorten_buffering), nullptr);
    }
    if (kind == SourceKind::camera) {
        g_object_set(input.get(), "device", source.c_str(), nullptr);
        state.choose_camera_mode(input.get(), camera_size);
    }
    // A recording is played at its own rate once it is ready. A live source sets its own pace, and must not be held.
    const bool live = state.change_state(GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL;
    g_object_set(state.sink.get(), "sync", static_cast<gboolean>(!live), nullptr);
    if (live) state.play();
}

VideoPipeline::~VideoPipeline() = default;

double VideoPipeline::nominal_fps() const {
    return state_->nominal_fps;
}

std::optional<Frame> VideoPipeline::pull(Duration timeout) {
    const MiniOwner<GstSample> sample(gst_app_sink_try_pull_sample(GST_APP_SINK(state_->sink.get()), timeout.count()));
    if (!sample) {
        state_->read_messages();
        return std::nullopt;
    }
    Frame frame = frame_of(sample.get(), state_->nominal_fps);
    frame.exposure = state_->exposure_of(sample.get());
    return frame;
}

}  // namespace followspot
