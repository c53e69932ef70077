#include "show/effect.h"

namespace followspot {
namespace {

using enum Effect::Media;

struct Row {
    std::string_view name;
    std::string_view file;  ///< In shaders/effects.
    Effect::Media media = none;
};

// clang-format off
constexpr auto table = std::to_array<Row>({
    {"spot", "spot.glsl"},
    {"glow", "glow.glsl"},
    {"trail", "trail.glsl"},
    {"particles", "particles.glsl"},
    {"ripples", "ripples.glsl"},
    {"skeleton", "skeleton.glsl"},
    {"embers", "embers.glsl"},
    {"fluid", "fluid.glsl"},
    {"water", "water.glsl"},
    {"ribbons", "ribbons.glsl"},
    {"echoes", "echoes.glsl"},
    {"leaves", "leaves.glsl"},
    {"threads", "threads.glsl"},
    {"contours", "contours.glsl"},
    {"rain", "rain.glsl"},
    {"lattice", "lattice.glsl"},
    {"label", "label.glsl", text},
    {"image", "image.glsl", image},
    {"video", "image.glsl", video},
    {"shader", "image.glsl", shader},
});
// clang-format on

struct File {
    std::string_view name, content;
};

constexpr auto files = std::to_array<File>({
#include "shaders/effects.inc"
});

constexpr std::string_view content_of(std::string_view name) {
    for (const File& file : files) {
        if (file.name == name) return file.content;
    }
    return {};
}

constexpr bool every_row_has_its_file() {
    for (const Row& row : table) {
        if (content_of(row.file).empty()) return false;
    }
    return true;
}
static_assert(every_row_has_its_file(), "a row of the table names a file that is not in shaders/effects");

}  // namespace

std::span<const Effect> effects() {
    static const std::vector<Effect> all = [] {
        std::vector<Effect> read;
        read.reserve(table.size());
        for (const Row& row : table)
            read.push_back(read_declaration({row.name, row.file, content_of(row.file), row.media}));
        return read;
    }();
    return all;
}

}  // namespace followspot
