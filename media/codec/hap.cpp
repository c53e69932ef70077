// The format is Vidvox's: https://github.com/Vidvox/hap/blob/master/documentation/HapVideoDRAFT.md

#include "media/codec/hap.h"

#include <snappy-c.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace followspot {
namespace {

// The types of sections. A texture's has its compressor in the high half, and its format in the low.
constexpr int instructions = 0x01, compressor_table = 0x02, size_table = 0x03, offset_table = 0x04, two_textures = 0x0D;
constexpr int stored = 0xA, snappy = 0xB, in_chunks = 0xC;

struct Section {
    int type = 0;
    std::string_view data;
};

void require(bool is_sound) {
    if (!is_sound) fail("a HAP frame is damaged");
}

std::size_t little_endian(std::string_view bytes, std::size_t at, int length) {
    require(at + length <= bytes.size());
    std::size_t value = 0;
    for (int i = length - 1; i >= 0; --i) value = value << 8U | static_cast<std::uint8_t>(bytes[at + i]);
    return value;
}

Section take_section(std::string_view& bytes) {
    const std::size_t short_size = little_endian(bytes, 0, 3), header = short_size > 0 ? 4 : 8;
    const std::size_t size = short_size > 0 ? short_size : little_endian(bytes, 4, 4);
    require(header + size <= bytes.size());
    const Section section{static_cast<int>(little_endian(bytes, 3, 1)), bytes.substr(header, size)};
    bytes.remove_prefix(header + size);
    return section;
}

/// Returns the room that is left.
std::span<char> expand(int compressor, std::string_view chunk, std::span<char> room) {
    std::size_t size = room.size();
    if (compressor == snappy) {
        require(snappy_uncompress(chunk.data(), chunk.size(), room.data(), &size) == SNAPPY_OK);
        return room.subspan(size);
    }
    require(compressor == stored && chunk.size() <= size);
    std::ranges::copy(chunk, room.begin());
    return room.subspan(chunk.size());
}

std::span<char> expand_chunks(std::string_view data, std::span<char> room) {
    Section container = take_section(data);
    require(container.type == instructions);
    std::string_view compressors, sizes, offsets;
    while (!container.data.empty()) {
        const Section table = take_section(container.data);
        if (table.type == compressor_table) compressors = table.data;
        if (table.type == size_table) sizes = table.data;
        if (table.type == offset_table) offsets = table.data;
    }
    for (std::size_t i = 0, offset = 0; i < compressors.size(); ++i) {
        const std::size_t size = little_endian(sizes, 4 * i, 4);
        if (!offsets.empty()) offset = little_endian(offsets, 4 * i, 4);
        require(offset + size <= data.size());
        room = expand(compressors[i], data.substr(offset, size), room);
        offset += size;
    }
    return room;
}

PixelLayout layout_of(const Section& texture) {
    switch (texture.type & 0xF) {
        case 0x1: return PixelLayout::rgtc1;
        case 0x2:
        case 0x3: fail("HAP HDR cannot be played: use HAP, HAP Alpha, HAP Q or HAP R");
        case 0xB: return PixelLayout::dxt1;
        case 0xC: return PixelLayout::bc7;
        case 0xE: return PixelLayout::dxt5;
        default: require((texture.type & 0xF) == 0xF); return PixelLayout::ycocg_dxt5;
    }
}

}  // namespace

VideoFrame unpack_hap(const VideoFrame& packed) {
    std::string_view bytes(reinterpret_cast<const char*>(packed.planes[0].data), packed.planes[0].stride_bytes);
    std::vector<Section> textures{take_section(bytes)};
    if (textures[0].type == two_textures) {
        bytes = textures[0].data;
        textures = {take_section(bytes), take_section(bytes)};
        if (layout_of(textures[0]) == PixelLayout::rgtc1) std::swap(textures[0], textures[1]);
        require(layout_of(textures[0]) == PixelLayout::ycocg_dxt5 && layout_of(textures[1]) == PixelLayout::rgtc1);
    }

    VideoFrame frame = packed;
    frame.layout = layout_of(textures[0]);
    frame.plane_count = static_cast<int>(textures.size());
    const Size blocks{(frame.size.width + 3) / 4, (frame.size.height + 3) / 4};
    std::size_t total_bytes = 0;
    for (std::size_t i = 0; i < textures.size(); ++i) {
        const PixelLayout layout = layout_of(textures[i]);
        const long block_bytes = layout == PixelLayout::dxt1 || layout == PixelLayout::rgtc1 ? 8 : 16;
        frame.planes[i] = {nullptr, block_bytes * blocks.width, {4 * blocks.width, 4 * blocks.height}};
        total_bytes += frame.planes[i].stride_bytes * blocks.height;
    }
    const std::shared_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(total_bytes);
    char* start = memory.get();
    for (std::size_t i = 0; i < textures.size(); ++i) {
        const std::span room(start, frame.planes[i].stride_bytes * blocks.height);
        const int compressor = textures[i].type >> 4;
        const std::string_view data = textures[i].data;
        require((compressor == in_chunks ? expand_chunks(data, room) : expand(compressor, data, room)).empty());
        frame.planes[i].data = reinterpret_cast<const std::uint8_t*>(start);
        start += room.size();
    }
    frame.owner = {memory, memory.get()};
    return frame;
}

}  // namespace followspot
