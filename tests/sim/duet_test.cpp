// Two named performers in the closed loop, each under a look of their own.

#include <gtest/gtest.h>

#include <iostream>
#include <utility>

#include "sim/closed_loop.h"

namespace followspot::test {
namespace {

/// Each has the colour of the other's dress, and a channel of the projector that the other's light leaves dark.
const std::vector<Performer> cast{{"Ana", {0, 0.5, 1, 1}}, {"Ben", {1, 0.5, 0, 1}}};
constexpr std::array<int, 2> own_channel{2, 0};

/// In projector frames, but for the first two.
struct Tally {
    int crossings = 0, returns = 0;
    int misnamed = 0;                ///< A name was on a track that lay on the other, and not on its performer.
    int wrong_light = 0, spill = 0;  ///< The other's colour was on a chest, while they stood clear or overlapped.
    std::array<int, 2> on_stage{}, lit{}, clear{}, lit_when_clear{};
};

LookSet a_look_for_each() {
    Look look{.name = "duet"};
    for (const Performer& performer : cast)
        look.layers.push_back(
            {.performers = performer.name, .scale = 1.1, .parameters = {{"colour_by", std::string("performer")}}});
    return {.looks = {look}, .cast = cast};
}

class Duet {
public:
    explicit Duet(const StageOptions& stage)
        : loop_({.model = "floor", .depth = "feet", .outputs = {{.rate_hz = 60}}}, stage) {
        loop_.play(a_look_for_each());
        loop_.casting().set_cast(cast);
    }

    /// The operator names both once, soon after they first come on.
    Tally run(Duration length) {
        while (loop_.elapsed() < 4s) loop_.step();
        const std::vector<StageObject> walkers = loop_.stage().props_at(loop_.world().exposure);
        for (std::size_t who = 0; who < cast.size(); ++who) {
            for (const Track& track : loop_.world().tracks) {
                if (track.measured.contains(in_camera(walkers[who]))) loop_.casting().assign(who, track.id);
            }
        }
        while (loop_.elapsed() < length) count(loop_.step());
        return tally_;
    }

private:
    Vec2 in_camera(const StageObject& walker) { return loop_.stage().calibration().camera.project(walker.centre); }

    void count(const Frame& picture) {
        constexpr double in_view_m = 2.3, wing_m = 3.9, clear_m = 0.8;
        constexpr int visible = 40, bright = 128;
        const std::vector<StageObject> walkers = loop_.stage().props_at(picture.exposure);
        const double x = walkers[0].centre.x, before = std::exchange(last_x_, x);
        tally_.crossings += x * before < 0 && std::abs(x) < in_view_m ? 1 : 0;
        tally_.returns += std::abs(before) > wing_m && std::abs(x) <= wing_m ? 1 : 0;
        const bool are_clear = std::abs(x - walkers[1].centre.x) > clear_m;
        const PinholeModel& projector = loop_.stage().calibration().projector;
        for (std::size_t who = 0; who < cast.size(); ++who) {
            for (const Track& track : loop_.world().tracks) {
                const Box box = place(track, picture.exposure).box;
                if (std::cmp_equal(track.performer, who) && box.contains(in_camera(walkers[1 - who])) &&
                    !box.contains(in_camera(walkers[who])))
                    ++tally_.misnamed;
            }
            const Vec2 chest = projector.project(walkers[who].centre + Vec3{0, 0, 0.3});
            const std::uint8_t* beam =
                pixel_at(picture, {chest.x / projector.size.width, chest.y / projector.size.height});
            if (beam == nullptr) continue;
            const bool is_behind = !are_clear && walkers[who].centre.y > walkers[1 - who].centre.y;
            if (beam[own_channel[1 - who]] > visible && !is_behind) ++(are_clear ? tally_.wrong_light : tally_.spill);
            if (std::abs(x) > in_view_m) continue;
            const int lit = beam[own_channel[who]] > bright ? 1 : 0;
            ++tally_.on_stage[who];
            tally_.lit[who] += lit;
            tally_.clear[who] += are_clear ? 1 : 0;
            tally_.lit_when_clear[who] += are_clear ? lit : 0;
        }
    }

    ClosedLoop loop_;
    Tally tally_;
    double last_x_ = 0;
};

void expect_own_looks(const Tally& tally) {
    std::cout << tally.crossings << " crossings, " << tally.returns << " returns, " << tally.spill << " of "
              << tally.on_stage[0] << " frames with spill on the one in front\n";
    EXPECT_EQ(tally.misnamed, 0);
    EXPECT_EQ(tally.wrong_light, 0);
    for (std::size_t who = 0; who < cast.size(); ++who) {
        const int when_clear = 100 * tally.lit_when_clear[who] / tally.clear[who];
        std::cout << cast[who].name << " is lit for " << 100 * tally.lit[who] / tally.on_stage[who]
                  << "% of the time on stage, and " << when_clear << "% of the time clear of the other\n";
        // Darkness would pass the checks above.
        EXPECT_GE(when_clear, 75) << cast[who].name;
    }
}

TEST(Duet, EachKeepsTheirOwnLookThroughTwentyCrossingsAndFiveExits) {
    const Tally tally = Duet({.scene = make_scene("duet"), .camera_hz = 20}).run(85s);
    EXPECT_EQ(tally.crossings, 20);
    EXPECT_EQ(tally.returns, 5);
    expect_own_looks(tally);
}

TEST(Duet, AMonoCameraAndAnInfraredOneTellThemApartByBrightness) {
    expect_own_looks(Duet({.scene = make_scene("duet"), .camera_hz = 20, .exposure = {.mono = true}}).run(23s));
    expect_own_looks(
        Duet({.scene = make_scene("duet"), .camera_hz = 20, .infrared = true, .exposure = {.ambient = 1}}).run(23s));
}

}  // namespace
}  // namespace followspot::test
