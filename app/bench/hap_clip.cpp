#include "app/bench/hap_clip.h"

#include <snappy-c.h>

#include <cmath>
#include <random>

#include "core/text.h"

namespace followspot {
namespace {

std::string words(std::initializer_list<std::size_t> values) {
    std::string bytes;
    for (const std::size_t value : values) {
        for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
    }
    return bytes;
}

std::string chunk(const std::string& id, const std::string& data) {
    return id + words({data.size()}) + data + std::string(data.size() % 2, '\0');
}

std::string hap_frame(Size size, int frame, std::minstd_rand& random) {
    constexpr std::size_t snappy_dxt1 = 0xBB000000;
    std::vector<std::uint32_t> blocks;
    for (int y = 0; y < size.height; y += 4) {
        for (int x = 0; x < size.width; x += 4) {
            const std::uint32_t red = (x / 32 + frame) % 30, green = (y / 16 + frame) % 60, blue = (x + y) / 64 % 30;
            const std::uint32_t darker = red << 11U | green << 5U | blue, lighter = darker + 0x0841;
            blocks.push_back(lighter | darker << 16U);
            blocks.push_back(random() % 2 == 0 ? random() : 0);
        }
    }
    const std::size_t bytes = blocks.size() * sizeof(std::uint32_t);
    std::size_t length = snappy_max_compressed_length(bytes);
    std::string packed(length, '\0');
    snappy_compress(reinterpret_cast<const char*>(blocks.data()), bytes, packed.data(), &length);
    return words({snappy_dxt1, length}) + packed.substr(0, length);
}

}  // namespace

void write_hap_clip(const std::filesystem::path& file, Size size, double fps, int frames) {
    const auto width = static_cast<std::size_t>(size.width), height = static_cast<std::size_t>(size.height);
    const auto count = static_cast<std::size_t>(frames), millihertz = static_cast<std::size_t>(std::lround(fps * 1000));
    const std::string main = words({1'000'000'000 / millihertz, 0, 0, 0, count, 0, 1, 0, width, height, 0, 0, 0, 0});
    const std::string stream = "vidsHap1" + words({0, 0, 0, 1000, millihertz, 0, count, 0, 0, 0, 0, 0});
    const std::string format = words({40, width, height, 1U | 24U << 16U}) + "Hap1" + words({0, 0, 0, 0, 0});
    const std::string headers =
        chunk("avih", main) + chunk("LIST", "strl" + chunk("strh", stream) + chunk("strf", format));
    std::string movie = "movi";
    std::minstd_rand random;
    for (int frame = 0; frame < frames; ++frame) movie += chunk("00dc", hap_frame(size, frame, random));
    write_file(file, chunk("RIFF", "AVI " + chunk("LIST", "hdrl" + headers) + chunk("LIST", movie)));
}

}  // namespace followspot
