#include "media/mjpeg_file.h"

#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "media/camera_list.h"
#include "media/gst_pipeline.h"

namespace followspot {

bool is_mjpeg_avi(const std::filesystem::path& file) {
    // The video stream's format is a bitmap header, which names the codec.
    constexpr std::size_t header_bytes = 64 << 10, codec_offset = 24;
    std::error_code unknown;
    if (!is_regular_file(file, unknown)) return false;
    std::string header(header_bytes, '\0');
    std::ifstream(file, std::ios::binary).read(header.data(), header_bytes);
    if (!header.starts_with("RIFF") || header.compare(8, 4, "AVI ") != 0) return false;
    const std::size_t format = header.find("strf", header.find("vids"));
    return format < header_bytes - codec_offset && lower_case(header.substr(format + codec_offset, 4)) == "mjpg";
}

std::vector<std::string> read_jpeg_frames(const std::string& source, const ModeRequest& mode, std::size_t count) {
    if (kind_of(source) == SourceKind::file && !is_mjpeg_avi(source)) return {};
    VideoPipeline pipeline(find_camera(source), mode);
    std::vector<std::string> frames;
    for (const TimePoint end = Clock::now() + 8s; frames.size() < count && Clock::now() < end;) {
        const std::optional<Packet> packet = pipeline.pull(10ms);
        if (packet && !packet->jpeg) break;
        if (packet) frames.push_back(*packet->jpeg);
    }
    return frames;
}

}  // namespace followspot
