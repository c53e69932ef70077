#include "show/persistence.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "show/built_in_looks.h"
#include "show/pin.h"
#include "show/show.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::string> names_in(const Look& look) {
    std::vector<std::string> names;
    for (const Layer& layer : look.layers) {
        if (layer.enabled) names.push_back(layer.name);
    }
    return names;
}

TEST(Persistence, ALayerStaysUnderOrOverLaterLooksUntilOneHasItsName) {
    std::vector<Look> looks{
        {.layers = {{.name = "sky", .persist = true}, {.name = "a"}, {.name = "logo", .persist = true}}},
        {.layers = {{.name = "b"}}},
        {.layers = {{.name = "Logo", .enabled = false}, {.name = "c"}}},
        {.layers = {{.name = "d"}, {.name = "sky"}}},
        {}};
    inherit_layers(looks);
    EXPECT_THAT(names_in(looks[0]), ElementsAre("sky", "a", "logo"));
    EXPECT_THAT(names_in(looks[1]), ElementsAre("sky", "b", "logo"));
    EXPECT_THAT(names_in(looks[2]), ElementsAre("sky", "c"));
    EXPECT_THAT(names_in(looks[3]), ElementsAre("d", "sky"));
    EXPECT_THAT(names_in(looks[4]), ElementsAre());
    EXPECT_EQ(layer_number(looks[1], 1), 1U);
    EXPECT_EQ(continuity_key(looks[0], 0), continuity_key(looks[3], 1));
    EXPECT_NE(continuity_key(looks[0], 0), continuity_key(looks[0], 2));
}

TEST(Persistence, UnnamedLayersPersistTooAndNoLookInheritsMoreThanTheLimit) {
    std::vector<Look> looks(3 * max_layers, {.layers = {{.persist = true}}});
    for (std::size_t i = 0; i < looks.size(); ++i) looks[i].name = std::to_string(i);
    inherit_layers(looks);
    EXPECT_EQ(looks[2].layers.size(), 3U);
    EXPECT_EQ(continuity_key(looks[0], 0), continuity_key(looks[2], 0));
    EXPECT_EQ(looks.back().layers.size(), max_layers + 1);
}

TEST(LayerNames, StandForTheirNumbersInPaths) {
    Show show;
    show.looks = {{.name = "act 1.2", .layers = {{}, {.name = "Sky"}}}};
    control_at(show, "looks.act 1.2.sky.opacity").assign(0.5);
    EXPECT_EQ(show.looks[0].layers[1].opacity, 0.5);
    EXPECT_THAT([&] { control_at(show, "looks.act 1.2.sea.opacity"); },
                ThrowsMessage<Error>(HasSubstr("has no layer named 'sea'")));
}

TEST(BuiltInLooks, TheFirstNineKeepTheirCueNumbers) {
    std::vector<std::string> names;
    for (const Look& look : built_in_looks()) names.push_back(look.name);
    names.resize(plain_looks().size());
    EXPECT_THAT(names, ElementsAre("spots", "outlines", "comets", "sparks", "ripples", "skeletons", "labels",
                                   "silhouettes", "shadows"));
}

TEST(BuiltInLooks, SetOnlyParametersThatTheirEffectsAccept) {
    for (const Look& look : built_in_looks()) {
        for (const Layer& layer : look.layers) {
            for (const auto& [name, value] : layer.parameters)
                EXPECT_EQ(parameter_named(layer, name), value) << look.name << ": " << name;
        }
    }
}

TEST(Pin, TakesFourCornersInOrderEitherWayRound) {
    EXPECT_EQ(pinned_corners("")[2].x, 1);
    EXPECT_EQ(pinned_corners("0.9,0, 0,0, 0,1, 1,1")[0].x, 0.9);
    const auto refuses = [](const char* corners, const char* cause) {
        EXPECT_THAT([&] { pinned_corners(corners); }, ThrowsMessage<Error>(HasSubstr(cause))) << corners;
    };
    refuses("0,0,1,1", "eight numbers");
    refuses("0,0, 1920,0, 1920,1080, 0,1080", "'1920' is not a number from -20 to 21");
    refuses("0,0, 1,0, 1,nan, 0,1", "is not a number");
    refuses("0,0, 1,0, 0,1, 1,1", "cross");
    refuses("0,0, 0,0, 0,0, 0,0", "cross");
}

}  // namespace
}  // namespace followspot::test
