#pragma once

// Decoded video as plain data. The modules use it too, so it needs nothing linked.

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "core/time.h"
#include "world/geometry.h"

namespace followspot {

enum class PixelLayout {
    rgb,   ///< One plane of 8-bit triples.
    rgba,  ///< One plane, with straight alpha.
    yuv,   ///< Three planes, and a fourth if there is alpha.
    gbr,   ///< The same, in this order.
    hap,   ///< One plane of a single row: a HAP frame as it is in the file.
    // Blocks of 4x4 pixels, which a GPU samples as they are.
    dxt1,
    dxt5,
    bc7,
    ycocg_dxt5,  ///< A second plane, if there is one, is alpha in RGTC1.
    rgtc1
};

struct Plane {
    const std::uint8_t* data = nullptr;  ///< The top row.
    std::ptrdiff_t stride_bytes = 0;     ///< May be negative. For blocks it spans a row of them.
    Size size;
};

struct VideoColour {
    enum class Matrix { bt601, bt709, bt2020 };
    enum class Transfer { sdr, pq, hlg };
    enum class Primaries { bt709, bt2020, p3 };

    Matrix matrix = Matrix::bt601;
    Transfer transfer = Transfer::sdr;
    Primaries primaries = Primaries::bt709;
    bool full_range = true;
    bool chroma_at_left = false;  ///< Otherwise its samples lie midway between those of luma.
};

/// Copies share the pixels, which never change.
struct VideoFrame {
    Duration time{}, end{};  ///< From the clip's first frame.
    Size size;
    PixelLayout layout = PixelLayout::rgba;
    int bits = 8;  ///< Above 8, a sample is the low bits of a 16-bit word.
    int plane_count = 1;
    std::array<Plane, 4> planes{};
    VideoColour colour;
    std::shared_ptr<const void> owner;
};

/// What makes a stored picture upright, in this order.
struct Orientation {
    bool transposed = false, flip_x = false, flip_y = false;

    bool operator==(const Orientation&) const = default;
};

struct ClipInfo {
    std::string codec;
    Size shown;  ///< Upright, and with square pixels.
    Orientation orientation;
    Duration length{};           ///< To the end of the last frame. Zero if it was not measured.
    Duration frame_period{};     ///< Never zero.
    bool seeks_at_once = false;  ///< No frame depends on another.
    bool has_sound = false;
    Duration sound_origin{};  ///< The first frame's time on the clock of the file's sound.
};

}  // namespace followspot
