#pragma once

// The structure of a JPEG, as ITU-T T.81 annex B gives it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "world/geometry.h"

namespace followspot {

/// The byte that follows 0xFF.
namespace jpeg_marker {
inline constexpr std::uint8_t baseline_frame = 0xC0, huffman_tables = 0xC4, first_restart = 0xD0, last_restart = 0xD7,
                              start_of_image = 0xD8, end_of_image = 0xD9, start_of_scan = 0xDA,
                              quantisation_tables = 0xDB, restart_interval = 0xDD, jfif = 0xE0, adobe = 0xEE;

constexpr bool is_restart(std::uint8_t marker) {
    return marker >= first_restart && marker <= last_restart;
}
}  // namespace jpeg_marker

/// As a file holds it.
struct HuffmanTable {
    std::array<std::uint8_t, 16> counts{};  ///< Of the codes of each length.
    std::string symbols;
};

/// Of a JPEG as cameras make them: baseline, with all components in one scan. It points into the JPEG's bytes.
struct JpegHeader {
    struct Component {
        int across = 1, down = 1;  ///< Its blocks in each MCU.
        int dc_table = 0, ac_table = 0;
    };

    Size size;
    Size mcu;  ///< The pixels of a minimum coded unit.
    std::vector<Component> components;
    std::array<HuffmanTable, 2> dc, ac;  ///< The standard's own where the frame has none, as is usual in MJPEG.
    int restart_interval = 0;            ///< In MCUs; zero for none.
    std::string_view data;               ///< All that follows the header.

    std::string_view frame_segment, scan_segment;
    std::vector<std::string_view> other_segments;  ///< Those that decoding depends on.

    int mcu_columns() const { return (size.width + mcu.width - 1) / mcu.width; }
    int mcu_rows() const { return (size.height + mcu.height - 1) / mcu.height; }

    /// Whether colour is interpolated between one row of MCUs and the next.
    bool blends_rows() const;

    /// The start of a JPEG that differs only in its height.
    std::string written(int height) const;
};

/// Nothing for a JPEG of another kind, or one whose header is damaged.
std::optional<JpegHeader> read_jpeg_header(std::string_view jpeg);

}  // namespace followspot
