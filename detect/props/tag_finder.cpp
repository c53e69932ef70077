#include "detect/props/tag_finder.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <tuple>
#include <utility>

#include "detect/card_corners.h"
#include "detect/props/tag_edges.h"
#include "detect/props/tag_reader.h"

namespace followspot {
namespace {

Vec2 centre_of(const Quad& quad) {
    return (quad[0] + quad[1] + quad[2] + quad[3]) * 0.25;
}

/// The lesser distance between opposite sides.
double narrowness_px(const Quad& quad) {
    const Vec2 across = (quad[1] - quad[0] + quad[2] - quad[3]) * 0.5,
               down = (quad[3] - quad[0] + quad[2] - quad[1]) * 0.5;
    return std::abs(across.x * down.y - across.y * down.x) / std::max({across.length(), down.length(), 1.0});
}

/// A mirrored tag spells no code, so the picture is read as the sensor had it.
bool is_mirrored(const Frame& frame) {
    const Affine& map = frame.framing.to_sensor;
    return map.per_x.x * map.per_y.y < map.per_x.y * map.per_y.x;
}

cv::Mat grey_of(const Frame& frame) {
    const cv::Mat picture(frame.size.height, frame.size.width, CV_8UC(frame.channels),
                          const_cast<std::uint8_t*>(frame.pixels.get()), frame.stride_bytes);
    cv::Mat grey, flipped;
    if (frame.channels > 1) cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
    if (!is_mirrored(frame)) return grey.empty() ? picture : grey;
    cv::flip(grey.empty() ? picture : grey, flipped, 1);
    return flipped;
}

/// The logarithm of each value. Under video, white paper in a dark patch is darker than halfway between ink and paper
/// in a bright one, but seldom so in ratio.
cv::Mat in_ratios(const cv::Mat& grey) {
    static const cv::Mat table = [] {
        constexpr double noise_floor = 12;
        cv::Mat_<std::uint8_t> values(1, 256);
        for (int value = 0; value < values.cols; ++value)
            values(value) =
                cv::saturate_cast<std::uint8_t>(255 * std::log1p(value / noise_floor) / std::log1p(255 / noise_floor));
        return values;
    }();
    cv::Mat ratios;
    cv::LUT(grey, table, ratios);
    return ratios;
}

/// Gathers one frame's tags from several looks at parts of it.
class Search {
public:
    Search(TagReader& reader, cv::Mat grey) : reader_(reader), grey_(std::move(grey)) {}

    const std::vector<FoundTag>& found() const { return found_; }

    void look_everywhere() { look_in({{}, grey_.size()}, 1); }

    /// Whether it is still about there.
    bool look_near(const FoundTag& known) {
        constexpr double reach = 0.75;
        const cv::Rect area = around(known.corners, reach);
        const auto is_there = [&] {
            return std::ranges::any_of(found_, [&](const FoundTag& tag) {
                const Vec2 centre = centre_of(tag.corners);
                return tag.id == known.id && area.contains(cv::Point2d(centre.x, centre.y));
            });
        };
        if (!has_tag_at(known.corners)) look_in(area, step_for(known.corners));
        if (!is_there()) look_in(area, step_for(known.corners), true);
        return is_there();
    }

    void look_at_likely_places() {
        constexpr double most_pixels = 600'000, reach = 0.3;
        constexpr int most_looks_in_vain = 16;
        const auto shrink = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(grey_.total()) / most_pixels)));
        cv::Mat small;
        const cv::Size size = grey_.size() / shrink;
        if (size.empty()) return;
        cv::resize(grey_({{}, size * shrink}), small, size, 0, 0, cv::INTER_AREA);
        int looks_in_vain = 0;
        for (Quad quad : likely_tags(small)) {
            for (Vec2& corner : quad) corner = corner * shrink;
            if (has_tag_at(quad)) continue;
            look_in(around(quad, reach), step_for(quad));
            if (!has_tag_at(quad) && ++looks_in_vain == most_looks_in_vain) break;
        }
    }

    /// One of the overlapping tiles that cover the picture, each in its turn.
    void look_in_tile(std::uint64_t turn) {
        constexpr int pitch_px = 192, overlap_px = 64;
        const auto count = [](int length) { return std::max(1, (length - overlap_px + pitch_px - 1) / pitch_px); };
        const int columns = count(grey_.cols), tile = static_cast<int>(turn % (columns * count(grey_.rows)));
        look_in({tile % columns * pitch_px, tile / columns * pitch_px, pitch_px + overlap_px, pitch_px + overlap_px},
                1);
    }

private:
    /// A large tag's outline is as plain in fewer pixels.
    static int step_for(const Quad& quad) {
        constexpr double enough_px = 28;
        return std::max(1, static_cast<int>(narrowness_px(quad) / enough_px));
    }

    /// `reach` is a share of its size.
    static cv::Rect around(const Quad& quad, double reach) {
        constexpr double least_margin_px = 8;
        const Box box = bounds_of(quad);
        const double margin = std::max(least_margin_px, reach * std::max(box.width(), box.height()));
        return {cv::Point2d(box.x0 - margin, box.y0 - margin), cv::Point2d(box.x1 + margin, box.y1 + margin)};
    }

    bool has_tag_at(const Quad& quad) const {
        return std::ranges::any_of(found_, [&](const FoundTag& tag) {
            return (centre_of(tag.corners) - centre_of(quad)).length() < narrowness_px(tag.corners) / 2;
        });
    }

    void look_in(cv::Rect area, int step, bool by_ratios = false) {
        area &= cv::Rect({}, grey_.size());
        if (area.empty()) return;
        const cv::Mat part = grey_(area);
        for (FoundTag& tag : reader_.read(by_ratios ? in_ratios(part) : part, step)) {
            for (Vec2& corner : tag.corners) corner = corner + Vec2{1.0 * area.x, 1.0 * area.y};
            if (has_tag_at(tag.corners)) continue;
            tag.corners = refined_corners(grey_, tag.corners, reader_.cells());
            found_.push_back(tag);
        }
    }

    TagReader& reader_;
    cv::Mat grey_;
    std::vector<FoundTag> found_;
};

}  // namespace

TagFinder::TagFinder(const std::string& family) : reader_(std::make_unique<TagReader>(family)) {}
TagFinder::TagFinder(TagFinder&&) noexcept = default;
TagFinder& TagFinder::operator=(TagFinder&&) noexcept = default;
TagFinder::~TagFinder() = default;

std::vector<FoundTag> TagFinder::find(const Frame& frame) {
    constexpr std::uint64_t remembered_frames = 10;
    if (!frame.pixels) return {};
    Search search(*reader_, grey_of(frame));
    if (!same_view(std::exchange(view_, without_pixels(frame)), frame)) {
        known_.clear();
        search.look_everywhere();
    }
    ++frames_;
    search.look_at_likely_places();
    std::erase_if(known_, [&](const Known& known) {
        return frames_ - known.frame > remembered_frames || search.look_near(known.tag);
    });
    search.look_in_tile(frames_);

    std::vector<FoundTag> tags = search.found();
    for (FoundTag& tag : tags) {
        known_.push_back({tag, frames_});
        if (!is_mirrored(frame)) continue;
        for (Vec2& corner : tag.corners) corner.x = frame.size.width - corner.x;
    }
    std::ranges::sort(tags, {}, [](const FoundTag& tag) { return std::tuple(tag.id, tag.corners[0].x); });
    return tags;
}

}  // namespace followspot
