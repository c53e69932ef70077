#include "show/props.h"

#include "engine/snapshot.h"
#include "media/jpeg.h"
#include "media/recording_file.h"
#include "tests/engine/live_fixture.h"
#include "tests/support/posters.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class LiveProps : public LiveFixture {
protected:
    LiveProps() {
        RecordingWriter(scratch.path("posters.mkv"), 1 << 20)
            .write({0ms, 10ms, encode_jpeg(picture_of({{1, 80, 100}, {2, 300, 40}}), 95)}, poster_stage);
        set("camera.source", scratch.path("posters.mkv"));
        set("props.folder", scratch.path("props"));
        save_prop(scratch.path("props"), taught("book", {}));
    }

    bool follows(const std::string& name) {
        const SharedWorld world = status().world;
        return std::ranges::any_of(world->tracks, [&](const Track& track) { return world->class_name(track) == name; });
    }
};

TEST_F(LiveProps, TheyStartAndStopWithTheSettingsAndAMissingFileIsWaitedFor) {
    set("props.names", "book, map");
    ASSERT_TRUE(soon([&] { return follows("book"); })) << said();
    EXPECT_THAT(said(), HasSubstr(scratch.path("props/map.prop")));
    EXPECT_TRUE(soon([&] { return detector_health(take_snapshot(live)).words.find("map.prop") != std::string::npos; }));
    EXPECT_TRUE(soon([&] { return ask_status().word(2) == "ok"; }));

    save_prop(scratch.path("props"), taught("map", {2}));
    set("model.file", "none");
    ASSERT_TRUE(soon([&] { return follows("book") && follows("map") && status().first_observer().name == "props"; }));
    EXPECT_TRUE(soon([&] { return is_lit(Vec2{360, 85} * (320.0 / poster_stage.width)); }));

    set("props.names", "");
    EXPECT_TRUE(soon([&] { return status().world->tracks.empty() && status().cameras[0].observers.size() == 1; }));
}

TEST_F(LiveProps, MoreObserversThanThereIsRoomForAreRefused) {
    set("props.names", "book");
    ASSERT_TRUE(soon([&] { return follows("book"); })) << said();
    set("camera.observers", "blobs, blobs");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr("camera.observers: a camera runs at most 4 observers"));
    EXPECT_EQ(running().cameras[0].observers, "");
    EXPECT_TRUE(soon([&] { return follows("book"); }));
}

}  // namespace
}  // namespace followspot::test
