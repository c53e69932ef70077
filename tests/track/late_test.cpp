// Several observers, of which some report late.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "track/class_table.h"
#include "track/object_lock.h"
#include "track/tracker.h"

namespace followspot::test {
namespace {

constexpr TimePoint start = TimePoint() + 1h;

struct Report {
    Observation observation;
    TimePoint arrival;
};

/// Three objects that circle far apart, and that appear one after the other.
Vec2 truth(int object, TimePoint time) {
    const double angle = 3 * to_seconds(time - start) + object;
    return Vec2{300.0 + 600 * object, 400} + Vec2{std::cos(angle), std::sin(angle)} * 150;
}

std::vector<Report> reports_of(std::size_t observer, Duration interval, Duration delay, std::minstd_rand& random) {
    std::normal_distribution<double> noise;
    std::vector<Report> reports;
    for (TimePoint time = start + 1ms * observer; time < start + 3s; time += interval) {
        Report& report = reports.emplace_back();
        // Until each has been heard once, the tracker cannot know that it should wait for it.
        report.arrival = time + (reports.size() == 1 ? 0s : delay);
        report.observation.frame.exposure = time;
        report.observation.observer = observer;
        for (int object = 0; object < 3; ++object) {
            if (time < start + 400ms * (object + 1) || random() % 10 == 0) continue;
            report.observation.detections.push_back(
                {box_around(truth(object, time) + Vec2{noise(random), noise(random)}, {60, 60}), 0.9F});
        }
    }
    return reports;
}

TEST(LateObservations, EndAsIfEachHadComeAtItsExposureAndChangeNoIdentity) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
        std::minstd_rand random(seed);
        std::vector<Report> reports;
        for (std::size_t observer = 0; observer < 2 + seed % 2; ++observer) {
            const Duration interval = 10ms * (1 + random() % 9), delay = 7ms * (random() % 40);
            std::ranges::move(reports_of(observer, interval, delay, random), std::back_inserter(reports));
        }
        Tracker in_order, as_they_come;
        std::ranges::sort(reports, {}, [](const Report& report) { return report.observation.frame.exposure; });
        for (const Report& report : reports) in_order.update(report.observation, report.arrival);

        std::ranges::sort(reports, {}, &Report::arrival);
        std::map<int, std::uint32_t> identities;
        for (const Report& report : reports) {
            as_they_come.update(report.observation, report.arrival);
            for (const Track& track : as_they_come.tracks(report.arrival)) {
                const auto object = static_cast<int>(track.measured.centre().x / 600);
                ASSERT_EQ(identities.try_emplace(object, track.id).first->second, track.id) << "seed " << seed;
            }
        }
        const std::vector<Track> expected = in_order.tracks(start + 3s), found = as_they_come.tracks(start + 3s);
        ASSERT_EQ(found.size(), 3U) << "seed " << seed;
        ASSERT_EQ(expected.size(), 3U) << "seed " << seed;
        EXPECT_EQ(as_they_come.tracks_seen(), 3U) << "seed " << seed;
        for (std::size_t i = 0; i < found.size(); ++i) {
            EXPECT_EQ(found[i].seen, expected[i].seen) << "seed " << seed;
            EXPECT_EQ(found[i].path.points, expected[i].path.points) << "seed " << seed;
        }
    }
}

TEST(LateObservations, AnObserverSaysNothingOfClassesThatItCannotFind) {
    Tracker tracker;
    for (int frame = 0; frame < 300; ++frame) {
        Observation seen;
        seen.frame.exposure = start + 8ms * frame;
        seen.observer = frame % 25 == 0 ? 0 : 1;
        const auto own_class = static_cast<int>(seen.observer);
        seen.detections.push_back({box_around({100, 100}, {50, 50}), 0.9F, own_class});
        tracker.update(seen, seen.frame.exposure, {own_class});
        for (const Track& track : tracker.tracks(seen.frame.exposure)) ASSERT_FALSE(track.missed) << frame;
    }
    const std::vector<Track> tracks = tracker.tracks(start + 2400ms);
    ASSERT_EQ(tracks.size(), 2U);
    for (const Track& track : tracks) EXPECT_EQ(track.detection, track.class_id == 0 ? 0 : -1);
}

TEST(ClassTable, TheFirstObserverKeepsItsNumbersAndEqualNamesAreOneClass) {
    const ClassTable table({make_class_names({"person", "ball", "ball"}), make_class_names({"blob", "Ball"})});
    EXPECT_EQ(*table.names(), (std::vector<std::string>{"person", "ball", "ball", "blob"}));
    EXPECT_EQ(table.numbers(0), (std::vector{0, 1, 2}));
    EXPECT_EQ(table.numbers(1), (std::vector{3, 1}));
    EXPECT_EQ(table.problem_with(std::array<std::string, 2>{"BLOB", "persn"}),
              "the detector has no class 'persn'; did you mean 'person'?");
}

std::vector<std::uint32_t> lit_among(ObjectLock& lock, std::initializer_list<std::uint32_t> ids) {
    std::vector<Track> tracks;
    for (const std::uint32_t id : ids) tracks.push_back({.id = id});
    lock.apply(tracks);
    std::vector<std::uint32_t> lit(tracks.size());
    std::ranges::transform(tracks, lit.begin(), &Track::id);
    return lit;
}

TEST(Lock, ItPassesToANewIdentityAndNeverToANeighbour) {
    ObjectLock lock(1);
    EXPECT_EQ(lit_among(lock, {2, 1}), std::vector{1U});
    EXPECT_EQ(lit_among(lock, {1, 2, 3}), std::vector{1U});
    EXPECT_TRUE(lit_among(lock, {2, 3}).empty());
    EXPECT_EQ(lit_among(lock, {2, 3, 4}), std::vector{4U});
    EXPECT_EQ(lock.id(), 4);
}

TEST(Lock, ItLetsGoOfAnObjectThatIsNotThereOrWhoseClassHasGone) {
    ObjectLock absent(9), present(1);
    EXPECT_EQ(lit_among(absent, {1, 2}).size(), 2);
    EXPECT_EQ(absent.id(), 0);
    EXPECT_EQ(lit_among(present, {1, 2}).size(), 1);
    present.renumber_classes(std::array{-1});
    EXPECT_EQ(lit_among(present, {3, 4}).size(), 2);
}

}  // namespace
}  // namespace followspot::test
