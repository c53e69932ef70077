#include <gmock/gmock.h>

#include "calibrate/lens_import.h"
#include "show/calibration_file.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Known = Calibration::Known;

std::string replaced(std::string content, std::string_view old, std::string_view fresh) {
    return content.replace(content.find(old), old.size(), fresh);
}

/// $K stands for one camera's matrix, $D for its distortion, and $O for some other device's matrix.
Calibration imported(std::string content, bool fisheye = false, std::vector<std::string>* advice = nullptr) {
    const bool xml = content.starts_with('<');
    for (auto [mark, numbers] : {std::pair<std::string, std::string>{"$K", "500, 0, 330, 0, 510, 250, 0, 0, 1"},
                                 {"$D", "-0.2, 0.05, 0.001, 0.002"},
                                 {"$O", "900, 0, 400, 0, 900, 600, 0, 0, 1"}}) {
        if (xml) std::erase(numbers, ',');
        while (content.find(mark) != std::string::npos)
            content = replaced(content, mark, xml ? numbers : text("[", numbers, "]"));
    }
    return import_lenses(Scratch().write("lens", content), fisheye, advice);
}

void expect_the_camera(const PinholeModel& lens, bool fisheye) {
    EXPECT_EQ(lens.size, (Size{640, 480}));
    EXPECT_EQ(lens.focal, (Vec2{500, 510}));
    EXPECT_EQ(lens.centre, (Vec2{330.5, 250.5}));
    EXPECT_EQ(lens.fisheye, fisheye);
    EXPECT_THAT(std::vector({lens.k1, lens.k2, fisheye ? lens.k3 : lens.p1, fisheye ? lens.k4 : lens.p2}),
                ElementsAre(-0.2, 0.05, 0.001, 0.002));
}

TEST(Import, FindsTheCameraUnderManyNamesAndInAnySection) {
    for (const char* content : {
             "%YAML:1.0\n---\ncameraMatrix: $K\nimageSize_width: 640\nimageSize_height: 480\ndistCoeffs: $D",
             "board: {width: 9, height: 6}\nK: $K\nD: $D\nimage_size: { width:640, height:480 }",
             "header: {seq: 1}\nheight: 480\nwidth: 640\nD: $D\nK: $K\nroi: {height: 0, width: 0}\n---\n",
             "cam1: {intrinsics: [1, 2, 3, 4], distortion_coeffs: [0, 0, 0, 0], resolution: [8, 8]}\n"
             "cam0: {intrinsics: [500, 510, 330, 250], distortion_coeffs: $D, resolution: [640, 480]}",
             "size: [640, 480]\nM2: $O\nD2: [0, 0, 0, 0]\nM1: $K\nD1: $D",
             "cameraMatrixR: $O\ndistR: [0, 0, 0, 0]\ncameraMatrixL: $K\ndistL: $D\nimage_shape: [480, 640, 3]",
             "Camera.fx: 500\nCamera.fy: 510\nCamera.cx: 330\nCamera.cy: 250\nCamera.k1: -0.2\nCamera.k2: 0.05\n"
             "Camera.p1: 0.001\nCamera.p2: 0.002\nCamera.width: 640\nCamera.height: 480",
             "// Stage left\n{\"url\": \"rtsp://cam\", /* \"mtx\": $O,\n */ \"mtx\": $K, // rms 0.2\n\t\"dist\": [$D],"
             "\"new_camera_matrix\": $O, \"image_size\": [480, 640]}",
             "[{\"K\": $K, \"D\": $D, \"resolution\": [640, 480]},\n{\"K\": $O, \"D\": [0, 0, 0, 0]}]",
             "<s><rgb><K><rows>3</rows><data>$K</data></K><D>$D</D><size>640 <!-- wide --> 480</size></rgb></s>",
         }) {
        SCOPED_TRACE(content);
        const Calibration read = imported(content);
        expect_the_camera(read.camera, false);
        EXPECT_EQ(read.known, Known::camera);
    }
}

TEST(Import, AFisheyeIsKnownByItsModelOrByTheUsersWord) {
    const std::string unnamed = "DIM: [640, 480]\nK: $K\nD: $D\n";
    for (const char* model : {"distortion_model: equidistant", "fisheye_model: 1", "Camera.type: KannalaBrandt8",
                              "camera_model: pinhole\ndistortion_model: equi"})
        expect_the_camera(imported(unnamed + model).camera, true);
    expect_the_camera(imported(unnamed, true).camera, true);

    std::vector<std::string> advice;
    imported(unnamed + "distortion_model: radtan", false, &advice);
    imported(unnamed, false, &advice);
    EXPECT_THAT(advice, ElementsAre(HasSubstr("--fisheye")));
    EXPECT_THAT(error_from([&] { imported(unnamed + "distortion_model: plumb_bob", true); }), HasSubstr("plumb_bob"));
}

TEST(Import, AProjectorComesWithItsPlaceAgainstTheCamera) {
    for (const char* content : {
             "<s><Kc>$K</Kc><kc>$D</kc><Kp>$O</Kp><kp>0 0 0 0</kp><Rp>0 1 0 -1 0 0 0 0 1</Rp><Tp>0 200 0</Tp>"
             "<frameWidth>640</frameWidth><frameHeight>480</frameHeight></s>",
             "proj_K: $O\nproj_kc: [0, 0, 0, 0]\ncam_K: $K\ncam_kc: $D\nsize: [640, 480]\n"
             "R: [0, 0, -1.570796327]\nT: [0, 0.2, 0]",
             "Projector 0: {cameraMatrix: $O, distCoeffs: [0, 0, 0, 0], R: [0, 1, 0, -1, 0, 0, 0, 0, 1], T: [0, 700, "
             "0]}\n"
             "Camera 0: {cameraMatrix: $K, distCoeffs: $D, imageSize: [640, 480], R: [0, 0, 0], T: [-500, 0, 0]}",
         }) {
        SCOPED_TRACE(content);
        const Calibration read = imported(content);
        expect_the_camera(read.camera, false);
        EXPECT_EQ(read.known, Known::lenses);
        EXPECT_EQ(read.projector.size, Size());
        EXPECT_EQ(read.projector.focal.x, 900);
        EXPECT_LT((read.projector.position - read.camera.position - Vec3{0.2, 0, 0}).length(), 1e-6);
        EXPECT_LT((read.projector.right - Vec3{0, 1, 0}).length(), 1e-6);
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
    for (const char* model : {"camera_model: omni", "camera_model: ds", "distortion_model: fov", "model_type: MEI"})
        EXPECT_THAT(error_with(good + model), HasSubstr("cannot be used")) << model;
    EXPECT_THAT(error_with(replaced(good, "0.1, 0,", "0.1, 0, 0, 0, 0.2,") + "fisheye: true"), HasSubstr("numbers"));
    EXPECT_THAT(error_with(replaced(good, "0.1, 0, 0, 0", "0.1, 0, 0, 0, 1") + "fisheye: true"), HasSubstr("has 4"));
    EXPECT_THAT(error_with(good + "dist_coeffs: [0.2, 0, 0, 0]"), HasSubstr("twice"));
    EXPECT_THAT(error_with("left: {K: [9, 0, 5, 0, 9, 5, 0, 0, 1]}\nright: {" + replaced(good, "\n", ", ") + "}"),
                HasSubstr("no distortion"));
    EXPECT_THAT(error_with("a: &a {a: *a, b: *a, c: *a, d: *a, e: *a, f: *a}"), HasSubstr("entries"));
    EXPECT_THAT(error_with(replaced(good, "320", "nan")), HasSubstr("not a number"));
    EXPECT_THAT(error_with(replaced(good, ", 320", "")), HasSubstr("8 numbers"));
    EXPECT_THAT(error_with("<a>\n<b></a>"), HasSubstr("lens: line 2"));
    EXPECT_THAT(error_with("cam0:\n\ta: 1\n\tb: 2"), HasSubstr("tabs"));
    EXPECT_THAT(error_with(""), HasSubstr("no camera matrix"));
}

}  // namespace
}  // namespace followspot::test
