#include "track/casting.h"

#include <gtest/gtest.h>

namespace followspot::test {
namespace {

using enum Whereabouts::State;

struct Dancer {
    std::uint32_t id;
    double x;
    int dress;
    bool missed = false;
    int class_id = 0;
};

constexpr int ana = 0, ben = 1, red = 1, blue = -1, green = 3;

/// Ana is on track 1 in red, and Ben on track 2 in blue.
class Names : public testing::Test {
protected:
    Names() {
        casting.set_cast({{"Ana"}, {"Ben"}});
        see({{1, 100, red}, {2, 500, blue}});
        casting.assign(ana, 1);
        casting.assign(ben, 2);
        see({{1, 100, red}, {2, 500, blue}});
    }

    void see(const std::vector<Dancer>& dancers, Duration length = 1s) {
        for (const TimePoint end = world.exposure + length; world.exposure < end;) {
            world.exposure += 20ms;
            world.tracks.clear();
            for (const Dancer& dancer : dancers) {
                if (!dancer.missed) seen[dancer.id] = world.exposure;
                Track track{.id = dancer.id,
                            .class_id = dancer.class_id,
                            .missed = dancer.missed,
                            .size = {60, 160},
                            .seen = seen[dancer.id]};
                track.path.points.fill({dancer.x, 200});
                track.appearance.features.fill({0.4F * static_cast<float>(dancer.dress), 0});
                world.tracks.push_back(track);
            }
            casting.apply(world);
        }
    }

    Whereabouts where(int performer) const { return world.whereabouts.at(performer); }

    Casting casting;
    WorldState world{.exposure = TimePoint() + 1h, .class_names = make_class_names({"person", "chair"})};
    std::map<std::uint32_t, TimePoint> seen;
};

TEST_F(Names, GoBackToTheirOwnersWhenTheTrackerHasMixedThemUp) {
    see({{1, 300, red}, {2, 305, blue, true}}, 400ms);
    EXPECT_EQ(where(ana), (Whereabouts{followed, 1}));
    EXPECT_EQ(where(ben), (Whereabouts{in_doubt, 2}));
    see({{1, 200, blue}, {2, 400, red}}, 400ms);
    EXPECT_EQ(where(ana), (Whereabouts{followed, 2}));
    EXPECT_EQ(world.performer(world.tracks[0])->name, "Ben");
}

TEST_F(Names, ComeBackAfterAnExitButNotOnAStrangerOrAChair) {
    see({{3, 100, green}, {4, 300, red, false, 1}}, 10s);
    EXPECT_EQ(where(ana).state, away);
    see({{3, 100, green}, {5, 300, blue}, {6, 500, red}}, 300ms);
    EXPECT_EQ(where(ana), (Whereabouts{followed, 6}));
    EXPECT_EQ(where(ben), (Whereabouts{followed, 5}));
    EXPECT_EQ(world.tracks[0].performer, -1);
}

TEST_F(Names, StayOnATrackThatIsAloneWhenTheRoomsLightChanges) {
    see({{1, 100, green}, {2, 500, green + 2}}, 5s);
    EXPECT_EQ(where(ana), (Whereabouts{followed, 1}));
    EXPECT_EQ(where(ben), (Whereabouts{followed, 2}));
}

TEST_F(Names, AreNotGuessedAfterTwoInOneDressHaveHiddenEachOther) {
    see({{1, 100, red}, {3, 500, red}});
    casting.assign(ben, 3);
    see({{1, 280, red}, {3, 320, red}}, 300ms);
    EXPECT_EQ(where(ben), (Whereabouts{followed, 3})) << "a touch is no cause for doubt";
    see({{1, 300, red}, {3, 305, red, true}}, 400ms);
    see({{1, 100, red}, {3, 500, red}}, 5s);
    for (const Track& track : world.tracks) {
        EXPECT_EQ(world.performer(track), nullptr);
        EXPECT_EQ(where(track.doubted_performer), (Whereabouts{in_doubt, track.id}));
    }
    casting.assign(ana, 3);
    see({{1, 100, red}, {3, 500, red}});
    EXPECT_EQ(where(ana), (Whereabouts{followed, 3}));
    EXPECT_EQ(where(ben), (Whereabouts{followed, 1})) << "he is the only one left";
}

TEST_F(Names, DoNotPassToSomebodyInTheSameDressWhoWasSeenBesideThePerformer) {
    see({{1, 100, red}, {3, 500, red}});
    EXPECT_EQ(where(ana), (Whereabouts{followed, 1}));
    see({{3, 500, red}}, 10s);
    EXPECT_EQ(where(ana).state, away);
    see({{4, 100, red}});
    EXPECT_EQ(where(ana), (Whereabouts{in_doubt, 4}));
}

TEST_F(Names, AreSwappedReleasedAndAssignedAnew) {
    casting.swap(ana, ben);
    see({}, 10s);
    see({{3, 100, red}, {4, 500, blue}});
    EXPECT_EQ(where(ana), (Whereabouts{followed, 4}));
    EXPECT_FALSE(casting.assign(ana, 1));
    EXPECT_TRUE(casting.assign(ana, 3));
    see({{3, 100, red}, {4, 500, blue}});
    EXPECT_EQ(where(ana), (Whereabouts{followed, 3}));
    EXPECT_EQ(where(ben).state, unassigned);
    casting.release(ana);
    see({{3, 100, red}});
    EXPECT_EQ(where(ana).state, unassigned);
    EXPECT_EQ(world.tracks[0].performer, -1);
}

TEST_F(Names, FollowChangesOfTheCastList) {
    const auto names_with = [&](std::vector<Performer> cast) {
        casting.set_cast(std::move(cast));
        see({{1, 100, red}, {2, 500, blue}}, 20ms);
        std::string names;
        for (const Track& track : world.tracks) names += track.performer >= 0 ? world.performer(track)->name : "-";
        return names;
    };
    EXPECT_EQ(names_with({{"Cy"}, {"BEN"}, {"Ana"}}), "AnaBEN");
    EXPECT_EQ(names_with({{"Cy"}, {"BEN"}, {"Anna"}}), "AnnaBEN");
    EXPECT_EQ(names_with({{"Cy"}, {"Anna"}}), "Anna-");
    EXPECT_EQ(names_with({}), "--");
}

}  // namespace
}  // namespace followspot::test
