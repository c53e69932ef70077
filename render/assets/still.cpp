#include "media/still.h"

#include <glad/gl.h>

#include <future>

#include "render/assets/asset.h"

namespace followspot {
namespace {

/// Filtering must not bring out the colours of pixels that are clear.
Frame premultiplied(const Frame& picture) {
    std::vector<std::uint8_t> pixels(picture.row(0), picture.row(picture.size.height));
    for (std::size_t i = 0; i < pixels.size(); i += 4) {
        for (std::size_t channel = i; channel < i + 3; ++channel)
            pixels[channel] = static_cast<std::uint8_t>((pixels[channel] * pixels[i + 3] + 127) / 255);
    }
    return make_frame(picture.size, 4, std::move(pixels));
}

Frame halved(const Frame& picture) {
    const Size size{std::max(picture.size.width / 2, 1), std::max(picture.size.height / 2, 1)};
    const int right = picture.size.width > 1 ? 4 : 0, down = picture.size.height > 1 ? picture.stride_bytes : 0;
    std::vector<std::uint8_t> pixels(4L * size.width * size.height);
    auto out = pixels.begin();
    for (int y = 0; y < size.height; ++y) {
        for (int i = 0; i < 4 * size.width; ++i) {
            const std::uint8_t* in = picture.row(2 * y) + (2 * i - i % 4);
            *out++ = static_cast<std::uint8_t>((in[0] + in[right] + in[down] + in[down + right] + 2) / 4);
        }
    }
    return make_frame(size, 4, std::move(pixels));
}

/// The GPU would make the smaller levels in one go, and so hold up a frame. Detail that the output cannot show is left.
std::vector<Frame> read_levels(const std::string& file, Size output) {
    Frame picture = premultiplied(read_rgba_image(file));
    while (picture.size.width >= 2 * output.width && picture.size.height >= 2 * output.height)
        picture = halved(picture);
    std::vector<Frame> levels(mipmap_levels(picture.size), picture);
    for (std::size_t i = 1; i < levels.size(); ++i) levels[i] = halved(levels[i - 1]);
    return levels;
}

class Still final : public Asset {
public:
    Still(const std::string& file, LoaderTools& tools) : Asset(tools, {file}), file_(file) {}

private:
    bool load_part() override {
        if (levels_.empty()) {
            decode();
            return false;
        }
        row_ = upload_rows(levels_.back(), coming_.texture, static_cast<int>(levels_.size()) - 1, row_);
        finish_gl(Clock::now());
        if (row_ < levels_.back().size.height) return false;
        row_ = 0;
        levels_.pop_back();
        if (levels_.empty()) media_.still = std::make_shared<const Picture>(std::move(coming_));
        return levels_.empty();
    }

    void decode() {
        if (!decoding_.valid()) decoding_ = std::async(std::launch::async, read_levels, file_, tools_.output);
        if (decoding_.wait_for(0s) != std::future_status::ready) return;
        // A file that has been damaged leaves the layer dark. Looks hold the old picture until the new one is whole.
        try {
            levels_ = decoding_.get();
        } catch (...) {
            media_ = {};
            throw;
        }
        coming_ = {make_texture(levels_[0].size, GL_RGBA8, static_cast<int>(levels_.size())), levels_[0].size};
    }

    std::string file_;
    std::future<std::vector<Frame>> decoding_;
    std::vector<Frame> levels_;  ///< Those that are still to be sent.
    int row_ = 0;
    Picture coming_;
};

}  // namespace

std::shared_ptr<Asset> make_still(const std::string& file, LoaderTools& tools) {
    return std::make_shared<Still>(file, tools);
}

}  // namespace followspot
