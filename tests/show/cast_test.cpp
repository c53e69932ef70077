#include "show/cast.h"

#include <gmock/gmock.h>

#include "show/history.h"
#include "show/show_file.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view duet = R"(format = 1

# She enters first.
[[performers]]
name = "Éva"
colour = "#ff0000"

[[performers]]
name = "Ben Jr."
colour = [0, 0, 1]

[[looks]]
name = "duet"

[[looks.layers]]
performers = "éva, Ben Jr."
)";

std::string refusal_of(const std::string& performers) {
    return error_from([&] { parse_show("format = 1\nperformers = [" + performers + "]", "."); });
}

TEST(Cast, IsSavedWithTheShowAndLeavesNoTraceInOneWithout) {
    Show show = parse_show(duet, ".");
    EXPECT_EQ(show.performers, (std::vector<Performer>{{"Éva", {1, 0, 0, 1}}, {"Ben Jr.", {0, 0, 1, 1}}}));
    EXPECT_EQ(show_text(show, ".", duet), duet);
    add_performer(show, " 12 ").colour = Performer().colour;
    const std::string saved = show_text(show, ".", duet);
    EXPECT_THAT(saved, HasSubstr("# She enters first."));
    EXPECT_EQ(parse_show(saved, "."), show);
    EXPECT_THAT(show_text({}, ".", ""), testing::Not(HasSubstr("performer")));
}

TEST(Cast, RefusesTwoOfOneNameInAnyLetterCaseAndNamesThatAreUnfit) {
    EXPECT_THAT(refusal_of(R"({name = "Ana"}, {name = " ANA"})"),
                HasSubstr("line 2: name: another performer is named 'Ana'"));
    EXPECT_THAT(refusal_of(R"({name = "Ольга"}, {name = "ОЛЬГА"})"), HasSubstr("another performer"));
    EXPECT_THAT(refusal_of(R"({name = "Ana, Ben"})"), HasSubstr("comma"));
    EXPECT_THAT(refusal_of(R"({name = 7})"), HasSubstr("is text"));
    EXPECT_THAT(refusal_of(R"({name = " "})"), HasSubstr("1 to 64 bytes"));
    EXPECT_THAT(refusal_of("{name = '" + std::string(65, 'a') + "'}"), HasSubstr("1 to 64 bytes"));
    EXPECT_THAT(refusal_of(R"({colour = "#ffffff"})"), HasSubstr("no name"));
    EXPECT_THAT(refusal_of(R"({name = "Ana", color = "#ffffff"})"), HasSubstr("did you mean 'colour'"));
    Show show;
    while (show.performers.size() < max_performers) add_performer(show, std::to_string(show.performers.size()));
    EXPECT_NE(show.performers[0].colour, show.performers[1].colour);
    EXPECT_THAT(error_from([&] { add_performer(show, "one more"); }), HasSubstr("the limit is 64"));
}

TEST(Cast, ANewNameCarriesTheLayersAlongAndIsUndoneWithThem) {
    const Show before = parse_show(duet, ".");
    Show show = before;
    const Control name = control_at(show, "performers.ben jr..name");
    EXPECT_THAT(error_from([&] { name.assign(std::string("ÉVA")); }), HasSubstr("another performer"));
    EXPECT_EQ(show, before);
    name.assign(std::string("Benno"));
    EXPECT_EQ(show.looks[0].layers[0].performers, "éva, Benno");
    EXPECT_EQ(missing_performer(show.looks[0].layers[0], show.performers), "");
    EXPECT_EQ(missing_performer({.performers = "Beno"}, show.performers),
              "the cast has no performer 'Beno'; did you mean 'Benno'?");
    History history;
    history.record("name", before, show, {});
    EXPECT_EQ(history.undo(show), before);
}

}  // namespace
}  // namespace followspot::test
