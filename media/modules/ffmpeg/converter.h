#pragma once

extern "C" {
#include <libavfilter/avfilter.h>
}

#include <deque>
#include <tuple>

#include "media/modules/ffmpeg/demuxer.h"

namespace followspot::ffmpeg {

/// From decoded frames to those that `DecodeOptions` asks for. Most frames for the shader pass untouched.
class Converter {
public:
    Converter(ClipInfo info, bool as_rgb) : info_(std::move(info)), as_rgb_(as_rgb) {}

    /// Its `pts` is in nanoseconds. Null says that no more will come.
    void push(FrameOwner frame);

    /// The deinterlacer holds a frame back, and for the shader it gives one for each field.
    std::optional<VideoFrame> pop();

private:
    std::string filters_for(const AVFrame& frame) const;
    void make_graph(const AVFrame& frame, const std::string& filters);
    void drain();

    ClipInfo info_;
    bool as_rgb_;
    bool interlaced_ = false;
    std::tuple<int, int, int, bool> input_;  ///< The width, height, format and interlacing that the graph is for.
    VideoColour colour_;
    std::unique_ptr<AVFilterGraph, Releaser<avfilter_graph_free>> graph_;
    AVFilterContext *source_ = nullptr, *sink_ = nullptr;
    std::deque<VideoFrame> ready_;
};

}  // namespace followspot::ffmpeg
