#include "calibrate/capture_folder.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "media/still.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;

struct Named {
    explicit Named(const fs::path& path) : file(path) {
        constexpr std::size_t number_width = 24;
        const std::string stem = lower_case(path.stem().string());
        for (std::size_t i = 0; i < stem.size();) {
            const std::size_t digits = std::min(stem.find_first_not_of("0123456789", i), stem.size()) - i;
            if (digits > 0)
                order += std::string(number_width - std::min(digits, number_width), '0') + stem.substr(i, digits);
            if (digits == 0) order += stem[i];
            family += digits > 0 ? '#' : stem[i];
            i += std::max<std::size_t>(digits, 1);
        }
    }

    bool says(std::string_view word) const { return order.find(word) != std::string::npos; }

    fs::path file;
    std::string order;   ///< Its name with every number equally long.
    std::string family;  ///< Its name without the numbers.
};

std::vector<Named> images_in(const fs::path& folder) {
    std::vector<Named> images;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::string kind = lower_case(entry.path().extension().string());
        if ((kind == ".png" || kind == ".jpg" || kind == ".jpeg") && !entry.path().filename().string().starts_with('.'))
            images.emplace_back(entry.path());
    }
    if (error) fail(error.message());
    if (images.empty()) fail("it holds no JPEG or PNG captures");
    return images;
}

/// Other pictures in the folder are told from the captures by their names.
std::vector<Named> in_order(std::vector<Named> images, std::size_t needed) {
    std::map<std::string, std::size_t> members;
    for (const Named& image : images) ++members[image.family];
    const auto most = std::ranges::max_element(members, {}, [](const auto& entry) { return entry.second; });
    const std::string& usual = most->first;
    const std::size_t count = most->second;
    const auto rank = [&](const Named& image) {
        if (image.family == usual) return 0;
        if (image.says("white")) return 1;
        return image.says("black") ? 2 : 0;
    };
    if (2 * count > images.size() + 2) {
        std::erase_if(
            images, [&](const Named& image) { return image.family != usual && (rank(image) == 0 || count == needed); });
    }
    std::ranges::sort(images, {}, [&](const Named& image) { return std::pair(rank(image), image.order); });
    return images;
}

void check_count(std::size_t found, std::size_t needed, Size projector) {
    const std::string size = text(projector.width, "x", projector.height);
    const auto is_usual = [&](Size other) { return gray_codes(other).size() + 2 == found; };
    if (found == needed) return;
    // A set that only lacks its white and black is more likely than one of a projector half as wide.
    if (found + 2 != needed &&
        std::ranges::any_of(std::array<Size, 4>{{{1024, 768}, {1280, 800}, {1920, 1080}, {3840, 2160}}}, is_usual))
        fail("its ", found, " captures suit another projector size than ", size, ", which needs ", needed,
             ": check --projector");
    fail("the number of captures is wrong: it has ", found, ", and a projector of ", size, " needs ", needed,
         ": each stripe pattern and its inverse, then white and black");
}

}  // namespace

Captures read_captures(const fs::path& folder, Size projector) {
    const std::size_t needed = gray_codes(projector).size() + 2;
    const std::vector<Named> images = about(folder.string(), [&] {
        std::vector<Named> ordered = in_order(images_in(folder), needed);
        check_count(ordered.size(), needed, projector);
        return ordered;
    });
    std::vector<Frame> frames;
    frames.reserve(needed);
    for (const Named& image : images) {
        frames.push_back(grey_copy(read_image(image.file)));
        if (frames.back().size != frames[0].size)
            fail(image.file.string(), ": it is not of the same size as ", images[0].file.filename().string());
    }
    return about(folder.string(), [&] {
        Matches matches = decode(frames, projector);
        check_order(frames, projector);
        return Captures{std::move(matches), frames[needed - 2]};
    });
}

}  // namespace followspot
