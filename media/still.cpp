#include "media/still.h"

#include <png.h>

#include "core/error.h"
#include "core/text.h"
#include "media/codec/modules.h"
#include "media/jpeg.h"

namespace followspot {
namespace {

constexpr std::uintmax_t file_limit_mib = 256;

png_uint_32 png_format(int channels) {
    return channels == 4 ? PNG_FORMAT_RGBA : channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
}

Frame decode_png(std::string_view bytes, int channels) {
    png_image image{.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, decltype(&png_image_free)> release(&image, png_image_free);
    const auto check = [&](int succeeded) {
        if (succeeded == 0) fail("a damaged PNG: ", image.message);
    };
    check(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
    std::vector<std::uint8_t> pixels = room_for(image.width, image.height, channels);
    image.format = png_format(channels);
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    check(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
    return make_frame({static_cast<int>(image.width), static_cast<int>(image.height)}, channels, std::move(pixels));
}

bool is_plain(std::string_view bytes) {
    return bytes.starts_with("\xFF\xD8") || bytes.starts_with("\x89PNG");
}

Frame decode_plain(std::string_view bytes, int channels) {
    if (!is_plain(bytes)) fail("not a JPEG or PNG image");
    return bytes.starts_with("\x89PNG") ? decode_png(bytes, channels) : decode_jpeg(bytes, channels);
}

}  // namespace

Frame read_image(const std::filesystem::path& file) {
    const std::string bytes = read_file(file, file_limit_mib);
    return about(file.string(), [&] { return decode_plain(bytes, 3); });
}

Frame read_rgba_image(const std::filesystem::path& file, int drawing_side) {
    const std::string bytes = read_file(file, file_limit_mib);
    return about(file.string(), [&] {
        if (is_plain(bytes) && !still_module_problem().empty()) return decode_plain(bytes, 4);
        const VideoFrame image = still_module().decode(bytes, drawing_side);
        return Frame{image.size, 4, 4 * image.size.width, {image.owner, image.planes[0].data}};
    });
}

void write_png(const std::filesystem::path& file, const Frame& picture) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(picture.size.width),
                    .height = static_cast<png_uint_32>(picture.size.height),
                    .format = png_format(picture.channels)};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.get(), picture.stride_bytes,
                                  nullptr) == 0)
        fail(file.string(), ": ", image.message);
    write_file(file, std::string_view(bytes).substr(0, size));
}

}  // namespace followspot
