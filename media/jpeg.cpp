#include "media/jpeg.h"

#include <turbojpeg.h>

#include "core/error.h"

namespace followspot {
namespace {

using Codec = std::unique_ptr<void, decltype(&tjDestroy)>;

int pixel_format(int channels) {
    return channels == 1 ? TJPF_GRAY : channels == 3 ? TJPF_RGB : TJPF_RGBA;
}

}  // namespace

std::vector<std::uint8_t> room_for(std::int64_t width, std::int64_t height, int channels) {
    if (width > max_image_side || height > max_image_side)
        fail(width, "x", height, " pixels is past the limit of ", max_image_side, " a side");
    return std::vector<std::uint8_t>(width * height * channels);
}

Frame decode_jpeg(std::string_view bytes, int channels) {
    const Codec decoder(tjInitDecompress(), tjDestroy);
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    int width = 0, height = 0, sampling = 0, colour_space = 0;
    const auto check = [&](int status) {
        if (status != 0) fail("a damaged JPEG: ", tjGetErrorStr2(decoder.get()));
    };
    check(tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &sampling, &colour_space));
    if (channels == 0) channels = sampling == TJSAMP_GRAY ? 1 : 3;
    std::vector<std::uint8_t> pixels = room_for(width, height, channels);
    check(tjDecompress2(decoder.get(), data, bytes.size(), pixels.data(), width, 0, height, pixel_format(channels),
                        TJFLAG_ACCURATEDCT));
    return make_frame({width, height}, channels, std::move(pixels));
}

std::string encode_jpeg(const Frame& picture, int quality) {
    const Codec encoder(tjInitCompress(), tjDestroy);
    const bool mono = picture.channels == 1;
    unsigned char* data = nullptr;
    unsigned long size = 0;
    const int status =
        tjCompress2(encoder.get(), picture.pixels.get(), picture.size.width, picture.stride_bytes, picture.size.height,
                    pixel_format(picture.channels), &data, &size, mono ? TJSAMP_GRAY : TJSAMP_420, quality, 0);
    const std::unique_ptr<unsigned char, decltype(&tjFree)> release(data, tjFree);
    if (status != 0) fail("a frame cannot be compressed: ", tjGetErrorStr2(encoder.get()));
    return {reinterpret_cast<const char*>(data), size};
}

}  // namespace followspot
