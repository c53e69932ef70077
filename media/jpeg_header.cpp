#include "media/jpeg_header.h"

#include <algorithm>
#include <numeric>

#include "media/jpeg.h"

namespace followspot {
namespace {

using namespace jpeg_marker;

constexpr int block_side = 8, most_blocks_in_mcu = 10;
constexpr std::size_t segment_start = 4;  // The marker and the length.

/// Zero past the end.
int byte_at(std::string_view bytes, std::size_t place) {
    return place < bytes.size() ? static_cast<std::uint8_t>(bytes[place]) : 0;
}

int word_at(std::string_view bytes, std::size_t place) {
    return byte_at(bytes, place) << 8 | byte_at(bytes, place + 1);
}

std::string word(std::size_t value) {
    return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

bool read_tables(std::string_view body, JpegHeader& header) {
    while (!body.empty()) {
        const int kind = byte_at(body, 0) >> 4, number = byte_at(body, 0) & 15;
        if (kind > 1 || number > 1) return false;
        HuffmanTable& table = (kind == 0 ? header.dc : header.ac)[number];
        std::size_t place = 1;
        for (std::uint8_t& count : table.counts) count = byte_at(body, place++);
        const std::size_t symbols = std::accumulate(table.counts.begin(), table.counts.end(), std::size_t{0});
        if (place + symbols > body.size()) return false;
        table.symbols = body.substr(place, symbols);
        body.remove_prefix(place + symbols);
    }
    return true;
}

bool read_components(JpegHeader& header) {
    const std::string_view frame = header.frame_segment.substr(segment_start);
    const std::string_view scan = header.scan_segment.substr(segment_start);
    const std::size_t count = byte_at(frame, 5);
    if (byte_at(frame, 0) != 8 || (count != 1 && count != 3) || frame.size() != 6 + 3 * count ||
        scan.size() != 4 + 2 * count)
        return false;
    header.size = {word_at(frame, 3), word_at(frame, 1)};
    int blocks = 0;
    for (std::size_t i = 0; i < count; ++i) {
        // A lone component is coded block by block, whatever its factors say.
        const int factors = count == 1 ? 0x11 : byte_at(frame, 7 + 3 * i), tables = byte_at(scan, 2 + 2 * i);
        const JpegHeader::Component one{factors >> 4, factors & 15, tables >> 4, tables & 15};
        if (frame[6 + 3 * i] != scan[1 + 2 * i] || one.across * one.down == 0 || one.dc_table > 1 || one.ac_table > 1)
            return false;
        header.mcu = {std::max(header.mcu.width, block_side * one.across),
                      std::max(header.mcu.height, block_side * one.down)};
        blocks += one.across * one.down;
        header.components.push_back(one);
    }
    return blocks <= most_blocks_in_mcu && header.size.width > 0 && header.size.height > 0;
}

std::optional<JpegHeader> read_over(JpegHeader header, std::string_view jpeg) {
    if (word_at(jpeg, 0) != (0xFF00 | start_of_image)) return std::nullopt;
    for (jpeg.remove_prefix(2); header.scan_segment.empty();) {
        while (word_at(jpeg, 0) == 0xFFFF) jpeg.remove_prefix(1);
        const std::size_t length = 2 + word_at(jpeg, 2);
        if (byte_at(jpeg, 0) != 0xFF || length < segment_start || length > jpeg.size()) return std::nullopt;
        const std::string_view segment = jpeg.substr(0, length);
        jpeg.remove_prefix(length);
        switch (byte_at(segment, 1)) {
            case baseline_frame: header.frame_segment = segment; break;
            case start_of_scan: header.scan_segment = segment; break;
            case huffman_tables:
                if (!read_tables(segment.substr(segment_start), header)) return std::nullopt;
                break;
            case restart_interval: header.restart_interval = word_at(segment, segment_start); [[fallthrough]];
            case quantisation_tables:
            case jfif:
            case adobe: header.other_segments.push_back(segment); break;
            default: break;
        }
    }
    header.data = jpeg;
    if (header.frame_segment.empty() || !read_components(header)) return std::nullopt;
    return header;
}

/// An encoder that is not asked to optimise writes the standard's tables.
JpegHeader standard_tables() {
    const std::string sample = encode_jpeg(make_frame({1, 1}, 3, {0, 0, 0}), 50);
    const JpegHeader header = read_over({}, sample).value_or(JpegHeader());
    return {.dc = header.dc, .ac = header.ac};
}

}  // namespace

bool JpegHeader::blends_rows() const {
    return std::ranges::any_of(components, [&](const Component& one) { return one.down * block_side < mcu.height; });
}

std::string JpegHeader::written(int height) const {
    std::string bytes = word(0xFF00 | start_of_image);
    for (const std::string_view segment : other_segments) bytes += segment;
    for (const int number : {0x00, 0x01, 0x10, 0x11}) {
        const HuffmanTable& table = (number < 0x10 ? dc : ac)[number & 1];
        bytes += word(0xFF00 | huffman_tables) + word(3 + table.counts.size() + table.symbols.size());
        bytes += static_cast<char>(number);
        bytes.append(table.counts.begin(), table.counts.end()).append(table.symbols);
    }
    bytes += std::string(frame_segment).replace(segment_start + 1, 2, word(height));
    return bytes.append(scan_segment);
}

std::optional<JpegHeader> read_jpeg_header(std::string_view jpeg) {
    static const JpegHeader defaults = standard_tables();
    return read_over(defaults, jpeg);
}

}  // namespace followspot
