#include "calibrate/gray_code.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "calibrate/fitting.h"
#include "calibrate/result.h"

namespace followspot {
namespace {

constexpr int tile_side = 16;
constexpr int clear_difference = 5;  // In 8-bit steps: more than a sensor's noise.
constexpr std::size_t least_pixels = 300;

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

/// How strongly the projector lights each pixel. White less black would depend on a camera's automatic gain.
std::vector<std::uint8_t> contrasts(const std::array<Axis, 2>& axes, Size camera) {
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
    constexpr int faintest = 8, ample = 20, clipped = 250;
    std::vector<double> lit;
    std::ranges::copy_if(contrast, std::back_inserter(lit), [](int value) { return value >= faintest; });
    if (lit.size() >= least_pixels) return std::clamp(static_cast<int>(quantile(lit, 0.9) / 4), faintest, ample);
    const std::span pixels(capture.pixels.get(), contrast.size());
    if (2 * std::ranges::count_if(pixels, [](int value) { return value >= clipped; }) > std::ssize(pixels))
        refuse("the camera is overexposed and shows no pattern: shorten its exposure, or dim the room");
    refuse(
        "the scene is unlit: no projected light shows in the captures. Check that the projector is on and in the "
        "camera's view, and dim the room");
}

/// Reads one axis in a small part of the image, where the focus is about the same throughout.
class TileReader {
public:
    TileReader(const Axis& axis, std::span<const int> pixels, double contrast) : axis_(axis) {
        constexpr double usable_share = 0.12;
        const auto count = static_cast<double>(pixels.size());
        double finest = 0, coarser = 0;
        // A tile may lie along an edge of a coarse bit, so the search starts from the fine end.
        for (used_ = axis.bits(); used_ > 1; --used_) {
            finest = coarser = 0;
            for (const int pixel : pixels) {
                finest += std::abs(axis.difference(used_ - 1, pixel));
                coarser += weakest_two(pixel)[0];
            }
            if (finest / count >= std::max<double>(clear_difference, usable_share * contrast)) break;
        }
        finest_gain_ = std::clamp(coarser / std::max(finest, 1.0), 1.0, 1 / usable_share);
    }

    /// The bits give a stripe. One of its edges belongs to the finest bit and the other to a coarser one, and the
    /// weaker of the two is the nearer.
    std::optional<double> place(int pixel) const {
        const auto [weakest, next] = weakest_two(pixel);
        const int finest = std::abs(axis_.difference(used_ - 1, pixel));
        if (used_ < axis_.bits() - most_lost || next < clear_difference || finest + weakest < clear_difference)
            return std::nullopt;
        int stripe = 0;
        for (int bit = 0; bit < used_; ++bit) stripe = 2 * stripe + (stripe % 2 != (axis_.difference(bit, pixel) > 0));
        const double within = weakest / (weakest + finest_gain_ * finest);
        return std::ldexp(stripe + (stripe % 2 == 0 ? within : 1 - within), axis_.bits() - used_);
    }

private:
    static constexpr int most_lost = 5;

    /// Of the bits that are coarser than the finest in use.
    std::array<int, 2> weakest_two(int pixel) const {
        std::array<int, 2> weakest{255, 255};
        for (int bit = 0; bit + 1 < used_; ++bit) {
            const int strength = std::abs(axis_.difference(bit, pixel));
            weakest = {std::min(weakest[0], strength), std::clamp(strength, weakest[0], weakest[1])};
        }
        return weakest;
    }

    Axis axis_;
    int used_ = 0;
    double finest_gain_ = 1;  ///< Makes up for what blur takes from the finest bit.
};

void read_tile(const std::array<Axis, 2>& axes, std::span<const int> pixels, double contrast, Matches& matches) {
    const TileReader columns(axes[0], pixels, contrast), rows(axes[1], pixels, contrast);
    for (const int pixel : pixels) {
        const std::optional<double> x = columns.place(pixel), y = rows.place(pixel);
        const auto [row, column] = std::div(pixel, matches.camera.width);
        if (x && y) matches.points.push_back({{column + 0.5, row + 0.5}, {*x, *y}});
    }
}

void keep_within_projector(Matches& matches) {
    constexpr double stray_share = 0.03;
    std::vector<double> xs, ys;
    for (const Match& match : thinned(matches.points, 20000)) {
        xs.push_back(match.projector.x);
        ys.push_back(match.projector.y);
    }
    const Size size = matches.projector;
    const Vec2 reach{quantile(xs, 1 - stray_share), quantile(ys, 1 - stray_share)};
    if (reach.x > size.width + 1 || reach.y > size.height + 1)
        refuse("the projector's size is wrong: the codes reach column ", std::lround(reach.x), " and row ",
               std::lround(reach.y), ", which is outside ", size.width, "x", size.height);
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

Frame grey_copy(const Frame& frame) {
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

Matches decode(std::span<const Frame> captures, Size projector) {
    constexpr double most_pixels = 2.2e6;
    const std::array<Axis, 2> axes = axes_of(captures, projector);
    Matches matches{captures[0].size, projector};
    const auto [width, height] = matches.camera;
    const std::vector<std::uint8_t> contrast = contrasts(axes, matches.camera);
    const int lit = lit_threshold(contrast, captures[0]);
    const int step = static_cast<int>(std::ceil(std::sqrt(1.0 * width * height / most_pixels))),
              side = step * tile_side;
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
            if (pixels.size() >= tile_side) read_tile(axes, pixels, sum / static_cast<double>(pixels.size()), matches);
        }
    }
    if (matches.points.size() < least_pixels)
        refuse(
            "the projector's light shows, but its stripes cannot be read: focus both lenses, dim the room, and "
            "let the projection fill more of the camera's image");
    keep_within_projector(matches);
    return matches;
}

void check_order(std::span<const Frame> captures, Size projector) {
    constexpr int lit = 20, step = 7;
    const std::array<Axis, 2> axes = axes_of(captures, projector);
    const Axis light{captures.last(2)};
    const int width = captures[0].size.width, count = width * (captures[0].size.height - 1);
    const auto edges = [&](const Axis& axis, int bit) {
        int found = 0;
        for (int pixel = 0; pixel < count; pixel += step) {
            const int here = axis.difference(bit, pixel);
            const bool is_plain = std::abs(here) >= clear_difference && here * axis.difference(bit, pixel + 1) > 0 &&
                                  here * axis.difference(bit, pixel + width) > 0;
            if (!is_plain && light.difference(0, pixel) >= lit) ++found;
        }
        return found;
    };
    if (2 * edges(axes[0], axes[0].bits() - 1) < 5 * edges(axes[1], 0))
        refuse("the projector's size or the captures' order is wrong: for ", projector.width, "x", projector.height,
               " the rows' coarsest stripes would be capture ", axes[0].captures.size() + 1);
}

}  // namespace followspot
