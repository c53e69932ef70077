#include "media/packet_decoder.h"

#include <gst/video/video.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "media/gst_support.h"
#include "media/jpeg_decoder.h"

namespace followspot {
namespace {

struct MappedBuffer {
    explicit MappedBuffer(GstBuffer* own) : buffer(own) {
        if (gst_buffer_map(buffer, &map, GST_MAP_READ) == 0) fail("a frame cannot be read");
    }
    MappedBuffer(const MappedBuffer&) = delete;
    MappedBuffer& operator=(const MappedBuffer&) = delete;
    ~MappedBuffer() { gst_buffer_unmap(buffer, &map); }

    GstBuffer* buffer;
    GstMapInfo map{};
};

/// The samples of a one-plane image, which last as long as the mapping.
cv::Mat plane_of(const MappedBuffer& mapped, Size size, int type) {
    const std::size_t row = static_cast<std::size_t>(size.width) * (type == CV_16U ? 2 : 1);
    const GstVideoMeta* layout = gst_buffer_get_video_meta(mapped.buffer);
    const std::size_t usual = mapped.map.size >= GST_ROUND_UP_4(row) * size.height ? GST_ROUND_UP_4(row) : row;
    const std::size_t stride = layout != nullptr ? layout->stride[0] : usual;
    const std::size_t offset = layout != nullptr ? layout->offset[0] : 0;
    if (stride < row || offset + stride * (size.height - 1) + row > mapped.map.size) fail("a frame is cut short");
    return {size.height, size.width, type, mapped.map.data + offset, stride};
}

/// GStreamer names a pattern by its top left four cells, with the bits and their order after that if there are over 8.
int demosaic_code(std::string_view format) {
    if (format.starts_with("rggb")) return cv::COLOR_BayerRGGB2RGB;
    if (format.starts_with("bggr")) return cv::COLOR_BayerBGGR2RGB;
    if (format.starts_with("grbg")) return cv::COLOR_BayerGRBG2RGB;
    if (format.starts_with("gbrg")) return cv::COLOR_BayerGBRG2RGB;
    fail("its Bayer pattern is not known");
}

/// From any of GStreamer's raw formats to RGB or grey, with each side divided by `shrink`.
class RawConverter {
public:
    RawConverter(const Packet& packet, int shrink, unsigned threads)
        : caps_(gst_caps_ref(gst_sample_get_caps(packet.raw.get()))), shrink_(shrink) {
        if (gst_video_info_from_caps(&from_, caps_.get()) == 0) fail("it does not deliver video");
        gst_video_info_set_interlaced_format(
            &to_, GST_VIDEO_INFO_IS_GRAY(&from_) ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_RGB, from_.interlace_mode,
            std::max(from_.width / shrink, 1), std::max(from_.height / shrink, 1));
        to_.fps_n = from_.fps_n;
        to_.fps_d = from_.fps_d;
        // Two taps are what a network's own resizing takes from a whole frame, and the rows between are never read.
        converter_.reset(gst_video_converter_new(
            &from_, &to_,
            gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_THREADS, G_TYPE_UINT, threads,
                              GST_VIDEO_CONVERTER_OPT_RESAMPLER_METHOD, GST_TYPE_VIDEO_RESAMPLER_METHOD,
                              GST_VIDEO_RESAMPLER_METHOD_LINEAR, GST_VIDEO_RESAMPLER_OPT_MAX_TAPS, G_TYPE_INT, 2,
                              GST_VIDEO_CONVERTER_OPT_CHROMA_MODE, GST_TYPE_VIDEO_CHROMA_MODE,
                              shrink > 1 ? GST_VIDEO_CHROMA_MODE_NONE : GST_VIDEO_CHROMA_MODE_FULL, nullptr)));
        if (!converter_) fail("its format, ", packet.format, ", cannot be converted");
    }

    bool suits(const Packet& packet, int shrink) const {
        return shrink == shrink_ && gst_caps_is_equal(caps_.get(), gst_sample_get_caps(packet.raw.get())) != 0;
    }

    std::size_t byte_count() const { return to_.size; }
    Size size() const { return {to_.width, to_.height}; }
    int channels() const { return GST_VIDEO_INFO_IS_GRAY(&to_) ? 1 : 3; }

    /// Nothing unless a `YuvLayout` can describe it.
    std::optional<YuvPicture> as_yuv(const Packet& packet) const {
        constexpr std::array formats{GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_NV12,
                                     GST_VIDEO_FORMAT_I420};
        GstBuffer* buffer = gst_sample_get_buffer(packet.raw.get());
        double red_share = 0, blue_share = 0;
        if (std::ranges::count(formats, from_.finfo->format) == 0 || GST_VIDEO_INFO_IS_INTERLACED(&from_) ||
            gst_buffer_n_memory(buffer) != 1 ||
            gst_video_color_matrix_get_Kr_Kb(from_.colorimetry.matrix, &red_share, &blue_share) == 0)
            return std::nullopt;
        const auto mapped = std::make_shared<const MappedFrame>(from_, buffer);
        const GstVideoFrame* frame = &mapped->frame;
        const std::uint8_t* bytes = frame->map[0].data;
        const auto component = [&](int index) {
            return YuvLayout::Component{static_cast<int>(GST_VIDEO_FRAME_COMP_DATA(frame, index) - bytes),
                                        GST_VIDEO_FRAME_COMP_PSTRIDE(frame, index),
                                        GST_VIDEO_FRAME_COMP_STRIDE(frame, index)};
        };
        const bool is_full = from_.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
        return YuvPicture{{mapped, bytes},
                          frame->map[0].size,
                          {.luma = component(0),
                           .blue = component(1),
                           .red = component(2),
                           .rows_per_colour = 1 << from_.finfo->h_sub[1],
                           .black = is_full ? 0.0F : 16.0F,
                           .luma_gain = is_full ? 1 : 255.0F / 219,
                           .colour_gain = is_full ? 1 : 255.0F / 224,
                           .red_share = static_cast<float>(red_share),
                           .blue_share = static_cast<float>(blue_share)}};
    }

    /// Any thread.
    Frame convert(const Packet& packet, const PixelPool::Buffer& pixels) {
        const std::lock_guard lock(mutex_);
        const MiniOwner<GstBuffer> buffer(
            gst_buffer_new_wrapped_full({}, pixels.get(), to_.size, 0, to_.size, nullptr, nullptr));
        const MappedFrame in(from_, gst_sample_get_buffer(packet.raw.get())), out(to_, buffer.get(), GST_MAP_WRITE);
        GstVideoFrame target = out.frame;
        gst_video_converter_frame(converter_.get(), &in.frame, &target);
        return {size(), channels(), to_.stride[0], pixels};
    }

private:
    std::mutex mutex_;
    MiniOwner<GstCaps> caps_;
    int shrink_;
    GstVideoInfo from_{}, to_{};
    std::unique_ptr<GstVideoConverter, decltype(&gst_video_converter_free)> converter_{nullptr,
                                                                                       gst_video_converter_free};
};

}  // namespace

struct PacketDecoder::State {
    JpegDecoder jpeg;
    PixelPool pool, whole_pool;
    std::shared_ptr<RawConverter> converter;
    unsigned bits_seen = 0;
    cv::Mat narrowed;

    /// A frame from the pool, and the means to write to it.
    std::pair<Frame, cv::Mat> blank(Size size, int channels) {
        const int stride = GST_ROUND_UP_4(size.width * channels);
        const PixelPool::Buffer pixels = pool.take(static_cast<std::size_t>(stride) * size.height);
        return {{size, channels, stride, pixels},
                {size.height, size.width, CV_8UC(channels), pixels.get(), static_cast<std::size_t>(stride)}};
    }

    /// V4L2 lets a sensor of 10 or 12 bits put them at either end of the 16, and does not say which. So the scale
    /// goes by the bits that have ever been set.
    void narrow(const cv::Mat& words, bool big_endian, cv::Mat& bytes) {
        const auto value = [&](unsigned word) { return big_endian ? (word >> 8 | word << 8) & 0xFFFF : word; };
        unsigned bits = 0;
        for (int y = 0; y < words.rows; ++y) {
            for (const std::uint16_t word : std::span(words.ptr<std::uint16_t>(y), words.cols)) bits |= word;
        }
        bits_seen |= value(bits);
        const int used = (static_cast<int>(std::bit_width(bits_seen)) + 1) / 2 * 2;
        const int shift = ((bits_seen & 3) == 0 ? 16 : std::max(used, 10)) - 8;
        bytes.create(words.size(), CV_8U);
        for (int y = 0; y < words.rows; ++y) {
            std::ranges::transform(std::span(words.ptr<std::uint16_t>(y), words.cols), bytes.ptr(y),
                                   [&](unsigned word) { return static_cast<std::uint8_t>(value(word) >> shift); });
        }
    }

    Frame from_deep_grey(const Packet& packet) {
        const MappedBuffer mapped(gst_sample_get_buffer(packet.raw.get()));
        auto [frame, image] = blank(packet.size, 1);
        narrow(plane_of(mapped, packet.size, CV_16U), packet.format.ends_with("BE"), image);
        return frame;
    }

    Frame from_bayer(const Packet& packet) {
        const MappedBuffer mapped(gst_sample_get_buffer(packet.raw.get()));
        const bool is_deep = packet.format.size() > 4;
        const cv::Mat cells = plane_of(mapped, packet.size, is_deep ? CV_16U : CV_8U);
        if (is_deep) narrow(cells, packet.format.ends_with("be"), narrowed);
        auto [frame, image] = blank(packet.size, 3);
        cv::cvtColor(is_deep ? narrowed : cells, image, demosaic_code(packet.format));
        return frame;
    }

    Frame from_other_raw(const Packet& packet, const ImageNeed& need) {
        const int shrink = shrink_for(need, packet.size);
        if (!converter || !converter->suits(packet, shrink))
            converter = std::make_shared<RawConverter>(packet, shrink, 1 + JpegDecoder::spare_threads() / 2);
        const std::optional<YuvPicture> yuv =
            std::ranges::any_of(need.needs, &DetailNeed::takes_yuv) ? converter->as_yuv(packet) : std::nullopt;
        const std::shared_future<Frame> picture =
            on_demand([packet, own = converter, pixels = pool.take(converter->byte_count(), need.needs)] {
                return own->convert(packet, pixels);
            });
        if (!yuv) picture.get();
        if (!yuv && shrink == 1) return picture.get();
        const std::shared_future<Frame> whole = shrink == 1 ? picture : on_demand([packet, own = whole_pool]() mutable {
            RawConverter all(packet, 1, 1);
            return all.convert(packet, own.take(all.byte_count()));
        });
        const Size size = converter->size();
        const Affine to_frame{
            {}, {1.0 * packet.size.width / size.width, 0}, {0, 1.0 * packet.size.height / size.height}};
        return {.size = packet.size,
                .channels = converter->channels(),
                .reduced = std::make_shared<const Reduction>(
                    Reduction{size, picture, to_frame, [whole] { return whole.get(); }, yuv})};
    }

    /// Interlaced MJPEG has a JPEG for each field, and the first is stretched over the frame.
    Frame from_jpeg(const Packet& packet, const ImageNeed& need) {
        Frame decoded = jpeg.decode(packet.jpeg, need);
        if (Size{decoded.size.width, 2 * decoded.size.height} != packet.size) return decoded;
        const Frame field = in_full_detail(std::move(decoded));
        auto [frame, image] = blank(packet.size, field.channels);
        for (int y = 0; y < image.rows; ++y) std::copy_n(field.row(y / 2), image.cols * field.channels, image.ptr(y));
        return frame;
    }

    Frame pixels_of(const Packet& packet, const ImageNeed& need) {
        if (packet.jpeg) return from_jpeg(packet, need);
        if (std::min(packet.size.width, packet.size.height) <= 0) fail("a frame has no size");
        const GstStructure* caps = gst_caps_get_structure(gst_sample_get_caps(packet.raw.get()), 0);
        if (gst_structure_has_name(caps, "video/x-bayer") != 0) return from_bayer(packet);
        if (packet.format.starts_with("GRAY16")) return from_deep_grey(packet);
        if (packet.format != "RGB" && packet.format != "GRAY8") return from_other_raw(packet, need);
        double nominal_fps = 0;
        return frame_of(packet.raw.get(), nominal_fps);
    }
};

PacketDecoder::PacketDecoder() : state_(std::make_unique<State>()) {}

PacketDecoder::~PacketDecoder() = default;

Frame PacketDecoder::decode(const Packet& packet, const ImageNeed& need) {
    Frame frame = state_->pixels_of(packet, need);
    frame.exposure = packet.exposure;
    frame.arrival = packet.arrival;
    return frame;
}

}  // namespace followspot
