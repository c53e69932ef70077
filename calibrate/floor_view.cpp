#include "calibrate/floor_view.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "world/blend.h"

namespace followspot {
namespace {

constexpr int samples_a_side = 3;
const cv::Size grid(aim_grid.width, aim_grid.height);

/// Soft edges can be aligned from several cells away, and hide the two lenses' own blur.
void blur_to_grid(cv::InputArray fine, cv::Mat& cells) {
    constexpr double sigma = 0.8;
    cv::resize(fine, cells, grid, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(cells, cells, {5, 5}, sigma);
}

}  // namespace

cv::Mat3f on_grid(const Frame& picture) {
    cv::Mat3f light(picture.size.height, picture.size.width), cells;
    for (int y = 0; y < light.rows; ++y) {
        const std::uint8_t* pixel = picture.row(y);
        for (int x = 0; x < light.cols; ++x, pixel += picture.channels)
            light(y, x) = {linear_light(pixel[0]), linear_light(pixel[1]), linear_light(pixel[2])};
    }
    blur_to_grid(light, cells);
    return cells;
}

bool shares_view(const Calibration& pair) {
    constexpr int steps = 16, enough = 4;
    const PinholeModel camera = pair.camera.resized({1, 1}), projector = pair.projector.resized({1, 1});
    int seen = 0;
    for (int row = 0; row < steps; ++row) {
        for (int column = 0; column < steps; ++column) {
            const Vec2 lit{(column + 0.5) / steps, (row + 0.5) / steps};
            seen += Box{0, 0, 1, 1}.contains(transfer(projector, camera, lit, Surface())) ? 1 : 0;
        }
    }
    return seen >= enough;
}

/// Where two projectors light the floor, the camera cannot tell whose light is off.
void FloorViewer::find_overlaps(const std::shared_ptr<const Venue>& venue) {
    if (std::exchange(world_venue_, venue) == venue) return;
    is_alone_ = cv::Mat1b(grid, 255);
    // The world may not have heard of a new output yet.
    for (int y = 0; y < grid.height && output_ < venue->projectors.size(); ++y) {
        for (int x = 0; x < grid.width; ++x) {
            if (is_in_overlap(*venue, output_, {(x + 0.5) / grid.width, (y + 0.5) / grid.height})) is_alone_(y, x) = 0;
        }
    }
}

void FloorViewer::find_places(const Frame& frame) {
    constexpr float nowhere = -1;
    const PinholeModel &camera = venue_.cameras.front().lens, &projector = venue_.projectors.front();
    const Affine from_sensor = frame.framing.to_sensor.inverse();
    places_.create(grid * samples_a_side);
    cv::Mat1f rows(places_.size());
    for (int y = 0; y < places_.rows; ++y) {
        for (int x = 0; x < places_.cols; ++x) {
            const Vec2 lit{(x + 0.5) * projector.size.width / places_.cols,
                           (y + 0.5) * projector.size.height / places_.rows};
            const Vec2 seen = transfer(projector, camera, lit, Surface()),
                       sensor{seen.x / camera.size.width, seen.y / camera.size.height}, place = from_sensor(sensor);
            const bool meets_floor = projector.ray(lit).z * projector.position.z < 0;
            places_(y, x) = meets_floor ? cv::Vec2f(cv::Vec2d(place.x, place.y)) : cv::Vec2f(nowhere, nowhere);
            rows(y, x) = static_cast<float>(std::clamp(sensor.y, 0.0, 1.0));
        }
    }
    // Earlier views share the old one.
    rows_.release();
    cv::resize(rows, rows_, grid, 0, 0, cv::INTER_AREA);
}

/// From the projector, an object covers its own shadow, and the floor that it hides from the camera lies beside that.
void FloorViewer::cover_objects(const Frame& frame, const WorldState& world, cv::Mat1b& is_floor) const {
    const PinholeModel &camera = venue_.cameras.front().lens, projector = venue_.projectors.front().resized({1, 1});
    for (const Track& track : world.tracks) {
        const Box box = track.missed ? place(track, frame.exposure).box : track.measured;
        for (const Surface& surface : {Surface(), world.sightline(track).surface}) {
            std::vector<cv::Point> outline;
            for (const Vec2 corner : Quad{{{box.x0, box.y0}, {box.x1, box.y0}, {box.x1, box.y1}, {box.x0, box.y1}}}) {
                const Vec2 seen = track.camera == camera_ ? Sightline{venue_, 0, frame.framing}.to_lens(corner)
                                                          : camera.project(world.sightline(track).to_venue(corner));
                const Vec2 lit = transfer(camera, projector, seen, surface);
                outline.emplace_back(cvFloor(std::clamp(lit.x, -4.0, 5.0) * grid.width),
                                     cvFloor(std::clamp(lit.y, -4.0, 5.0) * grid.height));
            }
            cv::fillConvexPoly(is_floor, outline, 0);
        }
    }
}

FloorView FloorViewer::view(const Frame& frame, const WorldState& world) {
    // Below this the sensor's noise and its black level outweigh the light.
    constexpr float dark = 0.002F;
    constexpr int clipped = 250, blur_reach = 2;
    if (places_.empty() || !same_view(view_, frame)) find_places(frame);
    view_ = without_pixels(frame);
    const Frame& picture = picture_of(frame);
    const Affine to_picture = frame.reduced ? frame.reduced->to_frame.inverse() : Affine();
    find_overlaps(world.venue);
    FloorView view{frame.exposure, {}, is_alone_.clone(), rows_};
    cv::Mat1f light(places_.size(), dark);
    for (int y = 0; y < places_.rows; ++y) {
        for (int x = 0; x < places_.cols; ++x) {
            const Vec2 place = to_picture({places_(y, x)[0], places_(y, x)[1]});
            const std::uint8_t* pixel =
                pixel_at(picture, {place.x / picture.size.width, place.y / picture.size.height});
            if (pixel == nullptr || *std::max_element(pixel, pixel + picture.channels) >= clipped) {
                view.is_floor(y / samples_a_side, x / samples_a_side) = 0;
                continue;
            }
            for (int channel = 0; channel < picture.channels; ++channel)
                light(y, x) += linear_light(pixel[channel]) / static_cast<float>(picture.channels);
        }
    }
    blur_to_grid(light, view.log_light);
    cv::log(view.log_light, view.log_light);
    cover_objects(frame, world, view.is_floor);
    cv::erode(view.is_floor, view.is_floor, {}, {-1, -1}, blur_reach, cv::BORDER_CONSTANT, 0);
    return view;
}

}  // namespace followspot
