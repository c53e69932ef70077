#include "calibrate/venue_solver.h"

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>
#include <tuple>

#include "calibrate/bundle.h"
#include "calibrate/plane_fit.h"
#include "core/text.h"

namespace followspot {
namespace {

/// Lenses are let go of little by little, or they would bend to make up for poses that are still far off.
constexpr Bundle::Effort placing{16, 10, 10}, settling{32, 15, 3}, loosening{32, 20, 0.5}, finishing{400, 15, 0.5};

/// Whether they could lie on one small, flat surface. Someone who walks through the patterns leaves patches in which a
/// bit is wrong, and that mirrors them or scrambles them. No surface that is both lit and seen does either.
bool is_surface(std::span<const Match> patch, const SortedView& view) {
    constexpr std::size_t least_matches = 5;
    if (patch.size() < least_matches) return false;
    cv::Mat_<double> from, to, map;
    for (const Match& match : patch) {
        from.push_back(cv::Mat(cv::Matx13d(match.camera.x, match.camera.y, 1)));
        to.push_back(cv::Mat(cv::Matx12d(match.projector.x, match.projector.y)));
    }
    cv::solve(from, to, map, cv::DECOMP_SVD);
    const Affine floor = Affine::near(patch.front().camera, [&](Vec2 pixel) { return view.plane.map(pixel, {}); });
    const double area = map(0, 0) * map(1, 1) - map(0, 1) * map(1, 0);
    const double floor_area = floor.per_x.x * floor.per_y.y - floor.per_x.y * floor.per_y.x;
    return area / floor_area > 0.2 && cv::norm(from * map - to) < view.tolerance_px / 2 * std::sqrt(patch.size());
}

std::vector<Match> raised_matches(const Matches& matches, const SortedView& view) {
    constexpr double clearly_off = 3;
    const auto cell = [](double pixel, Size size, int across) { return static_cast<int>(pixel * across / size.width); };
    std::map<std::array<int, 4>, std::vector<Match>> patches;
    for (const Match& match : subsample(matches.points, 40000)) {
        if (reprojection_error_px(view.plane, match) <= clearly_off * view.tolerance_px) continue;
        patches[{cell(match.camera.x, matches.camera, 40), cell(match.camera.y, matches.camera, 40),
                 cell(match.projector.x, matches.projector, 16), cell(match.projector.y, matches.projector, 16)}]
            .push_back(match);
    }
    std::vector<Match> raised;
    for (const auto& [place, patch] : patches) {
        if (is_surface(patch, view)) raised.insert(raised.end(), patch.begin(), patch.end());
    }
    return raised;
}

/// The views in which a floor was found.
std::vector<SortedView> sort_views(std::span<const SharedView> views) {
    constexpr double least_floor_share = 0.2;
    std::vector<SortedView> sorted;
    for (const SharedView& view : views) {
        catch_refusal([&](CalibrationResult&) {
            const MatchSplit split(view.matches);
            const Calibration plane = fit_dominant_plane(split);
            SortedView own{view.camera, view.projector, plane, split.tolerance_px,
                           find_inliers(split.tolerance_px, plane, split.training)};
            own.held_out = find_inliers(split.tolerance_px, plane, split.held_out);
            own.raised = raised_matches(view.matches, own);
            check_not_collinear(own.floor, split.camera, split.projector);
            if (static_cast<double>(own.floor.size()) >= least_floor_share * static_cast<double>(split.training.size()))
                sorted.push_back(std::move(own));
        });
    }
    return sorted;
}

std::vector<Device> all_devices(const VenueLenses& lenses) {
    std::vector<Device> devices;
    devices.reserve(lenses.cameras.size() + lenses.projectors.size());
    for (std::size_t index = 0; index < lenses.cameras.size(); ++index) devices.push_back({true, index});
    for (std::size_t index = 0; index < lenses.projectors.size(); ++index) devices.push_back({false, index});
    return devices;
}

bool has(std::span<const Device> devices, Device device) {
    return std::ranges::count(devices, device) > 0;
}

/// Each device that shares a view with those before it, the one with the most matches first.
std::vector<Device> reached_from(Device first, std::span<const SortedView> views) {
    for (std::vector<Device> order{first};;) {
        const SortedView* best = nullptr;
        for (const SortedView& view : views) {
            if (has(order, {true, view.camera}) != has(order, {false, view.projector}) &&
                (best == nullptr || view.floor.size() > best->floor.size()))
                best = &view;
        }
        if (best == nullptr) return order;
        order.push_back(has(order, {true, best->camera}) ? Device{false, best->projector} : Device{true, best->camera});
    }
}

std::string names_of(std::span<const Device> devices) {
    std::string names;
    for (const Device& device : devices)
        names += (names.empty() ? "" : &device == &devices.back() ? " and " : ", ") + device.name();
    return names;
}

void check_connected(std::span<const Device> devices, std::span<const SortedView> views) {
    std::vector<Device> largest, apart;
    for (const Device& device : devices) {
        if (std::vector<Device> group = reached_from(device, views); group.size() > largest.size())
            largest = std::move(group);
    }
    std::ranges::copy_if(devices, std::back_inserter(apart), [&](Device device) { return !has(largest, device); });
    std::ranges::sort(largest, {}, [](Device device) { return std::pair(!device.is_camera, device.index); });
    if (views.empty())
        refuse("no camera sees any projector's light on the floor: check that the projectors are on, and dim the room");
    if (apart.empty()) return;
    const bool is_one = apart.size() == 1;
    refuse(names_of(apart), is_one ? " shares" : " share", " no view of the floor with ", names_of(largest), ": ",
           !is_one ? "turn a camera of either group, or a projector, toward the other group until they overlap"
           : apart[0].is_camera
               ? "turn it until a good part of its image is under a projector's light"
               : "check that it is on, and turn it or a camera until that sees a good part of its light");
}

/// The floor alone says little of how the first camera hangs, so several ways are tried.
VenueLenses first_estimate(const VenueLenses& blank, std::span<const SortedView> views, const Bundle& bundle) {
    constexpr double height_m = 5;
    const std::vector<Device> order = reached_from({true, 0}, views);
    std::optional<VenueLenses> best;
    double least = INFINITY;
    for (const Vec2 tilt : {Vec2{0, 0}, {0.6, 0}, {1.1, 0}, {-0.8, 0}, {0, 0.8}, {0, -0.8}}) {
        VenueLenses lenses = blank;
        lenses.cameras[0] = rotated(lenses.cameras[0], {tilt.x, tilt.y, 0});
        lenses.cameras[0].position = {0, 0, height_m};
        bool is_placed = true;
        for (std::size_t count = 1; count < order.size() && is_placed; ++count) {
            is_placed = place_on_floor(lenses, order[count], std::span(order).first(count), views);
            // The error of a guessed lens would otherwise grow from each device to the next.
            if (is_placed) bundle.adjust(lenses, std::span(order).first(count + 1), {}, placing);
        }
        if (!is_placed) continue;
        bundle.adjust(lenses, order, {}, settling);
        const double cost = bundle.adjust(lenses, order, {}, loosening);
        if (cost < least) std::tie(least, best) = std::pair(cost, lenses);
    }
    if (!best) refuse("the devices' views of the floor do not fit together: clear the floor, and keep the rig still");
    return *best;
}

VenueFit judged(VenueLenses lenses, std::span<const SortedView> views) {
    double squares = 0, count = 0;
    for (const SortedView& view : views) {
        const Calibration pair{lenses.cameras[view.camera], lenses.projectors[view.projector]};
        std::vector<double> errors{0};
        for (const Match& match : view.held_out) errors.push_back(reprojection_error_px(pair, match));
        // A narrow view's own plane may have taken in some matches that are not on the floor.
        if (const double error_px = quantile(errors, 0.8); !(error_px < view.tolerance_px))
            refuse("camera ", view.camera + 1, " and output ", view.projector + 1, " are off by ", fixed(error_px, 1),
                   " px: let most of what they share be bare, flat floor, and keep the rig still");
        for (const double error_px : errors) {
            squares += error_px < view.tolerance_px ? error_px * error_px : 0;
            count += error_px < view.tolerance_px ? 1 : 0;
        }
    }
    return {std::move(lenses), std::sqrt(squares / std::max(count, 1.0))};
}

}  // namespace

VenueFit solve_venue(std::span<const SharedView> views, std::span<const std::optional<PinholeModel>> known_cameras,
                     std::size_t projectors) {
    const std::vector<SortedView> sorted = sort_views(views);
    VenueLenses lenses{std::vector<PinholeModel>(known_cameras.size()), std::vector<PinholeModel>(projectors)};
    const std::vector<Device> devices = all_devices(lenses);
    check_connected(devices, sorted);
    std::vector<Device> measured;
    for (const SortedView& view : sorted) {
        const PinholeModel& seen = view.plane.camera;
        const std::optional<PinholeModel>& known = known_cameras[view.camera];
        PinholeModel& camera = lenses.cameras[view.camera];
        if (!camera.fisheye)
            camera = known ? known->resized(seen.size) : seen.fisheye ? seen : usual_lens(seen.size, true);
        camera.position = {0, 0, 1};
        camera.aim_at({});
        lenses.projectors[view.projector] = usual_lens(view.plane.projector.size, false);
        if (known) measured.push_back({true, view.camera});
    }
    const Bundle bundle(sorted, lenses, measured);
    lenses = first_estimate(lenses, sorted, bundle);
    for (int round = 0; round < 2; ++round) bundle.adjust(lenses, devices, {}, finishing);
    VenueFit fit = judged(lenses, sorted);
    std::vector<Device> unsure;
    std::ranges::copy_if(devices, std::back_inserter(unsure),
                         [&](Device device) { return !has(measured, device) && !bundle.sees_heights(lenses, device); });
    if (!unsure.empty())
        fit.advice.push_back(text("Nothing stood above the floor in the view of ", names_of(unsure),
                                  ", so heights and metres are rough. Put some boxes there, at several heights, and "
                                  "calibrate again."));
    if (known_cameras.size() == 1)
        fit.advice.emplace_back(
            "With one camera, metres may be a few percent off. The chessboard method is more exact.");
    const auto [first, second] = marks_on_floor(lenses);
    fit.lenses = with_scale(lenses, (second - first).length());
    return fit;
}

VenueFit solve_device(std::span<const SharedView> views, VenueLenses lenses, Device moved) {
    const std::vector<SortedView> sorted = sort_views(views);
    std::vector<Device> others = all_devices(lenses);
    std::erase(others, moved);
    for (const SortedView& view : sorted) {
        lenses.cameras[view.camera] = lenses.cameras[view.camera].resized(view.plane.camera.size);
        lenses.projectors[view.projector] = lenses.projectors[view.projector].resized(view.plane.projector.size);
    }
    if (sorted.empty() || !place_on_floor(lenses, moved, others, sorted))
        refuse(moved.name(), " shares no view of the floor with the others: turn it until it does");
    const Bundle bundle(sorted, lenses, {});
    for (const Bundle::Effort& effort : {placing, loosening, finishing})
        bundle.adjust(lenses, {&moved, 1}, others, effort);
    return judged(lenses, sorted);
}

}  // namespace followspot
