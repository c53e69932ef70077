#include "calibrate/capture_folder.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "media/still.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

struct CaptureFile {
    explicit CaptureFile(const fs::path& path) : file(path) {
        constexpr std::size_t number_width = 24;
        const std::string stem = lower_case(path.stem().string());
        for (std::size_t i = 0; i < stem.size();) {
            const std::size_t digits = std::min(stem.find_first_not_of("0123456789", i), stem.size()) - i;
            if (digits > 0)
                sort_key += std::string(number_width - std::min(digits, number_width), '0') + stem.substr(i, digits);
            if (digits == 0) sort_key += stem[i];
            name_pattern += digits > 0 ? '#' : stem[i];
            i += std::max<std::size_t>(digits, 1);
        }
    }

    bool name_contains(std::string_view word) const { return sort_key.find(word) != std::string::npos; }

    fs::path file;
    std::string sort_key;      ///< The name, with its numbers padded to one width.
    std::string name_pattern;  ///< The name, with each number replaced by '#'.
};

std::vector<CaptureFile> images_in(const fs::path& folder) {
    std::vector<CaptureFile> images;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::string extension = lower_case(entry.path().extension().string());
        if ((extension == ".png" || extension == ".jpg" || extension == ".jpeg") &&
            !entry.path().filename().string().starts_with('.'))
            images.emplace_back(entry.path());
    }
    if (error) fail(error.message());
    if (images.empty()) fail("the folder has no JPEG or PNG images");
    return images;
}

/// Drops unrelated images, which are those whose names do not follow the commonest pattern.
std::vector<CaptureFile> sorted_captures(std::vector<CaptureFile> images, std::size_t needed) {
    std::map<std::string, std::size_t> pattern_counts;
    for (const CaptureFile& image : images) ++pattern_counts[image.name_pattern];
    const auto commonest = std::ranges::max_element(pattern_counts, {}, [](const auto& entry) { return entry.second; });
    const std::string& capture_pattern = commonest->first;
    const std::size_t count = commonest->second;
    const auto rank = [&](const CaptureFile& image) {
        if (image.name_pattern == capture_pattern) return 0;
        if (image.name_contains("white")) return 1;
        return image.name_contains("black") ? 2 : 0;
    };
    if (2 * count > images.size() + 2) {
        std::erase_if(images, [&](const CaptureFile& image) {
            return image.name_pattern != capture_pattern && (rank(image) == 0 || count == needed);
        });
    }
    std::ranges::sort(images, {}, [&](const CaptureFile& image) { return std::pair(rank(image), image.sort_key); });
    return images;
}

void check_count(std::size_t found, std::size_t needed, Size projector) {
    const std::string size = text(projector.width, "x", projector.height);
    const auto explains_count = [&](Size other) { return gray_codes(other).size() + 2 == found; };
    if (found == needed) return;
    // A set that only lacks its white and black is more likely than one of a projector half as wide.
    if (found + 2 != needed &&
        std::ranges::any_of(std::array<Size, 4>{{{1024, 768}, {1280, 800}, {1920, 1080}, {3840, 2160}}},
                            explains_count))
        fail("its ", found, " captures are for another projector size: ", size, " needs ", needed,
             ". Check --projector");
    fail("the number of captures is wrong: it has ", found, ", and a projector of ", size, " needs ", needed,
         ": each stripe pattern and its inverse, then white and black");
}

}  // namespace

Captures read_captures(const fs::path& folder, Size projector) {
    const std::size_t needed = gray_codes(projector).size() + 2;
    const std::vector<CaptureFile> images = about(folder.string(), [&] {
        std::vector<CaptureFile> ordered = sorted_captures(images_in(folder), needed);
        check_count(ordered.size(), needed, projector);
        return ordered;
    });
    std::vector<Frame> frames;
    frames.reserve(needed);
    for (const CaptureFile& image : images) {
        frames.push_back(to_grey(read_image(image.file)));
        if (frames.back().size != frames[0].size)
            fail(image.file.string(), ": its resolution differs from that of ", images[0].file.filename().string());
    }
    return about(folder.string(), [&] {
        Matches matches = decode_gray_codes(frames, projector);
        check_capture_order(frames, projector);
        return Captures{std::move(matches), frames[needed - 2]};
    });
}

}  // namespace followspot
