#include "media/footage.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "media/codec/clip.h"
#include "media/gst_support.h"
#include "media/still.h"

namespace followspot {
namespace {

constexpr Duration patience = 20s;

/// To a file, from a source named `app` that is ours.
struct FilePipeline {
    FilePipeline(const std::filesystem::path& path, const std::string& description) : file(path.string()) {
        about(file, [&] { pipeline = parse_pipeline(description); });
        bus.reset(gst_element_get_bus(pipeline.get()));
        app.reset(gst_bin_get_by_name(GST_BIN(pipeline.get()), "app"));
        g_object_set(GstOwner<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline.get()), "file")).get(), "location",
                     file.c_str(), nullptr);
        gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    }
    FilePipeline(const FilePipeline&) = delete;
    FilePipeline& operator=(const FilePipeline&) = delete;
    ~FilePipeline() { gst_element_set_state(pipeline.get(), GST_STATE_NULL); }

    /// Throws any error. True if one of the other types came within the time.
    bool wait_for(int types, Duration time) const {
        const MiniOwner<GstMessage> message(gst_bus_timed_pop_filtered(
            bus.get(), time.count(), static_cast<GstMessageType>(types | GST_MESSAGE_ERROR)));
        if (!message || GST_MESSAGE_TYPE(message.get()) != GST_MESSAGE_ERROR) return message != nullptr;
        GError* error = nullptr;
        gst_message_parse_error(message.get(), &error, nullptr);
        fail(file, ": ", take_message(error));
    }

    std::string file;
    GstOwner<GstElement> pipeline, app;
    GstOwner<GstBus> bus;
};

std::string encoder_for(const std::filesystem::path& file) {
    const std::string mpeg4 = "avenc_mpeg4 pass=quant quantizer=3 ! ", jpeg = "video/x-raw,format=I420 ! jpegenc ! ";
    const std::map<std::string, std::string> encoders{{".mp4", mpeg4 + "mp4mux"},
                                                      {".mov", mpeg4 + "qtmux"},
                                                      {".mkv", jpeg + "matroskamux"},
                                                      {".avi", jpeg + "avimux"}};
    const auto found = encoders.find(lower_case(file.extension().string()));
    if (found == encoders.end()) fail(file.string(), ": a video's name must end in .mp4, .mov, .mkv or .avi");
    return found->second;
}

}  // namespace

struct FootageReader::State {
    std::optional<Frame> still;
    std::optional<Clip> video;
};

FootageReader::FootageReader(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
    size_of_file(file);
    if (const std::string kind = lower_case(file.extension().string());
        kind == ".jpg" || kind == ".jpeg" || kind == ".png") {
        state_->still = read_image(file);
    } else {
        state_->video.emplace(file, DecodeOptions{.as_rgb = true, .measure = false});
    }
}

FootageReader::~FootageReader() = default;

bool FootageReader::is_still() const {
    return !state_->video;
}

double FootageReader::nominal_fps() const {
    return state_->video ? 1 / to_seconds(state_->video->info().frame_period) : 0;
}

std::optional<Frame> FootageReader::next() {
    if (!state_->video) return std::exchange(state_->still, std::nullopt);
    const std::optional<VideoFrame> decoded = state_->video->next();
    if (!decoded) return std::nullopt;
    Frame frame = to_frame(*decoded);
    frame.exposure = TimePoint(decoded->time);
    return frame;
}

struct FootageWriter::State : FilePipeline {
    using FilePipeline::FilePipeline;

    GstVideoInfo info{};
};

FootageWriter::FootageWriter(const std::filesystem::path& file, Size size, double fps)
    : state_(std::make_unique<State>(
          file, "appsrc name=app format=time ! videoconvert ! " + encoder_for(file) + " ! filesink name=file")) {
    GstVideoInfo& info = state_->info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGB, size.width, size.height);
    // MPEG-4 counts time in at most 65535ths of a second.
    info.fps_n = static_cast<int>(std::lround(std::clamp(fps, 1.0, 600.0) * 100));
    info.fps_d = 100;
    gst_app_src_set_caps(GST_APP_SRC(state_->app.get()), MiniOwner<GstCaps>(gst_video_info_to_caps(&info)).get());
    state_->wait_for(0, 0s);
}

FootageWriter::~FootageWriter() = default;

void FootageWriter::write(const Frame& frame, Duration time) {
    const GstVideoInfo& info = state_->info;
    GstAppSrc* source = GST_APP_SRC(state_->app.get());
    state_->wait_for(0, 0s);
    while (gst_app_src_get_current_level_bytes(source) > 4 * info.size) state_->wait_for(0, 2ms);
    GstBuffer* buffer = gst_buffer_new_allocate(nullptr, info.size, nullptr);
    for (int y = 0; y < info.height; ++y)
        gst_buffer_fill(buffer, static_cast<gsize>(y) * info.stride[0], frame.row(y), 3L * info.width);
    GST_BUFFER_PTS(buffer) = time.count();
    GST_BUFFER_DURATION(buffer) = gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n);
    gst_app_src_push_buffer(source, buffer);
}

void FootageWriter::finish() {
    gst_app_src_end_of_stream(GST_APP_SRC(state_->app.get()));
    if (!state_->wait_for(GST_MESSAGE_EOS, patience)) fail(state_->file, ": the video could not be finished");
}

}  // namespace followspot
