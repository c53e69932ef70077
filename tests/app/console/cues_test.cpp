#include "show/cues.h"

#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QScrollBar>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeWidget>

#include "app/console/body_diagram.h"
#include "app/console/thumbnails.h"
#include "calibrate/solvers.h"
#include "show/show_file.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Column = CueTableModel::Column;

class ConsoleCues : public Console {
protected:
    static std::string five_cues() {
        std::string show = "format = 1\n";
        for (const char* name : {"a", "b", "c", "d", "e"})
            show += text("[[looks]]\nname = '", name, "'\n[[looks.layers]]\n");
        return show;
    }

    std::vector<std::string> titles() const {
        std::vector<std::string> all(show.looks.size());
        for (std::size_t place = 0; place < all.size(); ++place) all[place] = cue_title(show.looks, place);
        return all;
    }
    std::string on_stage() const { return cue_title(show.looks, program.console.cues().running); }

    Program program{scratch.write("show.toml", five_cues()), light};
    const Show& show = program.console.show();
};

TEST_F(ConsoleCues, SpaceIsGoAndNeverRepeatsTheLastButton) {
    program.click_cue(3);
    program.click("Cues Remove");
    program.press(Qt::Key_Space);
    program.click("BLACKOUT");
    program.press(Qt::Key_Space);
    program.shown<QWidget>("Cues Remove").setFocus(Qt::TabFocusReason);
    program.press(Qt::Key_Space);
    EXPECT_THAT(titles(), ElementsAre("1 a", "2 b", "3 c", "5 e"));
    EXPECT_EQ(on_stage(), "5 e");
    EXPECT_TRUE(show.settings.blackout);
}

TEST_F(ConsoleCues, AFieldGivesTheKeysBackAfterEnterEscapeOrAClickElsewhere) {
    program.click_tab("Cue");
    auto& name = program.shown<QLineEdit>("name");
    program.click(name);
    program.type("big gig\n");
    EXPECT_FALSE(show.settings.blackout);
    program.type("bg");
    EXPECT_TRUE(show.settings.blackout);
    EXPECT_EQ(on_stage(), "2 b");

    program.click(name);
    program.type("zzz");
    program.press(Qt::Key_Escape);
    EXPECT_FALSE(program.console.cues().faded_out);
    program.type(" ");
    program.click(name);
    program.type("!");
    program.click("Overlay");
    program.type(" ");
    EXPECT_EQ(show.looks[0].name, "abig gig!");
    EXPECT_EQ(on_stage(), "4 d");
}

TEST_F(ConsoleCues, SelectingAddingAndUndoingLeaveTheStageAlone) {
    program.press(Qt::Key_Space);
    const TimePoint started = program.console.cues().started;
    program.click_cue(0);
    program.click("Cues Add");
    program.click_item("Gallery", "comets");
    EXPECT_EQ(program.console.selected_cue(), 1);
    EXPECT_THAT(program.shown<QLabel>("Blind or live").text().toStdString(), HasSubstr("BLIND   1.5 comets"));
    program.click_cue(2);
    program.press(Qt::Key_Delete);
    EXPECT_THAT(program.told.all.copy(), HasSubstr("cue 2 b is on stage"));
    program.press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(show.looks.size(), 5);
    EXPECT_EQ(on_stage(), "2 b");
    EXPECT_EQ(program.console.cues().started, started);
    EXPECT_FALSE(program.window.isWindowModified());
}

TEST_F(ConsoleCues, CuesAreTypedCopiedAndDraggedAndKeepTheirNumbers) {
    program.type_in_cell(1, Column::number, "4");
    EXPECT_THAT(program.told.all.copy(), HasSubstr("the cue number 4 is taken by 'd'"));
    program.type_in_cell(1, Column::follow, "2.5");
    program.type_in_cell(1, Column::notes, "go big");
    program.click_cue(2, Column::name, Qt::ShiftModifier);
    program.press(Qt::Key_C, Qt::ControlModifier);
    program.click_cue(4);
    program.press(Qt::Key_V, Qt::ControlModifier);
    QWidget* rows = program.table().viewport();
    QTest::mousePress(rows, Qt::LeftButton, {}, program.cell(6, Column::name));
    QTest::mouseMove(rows, program.cell(0, Column::name) + QPoint(0, 8));
    QTest::mouseRelease(rows, Qt::LeftButton, {}, program.cell(0, Column::name) + QPoint(0, 8));
    EXPECT_THAT(titles(), ElementsAre("1 a", "6 b 2", "7 c 2", "2 b", "3 c", "4 d", "5 e"));
    EXPECT_EQ(show.looks[1].notes, "go big");
    EXPECT_EQ(show.looks[1].follow_s, 2.5);
    EXPECT_EQ(on_stage(), "1 a");
    EXPECT_FALSE(show.settings.blackout);
}

TEST_F(ConsoleCues, ThePlayheadIsApartFromTheSelectionAndADoubleGoIsOne) {
    program.click_cue(2, Column::playhead);
    program.click_cue(4);
    program.between_presses = 50ms;
    program.type("  ");
    EXPECT_EQ(on_stage(), "3 c");
    EXPECT_EQ(program.console.selected_cue(), 4);
    program.press(Qt::Key_G, Qt::ControlModifier);
    auto& number = program.shown<QLineEdit>("Cue number");
    Program::type_into(number, "9");
    EXPECT_EQ(program.shown<QLabel>("Cue found").text().toStdString(), "There is no cue 9");
    Program::type_into(number, "2");
    EXPECT_EQ(on_stage(), "2 b");
}

TEST_F(ConsoleCues, EscapeFadesOutAndThenBlacksOutAndNoKeyOfTheProjectorsWindowQuits) {
    program.press(Qt::Key_Escape);
    EXPECT_TRUE(program.console.cues().faded_out && !show.settings.blackout);
    for (const char* key : {"Escape", "Escape", "Q", "Return", "Delete", "F1"}) program.window.press(key);
    EXPECT_TRUE(show.settings.blackout);
    program.window.press("B");
    EXPECT_FALSE(program.console.cues().faded_out);
    EXPECT_FALSE(program.window.has_ended());
}

TEST_F(ConsoleCues, ShowModeLocksEveryEditAndAsksBeforeQuitting) {
    program.press(Qt::Key_E, Qt::ControlModifier);
    EXPECT_FALSE(program.console.set("master.search_light", 0.5));
    scratch.write("show.toml", five_cues() + "[[looks]]\nname = 'f'\n");
    program.window.press("Ctrl+Q");
    auto& question = program.shown<QDialog>();
    QTest::keyClick(&question, Qt::Key_Space);
    EXPECT_EQ(on_stage(), "2 b");
    program.click("Cancel");
    EXPECT_FALSE(program.window.has_ended());
    EXPECT_EQ(show.looks.size(), 5);
    program.click("Show mode");
    program.click("Leave show mode");
    EXPECT_TRUE(program.soon([&] { return show.looks.size() == 6; }));
    program.shown<QWidget>("Layers Add");
}

TEST_F(ConsoleCues, InShowModeThePreviewMovesOnWithThePlayhead) {
    const auto heading = [&] { return program.shown<QLabel>("Blind or live").text().simplified().toStdString(); };
    program.press(Qt::Key_E, Qt::ControlModifier);
    EXPECT_EQ(heading(), "NEXT 2 b");
    program.press(Qt::Key_Space);
    EXPECT_EQ(heading(), "NEXT 3 c");
    program.click_cue(4);
    EXPECT_EQ(heading(), "BLIND 5 e");
    program.press(Qt::Key_Space);
    EXPECT_EQ(heading(), "NEXT 4 d");
}

TEST_F(ConsoleCues, ThePlayheadStaysInSightWhenAPanelOpensAndComesIntoSightInShowMode) {
    program.console.edit("more cues", [](Show& edited) {
        while (edited.looks.size() < 200) insert_cue(edited, edited.looks.size(), {});
    });
    const auto is_in_sight = [&] {
        return program.table().viewport()->rect().contains(program.cell(101, Column::name));
    };
    program.console.execute(GoToCue{100});
    ASSERT_TRUE(program.soon(is_in_sight));
    program.click("Timing strip");
    program.shown<QWidget>("Charts");
    EXPECT_TRUE(is_in_sight());
    program.table().scrollToBottom();
    EXPECT_FALSE(is_in_sight());
    program.press(Qt::Key_E, Qt::ControlModifier);
    EXPECT_TRUE(is_in_sight());
}

TEST_F(ConsoleCues, GoodNewsFollowsAWarningOnTheMessageLine) {
    const auto latest = [&] { return program.shown<QLabel>("Latest message").text().toStdString(); };
    program.console.tell(Severity::warning, "clip.avi is missing");
    program.console.tell(Severity::info, "saved the show");
    EXPECT_THAT(latest(), HasSubstr(" clip.avi is missing"));
    program.window.findChild<QTimer*>("Warning time")->start(0);
    EXPECT_TRUE(program.soon([&] { return latest().ends_with(" Saved the show"); }));
}

TEST_F(ConsoleCues, GoWorksWhileAShowIsSavedAndAnEditMadeMeanwhileStaysUnsaved) {
    program.console.set("looks.a.fade_s", 2.0);
    program.window.press("Ctrl+S");
    program.window.press("Space");
    program.console.set("looks.a.fade_s", 3.0);
    EXPECT_EQ(on_stage(), "2 b");
    ASSERT_TRUE(program.soon([&] { return read_show(scratch.path("show.toml")).looks[0].fade_s == 2; }));
    EXPECT_EQ(show.looks[0].fade_s, 3);
    EXPECT_TRUE(program.window.isWindowModified());
}

TEST_F(ConsoleCues, QuittingWaitsForASaveThatIsUnderWay) {
    program.console.set("looks.a.fade_s", 2.0);
    program.window.press("Ctrl+S");
    program.window.close();
    ASSERT_TRUE(program.soon([&] { return program.window.has_ended(); }));
    EXPECT_EQ(read_show(scratch.path("show.toml")).looks[0].fade_s, 2);
}

TEST_F(ConsoleCues, AShowThatIsStillBeingReadReplacesNeitherAnEditNorAPerformance) {
    const std::string other = scratch.write("other.toml", "format = 1\n[[looks]]\nname = 'other'\n");
    program.window.files().open(other);
    program.console.set_show_mode(true);
    EXPECT_TRUE(program.soon([&] { return program.told.all.copy().find("was not opened") != std::string::npos; }));
    program.console.set_show_mode(false);
    program.window.files().open(other);
    program.console.set("looks.a.fade_s", 2.0);
    program.click("Cancel");
    EXPECT_EQ(show.looks.size(), 5);
    EXPECT_EQ(show.looks[0].fade_s, 2);
}

TEST_F(ConsoleCues, TheKioskIsStartedWithTheShowSaved) {
    program.type_in_cell(0, Column::follow, "30");
    program.choose_in_menu({"Show", "Start the kiosk..."});
    program.click("Start the kiosk");
    ASSERT_TRUE(program.soon([&] { return program.window.has_ended(); }));
    EXPECT_EQ(program.window.ending(), ConsoleEnding::kiosk);
    EXPECT_EQ(read_show(scratch.path("show.toml")).looks[0].follow_s, 30);
}

TEST_F(ConsoleCues, NotesThatAreStillBeingTypedAreInTheRecoveryFile) {
    program.click_cue(1, Column::notes);
    program.type("\non the bell");
    const QDir copies(qtext(home().path("XDG_STATE_HOME/followspot/recovery")));
    EXPECT_TRUE(program.soon([&] {
        const QFileInfoList files = copies.entryInfoList({"*.toml"});
        return !files.isEmpty() && contents(files[0].filePath().toStdString()).find("on the bell") != std::string::npos;
    }));
}

TEST_F(ConsoleCues, AWarningOrAQuestionMovesNothingAndThePanelsGrowWithTheWindow) {
    const auto& view = program.shown<QWidget>("Camera view");
    const auto places = [&] {
        return std::pair(QRect(view.mapTo(&program.window, QPoint()), view.size()), program.table().size());
    };
    program.photograph("calm");
    const auto before = places();
    const std::string long_words(300, 'W');
    program.console.tell(Severity::warning, long_words);
    static_cast<Banner*>(program.window.findChild<QFrame*>("Question"))->offer(qtext(long_words), {{"Close", {}}});
    program.photograph("warned");
    EXPECT_THAT(program.shown<QLabel>("Latest message").text().toStdString(), HasSubstr(long_words));
    EXPECT_EQ(places(), before);
    program.window.resize(program.window.size() * 1.4);
    EXPECT_TRUE(program.soon([&] { return program.table().width() > 1.3 * before.second.width(); }));
}

TEST_F(ConsoleCues, TheFileDialogsButtonsCanBeRead) {
    program.press(Qt::Key_O, Qt::ControlModifier);
    auto& dialog = program.shown<QFileDialog>();
    program.photograph("file-dialog", &dialog);
    const QList<QToolButton*> tools = dialog.findChildren<QToolButton*>(Qt::FindDirectChildrenOnly);
    ASSERT_FALSE(tools.isEmpty());
    for (const QToolButton* tool : tools) {
        EXPECT_EQ(tool->toolButtonStyle(), Qt::ToolButtonTextOnly);
        EXPECT_FALSE(tool->text().isEmpty());
        EXPECT_GE(tool->width(), tool->sizeHint().width());
    }
}

TEST_F(ConsoleCues, JointsAreClickedOnABodyAndALayerSaysWhatTheModelLacks) {
    program.click_cue(3);
    program.click_tab("Shape");
    EXPECT_FALSE(program.window.findChild<QWidget*>("Body")->isVisible());
    program.choose_in_box("shape", "keypoint");
    auto& body = static_cast<BodyDiagram&>(program.shown<QWidget>("Body"));
    for (const int joint : {10, 0, 15, 0}) QTest::mouseClick(&body, Qt::LeftButton, {}, body.point_of(joint).toPoint());
    EXPECT_EQ(show.looks[3].layers[0].keypoints, "right_wrist, left_ankle");
    EXPECT_THAT(program.shown<QLabel>("Layer needs").text().toStdString(), HasSubstr("needs keypoints"));
    program.photograph("body");
}

TEST_F(ConsoleCues, ControlsThatDoNothingAreHidden) {
    program.click("Layers Add");
    program.choose_in_menu({"glow"});
    program.shown<QWidget>("colour");
    for (const char* name : {"file", "fast_colour"})
        EXPECT_FALSE(program.window.findChild<QWidget*>(name)->isVisible()) << name;
    program.choose_in_box("colour_by", "speed");
    EXPECT_TRUE(program.window.findChild<QWidget*>("fast_colour")->isVisible());
}

TEST_F(ConsoleCues, AZoneIsDrawnOnAZoomedViewNamedAndUsedByAnotherCue) {
    PictureView& output = program.view("Projector output");
    const QPointF under = output.point_of({0.3, 0.3});
    const double width = output.point_of({1, 0}).x() - output.point_of({0, 0}).x();
    program.scroll(output, under, 5);
    EXPECT_GT(output.point_of({1, 0}).x() - output.point_of({0, 0}).x(), 3 * width);
    EXPECT_LT(QLineF(output.point_of({0.3, 0.3}), under).length(), 1);
    program.click("Zone");
    QTest::mousePress(&output, Qt::LeftButton, {}, output.point_of({0.25, 0.25}).toPoint());
    QTest::mouseRelease(&output, Qt::LeftButton, {}, output.point_of({0.35, 0.35}).toPoint());
    program.click_cue(2);
    program.click_tab("Objects");
    program.click("Choose zone");
    program.choose_in_menu({"Zone 1"});
    program.click_tab("Areas");
    program.click_item("Area list", "Zone 1");
    program.click("Rename");
    program.type("Pool\n");
    EXPECT_THAT(show.looks[2].layers[0].zone, testing::StartsWith("Pool: 0.2"));
    EXPECT_EQ(show.looks[0].layers[0].zone, show.looks[2].layers[0].zone);
    program.click("Overlay");
    program.photograph("zones");
}

TEST_F(ConsoleCues, TrimIsReadOutAndResetAndIsNoPartOfTheCalibrationThatIsChecked) {
    const std::vector<Match> crosses{
        {{0, 0}, {0, 0}}, {{160, 0}, {160, 0}}, {{160, 120}, {160, 120}}, {{0, 120}, {0, 120}}};
    const Calibration measured = solve_by_hand({{160, 120}, {160, 120}, crosses}).calibration.value();
    program.console.execute(TryCalibration{measured});
    program.press(Qt::Key_T, Qt::ControlModifier);
    for (int press = 0; press < 8; ++press) program.click("→");
    EXPECT_EQ(program.shown<QLabel>("Trim readout").text().toStdString(), "Trim: 8.0 px right.");
    EXPECT_TRUE(program.soon(
        [&] { return std::abs(program.console.snapshot().sensor_to_output({0.5, 0.5}).x - 0.55) < 1e-3; }));
    EXPECT_NEAR(program.live.control()->calibrations[0].value().map({80, 60}, {}).x, 80, 0.01);
    program.photograph("trim");
    program.click("Reset trim");
    EXPECT_FALSE(program.window.isWindowModified());
}

TEST_F(ConsoleCues, HelpOpensTheManualAnExampleOpensAsACopyAndANewShowIsEmpty) {
    program.choose_in_menu({"Help", "Keys"});
    auto& manual = program.shown<QTextBrowser>("Manual");
    EXPECT_THAT(manual.toPlainText().toStdString(), HasSubstr("A first show"));
    EXPECT_GT(manual.verticalScrollBar()->value(), 0);
    program.photograph("manual", manual.window());
    manual.window()->close();
    program.choose_in_menu({"File", "Examples", "duet"});
    EXPECT_EQ(show.performers.size(), 2);
    EXPECT_TRUE(program.document.file().empty());
    program.press(Qt::Key_N, Qt::ControlModifier);
    ASSERT_EQ(show.looks.size(), 1);
    EXPECT_TRUE(show.looks[0].layers.empty());
}

TEST_F(Console, AThumbnailShowsItsLookWhomeverItSelects) {
    const bool enabled = true;
    Thumbnails thumbnails(enabled);
    const Look red{.layers = {{.performers = "Ana", .parameters = {{"colour", std::vector<double>{1, 0, 0, 1}}}}}};
    ASSERT_TRUE(eventually(
        [&] {
            thumbnails.of(red);
            thumbnails.collect();
            return thumbnails.revision() > 0;
        },
        200s));
    const QImage picture = thumbnails.of(red);
    const std::span pixels(reinterpret_cast<const QRgb*>(picture.constBits()), picture.sizeInBytes() / sizeof(QRgb));
    EXPECT_GT(std::ranges::count(pixels, qRgb(255, 0, 0)), 200);
    EXPECT_EQ(picture.pixel(0, 0), qRgb(0, 0, 0));
}

TEST_F(Console, TheChessboardPageSeesTheRehearsalsBoardAndPrintsOne) {
    Program program({}, {{"model.file", "none"}, {"output.rate", 10.0}, {"sim.camera_hz", 10.0}});
    program.click("Calibrate");
    program.click("Chessboard, in 3D");
    program.click("Start");
    const auto& sighting = program.shown<QLabel>("Board sighting");
    EXPECT_TRUE(program.soon([&] { return sighting.text() == "The camera sees the board."; }));
    program.photograph("calibrate-rehearsal", sighting.window());
    program.click("Print a board");
    program.choose_file(scratch.path("board.pdf"));
    // The width of A4 or Letter on its side, in points.
    const std::string pdf = contents(scratch.path("board.pdf"));
    EXPECT_THAT(pdf.substr(pdf.find("/MediaBox"), 20), testing::ContainsRegex("0 0 (842|792)"));
    program.click("Back");
    EXPECT_TRUE(program.soon([&] { return program.document.is_saved(program.live.show()); }));
}

}  // namespace
}  // namespace followspot::test
