#include "media/modules/ffmpeg/converter.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>
}

#include "media/codec/limits.h"

namespace followspot::ffmpeg {
namespace {

using Matrix = VideoColour::Matrix;
using Transfer = VideoColour::Transfer;
using Primaries = VideoColour::Primaries;

constexpr std::string_view refusal = "its pixels cannot be converted";

const AVPixFmtDescriptor& format_of(const AVFrame& frame) {
    return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool is_yuv(const AVPixFmtDescriptor& format) {
    return format.nb_components >= 3 && (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0 &&
           !std::string_view(format.name).starts_with("xyz");
}

bool suits_shader(const AVFrame& frame) {
    const AVPixFmtDescriptor& format = format_of(frame);
    const bool in_planes = format.nb_components >= 3 &&
                           av_pix_fmt_count_planes(static_cast<AVPixelFormat>(frame.format)) == format.nb_components;
    return frame.format == AV_PIX_FMT_RGBA || frame.format == AV_PIX_FMT_RGB24 ||
           (in_planes && (format.flags & (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_FLOAT)) == 0);
}

Matrix matrix_of(const AVFrame& frame) {
    constexpr int tallest_standard_definition = 576;
    switch (frame.colorspace) {
        case AVCOL_SPC_BT709:
        case AVCOL_SPC_SMPTE240M: return Matrix::bt709;
        case AVCOL_SPC_BT2020_NCL:
        case AVCOL_SPC_BT2020_CL: return Matrix::bt2020;
        case AVCOL_SPC_BT470BG:
        case AVCOL_SPC_SMPTE170M:
        case AVCOL_SPC_FCC: return Matrix::bt601;
        default: break;
    }
    if (frame.color_primaries == AVCOL_PRI_BT2020) return Matrix::bt2020;
    return frame.height > tallest_standard_definition ? Matrix::bt709 : Matrix::bt601;
}

VideoColour colour_of(const AVFrame& frame) {
    const AVPixFmtDescriptor& format = format_of(frame);
    const AVColorPrimaries primaries = frame.color_primaries;
    const bool full_range =
        !is_yuv(format) || frame.color_range == AVCOL_RANGE_JPEG || std::string_view(format.name).starts_with("yuvj");
    return {.matrix = matrix_of(frame),
            .transfer = frame.color_trc == AVCOL_TRC_SMPTE2084      ? Transfer::pq
                        : frame.color_trc == AVCOL_TRC_ARIB_STD_B67 ? Transfer::hlg
                                                                    : Transfer::sdr,
            .primaries = primaries == AVCOL_PRI_BT2020                                        ? Primaries::bt2020
                         : primaries == AVCOL_PRI_SMPTE431 || primaries == AVCOL_PRI_SMPTE432 ? Primaries::p3
                                                                                              : Primaries::bt709,
            .full_range = full_range,
            .chroma_at_left = frame.chroma_location != AVCHROMA_LOC_CENTER};
}

VideoFrame wrapped(FrameOwner frame, Duration time, const VideoColour& colour) {
    const AVPixFmtDescriptor& format = format_of(*frame);
    const bool is_packed = (format.flags & AV_PIX_FMT_FLAG_PLANAR) == 0;
    VideoFrame result{.time = time,
                      .size = checked_size(frame->width, frame->height),
                      .layout = is_packed        ? (format.nb_components == 4 ? PixelLayout::rgba : PixelLayout::rgb)
                                : is_yuv(format) ? PixelLayout::yuv
                                                 : PixelLayout::gbr,
                      .bits = format.comp[0].depth,
                      .plane_count = is_packed ? 1 : format.nb_components,
                      .colour = colour};
    const Size chroma{AV_CEIL_RSHIFT(frame->width, format.log2_chroma_w),
                      AV_CEIL_RSHIFT(frame->height, format.log2_chroma_h)};
    for (int i = 0; i < result.plane_count; ++i)
        result.planes[i] = {frame->data[i], frame->linesize[i], i == 1 || i == 2 ? chroma : result.size};
    result.owner = std::move(frame);
    return result;
}

}  // namespace

std::string Converter::filters_for(const AVFrame& frame) const {
    constexpr std::array matrices{"bt601", "bt709", "bt2020"};
    const char* range = colour_.full_range ? "pc" : "tv";
    const char* matrix = matrices[static_cast<int>(colour_.matrix)];
    std::string filters;
    if (interlaced_) filters += text("bwdif=deint=interlaced:mode=", as_rgb_ ? "send_frame," : "send_field,");
    if (as_rgb_) {
        if (info_.orientation.transposed) filters += "transpose=cclock_flip,";
        if (info_.orientation.flip_x) filters += "hflip,";
        if (info_.orientation.flip_y) filters += "vflip,";
        // White is where the shader has it. What is brighter is clipped, as a camera would.
        if (colour_.transfer != Transfer::sdr && avfilter_get_by_name("zscale") != nullptr)
            filters += text("zscale=min=2020_ncl:pin=2020:rin=", range, ":npl=203:t=iec61966-2-1:p=709,format=gbrp,");
        return filters + text("scale=", info_.shown.width, ":", info_.shown.height, ":in_range=", range,
                              ":in_color_matrix=", matrix, ":flags=bilinear+accurate_rnd+full_chroma_int,format=rgb24");
    }
    if (suits_shader(frame) && !interlaced_) return "";
    if (!is_yuv(format_of(frame))) return filters + "format=rgba";
    return filters + text("scale=in_range=", range, ":out_range=", range,
                          ",format=yuv420p|yuv422p|yuv444p|yuva444p|yuv422p10le|yuv444p16le|yuva444p16le");
}

void Converter::make_graph(const AVFrame& frame, const std::string& filters) {
    graph_.reset(avfilter_graph_alloc());
    if (as_rgb_) graph_->nb_threads = 1;  // The observers have a use for the other cores.
    const std::string description =
        text("buffer@in=video_size=", frame.width, "x", frame.height, ":pix_fmt=", frame.format,
             ":time_base=1/1000000000,", filters, ",buffersink@out");
    AVFilterInOut *inputs = nullptr, *outputs = nullptr;
    check(avfilter_graph_parse2(graph_.get(), description.c_str(), &inputs, &outputs), refusal);
    check(avfilter_graph_config(graph_.get(), nullptr), refusal);
    source_ = avfilter_graph_get_filter(graph_.get(), "buffer@in");
    sink_ = avfilter_graph_get_filter(graph_.get(), "buffersink@out");
}

void Converter::drain() {
    for (FrameOwner frame(av_frame_alloc()); av_buffersink_get_frame(sink_, frame.get()) >= 0;
         frame.reset(av_frame_alloc())) {
        const Duration time(av_rescale_q(frame->pts, av_buffersink_get_time_base(sink_), nanoseconds));
        ready_.push_back(wrapped(std::move(frame), time, colour_));
    }
}

void Converter::push(FrameOwner frame) {
    if (frame) interlaced_ = interlaced_ || frame->interlaced_frame != 0;
    const auto input = frame ? std::tuple(frame->width, frame->height, frame->format, interlaced_) : decltype(input_)();
    if (input != input_) {
        if (graph_ && av_buffersrc_add_frame(source_, nullptr) >= 0) drain();
        graph_.reset();
        input_ = input;
        if (!frame) return;
        colour_ = colour_of(*frame);
        if (const std::string filters = filters_for(*frame); !filters.empty()) make_graph(*frame, filters);
    }
    if (graph_) {
        check(av_buffersrc_add_frame(source_, frame.get()), refusal);
        drain();
    } else if (frame) {
        const Duration time(frame->pts);
        ready_.push_back(wrapped(std::move(frame), time, colour_));
    }
}

std::optional<VideoFrame> Converter::pop() {
    if (ready_.empty()) return std::nullopt;
    VideoFrame frame = std::move(ready_.front());
    ready_.pop_front();
    return frame;
}

}  // namespace followspot::ffmpeg
