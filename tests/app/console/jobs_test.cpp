// Whole jobs, by mouse and keys. The third, a video on a taught prop, is in props_test.cpp.

#include <QDoubleSpinBox>

#include "media/still.h"
#include "show/cues.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Column = CueTableModel::Column;

int green_in_corner(const Frame& picture) {
    const std::uint8_t* pixel = pixel_at(picture, {0.03, 0.03});
    return pixel != nullptr ? pixel[1] : -1;
}

void name_dancer(Program& program, const std::string& name) {
    PictureView& camera = program.view("Camera view");
    const SharedWorld& world = program.console.snapshot().status.world;
    const auto named = [&] {
        return std::ranges::count_if(world->tracks, [](const Track& one) { return one.performer >= 0; });
    };
    const long before = named();
    ASSERT_TRUE(program.soon([&] {
        const auto nameless = std::ranges::find(world->tracks, -1, &Track::performer);
        if (world->tracks.size() != 2 || nameless == world->tracks.end()) return false;
        const Box box = place(*nameless, program.console.snapshot().sensor.exposure).box;
        QTest::mouseClick(&camera, Qt::LeftButton, {},
                          camera.point_of(world->framings[0].to_sensor(box.centre())).toPoint());
        return QApplication::activePopupWidget() != nullptr;
    }));
    program.choose_in_menu({"New performer..."});
    Program::type_into(*program.shown<QDialog>("New performer").findChild<QLineEdit*>(), name);
    // On a slow machine the track may be gone by now, and a real operator would click again.
    for (int round = 0; round < 10 && named() == before; ++round) program.soon([] { return true; });
}

TEST_F(Console, ADuetRunsThroughTenCuesWhileAnEleventhIsEditedBlind) {
    Program program(
        scratch.write("duet.toml",
                      "format = 1\n[[outputs]]\nrate = 15\n[model]\nfile = 'floor'\n[depth]\nmode = 'feet'\n"
                      "[sim]\nscene = 'duet'\ncamera_hz = 15\n[[looks]]\nname = 'duet'\nfade_s = 0.2\n"));
    const Show& show = program.console.show();
    program.click("Name");
    for (const char* name : {"Ana", "Ben"}) name_dancer(program, name);
    program.click("Move");
    program.click_tab("Objects");
    for (const auto& [effect, dancer] : {std::pair{"glow", "Ana"}, {"spot", "Ben"}}) {
        program.click("Layers Add");
        program.choose_in_menu({effect});
        program.click("Choose performers");
        program.choose_in_menu({dancer});
    }
    ASSERT_EQ(show.looks[0].layers.size(), 2);
    EXPECT_EQ(show.looks[0].layers[0].performers, "Ana");
    EXPECT_EQ(show.looks[0].layers[1].performers, "Ben");
    program.click_cue(0);
    for (int copy = 0; copy < 10; ++copy) program.press(Qt::Key_D, Qt::ControlModifier);
    program.type_in_cell(5, Column::notes, "As Ben lifts Ana");
    program.type_in_cell(10, Column::name, "Finale");

    program.console.draws_cues = true;
    program.click("Layers Add");
    program.choose_in_menu({"spot"});
    program.click_tab("Shape");
    program.choose_in_box("shape", "output");
    program.click_tab("Content");
    for (std::size_t cue = 1; cue < 10; ++cue) {
        program.click(*program.shown<QWidget>("opacity").findChild<QDoubleSpinBox*>());
        program.press(Qt::Key_A, Qt::ControlModifier);
        program.type(text("0.", cue, "\n "));
        ASSERT_EQ(program.live.control()->cues.running, cue);
        ASSERT_EQ(show.looks[10].layers.at(2).opacity, static_cast<double>(cue) / 10);
        EXPECT_EQ(show.looks[cue].layers, show.looks[0].layers);
        if (cue == 4) program.photograph("job-duet");
    }
    EXPECT_THAT(program.shown<QLabel>("Blind or live").text().toStdString(), HasSubstr("BLIND   11 Finale"));
    EXPECT_TRUE(program.soon([&] { return green_in_corner(program.view("Cue preview").picture()) > 150; }));
    EXPECT_EQ(green_in_corner(program.console.snapshot().output), 0);

    program.click("Show mode");
    program.photograph("job-duet-show-mode");
    program.type(" ");
    EXPECT_TRUE(program.soon([&] { return green_in_corner(program.console.snapshot().output) > 150; }));
}

TEST_F(Console, AShowIsPackedMovedAndOpenedAndALostFileIsFoundAgain) {
    scratch.write("library/readme", "");
    write_png(scratch.path("library/green.png"), make_frame({1, 1}, 3, {0, 255, 0}));
    const std::string rig =
        "format = 1\n[[cameras]]\nsource = 'gst:videotestsrc ! video/x-raw,width=64,height=48,framerate=5/1'\n"
        "[model]\nfile = 'none'\n[[outputs]]\nsize = '160x90'\nrate = 10\n[[looks]]\nname = 'one'\n";
    {
        Program program(scratch.write("home/gala.toml", rig));
        program.click("Layers Add");
        program.choose_in_menu({"A video, a picture or a shader..."});
        program.choose_file(scratch.path("library/green.png"));
        program.click_tab("Shape");
        program.choose_in_box("shape", "output");
        program.choose_in_menu({"File", "Pack..."});
        program.choose_file(scratch.path("stick"));
        ASSERT_TRUE(program.soon([&] { return program.told.all.copy().find("packed the show") != std::string::npos; }));
    }
    for (const char* folder : {"home", "library"}) fs::remove_all(scratch.path(folder));
    fs::rename(scratch.path("stick"), scratch.path("venue"));

    Program program({}, light);
    const auto open = [&] {
        program.press(Qt::Key_O, Qt::ControlModifier);
        program.choose_file(scratch.path("venue/gala.toml"));
    };
    const auto is_green = [&] { return green_in_corner(program.console.snapshot().output) > 200; };
    open();
    EXPECT_TRUE(program.soon(is_green));
    program.photograph("job-packed");

    fs::rename(scratch.path("venue/media"), scratch.path("tidied"));
    open();
    program.shown<QWidget>("Find them");
    program.photograph("job-missing");
    program.click("Find them");
    program.choose_file(scratch.path(""));
    EXPECT_TRUE(program.soon(
        [&] { return program.console.show().looks[0].layers[0].file == scratch.path("tidied/green.png"); }));
    EXPECT_TRUE(program.soon(is_green));
}

}  // namespace
}  // namespace followspot::test
