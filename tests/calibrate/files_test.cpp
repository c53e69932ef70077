#include <gmock/gmock.h>

#include "show/calibration_file.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string replaced(std::string content, std::string_view old, std::string_view fresh) {
    return content.replace(content.find(old), old.size(), fresh);
}

TEST(CalibrationFile, KeepsEveryValueAndTheUsersComments) {
    const Scratch scratch;
    Calibration rig = true_lenses({.height_m = 0.4, .mounting = Mounting::front});
    rig.camera.k6 = 0.02;
    rig.light_delay = 12500us;
    rig.exposure_time = 8300us;
    const std::string file =
        scratch.write("c.toml", replaced(calibration_text(true_lenses({})), "[camera]", "# On the truss.\n[camera]"));
    save_calibration(file, rig);
    const Calibration read = read_calibration(file);
    EXPECT_LT(error_from_truth(read, rig, 1), 1e-4);
    EXPECT_EQ(read.light_delay, rig.light_delay);
    EXPECT_EQ(read.exposure_time, rig.exposure_time);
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

TEST(CalibrationFile, AFisheyeIsKeptAndReplacedWhole) {
    const Scratch scratch;
    const Calibration standard = true_lenses({});
    Calibration wide = standard;
    wide.camera.p1 = 0;
    wide.camera.k4 = 0.003;
    wide.camera.fisheye = true;
    const std::string file = scratch.path("c.toml");
    for (const Calibration& rig : {standard, wide, standard}) {
        save_calibration(file, rig);
        EXPECT_LT(error_from_truth(read_calibration(file), rig), 1e-4);
        EXPECT_EQ(contents(file).find("model") != std::string::npos, rig.camera.fisheye);
    }
    const auto error_with = [&](std::string_view section) {
        const std::string fresh = text(section, "\nmodel = \"fisheye\"");
        return error_from([&] { parse_calibration(replaced(calibration_text(standard), section, fresh)); });
    };
    EXPECT_THAT(error_with("[camera]"), HasSubstr("4 numbers"));
    EXPECT_THAT(error_with("[projector]"), HasSubstr("only a camera"));
}

}  // namespace
}  // namespace followspot::test
