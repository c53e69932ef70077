#include "app/bench/prop_clip.h"

#include <opencv2/imgproc.hpp>

#include "detect/props/tag_family.h"

namespace followspot {
namespace {

constexpr int width = 1920, height = 1080;
constexpr int tag_cell_px = 10, tag_pitch_px = 120, tag_margin_px = 20;
/// Paper is not white to the camera, which leaves room for the projector's light.
constexpr int paper = 150;

/// Smooth colours under sharp shapes.
cv::Mat artwork(cv::Size size, int seed, int shapes, int brightest) {
    cv::RNG random(seed);
    cv::Mat coarse(size / 60 + cv::Size(2, 2), CV_8UC3), picture;
    random.fill(coarse, cv::RNG::UNIFORM, brightest / 4.0, brightest);
    cv::resize(coarse, picture, size);
    for (int i = 0; i < shapes; ++i) {
        const cv::Point at{random.uniform(0, size.width), random.uniform(0, size.height)};
        const cv::Size axes{random.uniform(4, 30), random.uniform(4, 30)};
        cv::Mat3b colour(1, 1);
        random.fill(colour, cv::RNG::UNIFORM, 10, brightest);
        if (i % 2) {
            cv::rectangle(picture, cv::Rect(at, axes * 2), colour(0), cv::FILLED);
        } else {
            cv::ellipse(picture, at, axes, i, 0, 360, colour(0), cv::FILLED, cv::LINE_AA);
        }
    }
    return picture;
}

cv::Rect tag_square(int id) {
    const int side = tag_cells(PropClip::tag_family, id).side * tag_cell_px;
    return {tag_margin_px + id % 2 * tag_pitch_px, tag_margin_px + id / 2 * tag_pitch_px, side, side};
}

Quad corners_of(const cv::Rect2d& box, const cv::Matx33d& homography) {
    const auto map = [&](double x, double y) {
        const cv::Vec3d point = homography * cv::Vec3d(x, y, 1);
        return Vec2{point[0] / point[2], point[1] / point[2]};
    };
    return {map(box.x, box.y), map(box.br().x, box.y), map(box.br().x, box.br().y), map(box.x, box.br().y)};
}

cv::Matx33d shift(double x, double y) {
    return {1, 0, x, 0, 1, y, 0, 0, 1};
}

/// From a picture to the frame, as it sways about `home`. `twist` scales its turning and tilting.
cv::Matx33d carried(cv::Size size, Vec2 home, double seconds, double twist) {
    const double turn = twist * 0.3 * std::sin(1.3 * seconds), scale = 1 + 0.15 * std::sin(0.9 * seconds);
    const double along = scale * std::cos(turn), across = scale * std::sin(turn);
    const cv::Matx33d pose(along, -across, 0, across, along, 0, twist * 6e-4 * std::sin(1.7 * seconds), 0, 1);
    return shift(home.x + 120 * std::sin(2.1 * seconds), home.y + 200 * std::sin(1.6 * seconds)) * pose *
           shift(-size.width / 2.0, -size.height / 2.0);
}

cv::Rect bounds_of(const Quad& corners) {
    std::vector<cv::Point2f> points;
    for (const Vec2 corner : corners) points.emplace_back(corner.x, corner.y);
    return cv::boundingRect(points) & cv::Rect(0, 0, width, height);
}

/// Draws the part of a picture that is inside its outline; all of it, if that is empty.
void paste(const cv::Mat& picture, const cv::Mat& outline, const cv::Matx33d& homography, cv::Mat& image) {
    const cv::Rect bounds = bounds_of(corners_of(cv::Rect({}, picture.size()), homography));
    // OpenCV has a pixel's centre at whole numbers.
    const cv::Matx33d to_bounds = shift(-bounds.x - 0.5, -bounds.y - 0.5) * homography * shift(0.5, 0.5);
    cv::Mat warped, inside;
    cv::warpPerspective(picture, warped, to_bounds, bounds.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    cv::warpPerspective(outline.empty() ? cv::Mat1b(picture.size(), 255) : cv::Mat1b(outline), inside, to_bounds,
                        bounds.size(), cv::INTER_NEAREST);
    warped.copyTo(image(bounds), inside);
}

Frame frame_of(const cv::Mat& image) {
    return {.size = {image.cols, image.rows},
            .channels = image.channels(),
            .stride_bytes = static_cast<int>(image.step),
            .pixels = {std::make_shared<cv::Mat>(image), image.data}};
}

/// The projector's white is twice as bright as the room.
void add_light(const cv::Mat& sent, cv::Mat seen) {
    constexpr double gain = 2, gamma = 2.2;
    cv::Mat1f table(1, 256);
    for (int value = 0; value < table.cols; ++value)
        table(value) = std::pow(1 + gain * std::pow(value / 255.0, gamma), 1 / gamma);
    cv::Mat factors;
    cv::LUT(sent, table, factors);
    cv::multiply(seen, factors, seen, 1, CV_8U);
}

}  // namespace

PropClip::PropClip()
    : backdrop_(artwork({width, height}, 1, 500, 110)),
      poster_(artwork({400, 300}, 2, 120, paper)),
      hat_(artwork({200, 160}, 3, 30, 90) + cv::Scalar(60, 10, 0)),
      hat_outline_(cv::Mat1b::zeros(hat_.size())),
      board_(2 * tag_pitch_px, 2 * tag_pitch_px, CV_8UC3, cv::Scalar::all(paper)),
      video_(artwork({800, 300}, 4, 100, 256)) {
    const cv::Point brim(hat_.cols / 2, hat_.rows * 3 / 4);
    cv::ellipse(hat_outline_, brim, {hat_.cols / 2, hat_.rows / 4}, 0, 0, 360, 255, cv::FILLED);
    cv::ellipse(hat_outline_, brim, {hat_.cols / 3, brim.y}, 0, 180, 360, 255, cv::FILLED);
    for (int id = 0; id < tags; ++id) {
        const TagCells cells = tag_cells(tag_family, id);
        const cv::Rect square = tag_square(id);
        cv::Mat black;
        cv::resize(cv::Mat(cells.black).reshape(1, cells.side), black, square.size(), 0, 0, cv::INTER_NEAREST);
        board_(square).setTo(cv::Scalar::all(15), black);
    }
}

PropClip::Shot PropClip::shot(int number) const {
    const double seconds = 1.0 * number / rate_hz;
    const cv::Matx33d poster = carried(poster_.size(), {450, 540}, seconds, 1);
    const cv::Matx33d hat = carried(hat_.size(), {1020, 540}, seconds, 0);
    const cv::Matx33d board = carried(board_.size(), {1520, 540}, seconds, 1);
    Shot shot{.image = backdrop_.clone(),
              .poster = corners_of(cv::Rect({}, poster_.size()), poster),
              .hat = corners_of(cv::Rect({}, hat_.size()), hat)};
    paste(poster_, {}, poster, shot.image);
    paste(hat_, hat_outline_, hat, shot.image);
    paste(board_, {}, board, shot.image);
    for (int id = 0; id < tags; ++id) shot.tag_corners[id] = corners_of(tag_square(id), board);
    shot.frame = frame_of(shot.image);

    const cv::Point scroll(3 * number % (video_.cols - poster_.cols), 0);
    cv::Mat sent = cv::Mat3b::zeros(height, width);
    paste(video_(cv::Rect(scroll, poster_.size())), {}, poster, sent);
    paste(video_(cv::Rect(scroll, hat_.size())), {}, hat, sent);
    const cv::Mat lit = shot.image.clone();
    for (const cv::Rect& bounds : {bounds_of(shot.poster), bounds_of(shot.hat)}) add_light(sent(bounds), lit(bounds));
    shot.lit = frame_of(lit);
    shot.light = {frame_of(sent), [](Vec2 pixel) { return Vec2{pixel.x / width, pixel.y / height}; }};
    return shot;
}

}  // namespace followspot
