#include "media/gst_support.h"

#include <algorithm>

#include "core/error.h"

namespace followspot {

MappedFrame::MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags) {
    const bool has_room = gst_buffer_get_video_meta(buffer) != nullptr || gst_buffer_get_size(buffer) >= info.size;
    if (!has_room || gst_video_frame_map(&frame, &info, buffer, flags) == 0) fail("a frame is cut short");
}

std::string take_message(GError* error) {
    std::string message = error->message;
    g_error_free(error);
    std::ranges::replace(message, '\n', ' ');
    return message;
}

GstOwner<GstElement> parse_pipeline(const std::string& description) {
    gst_init(nullptr, nullptr);
    GError* error = nullptr;
    GstElement* parsed = gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (parsed == nullptr) fail(take_message(error));
    return GstOwner<GstElement>(GST_ELEMENT(gst_object_ref_sink(parsed)));
}

Frame frame_of(GstSample* sample, double& nominal_fps) {
    GstVideoInfo info;
    if (gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) == 0) fail("it does not deliver video");
    if (std::max(info.width, info.height) > max_image_side)
        fail(info.width, "x", info.height, " pixels is past the limit of ", max_image_side, " a side");
    nominal_fps = 1.0 * info.fps_n / info.fps_d;
    const auto mapped = std::make_shared<MappedFrame>(info, gst_sample_get_buffer(sample));
    return {.size = {info.width, info.height},
            .channels = GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_GRAY8 ? 1 : 3,
            .stride_bytes = mapped->frame.info.stride[0],
            .pixels = {mapped, static_cast<const std::uint8_t*>(mapped->frame.data[0])}};
}

std::vector<CameraMode> modes_of(const GstCaps* caps, Size wanted, double rate_hz) {
    constexpr int fastest_hz = 1000, parts_of_a_hertz = 100;
    const MiniOwner<GstCaps> singles(gst_caps_normalize(gst_caps_copy(caps)));
    std::vector<CameraMode> modes;
    for (unsigned i = 0; i < gst_caps_get_size(singles.get()); ++i) {
        GstStructure* entry = gst_caps_get_structure(singles.get(), i);
        const std::string_view type = gst_structure_get_name(entry);
        const bool in_memory = gst_caps_features_contains(gst_caps_get_features(singles.get(), i),
                                                          GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) != 0;
        if (!in_memory || (type != "image/jpeg" && type != "video/x-raw" && type != "video/x-bayer")) continue;
        gst_structure_fixate_field_nearest_int(entry, "width", wanted.width);
        gst_structure_fixate_field_nearest_int(entry, "height", wanted.height);
        gst_structure_fixate_field_nearest_fraction(
            entry, "framerate", static_cast<int>(std::lround((rate_hz > 0 ? rate_hz : fastest_hz) * parts_of_a_hertz)),
            parts_of_a_hertz);
        CameraMode mode;
        if (const char* format = gst_structure_get_string(entry, "format")) mode.format = format;
        mode.kind = type == "image/jpeg"              ? CameraMode::Kind::mjpeg
                    : type == "video/x-bayer"         ? CameraMode::Kind::bayer
                    : mode.format == "GRAY8"          ? CameraMode::Kind::grey
                    : mode.format.starts_with("GRAY") ? CameraMode::Kind::grey16
                                                      : CameraMode::Kind::colour;
        if (gst_structure_get(entry, "width", G_TYPE_INT, &mode.size.width, "height", G_TYPE_INT, &mode.size.height,
                              "framerate", GST_TYPE_FRACTION, &mode.frames, &mode.seconds, nullptr) != 0) {
            modes.push_back(mode);
        }
    }
    return modes;
}

std::vector<CameraMode> modes_offered_by(GstElement* camera, Size wanted, double rate_hz) {
    const GstOwner<GstPad> pad(gst_element_get_static_pad(camera, "src"));
    return modes_of(MiniOwner<GstCaps>(gst_pad_query_caps(pad.get(), nullptr)).get(), wanted, rate_hz);
}

MiniOwner<GstCaps> caps_of(const CameraMode& mode) {
    const char* type = mode.kind == CameraMode::Kind::mjpeg   ? "image/jpeg"
                       : mode.kind == CameraMode::Kind::bayer ? "video/x-bayer"
                                                              : "video/x-raw";
    MiniOwner<GstCaps> caps(gst_caps_new_simple(type, "width", G_TYPE_INT, mode.size.width, "height", G_TYPE_INT,
                                                mode.size.height, "framerate", GST_TYPE_FRACTION, mode.frames,
                                                mode.seconds, nullptr));
    if (!mode.format.empty()) gst_caps_set_simple(caps.get(), "format", G_TYPE_STRING, mode.format.c_str(), nullptr);
    return caps;
}

}  // namespace followspot
