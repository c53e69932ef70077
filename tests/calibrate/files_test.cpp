#include <gmock/gmock.h>

#include "calibrate/lens_import.h"
#include "show/calibration_file.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Known = Calibration::Known;

std::string replaced(std::string content, std::string_view old, std::string_view fresh) {
    return content.replace(content.find(old), old.size(), fresh);
}

TEST(CalibrationFile, KeepsEveryValueAndTheUsersComments) {
    const Scratch scratch;
    Calibration rig = true_lenses({.height_m = 0.4, .mounting = Mounting::front});
    rig.camera.k6 = 0.02;
    rig.light_delay = 12500us;
    const std::string file =
        scratch.write("c.toml", replaced(calibration_text(true_lenses({})), "[camera]", "# On the truss.\n[camera]"));
    save_calibration(file, rig);
    const Calibration read = read_calibration(file);
    EXPECT_LT(error_from_truth(read, rig, 1), 1e-4);
    EXPECT_EQ(read.light_delay, rig.light_delay);
    EXPECT_EQ(read.height_m, 0.4);
    EXPECT_THAT(contents(file), HasSubstr("# On the truss.\n[camera]"));
}

TEST(CalibrationFile, FilesOfFormatOneMapAsTheyDid) {
    const auto fixture = [](const std::string& name) {
        return read_calibration(FOLLOWSPOT_SOURCE "/tests/calibrate/format-1/" + name);
    };
    EXPECT_LT(error_from_truth(fixture("plane.toml"), rescale_calibration(true_lenses({}), {}, {480, 360})), 0.5);
    EXPECT_LT(error_from_truth(fixture("space.toml"), true_lenses({.mounting = Mounting::front}), 1), 0.5);
    EXPECT_EQ(fixture("camera.toml").camera.centre.x, 320.5);
}

TEST(CalibrationFile, ErrorsNameTheFileTheLineAndTheKey) {
    const Scratch scratch;
    const std::string good = calibration_text(true_lenses({}));
    const auto error_with = [&](std::string_view old, std::string_view fresh) {
        return error_from([&] { read_calibration(scratch.write("c.toml", replaced(good, old, fresh))); });
    };
    EXPECT_THAT(error_with("focal", "focul"), AllOf(HasSubstr("c.toml: line 9"), HasSubstr("did you mean 'focal'")));
    EXPECT_THAT(error_with("[1125, 1125]", "[0, 1125]"), HasSubstr("line 9: focal"));
    EXPECT_THAT(error_with("[1125, 1125]", "[1125]"), HasSubstr("2 numbers"));
    EXPECT_THAT(error_with("640x480", ""), HasSubstr("line 8: size"));
    EXPECT_THAT(error_with("format = 1", "format = 2"), HasSubstr("newer"));
}

TEST(CalibrationFile, NeverReplacesANewerFileOrAShow) {
    const Scratch scratch;
    for (const std::string_view content :
         {"format = 2\nknown = \"more\"\n", "format = 1\n[[camera]]\nsource = \"sim\"\n"}) {
        const std::string file = scratch.write("c.toml", content);
        EXPECT_THAT(error_from([&] { save_calibration(file, true_lenses({})); }), HasSubstr("c.toml"));
        EXPECT_EQ(contents(file), content);
    }
}

TEST(Import, ReadsTheFilesThatPeopleHave) {
    REQUIRE_DATA();
    struct Sample {
        const char* name;
        int width;
        double fx, cy, k2;
    };
    for (const auto& [name, width, fx, cy, k2] : {Sample{"opencv2_tutorial.xml", 640, 513.074, 239.5, -0.2183},
                                                  {"opencv_intrinsics.yml", 0, 534.803, 240.662, -1.0355},
                                                  {"opencv_left_intrinsics.yml", 640, 535.916, 235.571, -0.0386},
                                                  {"procam_kamino410.xml", 1280, 3452.393, 521.446, -0.8661},
                                                  {"ros_rational8.ini", 640, 369.345, 203.592, -0.0182},
                                                  {"ros_usb_cam.yaml", 640, 438.783, 243.738, 0.1105}}) {
        const Calibration read = parse_calibration(calibration_text(import_lenses(data("calibration-files/") + name)));
        EXPECT_EQ(read.camera.size.width, width) << name;
        EXPECT_NEAR(read.camera.focal.x, fx, 1e-3);
        EXPECT_NEAR(read.camera.centre.y, cy + 0.5, 1e-3);
        EXPECT_NEAR(read.camera.k2, k2, 1e-4);
        EXPECT_EQ(read.known, width == 1280 ? Known::lenses : Known::camera);
        if (width == 1280) {
            EXPECT_NEAR(read.projector.position.length(), 0.644, 1e-3);
        }
        const PinholeModel lens = rescale_calibration(read, {width == 0 ? 640 : 0, 480}, {}).camera;
        EXPECT_LT((lens.pixel_of(lens.ideal({120, 100})) - Vec2{120, 100}).length(), 1e-3) << name;
    }
}

TEST(Import, RefusesWhatItCannotUse) {
    const Scratch scratch;
    const std::string good = "camera_matrix: [[500, 0, 320], [0, 500, 240], [0, 0, 1]]\ndist_coeffs: [0.1, 0, 0, 0]\n";
    const auto error_with = [&](const std::string& content) {
        return error_from([&] { import_lenses(scratch.write("lens", content)); });
    };
    EXPECT_EQ(error_with(good), "no error");
    EXPECT_THAT(error_with(good + "distortion_model: equidistant"), HasSubstr("fisheye"));
    EXPECT_THAT(error_with(replaced(good, "320", "nan")), HasSubstr("not a number"));
    EXPECT_THAT(error_with(replaced(good, ", 320", "")), HasSubstr("8 numbers"));
    EXPECT_THAT(error_with("<a>\n<b></a>"), HasSubstr("lens: line 2"));
    EXPECT_THAT(error_with(""), HasSubstr("no camera matrix"));
}

}  // namespace
}  // namespace followspot::test
