// No two programs name their fields alike. So a name is read as what the field holds, such as "matrix", with words
// round it that say whose it is, such as "proj" or "left". Each camera matrix marks a device, and the other fields
// belong to the device that is nearest to them among the file's sections.

#include "calibrate/lens_import.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "calibrate/fitting.h"
#include "calibrate/lens_fields.h"
#include "core/text.h"
#include "show/calibration_file.h"
#include "show/toml.h"

namespace followspot {
namespace {

using Numbers = std::vector<double>;
using Names = std::initializer_list<std::string_view>;
using Counts = std::initializer_list<std::size_t>;

/// What the words round a name say.
struct Owner {
    bool camera = false, projector = false;
    std::optional<int> number;  ///< Left counts as 0, and right as 1.

    /// False if it is anything but such words.
    bool take(std::string_view words) {
        const auto drop = [&](Names prefixes) {
            const auto* found = std::ranges::find_if(prefixes, [&](auto one) { return words.starts_with(one); });
            if (found != prefixes.end()) words.remove_prefix(found->size());
            return found != prefixes.end();
        };
        while (!words.empty()) {
            const std::size_t digits = std::min(words.find_first_not_of("0123456789"), words.size());
            if (digits > 0 && digits < 5) {
                number = std::stoi(std::string(words.substr(0, digits)));
                words.remove_prefix(digits);
            } else if (drop({"projector", "proj"})) {
                projector = true;
            } else if (drop({"camera", "cam"})) {
                camera = true;
            } else if (const bool left = drop({"left"}); left || drop({"right"})) {
                number = left ? 0 : 1;
            } else {
                return false;
            }
        }
        return true;
    }
};

/// Empty unless `name` is one of `meanings`, with at most an owner's words round it.
std::optional<Owner> owner_in(std::string_view name, Names meanings) {
    for (const std::string_view meaning : meanings) {
        for (std::size_t at = name.find(meaning); at != std::string_view::npos; at = name.find(meaning, at + 1)) {
            std::string_view after = name.substr(at + meaning.size());
            for (const std::string_view word : {"camera", "projector", "left", "right"}) {
                if (after == word.substr(0, 1)) after = word;
            }
            if (Owner owner; owner.take(name.substr(0, at)) && owner.take(after)) return owner;
        }
    }
    return std::nullopt;
}

Numbers numbers_of(const LensField& field, Counts counts) {
    Numbers values;
    for (const std::string& word : field.words) {
        const std::optional<double> number = parse_number(word);
        if (!number) fail(field.spelling, ": ", excerpt(word), " is not a number");
        values.push_back(*number);
    }
    if (std::ranges::find(counts, values.size()) == counts.end())
        fail(field.spelling, ": it has ", values.size(), " numbers, but ", *counts.begin(), " were expected");
    return values;
}

/// A field, and whose it is by its name and its sections.
struct Entry {
    const LensField* field = nullptr;
    Owner owner;

    Entry(const LensField& own, Owner named) : field(&own), owner(named) {
        for (const std::string& section : own.sections) {
            Owner outer;
            if (!outer.take(section)) outer = {.projector = section.starts_with("projector")};
            owner.projector = owner.projector || outer.projector;
            owner.camera = owner.camera || outer.camera;
            if (!owner.number && (outer.camera || section == "left" || section == "right")) owner.number = outer.number;
        }
    }

    /// How many sections the two share, or -1 if their names tell them apart.
    std::ptrdiff_t nearness(const Entry& other) const {
        if (owner.projector != other.owner.projector ||
            (owner.number && other.owner.number && owner.number != other.owner.number))
            return -1;
        return std::ranges::mismatch(field->sections, other.field->sections).in1 - field->sections.begin();
    }
};

/// Each field that holds a camera matrix or a focal length.
std::vector<Entry> find_devices(const std::vector<LensField>& fields) {
    std::vector<Entry> devices, focal_lengths;
    for (const LensField& field : fields) {
        // The short names are also used for other things, such as k for the distortion.
        std::optional<Owner> owner = owner_in(
            field.name, {"cameramatrix", "camint", "mtx", "intrinsics", "intrinsicmatrix", "intrinsicsmatrix"});
        if (!owner && (field.words.size() == 9 || field.name == "m1"))
            owner = owner_in(field.name, {"matrix", "mat", "int", "intrinsic", "calibrationmatrix", "k", "m"});
        if (owner) devices.emplace_back(field, *owner);
        if (const std::optional<Owner> focal = owner_in(field.name, {"fx"})) focal_lengths.emplace_back(field, *focal);
    }
    return devices.empty() ? focal_lengths : devices;
}

/// The fields of one camera or projector.
class Device {
public:
    Device(const std::vector<LensField>& fields, const std::vector<Entry>& all, const Entry& own)
        : fields_(fields), all_(all), own_(own) {}

    PinholeModel lens(bool fisheye, std::vector<std::string>& advice) const {
        const std::string model = model_names();
        const auto names = [&](Names words) {
            return std::ranges::any_of(words, [&](auto word) { return model.find(word) != std::string::npos; });
        };
        if (names({"omni", " mei ", " ds ", "double", "ucm", " fov ", "scaramuzza", "prism", "equirect"}))
            fail("its lens model, ", excerpt(trimmed(model)),
                 ", cannot be used: calibrate with OpenCV's standard or fisheye model");
        const bool named_fisheye = names({"equi", "fisheye", "kannala", "kb4"});
        const bool named_standard = names({"plumb", "rational", "radtan", "tangential", "standard"});
        if (fisheye && named_standard) fail("it is not for a fisheye: its model is ", excerpt(trimmed(model)));

        PinholeModel lens{.right = {1, 0, 0}, .down = {0, 1, 0}, .forward = {0, 0, 1}};
        lens.fisheye = fisheye || named_fisheye;
        read_matrix(lens);
        Numbers k = names({" none "}) ? Numbers(5) : coefficients(lens.fisheye);
        if (k.size() == 4 && !lens.fisheye && !named_standard && !own_.owner.projector)
            advice.emplace_back(
                "The file names no lens model, so OpenCV's standard one is assumed. If it was made with "
                "cv::fisheye, import it with --fisheye.");
        k.resize(std::max<std::size_t>(k.size(), 8));
        if (std::any_of(k.begin() + (lens.fisheye ? 4 : 8), k.end(), [](double value) { return value != 0; }))
            fail(lens.fisheye ? "a fisheye model has 4 distortion coefficients, and this has more"
                              : "thin-prism and tilted lens models cannot be used: calibrate with 5 or 8 coefficients");
        set_distortion(lens, k);
        lens.size = size(lens.centre, advice);
        return lens;
    }

    /// Reads R and T, which take a point into the device's frame. False if it lacks either. The bare names are the
    /// projector's, against the camera.
    bool read_pose(PinholeModel& lens) const {
        const auto either = [&](Names meanings) {
            const LensField* own =
                find(meanings, [](const Entry& entry) { return entry.owner.camera || entry.owner.projector; });
            for (const LensField& field : fields_) {
                const bool bare = std::ranges::count(meanings, field.name) > 0 && !Entry(field, {}).owner.camera;
                if (own == nullptr && own_.owner.projector && bare) own = &field;
            }
            return own;
        };
        const LensField *rotation = either({"roration", "rotation", "rotationmatrix", "r"}),
                        *translation = either({"translation", "translationvector", "t"});
        if (rotation == nullptr || translation == nullptr) return false;
        const Numbers r = numbers_of(*rotation, {9, 3}), t = numbers_of(*translation, {3});
        if (r.size() == 3) {
            lens = rotated(lens, vec3_at(r, 0) * -1);
        } else {
            std::tie(lens.right, lens.down, lens.forward) = std::tuple(vec3_at(r, 0), vec3_at(r, 3), vec3_at(r, 6));
        }
        if (std::abs(lens.right.cross(lens.down).dot(lens.forward) - 1) > 0.01)
            fail("its rotation is not a valid rotation matrix");
        lens.position = (lens.right * t[0] + lens.down * t[1] + lens.forward * t[2]) * -1;
        return true;
    }

private:
    bool owns(const Entry& entry) const {
        const std::ptrdiff_t nearness = entry.nearness(own_);
        return nearness >= 0 &&
               std::ranges::none_of(all_, [&](const Entry& other) { return entry.nearness(other) > nearness; });
    }

    /// The nearest of its fields with one of these meanings. With `qualified`, a field in a section beside the
    /// device's is known by that section's name too, so that a board's width is not the image's.
    const LensField* find(Names meanings, const std::function<bool(const Entry&)>& accept = {},
                          bool qualified = false) const {
        std::optional<Entry> best;
        for (const LensField& field : fields_) {
            const bool aside = std::ranges::mismatch(field.sections, own_.field->sections).in1 != field.sections.end();
            const std::optional<Owner> owner =
                owner_in(qualified && aside ? field.sections.back() + field.name : field.name, meanings);
            if (!owner) continue;
            const Entry entry(field, *owner);
            if (!owns(entry) || (accept && !accept(entry))) continue;
            if (!best || entry.nearness(own_) > best->nearness(own_)) best = entry;
        }
        if (best) check_unique(*best->field);
        return best ? best->field : nullptr;
    }

    void check_unique(const LensField& field) const {
        for (const LensField& other : fields_) {
            if (other.spelling == field.spelling && other.sections == field.sections && other.words != field.words)
                fail(field.spelling, ": it is given twice, with different values");
        }
    }

    std::optional<double> number(std::string_view name) const {
        const LensField* field = find({name}, [](const Entry& entry) { return entry.field->words.size() != 9; });
        return field != nullptr ? std::optional(numbers_of(*field, {1})[0]) : std::nullopt;
    }

    /// All that the file says of the model, in lower case and between spaces.
    std::string model_names() const {
        std::string names = " ";
        for (const std::string_view key : {"distortionmodel", "distortiontype", "lensmodel", "modeltype", "model"}) {
            // "model" may also be the camera's make, which says nothing of how it was calibrated.
            const LensField* field = find({key}, [](const Entry& entry) { return entry.field->words.size() == 1; });
            if (field != nullptr) names += lower_case(field->words[0]) + " ";
        }
        if (const LensField* type = find({"type"}); type != nullptr && !type->words.empty())
            names += lower_case(type->words[0]) + " ";
        if (const LensField* flag = find({"fisheyemodel", "fisheye", "isfisheye", "usefisheye"});
            flag != nullptr && flag->words.size() == 1) {
            const std::string word = lower_case(flag->words[0]);
            names += word == "1" || word == "true" || word == "yes" ? "fisheye " : "standard ";
        }
        return names;
    }

    void read_matrix(PinholeModel& lens) const {
        const LensField& field = *own_.field;
        check_unique(field);
        Numbers m;
        if (owner_in(field.name, {"fx"})) {
            for (const char* name : {"fx", "fy", "cx", "cy"}) {
                const std::optional<double> value = number(name);
                if (!value) fail("it has fx, but no ", name);
                m.push_back(*value);
            }
        } else {
            m = owner_in(field.name, {"intrinsics"}) ? numbers_of(field, {4, 9}) : numbers_of(field, {9});
        }
        if (m.size() == 4) m = {m[0], 0, m[2], 0, m[1], m[3], 0, 0, 1};
        if (!(m[0] >= 1 && m[4] >= 1) || m[3] != 0 || m[6] != 0 || m[7] != 0 || m[8] != 1)
            fail("its camera matrix is not of the form [fx 0 cx; 0 fy cy; 0 0 1]");
        lens.focal = {m[0], m[4]};
        lens.centre = {m[2] + 0.5, m[5] + 0.5};
    }

    /// In OpenCV's order.
    Numbers coefficients(bool fisheye) const {
        const LensField* list =
            find({"distortioncoefficients", "distortioncoeffs", "distortionparameters", "distortionmatrix",
                  "distortion", "distcoefficients", "distcoeffs", "distcoefs", "distcoeff", "distcoef", "dist", "d"});
        if (list == nullptr)
            list = find({"k", "kc"}, [](const Entry& entry) {
                return entry.field->words.size() >= 4 && entry.field->words.size() != 9;
            });
        if (list != nullptr) return fisheye ? numbers_of(*list, {4, 5, 8}) : numbers_of(*list, {5, 4, 8, 12, 14});
        if (!number("k1")) fail("it has no distortion coefficients");
        const std::vector<const char*> names = fisheye ? std::vector{"k1", "k2", "k3", "k4", "p1", "p2"}
                                                       : std::vector{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
        Numbers k(names.size());
        std::ranges::transform(names, k.begin(), [&](const char* name) { return number(name).value_or(0); });
        return k;
    }

    Size size(Vec2 centre, std::vector<std::string>& advice) const {
        const LensField *width = find({"imagewidth", "imgwidth", "framewidth", "imagesizewidth", "sizewidth",
                                       "resolutionwidth", "imagesizex", "imagew", "width"},
                                      {}, true),
                        *height = find({"imageheight", "imgheight", "frameheight", "imagesizeheight", "sizeheight",
                                        "resolutionheight", "imagesizey", "imageh", "height"},
                                       {}, true);
        Numbers sides;
        if (width != nullptr && height != nullptr) {
            sides = {numbers_of(*width, {1})[0], numbers_of(*height, {1})[0]};
        } else if (const LensField* shape = find({"imgshape", "imageshape"}, {}, true)) {
            sides = numbers_of(*shape, {2, 3});
            sides = {sides[1], sides[0]};
        } else if (const LensField* list = find(
                       {"imagesize", "imgsize", "framesize", "resolution", "size", "dim"},
                       [](const Entry& entry) { return entry.field->words.size() > 1; }, true)) {
            sides = numbers_of(*list, {2});
            const auto off_centre = [&](double x, double y) { return (centre - Vec2{x, y} * 0.5).length(); };
            if (!own_.owner.projector && 4 * off_centre(sides[1], sides[0]) < off_centre(sides[0], sides[1])) {
                std::swap(sides[0], sides[1]);
                advice.push_back(text("To judge by the lens's centre, ", list->spelling,
                                      " gives the height first, so it was read as ", sides[0], "x", sides[1], "."));
            }
        } else {
            return {};
        }
        return about("the image's size", [&] {
            return size_from(Parameter{"", Parameter::Kind::size, "", 1, max_image_side}.checked(sides));
        });
    }

    const std::vector<LensField>& fields_;
    const std::vector<Entry>& all_;
    const Entry& own_;
};

/// The one with the lowest number, and else the first.
const Entry* first_device(const std::vector<Entry>& devices, bool projector) {
    const auto first = std::ranges::min_element(devices, {}, [&](const Entry& entry) {
        return std::pair(entry.owner.projector != projector, entry.owner.number);
    });
    return first != devices.end() && first->owner.projector == projector ? &*first : nullptr;
}

Calibration calibration_of(const std::vector<LensField>& fields, bool fisheye, std::vector<std::string>& advice) {
    constexpr double max_baseline_m = 10;
    const std::vector<Entry> devices = find_devices(fields);
    const Entry *camera_entry = first_device(devices, false), *projector_entry = first_device(devices, true);
    if (camera_entry == nullptr)
        fail("it has no camera matrix: use a calibration file from OpenCV, ROS, Kalibr or procam-calibration");
    const Device camera(fields, devices, *camera_entry);
    Calibration calibration{.camera = camera.lens(fisheye, advice), .known = Calibration::Known::camera};
    if (projector_entry == nullptr) return calibration;

    const Device projector(fields, devices, *projector_entry);
    if (PinholeModel unused; !projector.read_pose(unused)) {
        advice.emplace_back("The file's projector has no rotation and translation, so only its camera was read.");
        return calibration;
    }
    calibration.known = Calibration::Known::lenses;
    calibration.projector = about("the projector", [&] { return projector.lens(false, advice); });
    if (calibration.projector.fisheye) fail("a projector cannot have a fisheye model");
    projector.read_pose(calibration.projector);
    camera.read_pose(calibration.camera);
    // T is in the unit of the chessboard's squares, so a baseline that is too long to be metres is in millimetres.
    const Vec3 baseline = calibration.projector.position - std::exchange(calibration.camera.position, {});
    calibration.projector.position = baseline * (baseline.length() > max_baseline_m ? 0.001 : 1);
    return calibration;
}

}  // namespace

Calibration import_lenses(const std::filesystem::path& file, bool fisheye, std::vector<std::string>* advice) {
    constexpr std::uintmax_t limit_mib = 4;
    const std::string content = read_file(file, limit_mib);
    std::vector<std::string> unheard;
    return about(file.string(), [&] {
        return calibration_of(parse_lens_fields(plain_text(content)), fisheye, advice != nullptr ? *advice : unheard);
    });
}

}  // namespace followspot
