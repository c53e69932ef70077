#pragma once

#include "media/codec/video_frame.h"
#include "render/assets/uploader.h"

namespace followspot {

/// Brings the frames of one clip to the GPU as the codec gave them, and turns them into upright RGBA there.
/// Loader thread only.
class VideoUploader {
public:
    /// HAP that needs no conversion is sampled as it is, unless the clip `needs_mipmaps`. `program` is kept between
    /// clips, and is made when one first needs it. The references must outlive this.
    VideoUploader(Uploader& uploader, GlObject& program, const ClipInfo& info, bool needs_mipmaps);

    /// Gives the image another texture if it needs one. Does not wait for the GPU.
    void upload(const VideoFrame& frame, ImageTexture& image);

private:
    struct PlaneTexture {
        GlObject texture;
        Size size;
        unsigned format = 0;
    };

    void send(const VideoFrame& frame, int plane, const GlObject& texture);
    void convert(const VideoFrame& frame, const ImageTexture& image);

    Uploader& uploader_;
    GlObject& program_;
    Size shown_;
    Orientation orientation_;
    bool needs_mipmaps_;
    std::array<PlaneTexture, 4> planes_;
};

}  // namespace followspot
