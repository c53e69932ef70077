#include "detect/props/prop_observer.h"

#include <gmock/gmock.h>

#include "detect/props/tag_family.h"
#include "show/props.h"
#include "tests/support/files.h"
#include "tests/support/posters.h"

namespace followspot {

extern const ObserverType tag_observer;

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PropObservers : public testing::Test {
protected:
    void keep(const Prop& prop) {
        add_prop_name(request.settings, prop.name);
        save_prop(request.settings.props_folder, prop);
    }

    /// The classes that it finds.
    std::vector<std::string> observe(Observer& observer, const Frame& frame) {
        frames.put(frame);
        while (observer.step(links, {})) {
        }
        std::vector<std::string> names;
        names.reserve(seen.detections.size());
        for (const Detection& detection : seen.detections) names.push_back(seen.class_names->at(detection.class_id));
        return names;
    }

    Quad corners(std::size_t index) const { return seen.props.at(index).corners.value_or(Quad()); }

    Scratch scratch;
    Messages messages;
    ObserverRequest request{.name = "props", .settings = {.props_folder = scratch.path("props")}, .stepped = true};
    NewestFrame frames;
    GpuTurns turns;
    WorkRecords records{1};
    Observation seen;
    ObserverLinks links{frames, turns, records, [this](Observation one) { seen = std::move(one); }, messages.notify()};
};

/// Is followed once it has been resumed. Its search ends when the test lets it.
class FakeTracker final : public PropTracker {
public:
    explicit FakeTracker(bool is_followed) : is_followed_(is_followed) {}

    std::optional<PropMatch> follow(const Frame& /*frame*/, const ProjectedLight& light) override {
        last_light = light;
        return is_followed_ ? std::optional(PropMatch{Poster().corners(), 1}) : std::nullopt;
    }
    std::optional<PropMatch> search(const Frame& /*frame*/, const ProjectedLight& /*light*/) const override {
        is_searching = true;
        eventually([&] { return may_find.load(); });
        return PropMatch{Poster().corners(), 1};
    }
    void resume(const Frame& frame, const Quad& /*corners*/) override {
        is_followed_ = true;
        resumed_in = frame.number;
    }

    mutable std::atomic<bool> is_searching = false;
    std::atomic<bool> may_find = false;
    std::uint64_t resumed_in = 0;
    ProjectedLight last_light;

private:
    bool is_followed_;
};

/// A metre above the floor, once the prop has been seen.
class RaisedPlanes final : public PropPlanes {
public:
    void learn(Observation observation, const ObserverLinks& /*links*/) override {
        is_seen_ = !observation.props.empty();
    }
    std::optional<Surface> at(int /*class_id*/, TimePoint /*exposure*/) const override {
        return is_seen_ ? std::optional(Surface{.offset_m = 1}) : std::nullopt;
    }

private:
    bool is_seen_ = false;
};

FakeTracker& add_fake(std::vector<FollowedProp>& props, const char* name, bool is_followed) {
    props.push_back({{name}, std::make_unique<FakeTracker>(is_followed)});
    return static_cast<FakeTracker&>(*props.back().tracker);
}

Frame with_tags(const std::string& family, const std::vector<std::pair<int, Vec2>>& tags) {
    constexpr int cell_px = 8;
    std::vector<std::uint8_t> pixels(1L * poster_stage.width * poster_stage.height, 230);
    for (const auto& [id, corner] : tags) {
        const TagCells cells = tag_cells(family, id);
        for (int y = 0; y < cells.side * cell_px; ++y) {
            for (int x = 0; x < cells.side * cell_px; ++x) {
                if (cells.is_black(x / cell_px, y / cell_px))
                    pixels.at(std::lround((corner.y + y) * poster_stage.width + corner.x + x)) = 20;
            }
        }
    }
    return make_frame(poster_stage, 1, std::move(pixels));
}

TEST_F(PropObservers, EachPropIsFoundUnderItsNameAndAgainAfterItWasAway) {
    Prop map = taught("map", {2, 300, 100});
    map.size_m = {0.4, 0.3};
    keep(taught("book", {}));
    keep(map);
    const std::unique_ptr<Observer> observer = make_prop_observer(request);
    EXPECT_THAT(observe(*observer, picture_of({{}, {2, 260, 140}})), ElementsAre("book", "map"));
    EXPECT_LT(worst_distance(corners(0), Poster().corners()), 1);
    EXPECT_LT(worst_distance(corners(1), Poster{2, 260, 140}.corners()), 1);
    EXPECT_EQ(seen.props[1].size_m, map.size_m);
    EXPECT_THAT(observe(*observer, picture_of({{3}})), ElementsAre());
    EXPECT_THAT(observe(*observer, picture_of({{1, 320, 20}})), ElementsAre("book"));
    EXPECT_LT(worst_distance(corners(0), Poster{1, 320, 20}.corners()), 1);
    EXPECT_THAT(observe(*observer, make_frame({32, 24}, 1, std::vector<std::uint8_t>(32L * 24))), ElementsAre());
}

TEST_F(PropObservers, ABrokenFileIsNamedAndTheOtherPropsAreFollowed) {
    add_prop_name(request.settings, "lost");
    keep(taught("book", {}));
    scratch.write("props/" + add_prop_name(request.settings, "torn") + ".prop", "format = 1\nkind = fl");
    const std::unique_ptr<Observer> observer = make_prop_observer(request);
    EXPECT_THAT(observe(*observer, picture_of({{}})), ElementsAre("book"));
    EXPECT_THAT(*observer->status().class_names, ElementsAre("book", "lost", "torn"));
    for (const std::string& said : {messages.all.copy(), observer->status().reason})
        EXPECT_THAT(said, testing::AllOf(HasSubstr(scratch.path("props/lost.prop")), HasSubstr("torn.prop: line 2")));
}

TEST_F(PropObservers, TheOtherPropsAreFollowedWhileASearchGoesOn) {
    std::vector<FollowedProp> props;
    FakeTracker& lost = add_fake(props, "lost", false);
    const FakeTracker& held = add_fake(props, "held", true);
    request.stepped = false;
    const std::unique_ptr<Observer> observer = make_prop_observer(request, std::move(props));
    const Frame frame = picture_of({});
    observe(*observer, frame);
    ASSERT_TRUE(eventually([&] { return lost.is_searching.load(); }));
    for (int step = 0; step < 5; ++step) EXPECT_THAT(observe(*observer, frame), ElementsAre("held"));
    lost.may_find = true;
    EXPECT_TRUE(eventually([&] { return observe(*observer, frame).size() == 2; }));
    EXPECT_LT(lost.resumed_in, seen.frame.number);
    EXPECT_FALSE(held.is_searching);
}

TEST_F(PropObservers, WithACalibrationATrackerIsToldWhatWasProjectedAndWhere) {
    std::vector<FollowedProp> props;
    const FakeTracker& tracker = add_fake(props, "book", true);
    const std::unique_ptr<Observer> observer =
        make_prop_observer(request, std::move(props), std::make_unique<RaisedPlanes>());
    const Frame frame = picture_of({}), projected = picture_of({{}});
    request.projections->add(projected);
    observe(*observer, frame);
    EXPECT_FALSE(tracker.last_light.picture.pixels);

    const PinholeModel camera{.size = poster_stage, .focal = {480, 480}, .centre = {240, 135}, .position = {0, 0, 2}};
    PinholeModel projector = camera;
    projector.position.x = 0.25;
    links.venue =
        std::make_shared<const Venue>(make_venue(Calibration{camera, projector, 0, Calibration::Known::space, true}));
    observe(*observer, frame);
    EXPECT_EQ(tracker.last_light.picture.pixels, projected.pixels);
    EXPECT_NEAR(tracker.last_light.to_output({240, 135}).x, 0.25, 1e-6);
}

TEST_F(PropObservers, ATagIsOnItsPropOrElseStandsAlone) {
    const std::string family = "apriltag_36h11";
    keep({"board", Prop::Kind::tags, {0.2, 0.1}, {}, family, {{3, 0.064, {0.052, 0.042}}}});
    keep({"copy", Prop::Kind::tags, {0.2, 0.1}, {}, family, {{3, 0.064}}});
    request.settings.tags = family;
    request.settings.tag_size_m = 0.05;
    const std::unique_ptr<Observer> observer = tag_observer.make(request);
    EXPECT_THAT(observe(*observer, with_tags(family, {{3, {60, 60}}, {9, {340, 100}}})), ElementsAre("board", "tag"));
    EXPECT_LT(worst_distance(corners(0), corners_of_box({40, 50}, {240, 150})), 2);
    EXPECT_EQ(seen.props[0].tag, -1);
    EXPECT_EQ(seen.props[1].tag, 9);
    EXPECT_EQ(seen.props[1].size_m, (Vec2{0.05, 0.05}));
    EXPECT_THAT(messages.all.copy(), HasSubstr("copy.prop: tag 3 is already on 'board'"));
    request.settings.tags = "qr";
    EXPECT_THAT(error_from([&] { tag_observer.make(request); }), HasSubstr("props.tags: 'qr' is not a family"));
}

}  // namespace
}  // namespace test
}  // namespace followspot
