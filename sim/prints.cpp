#include "sim/prints.h"

#include <opencv2/imgproc.hpp>

#include "detect/props/tag_finder.h"

namespace followspot {
namespace {

constexpr double px_per_m = 1000;

cv::Mat paper(Vec2 size_m) {
    return {cv::Size(cvRound(size_m.x * px_per_m), cvRound(size_m.y * px_per_m)), CV_8UC3, cv::Scalar::all(255)};
}

Frame frame_of(const cv::Mat& sheet) {
    return make_frame({sheet.cols, sheet.rows}, 3, {sheet.datastart, sheet.dataend});
}

}  // namespace

Frame poster_print() {
    constexpr int shapes = 140;
    const std::array<cv::Scalar, 5> inks{
        {{235, 150, 120}, {120, 170, 215}, {245, 220, 140}, {140, 195, 160}, {150, 135, 175}}};
    cv::Mat sheet = paper(board_size_m);
    cv::RNG random(14);
    for (int shape = 0; shape < shapes; ++shape) {
        const cv::Point centre{random.uniform(0, sheet.cols), random.uniform(0, sheet.rows)};
        const int radius = 4 + 300 / (shape + 6);
        std::vector<cv::Point> outline;
        // Triangles, squares and discs in turn.
        const int degrees_a_side = std::array{120, 90, 10}[shape % 3];
        cv::ellipse2Poly(centre, {radius, radius}, random.uniform(0, 360), 0, 360, degrees_a_side, outline);
        cv::fillConvexPoly(sheet, outline, inks[shape % inks.size()], cv::LINE_AA);
    }
    const cv::Scalar navy{70, 80, 120};
    cv::putText(sheet, "THE TEMPEST", {28, 70}, cv::FONT_HERSHEY_TRIPLEX, 1.55, navy, 2, cv::LINE_AA);
    cv::putText(sheet, "Tonight at eight", {75, 268}, cv::FONT_HERSHEY_DUPLEX, 1, navy, 2, cv::LINE_AA);
    return frame_of(sheet);
}

Prop tagged_board() {
    constexpr double side_m = 0.064, inset_m = 0.048;
    Prop board{.name = "board", .kind = Prop::Kind::tags, .size_m = board_size_m, .tag_family = "apriltag_36h11"};
    for (const double y : {inset_m, board_size_m.y - inset_m}) {
        for (const double x : {inset_m, board_size_m.x - inset_m})
            board.tags.push_back({static_cast<int>(board.tags.size()), side_m, {x, y}});
    }
    return board;
}

Frame print_of_tags(const Prop& prop) {
    constexpr int ink = 70;
    cv::Mat sheet = paper(prop.size_m);
    for (const PropTag& tag : prop.tags) {
        const TagCells cells = tag_cells(prop.tag_family, tag.id);
        const Quad corners = corners_on_prop(tag);
        const double scale = px_per_m / cells.side;
        const Affine to_cells =
            Affine{corners[0] * px_per_m, (corners[1] - corners[0]) * scale, (corners[3] - corners[0]) * scale}
                .inverse();
        for (int y = 0; y < sheet.rows; ++y) {
            for (int x = 0; x < sheet.cols; ++x) {
                const auto [column, row] = to_cells({x + 0.5, y + 0.5});
                if (std::min(column, row) >= 0 && std::max(column, row) < cells.side &&
                    cells.is_black(static_cast<int>(column), static_cast<int>(row)))
                    sheet.at<cv::Vec3b>(y, x) = cv::Vec3b::all(ink);
            }
        }
    }
    return frame_of(sheet);
}

}  // namespace followspot
