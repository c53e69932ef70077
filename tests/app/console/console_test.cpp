#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QRadioButton>
#include <QTabWidget>

#include "app/console/picture_view.h"
#include "calibrate/solvers.h"
#include "core/text.h"
#include "show/show_file.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

TEST_F(Console, ANewUserCalibratesChoosesALookSavesAndFindsTheSameShow) {
    const std::string file = scratch.path("first.toml");
    Show left;
    {
        Program program;
        program.shown<QWidget>("Welcome");
        program.click("Set up");
        auto& setup = program.shown<QDialog>("Set-up");
        EXPECT_EQ(setup.findChild<QComboBox*>("Device")->currentText().toStdString(), "The simulated stage");
        for (const QString step : {"camera", "projector", "model"}) {
            program.photograph("setup-" + step, &setup);
            program.click("Next");
        }
        program.photograph("setup-calibration", &setup);
        program.click("Calibrate");
        auto& wizard = program.shown<QDialog>("Calibration");
        program.photograph("calibrate-methods", &wizard);
        program.click("Start");
        program.photograph("calibrate-running", &wizard);
        const QLabel& summary = program.shown<QLabel>("Summary");
        ASSERT_EQ(summary.property("role").toString().toStdString(), "good") << summary.text().toStdString();
        program.photograph("calibrate-result", &wizard);
        program.click("Accept");
        program.click("Next");
        program.click_item("Gallery", "comets");
        program.photograph("setup-look", &setup);
        program.click("Next");
        EXPECT_EQ(program.console.show().settings.look, "comets");

        const auto layer = [&] { return program.console.show().looks[2].layers[0]; };
        const auto field = [&](const char* name) {
            return program.window.findChild<QWidget*>(name)->findChild<QDoubleSpinBox*>();
        };
        Program::type_into(*field("length_s"), "1.5");
        Program::type_into(*field("opacity"), "0.25");
        EXPECT_EQ(layer().opacity, 0.25);
        program.press(Qt::Key_Z, Qt::ControlModifier);
        EXPECT_EQ(layer().opacity, 1);
        EXPECT_EQ(field("opacity")->value(), 1);
        EXPECT_EQ(layer().parameters.at("length_s"), Value(1.5));

        program.press(Qt::Key_Q, Qt::ControlModifier);
        EXPECT_FALSE(program.window.has_ended());
        program.click("Save");
        program.choose_file(file);
        ASSERT_TRUE(program.soon([&] { return program.window.has_ended(); })) << program.told.all.copy();
        left = program.console.show();
        EXPECT_EQ(left.settings.outputs[0].calibration, scratch.path("first.calibration.toml"));
    }
    Program again;
    EXPECT_FALSE(again.window.findChild<QWidget*>("Welcome")->isVisible());
    again.press(Qt::Key_O, Qt::ControlModifier);
    again.choose_file(file);
    EXPECT_TRUE(again.soon([&] { return again.console.show() == left; }));
    EXPECT_FALSE(again.window.isWindowModified());
    EXPECT_TRUE(again.soon([&] { return again.live.control()->running.outputs == left.settings.outputs; }));
    EXPECT_TRUE(again.live.control()->calibrations[0].has_value());
}

TEST_F(Console, EveryPanelFitsASmallScreen) {
    Program program;
    program.window.resize(1366, 700);
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().status.world->tracks.size() > 1; }));
    for (QDockWidget* dock : program.window.findChildren<QDockWidget*>()) {
        dock->show();
        dock->raise();
        program.photograph(dock->objectName());
        EXPECT_EQ(program.window.size(), QSize(1366, 700)) << dock->objectName().toStdString();
    }
    program.window.findChild<QDockWidget*>("Looks")->raise();
    for (const int tab : {1, 2}) {
        for (QTabWidget* tabs : program.window.findChildren<QTabWidget*>()) tabs->setCurrentIndex(tab);
        program.photograph(qtext("tabs-", tab));
    }
    for (const QPushButton* button : program.window.findChildren<QPushButton*>()) {
        if (!button->isVisible()) continue;
        EXPECT_GE(button->width(), button->sizeHint().width()) << button->text().toStdString();
    }
}

TEST_F(Console, ByHandTheClickedCrossesGiveACalibrationThatCanBeDiscarded) {
    Program program({}, light);
    program.click("Calibrate");
    auto& wizard = program.shown<QDialog>("Calibration");
    program.click("Chessboard, in 3D");
    program.photograph("calibrate-options", &wizard);
    program.click("Start");
    program.photograph("calibrate-chessboard", &wizard);
    program.click("Back");
    program.click("By hand");
    program.click("Start");
    auto& view = *static_cast<PictureView*>(wizard.findChild<QWidget*>("Camera view"));
    for (int index = 0; index < 5; ++index) {
        if (index == 3) program.photograph("calibrate-by-hand", &wizard);
        const Vec2 cross = cross_centre(cross_pattern({160, 120}, 5), index);
        QTest::mouseClick(&view, Qt::LeftButton, {}, view.point_of({0.25 + cross.x / 320, cross.y / 240}).toPoint());
    }
    program.shown<QWidget>("Accept");
    EXPECT_TRUE(program.soon(
        [&] { return (program.console.snapshot().sensor_to_output({0.5, 0.25}) - Vec2{0.5, 0.5}).length() < 0.01; }));
    program.click("Discard");
    EXPECT_FALSE(program.live.control()->calibrations[0].has_value());
}

TEST_F(Console, KeysRunTheCuesAndTheBlackoutAndThatIsNoEdit) {
    Program program({}, light);
    program.press(Qt::Key_B);
    EXPECT_TRUE(program.console.show().settings.blackout);
    EXPECT_TRUE(program.shown<QPushButton>("BLACKOUT").isChecked());
    EXPECT_THAT(program.shown<QLabel>("Projector light").text().toStdString(), HasSubstr("Blacked out"));
    EXPECT_FALSE(program.window.isWindowModified());
    program.window.press("B");
    EXPECT_FALSE(program.console.show().settings.blackout);
    for (const Qt::Key key : {Qt::Key_G, Qt::Key_G, Qt::Key_PageUp}) program.press(key);
    EXPECT_EQ(program.console.show().current_look(), 1);
    program.console.set("master.dimmer", 0.5);
    EXPECT_EQ(program.console.history().next_undo(), "");
    EXPECT_FALSE(program.window.isWindowModified());

    program.console.set("looks.spots.fade_s", 3.0);
    program.press(Qt::Key_G);
    program.console.set("master.dimmer", 0.25);
    program.console.undo();
    EXPECT_EQ(program.console.show().looks, built_in_looks());
    EXPECT_EQ(program.console.show().current_look(), 2);
    EXPECT_EQ(program.console.show().settings.dimmer, 0.25);
}

TEST_F(Console, TheMouseDrawsAreasAndLocksTheLight) {
    Program program({}, {{"sim.scene", "rest"}});
    auto& output = static_cast<PictureView&>(program.shown<QWidget>("Projector output"));
    program.click("Keep out");
    QTest::mousePress(&output, Qt::LeftButton, {}, output.point_of({0.1, 0.1}).toPoint());
    QTest::mouseRelease(&output, Qt::LeftButton, {}, output.point_of({0.3, 0.4}).toPoint());
    const std::vector<Polygon> kept_out = polygons_of(program.console.show().settings.outputs[0].keep_out);
    ASSERT_EQ(kept_out.size(), 1);
    EXPECT_TRUE(contains(kept_out[0], {0.28, 0.38}) && !contains(kept_out[0], {0.32, 0.2}));

    auto& camera = static_cast<PictureView&>(program.shown<QWidget>("Camera view"));
    program.click("Zone");
    for (const Vec2 corner : {Vec2{0.5, 0.1}, {0.9, 0.9}, {0.1, 0.9}, {0.5, 0.1}})
        QTest::mouseClick(&camera, Qt::LeftButton, {}, camera.point_of(corner).toPoint());
    EXPECT_EQ(polygons_of(program.console.show().looks[0].layers[0].zone).at(0).size(), 3);

    const SharedWorld& world = program.console.snapshot().status.world;
    program.click("Lock");
    ASSERT_TRUE(program.soon([&] { return !world->tracks.empty(); }));
    const Track card = world->tracks[0];
    QTest::mouseClick(&camera, Qt::LeftButton, {},
                      camera.point_of(world->framings[0].to_sensor(card.measured.centre())).toPoint());
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().status.locked == card.id; }));
    program.photograph("areas");

    program.press(Qt::Key_N, Qt::ControlModifier);
    program.click("Discard");
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().status.locked == 0 && !world->tracks.empty(); }));
}

TEST_F(Console, AClickNamesADancerAndASecondOfThatNameIsRefused) {
    Program program(FOLLOWSPOT_SOURCE "/examples/duet.toml");
    auto& camera = static_cast<PictureView&>(program.shown<QWidget>("Camera view"));
    const SharedWorld& world = program.console.snapshot().status.world;
    program.window.findChild<QDockWidget*>("Cast")->raise();
    program.click("Name");
    const auto choose = [&](const QString& entry) {
        QMenu* menu = nullptr;
        program.soon([&] {
            if (world->tracks.size() != 2) return false;
            const Box box = place(world->tracks[0], program.console.snapshot().sensor.exposure).box;
            QTest::mouseClick(&camera, Qt::LeftButton, {},
                              camera.point_of(world->framings[0].to_sensor(box.centre())).toPoint());
            menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            return menu != nullptr;
        });
        ASSERT_NE(menu, nullptr);
        for (QAction* action : menu->actions()) {
            if (action->text() == entry) action->trigger();
        }
        menu->close();
    };
    auto& cast = program.shown<QListWidget>("Cast");
    choose("This is second");
    EXPECT_TRUE(program.soon([&] { return !cast.item(1)->text().contains("not named"); }));
    EXPECT_TRUE(cast.item(0)->text().contains("not named"));
    EXPECT_FALSE(program.window.isWindowModified());
    cast.setCurrentRow(1);
    program.photograph("performers");

    choose("New performer...");
    Program::type_into(*program.shown<QDialog>("New performer").findChild<QLineEdit*>(), "FIRST");
    EXPECT_THAT(program.told.all.copy(), HasSubstr("another performer is named 'first'"));
    EXPECT_EQ(program.console.show().performers.size(), 2);
}

TEST_F(Console, UnsavedChangesOutliveACrash) {
    const std::string file = scratch.write("show.toml", "format = 1\n");
    {
        Program program(file, light);
        program.console.set("master.search_light", 0.5);
        const QDir copies(qtext(home().path("XDG_STATE_HOME/followspot/recovery")));
        ASSERT_TRUE(program.soon([&] { return !copies.entryList({"*.toml"}).isEmpty(); }));
    }
    Program again(file, light);
    again.click("Recover them");
    EXPECT_EQ(again.console.show().settings.search_light, 0.5);
    EXPECT_TRUE(again.window.isWindowModified());
}

TEST_F(Console, AnEditOnDiskThatClashesIsPutToTheOperator) {
    const std::string file = scratch.write("show.toml", "format = 1\n");
    Program program(file, light);
    program.console.set("master.search_light", 0.5);
    write_file(file, "format = 1\n[master]\nsearch_light = 0.25\n");
    program.shown<QWidget>("Keep mine");
    program.photograph("conflict");
    EXPECT_EQ(program.console.show().settings.search_light, 0.5);
    program.click("Use the file's values");
    EXPECT_EQ(program.console.show().settings.search_light, 0.25);
}

TEST_F(Console, AShadersInputsBecomeWidgetsAndUsersTextStaysText) {
    const std::string markup = "<h1>big<h1> & co";
    Program program({}, light);
    const std::string shader = scratch.write(
        markup + ".fs", R"(/*{"INPUTS": [{"NAME": "glow", "LABEL": ")" + markup +
                            R"(", "TYPE": "float", "DEFAULT": 0.75}]}*/ void main() { gl_FragColor = vec4(glow); })");
    program.console.edit("names", [&](Show& show) {
        show.looks[0] = {.name = markup, .layers = {{.classes = markup, .content = "shader", .file = shader}}};
    });
    program.console.tell(Severity::warning, markup);
    EXPECT_EQ(program.shown<QDoubleSpinBox>("glow").value(), 0.75);
    program.photograph("markup");
    for (const QWidget* widget : program.window.findChildren<QWidget*>()) {
        EXPECT_FALSE(widget->toolTip().contains("<h1>"));
        const auto* label = qobject_cast<const QLabel*>(widget);
        EXPECT_TRUE(label == nullptr || label->textFormat() == Qt::PlainText);
    }
    EXPECT_THAT(program.shown<QLabel>("Cue").text().toStdString(), HasSubstr(markup));
}

TEST_F(Console, TheTimingIsExportedAsCsvJsonAndPng) {
    Program program({}, light);
    ASSERT_TRUE(program.soon([&] { return program.console.snapshot().recent.frames.size() > 10; }));
    for (int kind = 0; kind < 3; ++kind) {
        program.window.findChild<QMenu*>("Exports")->actions()[kind]->trigger();
        program.choose_file(scratch.path("timing"));
    }
    EXPECT_GT(lines_of(contents(scratch.path("timing.csv"))).size(), 10);
    EXPECT_EQ(contents(scratch.path("timing.json")), "{}");
    EXPECT_FALSE(QImage(qtext(scratch.path("timing.png"))).isNull());
}

}  // namespace
}  // namespace followspot::test
