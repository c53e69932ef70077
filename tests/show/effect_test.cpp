#include "show/effect.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "show/expression.h"
#include "show/look.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string every_feature = R"glsl(// A description.

/* effect
geometry = "quads"
colour = [1, 0.5, 0]
quads = "sides * rings + 0.5"
cycle_hz = "1 / period_s"
outlives_object = true
whole_pose = true

[constants]
sides = 6

[parameters]
rings = { default = 2, min = 1, max = 8, help = "Rings" }
period_s = { default = 0.25, min = 0, max = 4, help = "Period" }
filled = { default = true, help = "Filled" }
centre = { default = [0, -1], min = -2, max = 2, help = "Centre" }
rim = { default = [0, 1, 0], help = "Rim" }
style = { default = "dashed", choices = ["solid", "dashed"], help = "Style" }
caption = { default = "Hi", help = "Caption" }
*/

void main() {}
)glsl";

Effect read(const std::string& glsl, Effect::Media media = Effect::Media::none) {
    return read_declaration({.name = "halo", .file = "halo.glsl", .glsl = glsl, .media = media});
}

/// The declaration's first line is the file's third.
std::string error_in(const std::string& declaration, Effect::Media media = Effect::Media::none) {
    return error_from([&] { read("// A description.\n/* effect\n" + declaration + "\n*/\n", media); });
}

std::vector<Value> defaults_of(const Effect& effect) {
    std::vector<Value> values(effect.parameters.size());
    std::ranges::transform(effect.parameters, values.begin(), &Parameter::fallback);
    return values;
}

TEST(EffectDeclaration, GivesParametersOfEveryKindInTheFilesOrderAfterTheColours) {
    const Effect effect = read(every_feature);
    std::vector<std::string> declared;
    declared.reserve(effect.parameters.size());
    for (const Parameter& parameter : effect.parameters)
        declared.push_back(text(parameter.name, " = ", value_text(parameter.fallback), ", ", parameter.hint()));
    EXPECT_THAT(
        declared,
        ElementsAre(StartsWith("colour = 1,0.5,0,1, a colour"), "colour_by = fixed, fixed|identity|speed|performer",
                    StartsWith("fast_colour = "), StartsWith("full_speed = "), "rings = 2, a number from 1 to 8",
                    "period_s = 0.25, a number from 0 to 4", "filled = on, on|off",
                    "centre = 0,-1, a pair of numbers from -2 to 2", StartsWith("rim = 0,1,0,1, a colour"),
                    "style = dashed, solid|dashed", "caption = Hi, TEXT"));
    EXPECT_EQ(effect.parameters.back().help, "Caption");
    EXPECT_EQ(effect.geometry, Effect::Geometry::quads);
    EXPECT_TRUE(effect.outlives_object);
    EXPECT_TRUE(effect.whole_pose);
}

TEST(EffectDeclaration, NeedsOnlyAGeometry) {
    const std::string glsl = "/* effect\ngeometry = \"outline\"\n*/";
    const Effect effect = read(glsl);
    EXPECT_EQ(effect.geometry, Effect::Geometry::outline);
    EXPECT_EQ(value_text(effect.parameters.at(0).fallback), "1,1,1,1");
    EXPECT_EQ(effect.quad_count(defaults_of(effect)), 1);
    EXPECT_EQ(effect.frequency_hz(defaults_of(effect)), 0);
    EXPECT_FALSE(effect.outlives_object);
    EXPECT_FALSE(effect.whole_pose);
}

TEST(EffectDeclaration, ExpressionsFollowTheParametersAndAreRefusedOutOfRange) {
    const Effect effect = read(every_feature);
    constexpr std::size_t rings = 4, period_s = 5;
    std::vector<Value> values = defaults_of(effect);
    EXPECT_EQ(effect.quad_count(values), 13);
    EXPECT_EQ(effect.frequency_hz(values), 4);
    values[rings] = 8.0;
    values[period_s] = 0.0;
    EXPECT_EQ(effect.quad_count(values), 49);
    EXPECT_THAT(error_from([&] { effect.frequency_hz(values); }), HasSubstr("'1 / period_s' gives inf"));
}

TEST(EffectDeclaration, AMistakeInTheSettingsIsReportedWithItsFileAndLine) {
    const std::string fill = "geometry = \"fill\"\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"colour = [1, 1, 1]", "it has no key geometry"},
        {"geometry = \"mesh\"", "line 3: geometry: 'mesh' is not fill|outline|quads"},
        {"geometry = fill", "line 3: "},
        {fill + "cycles_hz = \"1\"", "line 4: unknown key 'cycles_hz'; did you mean 'cycle_hz'?"},
        {fill + "colour = [2, 0, 0]", "line 4: colour: '2,0,0' is not a colour"},
        {fill + "whole_pose = 7", "line 4: whole_pose: '7' is not on|off"},
        {fill + "quads = \"2 * count\"", "line 4: quads: the expression '2 * count': unknown variable 'count'"},
        {fill + "quads = \"1e6\"", "line 4: quads: '1e6' gives"},
        {fill + "cycle_hz = \"-1\"", "line 4: cycle_hz: '-1' gives -1"},
        {fill + "cycle_hz = \"sqrt(-1)\"", "line 4: cycle_hz: 'sqrt(-1)' gives"},
        {fill + "[constants]\nsides = \"six\"", "line 5: sides: 'six' is not a number"},
        {fill + "[constants]\n[constants.sides]", "line 5: sides must be a number"},
        {fill + "[constants]\ncolour = 1", "line 5: the name colour is already in use"},
        {fill + "constants = 1", "line 4: constants: expected a section"},
        {fill + "parameters = 1", "line 4: parameters: expected a section"}};
    for (const auto& [declaration, message] : cases)
        EXPECT_THAT(error_in(declaration), StartsWith("halo.glsl: " + message));
    for (const char* glsl : {"", "void main() {}", "/* effect\ngeometry = \"fill\"\n"})
        EXPECT_THAT(error_from([&] { read(glsl); }), StartsWith("halo.glsl: it has no declaration"));
}

TEST(EffectDeclaration, AMistakeInAParameterIsReportedWithItsFileAndLine) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"size = 1", "size: expected { default"},
        {R"(size = { min = 0, max = 1, help = "h" })", "size has no default"},
        {R"(size = { default = 1, min = 0, help = "h" })", "[size] has no key max"},
        {R"(size = { default = 1, min = 0, max = 1 })", "[size] has no key help"},
        {R"(size = { default = 2, min = 0, max = 1, help = "h" })", "default: '2' is not a number from 0 to 1"},
        {R"(size = { default = [1, 1], min = 1, max = 1, help = "h" })", "size needs a min that is below its max"},
        {R"(flip = { default = true, max = 1, help = "h" })", "unknown key 'max'"},
        {R"(rim = { default = [1, 1, 1, 1, 1], help = "h" })", "default: '1,1,1,1,1' is not a colour"},
        {R"(fit = { default = "c", choices = ["a", "b"], help = "h" })", "default: 'c' is not a|b"},
        {R"(fit = { default = "a", choices = ["a", "b c"], help = "h" })", "the choice 'b c' must have only"},
        {R"(Flip = { default = true, help = "h" })", "'Flip' must start with a letter"},
        {R"(2d = { default = true, help = "h" })", "'2d' must start with a letter"},
        {R"(full_speed = { default = true, help = "h" })", "the name full_speed is already in use"}};
    for (const auto& [parameter, message] : cases)
        EXPECT_THAT(error_in("geometry = \"fill\"\n[parameters]\n" + parameter),
                    StartsWith("halo.glsl: line 5: " + message));
}

TEST(EffectDeclaration, HasNoMoreParametersThanTheUniformArrayHolds) {
    std::string declaration = "geometry = \"fill\"\n[parameters]";
    const auto add = [&](int number) { declaration += text("\np", number, " = { default = true, help = \"h\" }"); };
    constexpr int colour_parameters = 4;
    for (int i = colour_parameters; i < max_effect_parameters; ++i) add(i);
    EXPECT_EQ(error_in(declaration), "no error");
    add(max_effect_parameters);
    EXPECT_THAT(error_in(declaration), HasSubstr(text("the limit is ", max_effect_parameters, " parameters")));
}

TEST(EffectDeclaration, AnEffectThatDrawsTextNeedsTextAndFont) {
    const std::string with_text = "geometry = \"quads\"\n[parameters]\ntext = { default = \"a\", help = \"h\" }\n";
    EXPECT_THAT(error_in(with_text, Effect::Media::text), HasSubstr("needs a text parameter named font"));
    EXPECT_EQ(error_in(with_text + R"(font = { default = "serif", help = "h" })", Effect::Media::text), "no error");
}

TEST(EffectDeclaration, ADamagedFileIsReadOrRefusedByName) {
    std::mt19937 random(1);
    const std::string letters = "{}[]\",=#/*\n .0a";
    for (int i = 0; i < 300; ++i) {
        std::string damaged = every_feature;
        for (int j = 0; j <= i % 3; ++j) damaged[random() % damaged.size()] = letters[random() % letters.size()];
        const std::string message = error_from([&] { read(damaged); });
        EXPECT_TRUE(message == "no error" || message.starts_with("halo.glsl: ")) << message;
    }
}

TEST(EffectTable, EveryRowIsAChoiceOfContentUnderANameOfItsOwn) {
    const std::vector<std::string>& choices = std::ranges::find(layer_fields(), "content", &Parameter::name)->choices;
    ASSERT_EQ(std::set(choices.begin(), choices.end()).size(), effects().size());
    for (const std::string& name : choices) EXPECT_EQ(effect_named(name).name, name);
    EXPECT_EQ(find_effect("GLOW"), &effect_named("glow"));
    EXPECT_EQ(find_effect("laser"), nullptr);
    EXPECT_EQ(error_from([] { effect_named("laser"); }), "there is no effect named 'laser'");
}

/// A layer's fields and its effect's parameters share one space of OSC addresses.
TEST(EffectTable, NoParameterHasTheNameOfALayersField) {
    for (const Effect& effect : effects()) {
        for (const Parameter& parameter : effect.parameters)
            EXPECT_EQ(std::ranges::count(layer_fields(), parameter.name, &Parameter::name), 0)
                << effect.name << " " << parameter.name;
    }
}

TEST(EffectTable, ExpressionsStayInRangeAtEveryCombinationOfLimits) {
    for (const Effect& effect : effects()) {
        for (unsigned corner = 0; corner < 1U << effect.parameters.size(); ++corner) {
            std::vector<Value> values = defaults_of(effect);
            for (std::size_t i = 0; i < values.size(); ++i) {
                const Parameter& parameter = effect.parameters[i];
                if (parameter.kind == Parameter::Kind::number)
                    values[i] = (corner >> i & 1) != 0 ? parameter.highest : parameter.lowest;
            }
            ASSERT_GT(effect.quad_count(values), 0) << effect.name;
            ASSERT_NO_THROW(effect.frequency_hz(values)) << effect.name;
        }
    }
}

TEST(Expression, HasTheUsualPrecedenceAndFunctions) {
    const auto value = [](std::string_view sum) { return evaluate_expression(sum, {{"WIDTH", 100}, {"blur", 3}}); };
    EXPECT_EQ(value("max(floor($WIDTH/$blur), 1.0) "), 33);
    EXPECT_EQ(value("2 + 3 * 2**3 - -1 - 8 / 4 / 2"), 26);
    EXPECT_EQ(value("(WIDTH - 4) * .5 % 7 + pow(2, ceil(1.2))"), 10);
    for (const std::string& wrong :
         std::vector<std::string>{"", "$HIGH", "(1", "1 2", "min()", "foo(1)", std::string(5000, '(')})
        EXPECT_THAT(error_from([&] { value(wrong); }), HasSubstr("the expression '"));
}

}  // namespace
}  // namespace followspot::test
