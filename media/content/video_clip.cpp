#include "media/content/video_clip.h"

#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

#include <thread>
#include <utility>

#include "core/error.h"
#include "core/mailbox.h"
#include "core/text.h"
#include "media/gst_support.h"

namespace followspot {
namespace {

constexpr Duration bus_timeout = 20ms;
constexpr Duration shortest_loop = 40ms;  // A file of one picture ends as soon as it starts.
constexpr Duration longest_lag = 250ms;   // After a longer hold-up it goes on from where it was.
constexpr unsigned frames_ahead = 4;
constexpr Duration start_timeout = 15s;

GstOwner<GstElement> make_element(const char* factory) {
    GstElement* element = gst_element_factory_make(factory, nullptr);
    if (element == nullptr) fail("GStreamer's ", factory, " is not installed");
    return GstOwner<GstElement>(GST_ELEMENT(gst_object_ref_sink(element)));
}

std::string reason_of(GstMessage* failure) {
    GError* error = nullptr;
    gst_message_parse_error(failure, &error, nullptr);
    const std::unique_ptr<GError, decltype(&g_error_free)> owner(error, g_error_free);
    const std::string_view reason = error->message;
    return text("not a video that can be played: ", reason.substr(0, reason.find('\n')));
}

Frame frame_of(GstSample* sample) {
    GstVideoInfo video;
    gst_video_info_from_caps(&video, gst_sample_get_caps(sample));
    GstBuffer* buffer = gst_sample_get_buffer(sample);
    GstMapInfo map;
    if (gst_buffer_map(buffer, &map, GST_MAP_READ) == 0) fail("a frame cannot be read");
    gst_buffer_ref(buffer);
    const auto release = [buffer, map](const std::uint8_t*) mutable {
        gst_buffer_unmap(buffer, &map);
        gst_buffer_unref(buffer);
    };
    return {.size = {video.width, video.height},
            .channels = 4,
            .stride_bytes = video.stride[0],
            .pixels = std::shared_ptr<const std::uint8_t>(map.data, release)};
}

}  // namespace

struct VideoClip::Player {
    std::string name;
    GstOwner<GstElement> playbin = make_element("playbin"), sink = make_element("appsink");
    Guarded<std::string> failure;

    // The polling thread's. We keep the time, since demuxers join segments with the last frame's length left out.
    MiniOwner<GstSample> next;
    TimePoint due;
    Duration stamp = Duration::max(), length{};

    std::jthread thread;

    /// True if there is a next frame.
    bool fetch(TimePoint now) {
        if (next) return true;
        next.reset(gst_app_sink_try_pull_sample(GST_APP_SINK(sink.get()), 0));
        if (!next) return false;
        const GstBuffer* buffer = gst_sample_get_buffer(next.get());
        // What GStreamer does not know comes out negative.
        const Duration before = std::exchange(stamp, Duration(static_cast<std::int64_t>(GST_BUFFER_PTS(buffer))));
        const Duration stated(static_cast<std::int64_t>(GST_BUFFER_DURATION(buffer)));
        if (before >= 0s && stamp > before) length = stamp - before;
        due = due + length < now - longest_lag ? now : due + length;
        if (stated > 0s || length == 0s) length = stated > 0s ? stated : shortest_loop;
        return true;
    }

    void set_failure(const std::string& reason) {
        failure.with([&](std::string& first) {
            if (first.empty()) first = reason;
        });
    }

    /// Sees each stream's caps before a decoder is given to it.
    static gboolean check_size(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* caps, Player* player) {
        Size size;
        if (gst_caps_get_size(caps) > 0) {
            gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT,
                              &size.height, nullptr);
        }
        const bool fits = size.width <= max_image_side && size.height <= max_image_side;
        if (!fits)
            player->set_failure(
                text(size.width, "x", size.height, " is past the limit of ", max_image_side, " a side"));
        return static_cast<gboolean>(fits);
    }

    static void set_up(GstElement* /*playbin*/, GstElement* element, Player* player) {
        if (std::string_view(G_OBJECT_TYPE_NAME(element)) != "GstDecodeBin") return;
        g_signal_connect(element, "autoplug-continue", G_CALLBACK(check_size), player);
        // A hardware decoder would take turns on the GPU from drawing.
        g_object_set(element, "force-sw-decoders", TRUE, nullptr);
    }

    /// A segment ends with a message, early enough for the next to be joined on while the last frames still play.
    bool play_segment(GstSeekFlags flush) const {
        return gst_element_seek(playbin.get(), 1, GST_FORMAT_TIME,
                                static_cast<GstSeekFlags>(flush | GST_SEEK_FLAG_SEGMENT), GST_SEEK_TYPE_SET, 0,
                                GST_SEEK_TYPE_NONE, -1) != 0;
    }

    /// Waits a moment for a message. Throws if it is an error.
    GstMessageType next_message() const {
        const GstOwner<GstBus> bus(gst_element_get_bus(playbin.get()));
        const MiniOwner<GstMessage> message(gst_bus_timed_pop(bus.get(), bus_timeout.count()));
        const GstMessageType type = message ? GST_MESSAGE_TYPE(message.get()) : GST_MESSAGE_UNKNOWN;
        if (type == GST_MESSAGE_ERROR) fail(reason_of(message.get()));
        return type;
    }

    /// False if it is asked to stop first.
    bool wait_until_ready(const std::stop_token& stop) const {
        const TimePoint deadline = Clock::now() + start_timeout;
        while (next_message() != GST_MESSAGE_ASYNC_DONE) {
            if (stop.stop_requested()) return false;
            if (Clock::now() > deadline) fail("it does not start to play");
        }
        GstSample* first = nullptr;
        g_object_get(sink.get(), "last-sample", &first, nullptr);
        if (!MiniOwner<GstSample>(first)) fail("it has no video frames");
        return true;
    }

    /// Returns at the end of a file that cannot be played in segments, or when asked to stop.
    void play(const std::stop_token& stop) const {
        gst_element_set_state(playbin.get(), GST_STATE_PAUSED);
        if (!wait_until_ready(stop)) return;
        play_segment(GST_SEEK_FLAG_FLUSH);
        gst_element_set_state(playbin.get(), GST_STATE_PLAYING);
        for (TimePoint began = Clock::now(); !stop.stop_requested();) {
            const GstMessageType type = next_message();
            if (type != GST_MESSAGE_EOS && type != GST_MESSAGE_SEGMENT_DONE) continue;
            std::this_thread::sleep_until(began + shortest_loop);
            began = Clock::now();
            if (type == GST_MESSAGE_EOS || !play_segment(GST_SEEK_FLAG_NONE)) return;
        }
    }

    void run(const std::stop_token& stop) {
        // A seek waits for the frames before it, which nobody will take any more.
        const std::stop_callback drain(stop, [&] { g_object_set(sink.get(), "drop", TRUE, nullptr); });
        while (!stop.stop_requested() && failure.copy().empty()) {
            try {
                play(stop);
            } catch (const Error& error) {
                set_failure(error.what());
            }
            gst_element_set_state(playbin.get(), GST_STATE_NULL);
        }
    }
};

VideoClip::VideoClip(const std::filesystem::path& file) {
    size_of_file(file);
    gst_init(nullptr, nullptr);
    player_ = about(file.string(), [&] { return std::make_unique<Player>(file.string()); });
    const MiniOwner<GstCaps> rgba(gst_caps_from_string("video/x-raw,format=RGBA"));
    g_object_set(player_->sink.get(), "caps", rgba.get(), "max-buffers", frames_ahead, "sync", FALSE, nullptr);
    // Telephones record sideways, and say so in a tag.
    const GstOwner<GstElement> upright = make_element("videoflip");
    gst_util_set_object_arg(G_OBJECT(upright.get()), "video-direction", "auto");
    const std::unique_ptr<char, decltype(&g_free)> uri(gst_filename_to_uri(file.c_str(), nullptr), g_free);
    GstElement* playbin = player_->playbin.get();
    g_object_set(playbin, "uri", uri.get(), "video-sink", player_->sink.get(), "video-filter", upright.get(), nullptr);
    gst_util_set_object_arg(G_OBJECT(playbin), "flags", "video");
    g_signal_connect(playbin, "element-setup", G_CALLBACK(Player::set_up), player_.get());
    player_->thread = std::jthread([player = player_.get()](const std::stop_token& stop) { player->run(stop); });
}

VideoClip::~VideoClip() = default;

std::optional<Frame> VideoClip::poll(TimePoint now) {
    return about(player_->name, [&]() -> std::optional<Frame> {
        if (const std::string failure = player_->failure.copy(); !failure.empty()) fail(failure);
        MiniOwner<GstSample> newest;
        for (unsigned i = 0; i < frames_ahead && player_->fetch(now) && player_->due <= now; ++i)
            newest = std::move(player_->next);
        return newest ? std::optional(frame_of(newest.get())) : std::nullopt;
    });
}

}  // namespace followspot
