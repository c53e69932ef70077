// Each format is parsed into the same table of named fields, from which the calibration is then read.

#include <glib.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "calibrate/lens_import.h"
#include "core/error.h"
#include "core/text.h"
#include "show/calibration_file.h"
#include "show/toml.h"
#include "world/frame.h"

namespace followspot {
namespace {

using Numbers = std::vector<double>;
using Names = std::initializer_list<std::string_view>;

/// Field values by name. Names are normalised to lower-case letters and digits.
class Fields {
public:
    void add(std::string_view name, std::string_view words) {
        std::string key = lower_case(name);
        std::erase_if(key, [](unsigned char character) { return std::isalnum(character) == 0; });
        values_[key].append(words).append(" ");
    }

    std::string words(const std::string& name) const {
        return values_.contains(name) ? lower_case(values_.at(name)) : "";
    }

    /// The first of `names` that is present, or nothing. Throws unless its length is one of `counts`.
    Numbers numbers(Names names, std::initializer_list<std::size_t> counts) const {
        const auto* name = std::ranges::find_if(names, [&](std::string_view one) { return values_.contains(one); });
        if (name == names.end()) return {};
        Numbers values;
        std::istringstream stream(values_.find(*name)->second);
        for (std::string word; stream >> word;) {
            const std::optional<double> number = parse_number(word);
            if (!number) fail(*name, ": ", excerpt(word), " is not a number");
            values.push_back(*number);
        }
        if (std::ranges::find(counts, values.size()) == counts.end())
            fail(*name, ": it has ", values.size(), " numbers, but ", *counts.begin(), " were expected");
        return values;
    }

private:
    std::map<std::string, std::string, std::less<>> values_;
};

Fields xml_fields(std::string_view content) {
    const auto on_text = [](GMarkupParseContext* context, const char* words, gsize length, void* fields, GError**) {
        const GSList* element = g_markup_parse_context_get_element_stack(context);
        const auto name = [&] { return static_cast<const char*>(element->data); };
        if (element->next != nullptr && lower_case(name()) == "data") element = element->next;
        static_cast<Fields*>(fields)->add(name(), {words, length});
    };
    Fields fields;
    const GMarkupParser parser{.text = on_text};
    const std::unique_ptr<GMarkupParseContext, decltype(&g_markup_parse_context_free)> context(
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &fields, nullptr),
        g_markup_parse_context_free);
    GError* error = nullptr;
    if (g_markup_parse_context_parse(context.get(), content.data(), content.size(), &error) != 0 &&
        g_markup_parse_context_end_parse(context.get(), &error) != 0)
        return fields;
    g_error_free(error);
    int line = 0;
    g_markup_parse_context_get_position(context.get(), &line, nullptr);
    fail("line ", line, ": invalid XML");
}

/// A number, a list, a list of rows, or a matrix with its `data`.
void add_yaml(Fields& fields, const std::string& name, const YAML::Node& node, int depth) {
    constexpr std::size_t max_elements = 16;
    constexpr int max_depth = 3;
    if (node.IsScalar()) fields.add(name, node.Scalar().substr(0, 64));
    if (depth == max_depth || node.size() > max_elements) return;
    for (const auto& member : node) {
        if (node.IsSequence()) add_yaml(fields, name, member, depth + 1);
        if (node.IsMap() && lower_case(member.first.Scalar()) == "data")
            add_yaml(fields, name, member.second, depth + 1);
    }
}

Fields yaml_fields(std::string content) {
    constexpr int max_keys = 500;
    // OpenCV's first line is not YAML.
    if (const std::size_t start = content.find("%YAML"); start != std::string::npos) content[start] = '#';
    Fields fields;
    try {
        const YAML::Node root = YAML::Load(content);
        if (!root.IsMap() || root.size() > max_keys) return fields;
        for (const auto& member : root) add_yaml(fields, member.first.Scalar(), member.second, 0);
    } catch (const YAML::Exception& error) {
        fail("line ", error.mark.line + 1, ": invalid YAML: ", excerpt(error.msg));
    }
    return fields;
}

/// Names and rows of numbers, each on a line of its own. Of a stereo pair the first camera is read.
Fields ini_fields(const std::vector<Line>& lines) {
    Fields fields;
    std::string name;
    for (const Line& line : lines) {
        const std::string_view words = trimmed(line.text.substr(0, line.text.find_first_of("#;")));
        if (words.starts_with('[') && !fields.words("cameramatrix").empty()) break;
        if (words.empty() || words.starts_with('[')) continue;
        if (std::isalpha(static_cast<unsigned char>(words[0])) != 0) {
            name = words;
        } else {
            fields.add(name, words);
        }
    }
    return fields;
}

Fields parse_fields(const std::string& content) {
    const std::vector<Line> lines = lines_of(content);
    const auto first =
        std::ranges::find_if(lines, [](const Line& line) { return line.text[0] != '#' && line.text[0] != ';'; });
    if (first != lines.end() && first->text.starts_with('<')) return xml_fields(content);
    if (first != lines.end() && first->text.starts_with('[')) return ini_fields(lines);
    return yaml_fields(content);
}

PinholeModel read_intrinsics(const Numbers& matrix, const Fields& fields, Names distortion) {
    Numbers k = fields.numbers(distortion, {5, 4, 8, 12, 14});
    if (k.empty()) fail("it has no distortion coefficients");
    if (k.size() > 8 && std::any_of(k.begin() + 8, k.end(), [](double value) { return value != 0; }))
        fail("thin-prism and tilted lens models cannot be used: calibrate with 5 or 8 coefficients");
    if (!(matrix[0] >= 1 && matrix[4] >= 1) || matrix[3] != 0 || matrix[6] != 0 || matrix[7] != 0 || matrix[8] != 1)
        fail("its camera matrix is not of the form [fx 0 cx; 0 fy cy; 0 0 1]");
    k.resize(8);
    return {{},
            {matrix[0], matrix[4]},
            {matrix[2] + 0.5, matrix[5] + 0.5},
            k[0],
            k[1],
            k[2],
            k[3],
            k[4],
            k[5],
            k[6],
            k[7],
            {},
            {1, 0, 0},
            {0, 1, 0},
            {0, 0, 1}};
}

Size camera_size(const Fields& fields) {
    Numbers sides = fields.numbers({"imgshape"}, {2, 3});
    if (!sides.empty()) sides = {sides[1], sides[0]};
    if (sides.empty()) sides = fields.numbers({"imagesize", "cameraresolution", "resolution"}, {2});
    const Numbers width = fields.numbers({"imagewidth", "width"}, {1}),
                  height = fields.numbers({"imageheight", "height"}, {1});
    if (!width.empty() && !height.empty()) sides = {width[0], height[0]};
    if (sides.empty()) return {};
    return about("the image's size",
                 [&] { return size_from(Parameter{"", Parameter::Kind::size, "", 1, max_image_side}.checked(sides)); });
}

/// The file's R and T take the camera's frame to the projector's. T is in the unit of the chessboard's squares, so a
/// baseline that is too long to be metres is read as millimetres.
void read_projector_pose(PinholeModel& projector, const Fields& fields) {
    constexpr double max_baseline_m = 10;
    const Numbers r = fields.numbers({"roration", "rotation", "r"}, {9}), t = fields.numbers({"translation", "t"}, {3});
    if (r.empty() || t.empty()) fail("it has a projector, but no rotation and translation");
    projector.right = {r[0], r[1], r[2]};
    projector.down = {r[3], r[4], r[5]};
    projector.forward = {r[6], r[7], r[8]};
    if (std::abs(projector.right.cross(projector.down).dot(projector.forward) - 1) > 0.01)
        fail("its rotation is not a valid rotation matrix");
    const Vec3 baseline = projector.right * t[0] + projector.down * t[1] + projector.forward * t[2];
    projector.position = baseline * (baseline.length() > max_baseline_m ? -0.001 : -1);
}

Calibration calibration_of(const Fields& fields) {
    const std::string model = fields.words("distortionmodel");
    if (model.find("equidistant") != std::string::npos || model.find("fisheye") != std::string::npos ||
        trimmed(fields.words("fisheyemodel")) == "1")
        fail("a fisheye model cannot be used: calibrate with the pinhole model");
    const Numbers camera =
        fields.numbers({"cameramatrix", "camint", "m1", "cameramatrix1", "k", "k1", "mtx", "intrinsics"}, {9});
    if (camera.empty()) fail("it has no camera matrix: use a calibration file from OpenCV, ROS or procam-calibration");
    Calibration calibration{.known = Calibration::Known::camera};
    calibration.camera = read_intrinsics(camera, fields,
                                         {"distortioncoefficients", "distortion", "camdist", "d1", "distcoeffs1",
                                          "distcoeffs", "distcoeff", "d", "dist"});
    calibration.camera.size = camera_size(fields);
    if (const Numbers projector = fields.numbers({"projint"}, {9}); !projector.empty()) {
        calibration.known = Calibration::Known::lenses;
        calibration.projector = read_intrinsics(projector, fields, {"projdist"});
        read_projector_pose(calibration.projector, fields);
    }
    return calibration;
}

}  // namespace

Calibration import_lenses(const std::filesystem::path& file) {
    constexpr std::uintmax_t limit_mib = 4;
    const std::string content = read_file(file, limit_mib);
    return about(file.string(), [&] { return calibration_of(parse_fields(plain_text(content))); });
}

}  // namespace followspot
