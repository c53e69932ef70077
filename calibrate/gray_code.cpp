#include "calibrate/gray_code.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "calibrate/fitting.h"
#include "calibrate/result.h"

namespace followspot {
namespace {

constexpr int tile_side = 16;
constexpr int min_difference = 5;  // In 8-bit steps: more than a sensor's noise.
constexpr std::size_t min_pixels = 300;

int bits_for(int length) {
    return std::max(1, static_cast<int>(std::bit_width(static_cast<unsigned>(length - 1))));
}

/// The captures of the columns or of the rows. Bits are counted from the coarsest here.
struct Axis {
    std::span<const Frame> captures;

    int bits() const { return static_cast<int>(captures.size() / 2); }
    int difference(std::size_t bit, int pixel) const {
        return captures[2 * bit].pixels.get()[pixel] - captures[2 * bit + 1].pixels.get()[pixel];
    }
};

/// How strongly the projector lights each pixel. White minus black would depend on a camera's automatic gain.
std::vector<std::uint8_t> contrast_image(const std::array<Axis, 2>& axes, Size camera) {
    std::vector<std::uint8_t> result(static_cast<std::size_t>(camera.width) * camera.height);
    const int coarse = std::min({4, axes[0].bits(), axes[1].bits()});
    for (int pixel = 0; pixel < std::ssize(result); ++pixel) {
        int sum = 0;
        for (const Axis& axis : axes) {
            for (int bit = 0; bit < coarse; ++bit) sum += std::abs(axis.difference(bit, pixel));
        }
        result[pixel] = static_cast<std::uint8_t>(sum / (2 * coarse));
    }
    return result;
}

int lit_threshold(const std::vector<std::uint8_t>& contrast, const Frame& capture) {
    constexpr int min_threshold = 8, max_threshold = 20, clipped = 250;
    std::vector<double> lit;
    std::ranges::copy_if(contrast, std::back_inserter(lit), [](int value) { return value >= min_threshold; });
    if (lit.size() >= min_pixels)
        return std::clamp(static_cast<int>(quantile(lit, 0.9) / 4), min_threshold, max_threshold);
    const std::span pixels(capture.pixels.get(), contrast.size());
    if (2 * std::ranges::count_if(pixels, [](int value) { return value >= clipped; }) > std::ssize(pixels))
        refuse("the camera is overexposed and shows no pattern: shorten its exposure, or dim the room");
    refuse(
        "the captures are unlit: they show no projected light. Check that the projector is on and in the "
        "camera's view, and dim the room");
}

/// Decodes one axis in a small tile of the image, where the focus is about the same throughout.
class TileDecoder {
public:
    TileDecoder(const Axis& axis, std::span<const int> pixels, double contrast) : axis_(axis) {
        constexpr double min_contrast_fraction = 0.12;
        const auto count = static_cast<double>(pixels.size());
        double finest = 0, coarser = 0;
        // A tile may lie along an edge of a coarse bit, so the search starts from the fine end.
        for (usable_bits_ = axis.bits(); usable_bits_ > 1; --usable_bits_) {
            finest = coarser = 0;
            for (const int pixel : pixels) {
                finest += std::abs(axis.difference(usable_bits_ - 1, pixel));
                coarser += weakest_two(pixel)[0];
            }
            if (finest / count >= std::max<double>(min_difference, min_contrast_fraction * contrast)) break;
        }
        finest_gain_ = std::clamp(coarser / std::max(finest, 1.0), 1.0, 1 / min_contrast_fraction);
    }

    /// The bits give a stripe, which is then interpolated. One of its edges belongs to the finest bit and the other to
    /// a coarser bit, and a bit's contrast falls toward its edge.
    std::optional<double> coordinate(int pixel) const {
        const auto [weakest, next] = weakest_two(pixel);
        const int finest = std::abs(axis_.difference(usable_bits_ - 1, pixel));
        if (usable_bits_ < axis_.bits() - max_lost_bits || next < min_difference || finest + weakest < min_difference)
            return std::nullopt;
        int stripe = 0;
        for (int bit = 0; bit < usable_bits_; ++bit)
            stripe = 2 * stripe + (stripe % 2 != (axis_.difference(bit, pixel) > 0));
        const double fraction = weakest / (weakest + finest_gain_ * finest);
        return std::ldexp(stripe + (stripe % 2 == 0 ? fraction : 1 - fraction), axis_.bits() - usable_bits_);
    }

private:
    static constexpr int max_lost_bits = 5;

    /// The two lowest contrasts among the bits that are coarser than the finest usable one.
    std::array<int, 2> weakest_two(int pixel) const {
        std::array<int, 2> weakest{255, 255};
        for (int bit = 0; bit + 1 < usable_bits_; ++bit) {
            const int strength = std::abs(axis_.difference(bit, pixel));
            weakest = {std::min(weakest[0], strength), std::clamp(strength, weakest[0], weakest[1])};
        }
        return weakest;
    }

    Axis axis_;
    int usable_bits_ = 0;
    double finest_gain_ = 1;  ///< Compensates for the contrast that the finest bit loses to blur.
};

void decode_tile(const std::array<Axis, 2>& axes, std::span<const int> pixels, double contrast, Matches& matches) {
    const TileDecoder columns(axes[0], pixels, contrast), rows(axes[1], pixels, contrast);
    for (const int pixel : pixels) {
        const std::optional<double> x = columns.coordinate(pixel), y = rows.coordinate(pixel);
        const auto [row, column] = std::div(pixel, matches.camera.width);
        if (x && y) matches.points.push_back({{column + 0.5, row + 0.5}, {*x, *y}});
    }
}

void drop_out_of_range(Matches& matches) {
    constexpr double outlier_fraction = 0.03;
    std::vector<double> xs, ys;
    for (const Match& match : subsample(matches.points, 20000)) {
        xs.push_back(match.projector.x);
        ys.push_back(match.projector.y);
    }
    const Size size = matches.projector;
    const Vec2 extent{quantile(xs, 1 - outlier_fraction), quantile(ys, 1 - outlier_fraction)};
    if (extent.x > size.width + 1 || extent.y > size.height + 1)
        refuse("the projector's size is wrong: the stripes reach column ", std::lround(extent.x), " and row ",
               std::lround(extent.y), ", which is outside ", size.width, "x", size.height);
    std::erase_if(matches.points, [&](const Match& match) {
        return match.projector.x > size.width || match.projector.y > size.height;
    });
}

std::array<Axis, 2> axes_of(std::span<const Frame> captures, Size projector) {
    const std::size_t columns = 2UL * bits_for(projector.width), rows = 2UL * bits_for(projector.height);
    return {{{captures.first(columns)}, {captures.subspan(columns, rows)}}};
}

}  // namespace

std::vector<Pattern> gray_codes(Size projector) {
    std::vector<Pattern> patterns;
    for (const auto& [kind, length] :
         {std::pair(Pattern::Kind::columns, projector.width), std::pair(Pattern::Kind::rows, projector.height)}) {
        for (int bit = bits_for(length) - 1; bit >= 0; --bit)
            patterns.insert(patterns.end(), {{kind, bit, false}, {kind, bit, true}});
    }
    return patterns;
}

Frame to_grey(const Frame& frame) {
    std::vector<std::uint8_t> values(static_cast<std::size_t>(frame.size.width) * frame.size.height);
    auto value = values.begin();
    for (int y = 0; y < frame.size.height; ++y) {
        const std::uint8_t* pixel = frame.row(y);
        for (int x = 0; x < frame.size.width; ++x, pixel += frame.channels)
            *value++ = frame.channels == 1 ? pixel[0] : (pixel[0] + 2 * pixel[1] + pixel[2] + 2) / 4;
    }
    Frame grey = make_frame(frame.size, 1, std::move(values));
    grey.exposure = frame.exposure;
    return grey;
}

Matches decode_gray_codes(std::span<const Frame> captures, Size projector) {
    constexpr double max_pixels = 2.2e6;
    const std::array<Axis, 2> axes = axes_of(captures, projector);
    Matches matches{captures[0].size, projector};
    const auto [width, height] = matches.camera;
    const std::vector<std::uint8_t> contrast = contrast_image(axes, matches.camera);
    const int lit = lit_threshold(contrast, captures[0]);
    const int step = static_cast<int>(std::ceil(std::sqrt(1.0 * width * height / max_pixels))), side = step * tile_side;
    std::vector<int> pixels;
    for (int top = 0; top < height; top += side) {
        for (int left = 0; left < width; left += side) {
            pixels.clear();
            double sum = 0;
            for (int i = 0; i < tile_side * tile_side; ++i) {
                const int x = left + i % tile_side * step, y = top + i / tile_side * step;
                if (x >= width || y >= height || contrast[y * width + x] < lit) continue;
                pixels.push_back(y * width + x);
                sum += contrast[y * width + x];
            }
            if (pixels.size() >= tile_side)
                decode_tile(axes, pixels, sum / static_cast<double>(pixels.size()), matches);
        }
    }
    if (matches.points.size() < min_pixels)
        refuse(
            "the camera sees the projector's light but cannot read the stripes: focus the camera and the projector, "
            "dim the room, and let the projection fill more of the camera's image");
    drop_out_of_range(matches);
    return matches;
}

void check_capture_order(std::span<const Frame> captures, Size projector) {
    constexpr int lit = 20, step = 7;
    const std::array<Axis, 2> axes = axes_of(captures, projector);
    const Axis light{captures.last(2)};
    const int width = captures[0].size.width, count = width * (captures[0].size.height - 1);
    const auto edges = [&](const Axis& axis, int bit) {
        int found = 0;
        for (int pixel = 0; pixel < count; pixel += step) {
            const int here = axis.difference(bit, pixel);
            const bool is_uniform = std::abs(here) >= min_difference && here * axis.difference(bit, pixel + 1) > 0 &&
                                    here * axis.difference(bit, pixel + width) > 0;
            if (!is_uniform && light.difference(0, pixel) >= lit) ++found;
        }
        return found;
    };
    if (2 * edges(axes[0], axes[0].bits() - 1) < 5 * edges(axes[1], 0))
        refuse("the projector's size or the captures' order is wrong: for ", projector.width, "x", projector.height,
               ", the widest horizontal stripes should be in capture ", axes[0].captures.size() + 1);
}

}  // namespace followspot
