#include "media/still.h"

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

/// Filtered linearly, so to no less than half each way.
Frame shrunk(const Frame& picture, double factor) {
    struct Sample {
        int first, second;
        double share;
    };
    const auto samples = [&](int length) {
        std::vector<Sample> all(std::max(1L, std::lround(length * factor - 0.25)));
        for (int i = 0; i < std::ssize(all); ++i) {
            const double place = (i + 0.5) * length / static_cast<double>(all.size()) - 0.5;
            const auto first = static_cast<int>(place);
            all[i] = {first, std::min(first + 1, length - 1), place - first};
        }
        return all;
    };
    const std::vector<Sample> columns = samples(picture.size.width), rows = samples(picture.size.height);
    std::vector<std::uint8_t> pixels(4 * columns.size() * rows.size());
    auto out = pixels.begin();
    const auto between = [](double from, double to, double share) { return from + share * (to - from); };
    for (const Sample& y : rows) {
        for (const Sample& x : columns) {
            const auto along = [&](int row, int channel) {
                return between(picture.row(row)[4 * x.first + channel], picture.row(row)[4 * x.second + channel],
                               x.share);
            };
            for (int channel = 0; channel < 4; ++channel)
                *out++ = static_cast<std::uint8_t>(
                    std::lrint(between(along(y.first, channel), along(y.second, channel), y.share)));
        }
    }
    return make_frame({static_cast<int>(columns.size()), static_cast<int>(rows.size())}, 4, std::move(pixels));
}

/// The GPU would make the smaller levels in one go, and so hold up a frame. Detail that the output cannot show is left.
std::vector<Frame> read_levels(const std::string& file, int most_side) {
    Frame picture = premultiplied(read_rgba_image(file));
    const auto side = [&] { return std::max(picture.size.width, picture.size.height); };
    while (side() > most_side) picture = shrunk(picture, std::max(0.5, 1.0 * most_side / side()));
    std::vector<Frame> levels(mipmap_levels(picture.size), picture);
    for (std::size_t i = 1; i < levels.size(); ++i) levels[i] = shrunk(levels[i - 1], 0.5);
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
        row_ = tools_.uploader.send_rows(levels_.back(), coming_, static_cast<int>(levels_.size()) - 1, row_);
        finish_gl(Clock::now());
        if (row_ < levels_.back().size.height) return false;
        row_ = 0;
        levels_.pop_back();
        if (levels_.empty()) media_.still = std::make_shared<const Picture>(std::move(coming_));
        return levels_.empty();
    }

    void decode() {
        if (!decoding_.valid())
            decoding_ = std::async(std::launch::async, read_levels, file_, tools_.uploader.sheet_side());
        if (decoding_.wait_for(0s) != std::future_status::ready) return;
        // A file that has been damaged leaves the layer dark. Looks hold the old picture until the new one is whole.
        try {
            levels_ = decoding_.get();
        } catch (...) {
            media_ = {};
            throw;
        }
        coming_ = tools_.uploader.make_picture(levels_[0].size);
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
