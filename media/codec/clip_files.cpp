#include "media/codec/clip_files.h"

#include <fstream>

#include "core/text.h"

namespace followspot {
namespace {

constexpr auto still_extensions =
    std::to_array<std::string_view>({".avif", ".bmp", ".dpx", ".exr", ".heic", ".heif", ".jpeg", ".jpg", ".jxl", ".png",
                                     ".svg", ".tga", ".tif", ".tiff", ".webp"});

/// Shorter if the file is, and empty if it is no regular file: a pipe would never answer.
std::string bytes_at(const std::filesystem::path& file, std::streamoff offset, std::streamsize count) {
    std::error_code missing;
    if (!is_regular_file(file, missing)) return "";
    std::ifstream stream(file, std::ios::binary);
    std::string bytes(count, '\0');
    bytes.resize(stream.seekg(offset).read(bytes.data(), count).gcount());
    return bytes;
}

/// The chunk that declares an animation comes before the first pixels.
bool is_animated_png(const std::filesystem::path& file) {
    constexpr int most_chunks = 64;
    if (!bytes_at(file, 0, 4).ends_with("PNG")) return false;
    std::streamoff offset = 8;
    for (int i = 0; i < most_chunks; ++i) {
        const std::string header = bytes_at(file, offset, 8);
        if (header.size() < 8 || header.ends_with("IDAT")) break;
        if (header.ends_with("acTL")) return true;
        std::streamoff size = 0;
        for (const char byte : header.substr(0, 4)) size = size * 256 + static_cast<std::uint8_t>(byte);
        offset += size + 12;
    }
    return false;
}

}  // namespace

bool is_animated_webp(const std::filesystem::path& file) {
    constexpr int animation_flag = 2;
    const std::string header = bytes_at(file, 8, 13);
    return header.size() == 13 && header.starts_with("WEBPVP8X") && (header.back() & animation_flag) != 0;
}

bool is_still_file(const std::filesystem::path& file) {
    return std::ranges::count(still_extensions, lower_case(file.extension().string())) > 0 && !is_animated_png(file) &&
           !is_animated_webp(file);
}

NumberedFiles sequence_from(const std::filesystem::path& file) {
    constexpr std::size_t max_digits = 8;
    const std::string stem = file.stem();
    const std::size_t end = stem.find_last_of("0123456789") + 1;
    if (end == 0 || !is_still_file(file)) return {};
    const std::size_t digits = std::min(end - (stem.find_last_not_of("0123456789", end - 1) + 1), max_digits);
    NumberedFiles files{file.parent_path() / stem.substr(0, end - digits), stem.substr(end) + file.extension().string(),
                        static_cast<int>(digits), std::stoi(stem.substr(end - digits, digits))};
    for (std::error_code missing; std::filesystem::is_regular_file(files.name(files.count), missing);) ++files.count;
    return files.count > 1 ? files : NumberedFiles();
}

std::vector<std::filesystem::path> files_of_clip(const std::filesystem::path& file) {
    const NumberedFiles sequence = sequence_from(file);
    std::vector<std::filesystem::path> files{file};
    for (int i = 1; i < sequence.count; ++i) files.emplace_back(sequence.name(i));
    return files;
}

}  // namespace followspot
