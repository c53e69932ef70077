#include "show/calibration_file.h"

#include <algorithm>

#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "show/toml.h"
#include "world/frame.h"

namespace followspot {
namespace {

using Numbers = std::vector<double>;
using Known = Calibration::Known;
using Kind = Parameter::Kind;

/// The file counts pixels as OpenCV does, from the middle of the first.
constexpr Vec2 half_pixel{0.5, 0.5};

/// In the order of `Known`.
std::vector<std::string> known_names() {
    return {"camera", "lenses", "plane", "heights", "space"};
}

std::vector<double PinholeModel::*> distortion_terms(const PinholeModel& lens) {
    using Lens = PinholeModel;
    if (lens.fisheye) return {&Lens::k1, &Lens::k2, &Lens::k3, &Lens::k4};
    return {&Lens::k1, &Lens::k2, &Lens::p1, &Lens::p2, &Lens::k3, &Lens::k4, &Lens::k5, &Lens::k6};
}

Numbers numbers_at(const TomlTable& table, const std::string& key, std::size_t count, double lowest = -1e7) {
    constexpr double highest = 1e7;
    table.require({key, Kind::text});
    const TomlEntry& entry = *table.find(key);
    const auto* numbers = std::get_if<Numbers>(&entry.value);
    entry.explain([&] {
        if (numbers == nullptr || numbers->size() != count) fail("expected a list of ", count, " numbers");
        if (std::ranges::min(*numbers) < lowest || std::ranges::max(*numbers) > highest)
            fail("each number must be from ", lowest, " to ", highest);
    });
    return *numbers;
}

PinholeModel lens_in(const TomlTable& root, const std::string& name, bool needs_size) {
    const TomlTable* found = root.table(name);
    if (found == nullptr) fail("it has no [", name, "] section");
    const TomlTable& table = *found;
    table.allow_only(std::vector<std::string>{"model", "size", "focal", "centre", "distortion", "position", "right",
                                              "down", "forward"});
    const auto vector_at = [&](const std::string& key) {
        const Numbers numbers = numbers_at(table, key, 3);
        return Vec3{numbers[0], numbers[1], numbers[2]};
    };
    const Size size = size_from(table.require({"size", Kind::size, "", 1, max_image_side}));
    if (needs_size && size.width == 0) table.find("size")->explain([] { fail("expected WxH"); });
    const Numbers focal = numbers_at(table, "focal", 2, 1), centre = numbers_at(table, "centre", 2);
    PinholeModel lens{.size = size,
                      .focal = {focal[0], focal[1]},
                      .centre = Vec2{centre[0], centre[1]} + half_pixel,
                      .position = vector_at("position"),
                      .right = vector_at("right"),
                      .down = vector_at("down"),
                      .forward = vector_at("forward")};
    if (const TomlEntry* model = table.find("model")) {
        lens.fisheye = std::get<std::string>(
                           table.require({"model", Kind::choice, "", 0, 0, {"standard", "fisheye"}})) == "fisheye";
        if (lens.fisheye && name != "camera") model->explain([] { fail("only a camera can be a fisheye"); });
    }
    set_distortion(lens, numbers_at(table, "distortion", distortion_terms(lens).size()));
    if (std::abs(lens.right.cross(lens.down).dot(lens.forward)) < 1e-9)
        table.find("forward")->explain([] { fail("right, down and forward must not lie in one plane"); });
    return lens;
}

/// More digits would only make the file hard to read.
Numbers shortened(Numbers numbers) {
    for (double& number : numbers) number = std::round(number * 1e9) / 1e9 + 0.0;
    return numbers;
}

TomlTable table_of(const std::string& name, const PinholeModel& lens) {
    const auto list = [](Vec3 vector) { return shortened({vector.x, vector.y, vector.z}); };
    const Vec2 centre = lens.centre - half_pixel;
    TomlTable table{.name = name,
                    .entries = {{"size", lens.size.width > 0 ? text(lens.size.width, "x", lens.size.height) : ""},
                                {"focal", shortened({lens.focal.x, lens.focal.y})},
                                {"centre", shortened({centre.x, centre.y})},
                                {"distortion", shortened(distortion_of(lens))},
                                {"position", list(lens.position)},
                                {"right", list(lens.right)},
                                {"down", list(lens.down)},
                                {"forward", list(lens.forward)}}};
    // Without the key, the file also opens in versions that know only the standard model.
    if (lens.fisheye) table.entries.insert(table.entries.begin(), {"model", std::string("fisheye")});
    return table;
}

/// The file's text, or none if it is missing or damaged. Throws for a file of another kind.
std::string replaceable_text(const std::filesystem::path& file) {
    std::string content;
    TomlTable root;
    try {
        content = read_toml_text(file);
        root = parse_toml(content);
    } catch (const Error&) {
        // A calibration that was damaged still has one of its keys, unless a power cut has left only zeros.
        std::string start(4096, '\0');
        std::ifstream in(file, std::ios::binary);
        start.resize(in.read(start.data(), std::ssize(start)).gcount());
        const auto has = [&](const char* word) { return start.find(word) != std::string::npos; };
        if (start.find_first_not_of('\0') == std::string::npos || has("known =") || has("[projector]")) return "";
        fail(file.string(), ": it is not a calibration file, so it was not overwritten");
    }
    if (root.entries.empty() && root.tables.empty()) return "";
    about(file.string(), [&] {
        if (root.find("format") != nullptr) check_format(root, "calibration", calibration_format);
        if (root.find("known") == nullptr && root.table("projector") == nullptr)
            fail("it is not a calibration file, so it was not overwritten");
    });
    return content;
}

}  // namespace

std::vector<double> distortion_of(const PinholeModel& lens) {
    Numbers coefficients;
    for (const auto term : distortion_terms(lens)) coefficients.push_back(lens.*term);
    return coefficients;
}

void set_distortion(PinholeModel& lens, const std::vector<double>& coefficients) {
    std::size_t next = 0;
    for (const auto term : distortion_terms(lens)) lens.*term = coefficients.at(next++);
}

Calibration parse_calibration(std::string_view content) {
    const TomlTable root = parse_toml(content);
    check_format(root, "calibration", calibration_format);
    root.allow_only(std::vector<std::string>{"format", "known", "camera_measured", "height_m", "delay_ms",
                                             "exposure_ms", "readout_ms", "camera", "projector"});
    const std::vector<std::string> names = known_names();
    const auto name = std::get<std::string>(root.require({"known", Kind::choice, "", 0, 0, names}));
    Calibration calibration{.known = static_cast<Known>(std::ranges::find(names, name) - names.begin())};
    calibration.camera_measured = std::get<bool>(root.require({"camera_measured", Kind::toggle}));
    if (root.find("height_m") != nullptr)
        calibration.height_m = std::get<double>(root.require({"height_m", Kind::number, "", -100, 100}));
    if (root.find("delay_ms") != nullptr)
        calibration.light_delay = from_ms(std::get<double>(root.require({"delay_ms", Kind::number, "", -2000, 2000})));
    if (root.find("exposure_ms") != nullptr)
        calibration.exposure_time = from_ms(std::get<double>(root.require({"exposure_ms", Kind::number, "", 0, 1e5})));
    if (root.find("readout_ms") != nullptr)
        calibration.readout = from_ms(std::get<double>(root.require({"readout_ms", Kind::number, "", -2000, 2000})));
    calibration.camera = lens_in(root, "camera", calibration.maps());
    if (calibration.known != Known::camera) calibration.projector = lens_in(root, "projector", calibration.maps());
    return calibration;
}

Calibration read_calibration(const std::filesystem::path& file) {
    const std::string content = read_toml_text(file);
    return about(file.string(), [&] { return parse_calibration(content); });
}

std::string calibration_text(const Calibration& calibration, std::string_view old_text) {
    constexpr std::string_view fresh =
        "# A Followspot calibration. Pixels and distortion are OpenCV's; places are in metres, with z up.\nformat = "
        "1\n";
    TomlTable root{.entries = {{"format", 1.0 * calibration_format},
                               {"known", known_names()[static_cast<std::size_t>(calibration.known)]},
                               {"camera_measured", calibration.camera_measured},
                               {"height_m", calibration.height_m}},
                   .tables = {table_of("camera", calibration.camera)}};
    if (calibration.light_delay)
        root.entries.push_back({"delay_ms", std::round(10 * to_ms(*calibration.light_delay)) / 10});
    if (calibration.exposure_time) root.entries.push_back({"exposure_ms", to_ms(*calibration.exposure_time)});
    if (calibration.readout != Duration::zero())
        root.entries.push_back({"readout_ms", std::round(10 * to_ms(calibration.readout)) / 10});
    if (calibration.known != Known::camera) root.tables.push_back(table_of("projector", calibration.projector));
    return write_toml(root, old_text.empty() ? fresh : old_text);
}

void check_replaceable(const std::filesystem::path& file) {
    replaceable_text(file);
}

void save_calibration(const std::filesystem::path& file, const Calibration& calibration) {
    const std::string content = calibration_text(calibration, replaceable_text(file));
    about(file.string() + ": the new calibration could not be read back", [&] { parse_calibration(content); });
    save_file(file, content);
}

}  // namespace followspot
