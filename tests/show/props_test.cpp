#include "show/props.h"

#include <gmock/gmock.h>

#include <set>

#include "show/prop_file.h"
#include "show/show_file.h"
#include "tests/support/files.h"
#include "tests/support/pictures.h"
#include "tests/support/posters.h"

namespace followspot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class PropFiles : public testing::Test {
protected:
    std::string error_for(const std::string& bytes) const {
        scratch.write("props/book.prop", bytes);
        return error_from([&] { read_prop(settings, "book"); });
    }

    static std::string with(std::string bytes, const std::string& old_text, const std::string& new_text) {
        return bytes.replace(bytes.find(old_text), old_text.size(), new_text);
    }

    Scratch scratch;
    Settings settings{.props = "book", .props_folder = scratch.path("props")};
    Prop book = taught("book", {});
};

TEST(PropFormat, FilesOfFormat1StillOpen) {
    const Show show = read_show(FOLLOWSPOT_SOURCE "/tests/show/fixtures/props-1.toml");
    EXPECT_THAT(items_of(show.settings.props), testing::ElementsAre("Poster 1/2", "hat", "board"));
    EXPECT_EQ(show.settings.tags, "6x6_250");
    EXPECT_EQ(show.settings.tag_size_m, 0.05);

    const Prop poster = read_prop(show.settings, "Poster 1/2");
    EXPECT_EQ(poster.kind, Prop::Kind::flat);
    EXPECT_EQ(poster.size_m, (Vec2{0.4, 0.3}));
    ASSERT_EQ(poster.views.size(), 2U);
    EXPECT_EQ(poster.views[0].picture.size, (Size{300, 250}));
    EXPECT_EQ(poster.views[0].corners, corners_of_box({60, 70}, {180, 160}));
    EXPECT_NEAR(brightness_at(poster.views[0].picture, {10, 10}), 70, 2);
    EXPECT_LT((poster.views[1].picture.framing.to_sensor(poster.views[1].corners[0]) - Vec2{0.5, 0.5}).length(), 1e-9);

    const Prop hat = read_prop(show.settings, "hat");
    EXPECT_EQ(hat.kind, Prop::Kind::shape);
    EXPECT_EQ(hat.size_m, Vec2());
    EXPECT_EQ(hat.views.at(0).picture.channels, 1);

    const Prop board = read_prop(show.settings, "board");
    EXPECT_EQ(board.kind, Prop::Kind::tags);
    EXPECT_EQ(board.tag_family, "apriltag_36h11");
    EXPECT_THAT(board.tags, testing::ElementsAre(PropTag{3, 0.08, {0.06, 0.06}}, PropTag{7, 0.05, {-0.1, 0.2}, 90}));
}

TEST_F(PropFiles, APropIsReadAsItWasSaved) {
    book.size_m = {0.21, 0.297};
    book.views[0].corners[1].x += 0.25;
    save_prop(settings.props_folder, book);
    const Prop read = read_prop(settings, "Book");
    EXPECT_EQ(read.name, "Book");
    EXPECT_EQ(read.size_m, book.size_m);
    EXPECT_EQ(read.views.at(0).corners, book.views[0].corners);
    EXPECT_TRUE(corners_if_unmoved(read.views[0], picture_of({{}})));
}

TEST_F(PropFiles, OneThatIsMissingDamagedHugeOrNewerIsNamed) {
    const std::string file = scratch.path("props/book.prop"), good = prop_bytes(book);
    EXPECT_THAT(error_from([&] { read_prop(settings, "book"); }), HasSubstr(file + ": No such file"));
    EXPECT_THAT(error_for(with(good, "format = 1", "format = 2")), HasSubstr("format 2 is from a newer Followspot"));
    EXPECT_THAT(error_for(good.substr(0, good.size() - 9)), HasSubstr("cut short"));
    EXPECT_THAT(error_for(with(good, "JFIF", "JFIX")), HasSubstr("its picture is damaged"));
    EXPECT_THAT(error_for(with(good, "corners = [60", "corners = [600")), HasSubstr("outside the picture"));
    for (std::size_t length = 0; length < good.find('\0') + 3; length += 7)
        EXPECT_THAT(error_for(good.substr(0, length)), testing::StartsWith(file)) << length;
    fs::resize_file(file, 1L << 30);
    EXPECT_THAT(error_from([&] { read_prop(settings, "book"); }), HasSubstr(file + ": larger than the limit"));
    EXPECT_THAT(error_from([&] { read_prop({}, "book"); }), HasSubstr("props.folder"));
}

TEST_F(PropFiles, SavingReplacesOnlyAPropOfAKnownFormat) {
    const std::string good = prop_bytes(book), file = scratch.path("props/book.prop");
    for (const std::string& other : {std::string("Act one\n"), std::string("format = 1\n[track]\nhold_s = 1\n"),
                                     with(good, "format = 1", "format = 2")}) {
        scratch.write("props/book.prop", other);
        EXPECT_THAT(error_from([&] { save_prop(settings.props_folder, book); }), HasSubstr(file));
        EXPECT_EQ(contents(file), other);
    }
    scratch.write("props/book.prop", good.substr(0, 40));
    save_prop(settings.props_folder, book);
    EXPECT_EQ(contents(file), good);
    EXPECT_EQ(contents(file + ".bak"), good.substr(0, 40));
}

TEST_F(PropFiles, ANameCannotLeaveTheFolderOrMeetAnother) {
    std::set<fs::path> files;
    for (const char* name : {"../up", "/etc/x", "..", ".", "a/b", "a%2Fb", "a\\b", "Täfelchen 2", "C:"}) {
        book.name = add_prop_name(settings, name);
        save_prop(settings.props_folder, book);
        const fs::path file = prop_path(settings.props_folder, name);
        EXPECT_EQ(fs::canonical(file).parent_path(), fs::canonical(settings.props_folder)) << name;
        EXPECT_NE(file.filename().string()[0], '.');
        EXPECT_TRUE(files.insert(file).second) << name;
    }
    book.name = add_prop_name(settings, std::string(64, '/'));
    EXPECT_NO_THROW(save_prop(settings.props_folder, book));
    for (const std::string& name :
         std::vector<std::string>{" BOOK ", "", "a,b", "a\nb", "Tag", "\xFF", std::string(65, 'x')})
        EXPECT_NE(error_from([&] { add_prop_name(settings, name); }), "no error") << name;
    EXPECT_THAT(error_from([] { parse_show("format = 1\n[props]\nnames = ['hat', 'Hat']\n", "/"); }),
                HasSubstr("line 3: names: another prop is named"));
}

TEST_F(PropFiles, TheyAreCopiedWithoutAMissingOneAndNamedRelativeToTheShow) {
    save_prop(settings.props_folder, book);
    add_prop_name(settings, "lost");
    copy_props_to(scratch.path("tour/gala.props"), settings);
    EXPECT_EQ(contents(scratch.path("tour/gala.props/book.prop")), contents(scratch.path("props/book.prop")));
    const Settings moved = parse_show(show_text({settings}, scratch.path("tour")), "/usb").settings;
    EXPECT_EQ(moved.props_folder, "/usb/gala.props");
    EXPECT_EQ(moved.props, "book, lost");
}

TEST(PropViews, WrongCornersAreRefusedWithAdvice) {
    const auto error_for = [](const Quad& corners) { return error_from([&] { check_corners(corners, {200, 100}); }); };
    EXPECT_EQ(error_for({{{0, 0}, {200, 0}, {200, 100}, {0, 100}}}), "no error");
    EXPECT_EQ(error_for({{{90, 90}, {10, 80}, {20, 10}, {80, 20}}}), "no error");
    EXPECT_THAT(error_for({{{10, 10}, {90, 10}, {10, 90}, {90, 90}}}), HasSubstr("cross; give them in order"));
    EXPECT_THAT(error_for({{{10, 10}, {10, 90}, {90, 90}, {90, 10}}}), HasSubstr("anticlockwise"));
    EXPECT_THAT(error_for({{{10, 10}, {90, 10}, {30, 30}, {10, 90}}}), HasSubstr("between the other three"));
    EXPECT_THAT(error_for(corners_of_box({-5, 10}, {90, 90})), HasSubstr("-5,10 lies outside the picture"));
    EXPECT_THAT(error_for(corners_of_box({10, 10}, {190, 14})), HasSubstr("next to nothing"));
    EXPECT_THAT(error_for({}), HasSubstr("next to nothing"));
}

TEST(PropViews, AViewHasAMarginOfItsOwnSizeAndKnowsItsPlace) {
    const Poster poster{1, 200, 95};
    const PropView view = cut_view(picture_of({poster}), poster.corners());
    EXPECT_EQ(view.picture.size, (Size{360, 265}));
    EXPECT_EQ(view.corners[0], (Vec2{120, 90}));
    EXPECT_LT(worst_distance(corners_if_unmoved(view, picture_of({poster})).value_or(Quad()), poster.corners()), 1e-6);
    EXPECT_FALSE(corners_if_unmoved(view, picture_of({})));
    EXPECT_FALSE(corners_if_unmoved(view, picture_of({{2, 200, 95}})));
    EXPECT_FALSE(corners_if_unmoved(view, picture_of({{1, 210, 95}})));
}

}  // namespace
}  // namespace followspot::test
