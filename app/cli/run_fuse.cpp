// `fuse`: several cameras' boxes from a file, joined into people on the floor.

#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/number_rows.h"
#include "track/fusion.h"
#include "world/track.h"

namespace followspot {
namespace {

constexpr std::size_t most_cameras = 16;

Vec3 vector_of(const nlohmann::json& numbers) {
    const auto [x, y, z] = numbers.get<std::array<double, 3>>();
    return {x, y, z};
}

/// As OpenCV has it: a point X of the venue is at R X + t before the camera.
PinholeModel camera_of(const nlohmann::json& entry) {
    const auto size = entry.at("size").get<std::array<int, 2>>();
    const Vec3 across = vector_of(entry.at("K").at(0)), down = vector_of(entry.at("K").at(1)),
               t = vector_of(entry.at("t"));
    PinholeModel lens{.size = {size[0], size[1]},
                      .focal = {across.x, down.y},
                      .centre = {across.z + 0.5, down.z + 0.5},
                      .right = vector_of(entry.at("R").at(0)),
                      .down = vector_of(entry.at("R").at(1)),
                      .forward = vector_of(entry.at("R").at(2))};
    lens.position = (lens.right * t.x + lens.down * t.y + lens.forward * t.z) * -1;
    const std::array terms{&lens.k1, &lens.k2, &lens.p1, &lens.p2, &lens.k3, &lens.k4, &lens.k5, &lens.k6};
    const std::vector<double> distortion = entry.value("distortion", std::vector<double>());
    if (distortion.size() > terms.size()) fail("its distortion has more than ", terms.size(), " numbers");
    for (std::size_t i = 0; i < distortion.size(); ++i) *terms[i] = distortion[i];
    if (std::min({1.0 * size[0], 1.0 * size[1], lens.focal.x, lens.focal.y}) <= 0)
        fail("its size and its focal lengths must be above zero");
    if (std::abs(lens.right.cross(lens.down).dot(lens.forward) - 1) > 0.01) fail("its R is not a rotation");
    if (lens.position.z <= 0) fail("it is below the floor; z must point up");
    return lens;
}

std::vector<PinholeModel> read_cameras(const std::filesystem::path& file) {
    const std::string content = read_file_or_pipe(file, 1);
    std::vector<PinholeModel> cameras;
    try {
        const nlohmann::json listed = nlohmann::json::parse(content, nullptr, true, true);
        if (!listed.is_array() || listed.empty() || listed.size() > most_cameras)
            fail(file.string(), ": it must be a list of 1 to ", most_cameras, " cameras");
        for (const nlohmann::json& entry : listed)
            cameras.push_back(
                about(text(file.string(), ": camera ", cameras.size()), [&] { return camera_of(entry); }));
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        fail(file.string(), ": ", cause.substr(cause.find("] ") + 2), "; each camera needs size, K, R and t");
    }
    return cameras;
}

}  // namespace

void run_fuse(const std::filesystem::path& file, const std::filesystem::path& cameras_file, double fps) {
    const std::vector<PinholeModel> cameras = read_cameras(cameras_file);
    std::map<long, std::map<std::size_t, std::vector<Box>>> frames;
    each_row(file, named_columns({"frame", "camera", "x0", "y0", "x1", "y1"}, {0, 1, 2, 3, 4, 5}),
             [&](std::span<const double> row) {
                 const long camera = whole_number(row[1], "camera's number");
                 if (camera < 0 || camera >= std::ssize(cameras))
                     fail("there is no camera ", camera, "; they are counted from 0 to ", cameras.size() - 1);
                 if (std::ranges::any_of(row, [](double value) { return std::abs(value) > largest_table_value; }))
                     fail("its box is out of range");
                 std::vector<Box>& boxes = frames[whole_number(row[0], "frame number")][camera];
                 if (boxes.size() == max_tracks) fail("its image has more than ", max_tracks, " boxes");
                 boxes.push_back(box_around({(row[2] + row[4]) / 2, (row[3] + row[5]) / 2},
                                            {std::abs(row[4] - row[2]), std::abs(row[5] - row[3])}));
             });

    Fusion fusion(cameras);
    // A file cannot tell a camera that sees nobody from one that is unplugged, so a silent one soon stops counting.
    const long patience = std::lround(2 * fps);
    std::map<std::size_t, long> last_heard;
    std::cout << "frame,id,x,y\n";
    for (auto entry = frames.begin(); entry != frames.end(); ++entry) {
        const auto following = std::next(entry);
        const long end =
            following == frames.end() ? entry->first + 1 : std::min(following->first, entry->first + patience + 1);
        for (const auto& image : entry->second) last_heard[image.first] = entry->first;
        for (long frame = entry->first; frame < end; ++frame) {
            std::vector<CameraBoxes> images;
            for (const auto& [camera, heard] : last_heard) {
                if (frame - heard > patience) continue;
                std::vector<Box> boxes = std::move(entry->second[camera]);
                std::ranges::sort(boxes, {}, [](const Box& box) { return std::tuple(box.x0, box.y0, box.x1, box.y1); });
                images.push_back({camera, std::move(boxes)});
            }
            entry->second.clear();
            fusion.update(images, TimePoint() + from_seconds(static_cast<double>(frame - frames.begin()->first) / fps));
            for (const FusedPerson& person : fusion.people())
                std::cout << frame << ',' << person.id << ',' << fixed(person.place.x, 3) << ','
                          << fixed(person.place.y, 3) << '\n';
        }
    }
}

}  // namespace followspot
