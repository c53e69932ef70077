#include "media/still.h"

#include <future>

#include "media/codec/limits.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

/// So that filtering does not bleed the colours of transparent pixels.
Frame premultiplied(const Frame& image) {
    std::vector<std::uint8_t> pixels(image.row(0), image.row(image.size.height));
    for (std::size_t i = 0; i < pixels.size(); i += 4) {
        for (std::size_t channel = i; channel < i + 3; ++channel)
            pixels[channel] = static_cast<std::uint8_t>((pixels[channel] * pixels[i + 3] + 127) / 255);
    }
    return make_frame(image.size, 4, std::move(pixels));
}

Size halved(Size size) {
    return {std::max(size.width / 2, 1), std::max(size.height / 2, 1)};
}

/// Bilinear, so less than half the size would alias.
Frame downscaled(const Frame& image, Size size) {
    struct Sample {
        int first, second;
        double weight;
    };
    const auto samples = [](int length, int count) {
        std::vector<Sample> all(count);
        for (int i = 0; i < std::ssize(all); ++i) {
            const double position = (i + 0.5) * length / static_cast<double>(all.size()) - 0.5;
            const auto first = static_cast<int>(position);
            all[i] = {first, std::min(first + 1, length - 1), position - first};
        }
        return all;
    };
    const std::vector<Sample> columns = samples(image.size.width, size.width),
                              rows = samples(image.size.height, size.height);
    std::vector<std::uint8_t> pixels(4 * columns.size() * rows.size());
    auto out = pixels.begin();
    const auto lerp = [](double from, double to, double weight) { return from + weight * (to - from); };
    for (const Sample& y : rows) {
        for (const Sample& x : columns) {
            const auto along = [&](int row, int channel) {
                return lerp(image.row(row)[4 * x.first + channel], image.row(row)[4 * x.second + channel], x.weight);
            };
            for (int channel = 0; channel < 4; ++channel)
                *out++ = static_cast<std::uint8_t>(
                    std::lrint(lerp(along(y.first, channel), along(y.second, channel), y.weight)));
        }
    }
    return make_frame(size, 4, std::move(pixels));
}

/// Generating mipmaps on the GPU would stall a frame. Levels larger than the output can show are dropped.
std::vector<Frame> read_mip_levels(const std::string& file, int max_side) {
    Frame image = premultiplied(read_rgba_image(file, max_side));
    const bool fits = std::max(image.size.width, image.size.height) <= max_side;
    for (const Size wanted = fits ? image.size : size_with_side(image.size, max_side); image.size != wanted;) {
        const Size half = halved(image.size);
        image = downscaled(image, {std::max(half.width, wanted.width), std::max(half.height, wanted.height)});
    }
    std::vector<Frame> levels(mipmap_levels(image.size), image);
    for (std::size_t i = 1; i < levels.size(); ++i) levels[i] = downscaled(levels[i - 1], halved(levels[i - 1].size));
    return levels;
}

class ImageAsset final : public Asset {
public:
    ImageAsset(const std::string& file, LoaderContext& context) : Asset(context, {file}), file_(file) {}

private:
    bool do_load_step() override {
        if (levels_.empty()) {
            decode();
            return false;
        }
        row_ = context_.uploader.upload_rows(levels_.back(), pending_, static_cast<int>(levels_.size()) - 1, row_);
        finish_gl(Clock::now());
        if (row_ < levels_.back().size.height) return false;
        row_ = 0;
        levels_.pop_back();
        if (levels_.empty()) media_.still = std::make_shared<const ImageTexture>(std::move(pending_));
        return levels_.empty();
    }

    void decode() {
        if (!decoding_.valid())
            decoding_ = std::async(std::launch::async, read_mip_levels, file_, context_.uploader.texture_side());
        if (decoding_.wait_for(0s) != std::future_status::ready) return;
        // A damaged file leaves the layer dark. Otherwise the old image is shown until the new one is uploaded.
        try {
            levels_ = decoding_.get();
        } catch (...) {
            media_ = {};
            throw;
        }
        pending_ = context_.uploader.make_image(levels_[0].size);
    }

    std::string file_;
    std::future<std::vector<Frame>> decoding_;
    std::vector<Frame> levels_;  ///< Those that are still to be uploaded.
    int row_ = 0;
    ImageTexture pending_;
};

}  // namespace

std::shared_ptr<Asset> make_image_asset(const std::string& file, LoaderContext& context) {
    return std::make_shared<ImageAsset>(file, context);
}

}  // namespace followspot
