#include "detect/props/tag_reader.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace followspot {
namespace {

/// How often a square of random cells may pass for a tag.
constexpr double tolerable_chance = 2e-4;

/// In grey levels. Below this a patch is taken to be plain, so that no time goes on outlining the sensor's noise.
constexpr int least_contrast = 15;

/// That a square of random cells is within so many wrong ones of some tag, in any of its four turns.
double chance_of_match(double codes, int bits, int wrong) {
    const double neighbours = 1 + (wrong >= 1 ? bits : 0) + (wrong >= 2 ? bits * (bits - 1) / 2.0 : 0);
    return 4 * codes * neighbours / std::exp2(bits);
}

int cells_to_correct(double codes, int bits) {
    // libapriltag tabulates every code with every fault, at about 50 bytes each.
    constexpr double largest_table = 1e6;
    if (chance_of_match(codes, bits, 2) < tolerable_chance && codes * bits * bits < largest_table) return 2;
    return chance_of_match(codes, bits, 1) < tolerable_chance ? 1 : 0;
}

/// Whether every cell of the border and within it is plainly black or white. Scenery that happens to spell a short code
/// seldom is.
bool looks_printed(const cv::Mat& grey, const Quad& corners, const TagCells& cells) {
    constexpr double least_gap = 0.3;
    const auto last = static_cast<float>(cells.side - 0.5);
    const std::array<cv::Point2f, 4> square{{{-0.5F, -0.5F}, {last, -0.5F}, {last, last}, {-0.5F, last}}};
    std::array<cv::Point2f, 4> seen;
    std::ranges::transform(corners, seen.begin(), [](Vec2 at) { return cv::Point2d(at.x - 0.5, at.y - 0.5); });
    cv::Mat values;
    cv::warpPerspective(grey, values, cv::getPerspectiveTransform(square.data(), seen.data()), {cells.side, cells.side},
                        cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    const cv::Mat black = cv::Mat(cells.black).reshape(1, cells.side);
    double darkest = 0, lightest_black = 0, darkest_white = 0, lightest = 0;
    cv::minMaxLoc(values, &darkest, &lightest_black, nullptr, nullptr, black);
    cv::minMaxLoc(values, &darkest_white, &lightest, nullptr, nullptr, black == 0);
    return darkest_white - lightest_black > std::max<double>(least_contrast, least_gap * (lightest - darkest));
}

}  // namespace

TagReader::TagReader(const std::string& family)
    : codes_(tag_count(family)), name_(family), detector_(apriltag_detector_create(), apriltag_detector_destroy) {
    // libapriltag turns a code by shifting it, so the bits go round the tag a quarter at a time, with the centre last.
    const int side = tag_cells(family, 0).side;
    const auto add_bit = [&](int x, int y) {
        bit_x_.push_back(x);
        bit_y_.push_back(y);
    };
    for (int y = 1; y < side / 2; ++y) {
        for (int x = y; x < side - 1 - y; ++x) add_bit(x, y);
    }
    const std::size_t quarter = bit_x_.size();
    for (std::size_t bit = 0; bit < 3 * quarter; ++bit) add_bit(side - 1 - bit_y_[bit], bit_x_[bit]);
    if (side % 2 == 1) add_bit(side / 2, side / 2);
    const auto bits = static_cast<int>(bit_x_.size());
    for (int id = 0; id < std::ssize(codes_); ++id) {
        const TagCells cells = tag_cells(family, id);
        for (int bit = 0; bit < bits; ++bit)
            codes_[id] = codes_[id] << 1 | (cells.is_black(bit_x_[bit], bit_y_[bit]) ? 0 : 1);
    }
    family_ = {.ncodes = static_cast<std::uint32_t>(codes_.size()),
               .codes = codes_.data(),
               .width_at_border = side,
               .total_width = side + 2,
               .nbits = static_cast<std::uint32_t>(bits),
               .bit_x = bit_x_.data(),
               .bit_y = bit_y_.data(),
               .name = name_.data()};
    const int corrected = cells_to_correct(family_.ncodes, bits);
    constexpr int fewest_safe_bits = 36;
    has_weak_code_ = bits < fewest_safe_bits;
    apriltag_detector_add_family_bits(detector_.get(), &family_, corrected);
    detector_->qtp.min_white_black_diff = least_contrast;
}

std::vector<FoundTag> TagReader::read(const cv::Mat& grey, int step) {
    // libapriltag reads out of bounds in a picture that is smaller than its tiles.
    constexpr int smallest_side = 8;
    if (std::min(grey.cols, grey.rows) < smallest_side * step) return {};
    image_u8_t image{grey.cols, grey.rows, static_cast<int>(grey.step), grey.data};
    detector_->quad_decimate = static_cast<float>(step);
    const std::unique_ptr<zarray_t, void (*)(zarray_t*)> detections(apriltag_detector_detect(detector_.get(), &image),
                                                                    apriltag_detections_destroy);
    std::vector<FoundTag> tags;
    for (int index = 0; index < zarray_size(detections.get()); ++index) {
        apriltag_detection_t* detection = nullptr;
        zarray_get(detections.get(), index, static_cast<void*>(&detection));
        FoundTag tag{detection->id};
        for (int i = 0; i < 4; ++i) tag.corners[i] = {detection->p[3 - i][0], detection->p[3 - i][1]};
        if (!has_weak_code_ || looks_printed(grey, tag.corners, tag_cells(name_, tag.id))) tags.push_back(tag);
    }
    return tags;
}

}  // namespace followspot
