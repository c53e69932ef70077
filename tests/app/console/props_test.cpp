#include "show/props.h"

#include <QComboBox>
#include <QDockWidget>
#include <QListWidget>
#include <QPainter>
#include <QSpinBox>

#include "app/console/corner_picker.h"
#include "app/console/demo.h"
#include "app/console/tag_sheet.h"
#include "detect/props/tag_finder.h"
#include "media/footage.h"
#include "show/show_file.h"
#include "tests/app/console/console_fixture.h"
#include "tests/support/posters.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ConsoleProps : public Console {
protected:
    /// A show in which nothing is lit, and whose camera is a clip of two posters.
    std::string write_show() {
        film(first_place);
        return scratch.write("gala/gala.toml",
                             "format = 1\n[[cameras]]\nsource = '../clip.avi'\n[model]\nfile = 'none'\n"
                             "[[outputs]]\nsize = '480x270'\nrate = 15\n[[looks]]\nname = 'one'\n");
    }

    void film(const Poster& poster) {
        FootageWriter writer(scratch.path("clip.avi"), poster_stage, 10);
        for (int frame = 0; frame < 20; ++frame) writer.write(picture_of({poster, other}), 100ms * frame);
        writer.finish();
    }

    static CornerPicker& picker_of(Program& program) {
        auto& picker = static_cast<CornerPicker&>(program.shown<QWidget>("Picture of the prop"));
        EXPECT_TRUE(program.soon([&] { return picker.picture().pixels != nullptr; }));
        EXPECT_TRUE(QTest::qWaitForWindowActive(picker.window(), 30000));
        return picker;
    }

    static void click(CornerPicker& picker, const Quad& corners) {
        for (const Vec2 corner : corners)
            QTest::mouseClick(&picker, Qt::LeftButton, {}, picker.point_of(corner).toPoint());
    }

    static bool lists(Program& program, const char* start) {
        const auto& list = program.shown<QListWidget>("Taught props");
        return program.soon([&] { return !list.findItems(start, Qt::MatchStartsWith).isEmpty(); });
    }

    /// Whether the projector shows green in the poster's corners, and nothing just outside them or on the other poster.
    bool is_green_on(const Program& program, const Poster& poster) const {
        const auto green_at = [&](Vec2 pixel) {
            const std::uint8_t* beam = pixel_at(program.console.snapshot().output,
                                                {pixel.x / poster_stage.width, pixel.y / poster_stage.height});
            return beam != nullptr && beam[0] < 30 ? beam[1] : -1;
        };
        const Vec2 middle = (poster.corners()[0] + poster.corners()[2]) * 0.5;
        return green_at((other.corners()[0] + other.corners()[2]) * 0.5) == 0 &&
               std::ranges::all_of(poster.corners(), [&](Vec2 corner) {
                   return green_at(middle + (corner - middle) * 0.9) > 200 &&
                          green_at(middle + (corner - middle) * 1.1) == 0;
               });
    }

    const Poster first_place{1, 60, 40}, other{2, 320, 30};
};

TEST_F(ConsoleProps, APropIsTaughtFromAClipSavedAndHasItsContentWhenTheShowOpensAgain) {
    std::vector<std::uint8_t> green(3L * 32 * 32);
    for (std::size_t i = 1; i < green.size(); i += 3) green[i] = 255;
    FootageWriter video(scratch.path("green.avi"), {32, 32}, 10);
    for (int frame = 0; frame < 10; ++frame) video.write(make_frame({32, 32}, 3, green), 100ms * frame);
    video.finish();
    {
        Program program(write_show());
        program.window.press("Ctrl+0");
        program.click("Teach a prop");
        CornerPicker& picker = picker_of(program);
        program.photograph("teach-live", picker.window());
        Quad roughly = first_place.corners();
        roughly[3].x -= 2;
        click(picker, roughly);
        for (int nudge = 0; nudge < 2; ++nudge) QTest::keyClick(&picker, Qt::Key_Right);
        EXPECT_LT(worst_distance(picker.corners().value_or(Quad()), first_place.corners()), 0.6);
        for (const char letter : std::string("big book")) QTest::keyClick(picker.window()->windowHandle(), letter);
        EXPECT_FALSE(program.console.show().settings.blackout);
        program.photograph("teach-marked", picker.window());
        QTest::keyClick(picker.window()->windowHandle(), Qt::Key_Return);
        ASSERT_TRUE(lists(program, "big book: followed")) << program.told.all.copy();

        program.click("Put a video on it");
        program.choose_file(scratch.path("green.avi"));
        EXPECT_TRUE(program.soon([&] { return is_green_on(program, first_place); }));
        program.photograph("props-taught");
        EXPECT_FALSE(fs::exists(scratch.path("gala/gala.props")));
        program.window.press("Ctrl+S");
        EXPECT_TRUE(program.soon([&] { return !program.window.isWindowModified(); }));
    }
    // The next day the show is in another folder, and the prop in another place.
    fs::remove_all(home().path("XDG_STATE_HOME"));
    fs::rename(scratch.path("gala"), scratch.path("tour"));
    const Poster second_place{1, 170, 150};
    film(second_place);
    Program again(scratch.path("tour/gala.toml"));
    EXPECT_TRUE(again.soon([&] { return is_green_on(again, second_place); })) << again.told.all.copy();

    again.window.press("Ctrl+Shift+S");
    again.choose_file(scratch.path("copy.toml"));
    ASSERT_TRUE(again.soon([&] { return fs::exists(scratch.path("copy.toml")); }));
    EXPECT_THAT(contents(scratch.path("copy.toml")), HasSubstr("folder = \"copy.props\""));
    EXPECT_EQ(contents(scratch.path("copy.props/big book.prop")),
              contents(scratch.path("tour/gala.props/big book.prop")));
}

TEST_F(ConsoleProps, SetUpLeadsToTeachingWhichRefusesWithAdviceAndViewsCanBeAddedAndUndone) {
    Program program(write_show());
    program.click("Set up");
    auto& setup = program.shown<QDialog>("Set-up");
    for (int step = 0; step < 2; ++step) program.click("Next");
    auto& purposes = *setup.findChild<QComboBox*>("What to light");
    purposes.setCurrentIndex(purposes.findText("A prop", Qt::MatchStartsWith));
    program.photograph("setup-prop", &setup);
    program.click("Teach");
    CornerPicker& picker = picker_of(program);
    const auto refusal = [&] {
        program.click("Teach it");
        const QLabel& problem = *picker.window()->findChild<QLabel*>("Problem");
        program.soon([&] { return !problem.text().isEmpty(); });
        return problem.text().toStdString();
    };
    EXPECT_THAT(refusal(), HasSubstr("four corners"));
    const auto [a, b, c, d] = other.corners();
    click(picker, {a, b, d, c});
    EXPECT_THAT(refusal(), HasSubstr("The corners cross"));
    program.photograph("teach-refused", picker.window());
    program.click("Any shape");
    const auto drag_box = [&](CornerPicker& in) {
        QTest::mousePress(&in, Qt::LeftButton, {}, in.point_of(other.corners()[2]).toPoint());
        QTest::mouseRelease(&in, Qt::LeftButton, {}, in.point_of(other.corners()[0]).toPoint());
    };
    drag_box(picker);
    EXPECT_THAT(refusal(), HasSubstr("Type a name"));
    Program::type_into(*picker.window()->findChild<QLineEdit*>("Name"), "hat");
    ASSERT_TRUE(program.soon([&] { return program.console.show().settings.props == "hat"; }));
    setup.close();

    program.window.press("Ctrl+0");
    EXPECT_TRUE(lists(program, "hat: followed"));
    const auto views = [&] { return read_prop(program.console.show().settings, "hat").views.size(); };
    program.click("Add a view");
    drag_box(picker_of(program));
    program.click("Teach it");
    EXPECT_TRUE(program.soon([&] { return views() == 2; }));
    program.click("Remove prop");
    EXPECT_EQ(program.console.show().settings.props, "");
    program.console.undo();
    EXPECT_EQ(views(), 2U);
}

TEST_F(ConsoleProps, APropOfTagsIsPrintedAndSavedWithAShowThatHadNoFile) {
    Program program({}, light);
    program.window.press("Ctrl+0");
    program.click("With tags");
    auto& dialog = program.shown<QDialog>("Prop of tags");
    program.click("Add a tag");
    dialog.findChild<QLineEdit*>("Name")->setText("board");
    dialog.findChild<QDoubleSpinBox*>("From the left")->setValue(-50);
    program.photograph("tags-prop", &dialog);
    program.click("Print these");
    program.choose_file(scratch.path("tags.pdf"));
    EXPECT_THAT(contents(scratch.path("tags.pdf")), testing::StartsWith("%PDF"));
    program.click("Follow it");
    EXPECT_TRUE(lists(program, "board: not seen"));
    program.click("Print tags");
    program.photograph("tags-print", &program.shown<QDialog>("Printing tags"));
    program.click("Cancel");

    program.window.press("Ctrl+S");
    program.choose_file(scratch.path("new.toml"));
    ASSERT_TRUE(program.soon([&] { return fs::exists(scratch.path("new.toml")); }));
    const Settings saved = read_show(scratch.path("new.toml")).settings;
    EXPECT_EQ(saved.props_folder, scratch.path("new.props"));
    const Prop board = read_prop(saved, "board");
    ASSERT_EQ(board.tags.size(), 2U);
    EXPECT_EQ(board.tags[0], (PropTag{0, 0.08, {-0.05, 0.06}}));
    EXPECT_EQ(board.tags[1].id, 1);

    fs::remove(scratch.path("new.props/board.prop"));
    EXPECT_TRUE(lists(program, "board: cannot be followed"));
    program.photograph("props-missing");
}

TEST_F(Console, TagsArePrintedAtTrueSizeAndReadBack) {
    constexpr double dots_per_mm = 2;
    const std::string family = "apriltag_36h11";
    const std::vector<PropTag> tags{{0, 0.05}, {1, 0.08}, {2, 0.08}, {3, 0.12}, {4, 0.3}, {5, 0.03}};
    std::size_t next = 0;
    for (const TagPage& page : lay_out_tags(family, tags, {210, 297})) {
        QImage image((page.size_mm * dots_per_mm).toSize(), QImage::Format_Grayscale8);
        image.fill(Qt::white);
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(dots_per_mm, dots_per_mm);
        paint_tag_page(painter, family, page);
        const Frame frame{{image.width(), image.height()},
                          1,
                          static_cast<int>(image.bytesPerLine()),
                          {std::shared_ptr<void>(), image.constBits()}};
        for (const FoundTag& found : TagFinder(family).find(frame)) {
            const PropTag& tag = tags.at(next++);
            EXPECT_EQ(found.id, tag.id);
            EXPECT_NEAR((found.corners[1].x - found.corners[0].x) / dots_per_mm, 1000 * tag.side_m, 1 / dots_per_mm);
        }
    }
    EXPECT_EQ(next, tags.size());
    const QString folder = qEnvironmentVariable("FOLLOWSPOT_SCREENSHOTS", qtext(scratch.path("")));
    write_tag_pdf(folder.toStdString() + "/tags.pdf", family, tags);
    // The large tag's page is 395 mm wide, in points.
    EXPECT_THAT(contents(folder.toStdString() + "/tags.pdf"), HasSubstr("/MediaBox [0 0 1120"));
    EXPECT_THAT(error_from([&] { write_tag_pdf(scratch.path("no/tags.pdf"), family, tags); }),
                HasSubstr("no/tags.pdf"));
}

TEST_F(ConsoleProps, InAMirroredPictureThePropsTopEdgeStaysItsTop) {
    CornerPicker picker;
    picker.resize(480, 270);
    picker.show_picture(apply_view({.mirror = true}, picture_of({other})));
    click(picker, {{{200, 50}, {100, 50}, {100, 200}, {200, 200}}});
    const Quad corners = picker.corners().value();
    EXPECT_LT((corners[0] - Vec2{100, 50}).length(), 3);
    EXPECT_LT((corners[1] - Vec2{200, 50}).length(), 3);
}

TEST_F(ConsoleProps, TheDemoHasAVideoOnItsCardUntilItIsLeft) {
    Show show = demo_show();
    const Layer& video = show.looks[0].layers.back();
    EXPECT_EQ(video.classes, "card");
    EXPECT_NE(FootageReader(video.file).next().value().pixels, nullptr);
    leave_demo(show);
    EXPECT_EQ(show, Show());
}

}  // namespace
}  // namespace followspot::test
