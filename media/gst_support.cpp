#include "media/gst_support.h"

namespace followspot {

std::vector<CameraMode> modes_of(const GstCaps* caps, Size wanted) {
    const MiniOwner<GstCaps> singles(gst_caps_normalize(gst_caps_copy(caps)));
    std::vector<CameraMode> modes;
    for (unsigned i = 0; i < gst_caps_get_size(singles.get()); ++i) {
        GstStructure* entry = gst_caps_get_structure(singles.get(), i);
        CameraMode mode{.compressed = gst_structure_has_name(entry, "image/jpeg") != 0};
        const bool in_memory = gst_caps_features_contains(gst_caps_get_features(singles.get(), i),
                                                          GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) != 0;
        if (!in_memory || (!mode.compressed && gst_structure_has_name(entry, "video/x-raw") == 0)) continue;
        gst_structure_fixate_field_nearest_int(entry, "width", wanted.width);
        gst_structure_fixate_field_nearest_int(entry, "height", wanted.height);
        gst_structure_fixate_field_nearest_fraction(entry, "framerate", 1000, 1);
        if (const char* format = gst_structure_get_string(entry, "format")) mode.format = format;
        if (gst_structure_get(entry, "width", G_TYPE_INT, &mode.size.width, "height", G_TYPE_INT, &mode.size.height,
                              "framerate", GST_TYPE_FRACTION, &mode.frames, &mode.seconds, nullptr) != 0) {
            modes.push_back(mode);
        }
    }
    return modes;
}

std::vector<CameraMode> modes_offered_by(GstElement* camera, Size wanted) {
    const GstOwner<GstPad> pad(gst_element_get_static_pad(camera, "src"));
    return modes_of(MiniOwner<GstCaps>(gst_pad_query_caps(pad.get(), nullptr)).get(), wanted);
}

MiniOwner<GstCaps> caps_of(const CameraMode& mode) {
    MiniOwner<GstCaps> caps(gst_caps_new_simple(mode.compressed ? "image/jpeg" : "video/x-raw", "width", G_TYPE_INT,
                                                mode.size.width, "height", G_TYPE_INT, mode.size.height, "framerate",
                                                GST_TYPE_FRACTION, mode.frames, mode.seconds, nullptr));
    if (!mode.format.empty()) gst_caps_set_simple(caps.get(), "format", G_TYPE_STRING, mode.format.c_str(), nullptr);
    return caps;
}

}  // namespace followspot
