#include <vips/vips8>

#include <mutex>

#include "media/codec/limits.h"
#include "media/codec/modules.h"

namespace followspot {
namespace {

using vips::VImage;

struct Kind {
    const char* name;
    const char* loader;
};

/// libvips knows many more, such as PDF and MATLAB's files, and should not be given those.
constexpr auto kinds = std::to_array<Kind>({{"JPEG", "jpegload_buffer"},
                                            {"PNG", "pngload_buffer"},
                                            {"WebP", "webpload_buffer"},
                                            {"TIFF", "tiffload_buffer"},
                                            {"GIF", "gifload_buffer"},
                                            {"HEIF", "heifload_buffer"},
                                            {"JPEG XL", "jxlload_buffer"},
                                            {"SVG", "svgload_buffer"}});

void start_vips() {
    if (VIPS_INIT("followspot") != 0) fail("libvips does not start");
    // It would keep pointers to the bytes of earlier files.
    vips_cache_set_max(0);
    vips_concurrency_set(2);
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
}

VImage load(std::string_view bytes, const Kind& kind, int drawing_side) {
    const auto options = [] { return VImage::option()->set("fail_on", VIPS_FAIL_ON_TRUNCATED); };
    VImage image = VImage::new_from_buffer(bytes.data(), bytes.size(), "", options());
    if (std::string_view(kind.name) != "SVG" || drawing_side == 0) return image;
    const Size size = size_with_side({image.width(), image.height()}, drawing_side);
    const double scale = 1.0 * std::max(size.width, size.height) / std::max(image.width(), image.height());
    return VImage::new_from_buffer(bytes.data(), bytes.size(), "", options()->set("scale", scale));
}

/// With no profile to say which inks are meant, they count as the opposites of red, green and blue.
VImage from_inks(const VImage& image) {
    const VImage share = image / (image.format() == VIPS_FORMAT_USHORT ? 65535.0 : 255.0);
    VImage light = (1 - share.extract_band(0, VImage::option()->set("n", 3))) * (1 - share[3]);
    if (image.bands() > 4) light = light.bandjoin(share[4]);
    return (light * 255 + 0.5).cast(VIPS_FORMAT_UCHAR);
}

VImage in_srgb(const VImage& image) {
    if (image.get_typeof(VIPS_META_ICC_NAME) != 0) {
        try {
            return image.icc_transform("srgb", VImage::option()->set("embedded", true)->set("depth", 8));
        } catch (const vips::VError&) {
            vips_error_clear();  // A damaged profile is no reason to show nothing.
        }
    }
    return image.interpretation() == VIPS_INTERPRETATION_CMYK ? from_inks(image)
                                                              : image.colourspace(VIPS_INTERPRETATION_sRGB);
}

VideoFrame decode(std::string_view bytes, int drawing_side) {
    static std::once_flag started;
    std::call_once(started, start_vips);
    const auto* kind = std::ranges::find_if(kinds, [&](const Kind& one) {
        return !bytes.empty() && vips_foreign_is_a_buffer(one.loader, bytes.data(), bytes.size()) != 0;
    });
    vips_error_clear();
    if (kind == kinds.end()) fail("not a JPEG, PNG, WebP, TIFF, GIF, HEIF, JPEG XL or SVG image");
    try {
        VImage image = load(bytes, *kind, drawing_side);
        checked_size(image.width(), image.height());
        image = in_srgb(image.autorot()).cast(VIPS_FORMAT_UCHAR);
        image = image.bands() == 3 ? image.bandjoin(255) : image.extract_band(0, VImage::option()->set("n", 4));
        std::size_t length = 0;
        const std::shared_ptr<void> pixels(image.write_to_memory(&length), g_free);
        const Size size{image.width(), image.height()};
        return {.size = size,
                .planes = {Plane{static_cast<const std::uint8_t*>(pixels.get()), 4L * size.width, size}},
                .owner = pixels};
    } catch (const vips::VError& error) {
        const std::string_view words = error.what();
        fail("a damaged ", kind->name, ": ", words.substr(0, words.find('\n')));
    }
}

}  // namespace
}  // namespace followspot

extern "C" const followspot::StillModule followspot_stills{.decode = followspot::decode};
