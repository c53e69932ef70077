// Boxes are first grouped across the cameras, by where each says that its person stands. The groups are then matched
// to the people, and at last each camera's boxes are dealt out again in the light of all the rest.

#include "track/fusion.h"

#include <Eigen/LU>
#include <algorithm>
#include <numbers>
#include <utility>

#include "track/assignment.h"
#include "track/floor_sighting.h"
#include "world/track.h"

namespace followspot {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using Motion5 = Eigen::Matrix<double, 5, 5>;

constexpr double first_noise = 0.025, least_noise = 0.012, most_noise = 0.1;
constexpr double strangers_per_m2 = 0.01;
constexpr double acceleration_density = 0.1, first_speed = 0.9, height_drift = 0.002;
/// A step aside or a lean moves a person without changing where they are going.
constexpr double sway_density = 0.02;
/// Of the Student distribution that stands in for the normal one, since boxes and dancers have their outliers.
constexpr double degrees_of_freedom = 4;
/// Log odds that somebody is there: what each camera adds, how they decay in a second, and where they begin and end.
constexpr double seen_odds = 2.5, missed_odds = -1, first_odds = -1, most_odds = 4, least_odds = -8;
constexpr Duration longest_unseen = 2s, longest_coast = 300ms;
constexpr double closest_m = 0.3;

/// How a camera's boxes err, as shares of their height.
struct Habits {
    double noise = first_noise;
    double margin = 0;  ///< Below the feet. Some detectors draw loose boxes, and some stop at the ankles.
};

struct Sighting {
    std::size_t image = 0;
    Stance stance;
    Box box;  ///< Without its camera's margin.
    std::size_t index = 0;
};

/// The log of how much likelier it is that `seen` is of this person than of some stranger.
double gain_of(const Stance& person, const Stance& seen) {
    constexpr double tau = 2 * std::numbers::pi;
    const double own = -(degrees_of_freedom + 3) / 2 * std::log1p(person.distance2(seen) / degrees_of_freedom) -
                       std::log((person.covariance + seen.covariance).determinant() * tau * tau * tau) / 2;
    const double variance = height_spread_m * height_spread_m + seen.covariance(2, 2);
    const double odd_height = std::min(std::pow(seen.mean.z() - usual_height_m, 2) / variance, 4.0);
    return own - std::log(strangers_per_m2) + (odd_height + std::log(tau * variance)) / 2;
}

/// A constant-velocity Kalman filter over x, y, height, and the speeds along x and y.
struct Person {
    Eigen::Matrix<double, 5, 1> state;
    Motion5 covariance;
    TimePoint seen;
    std::uint32_t id = 0;  ///< Given when it is first reported.
    double odds = first_odds;
    std::vector<std::pair<std::size_t, std::size_t>> boxes;

    Person(const Stance& stance, TimePoint time)
        : covariance(Motion5::Identity() * first_speed * first_speed), seen(time) {
        state << stance.mean, 0, 0;
        covariance.topLeftCorner<3, 3>() = stance.covariance;
    }

    Stance stance() const { return {state.head<3>(), covariance.topLeftCorner<3, 3>()}; }

    void predict(double dt) {
        Motion5 transition = Motion5::Identity(), noise = Motion5::Zero();
        for (const int axis : {0, 1}) {
            transition(axis, axis + 3) = dt;
            noise(axis, axis) = acceleration_density * dt * dt * dt / 3 + sway_density * dt;
            noise(axis, axis + 3) = noise(axis + 3, axis) = acceleration_density * dt * dt / 2;
            noise(axis + 3, axis + 3) = acceleration_density * dt;
        }
        noise(2, 2) = height_drift * dt;
        state = transition * state;
        covariance = transition * covariance * transition.transpose() + noise;
    }

    void correct(const Stance& seen_as) {
        const Eigen::Matrix<double, 5, 3> gain =
            covariance.leftCols<3>() * (covariance.topLeftCorner<3, 3>() + seen_as.covariance).inverse();
        state += gain * (seen_as.mean - state.head<3>());
        const Motion5 reduced = covariance - gain * covariance.topRows<3>();
        covariance = (reduced + reduced.transpose()) / 2;
    }
};

/// Sightings that are taken for one person, at most one from each image.
struct Group {
    std::vector<const Sighting*> members;
    int person = -1;

    bool has(std::size_t image) const { return std::ranges::count(members, image, &Sighting::image) > 0; }

    bool overlaps(const Group& other) const {
        return std::ranges::any_of(other.members, [&](const Sighting* member) { return has(member->image); });
    }

    Stance joined(Stance prior) const {
        for (const Sighting* member : members) prior = prior.with(member->stance);
        return prior;
    }

    /// With nothing else known.
    Stance joined() const {
        Stance all = members.front()->stance;
        for (const Sighting* member : std::span(members).subspan(1)) all = all.with(member->stance);
        return all;
    }

    /// Of somebody new.
    Stance as_stranger() const {
        const Stance own = joined();
        return own.with({{own.mean.x(), own.mean.y(), usual_height_m},
                         Vector3d(1e4, 1e4, height_spread_m * height_spread_m).asDiagonal()});
    }
};

/// Joins the two likeliest groups again and again.
std::vector<Group> group_sightings(std::span<const Sighting> sightings) {
    struct Join {
        double gain;
        std::size_t one, other;
        bool operator<(const Join& rival) const { return gain < rival.gain; }
    };
    std::vector<Group> groups;
    std::vector<Stance> stances, strangers;
    std::vector<Join> joins;
    const auto add = [&](Group group) {
        stances.push_back(group.joined());
        strangers.push_back(group.as_stranger());
        for (std::size_t other = 0; other < groups.size(); ++other) {
            const double reach =
                0.5 + 4 * std::sqrt((strangers[other].covariance + strangers.back().covariance).trace());
            if (groups[other].members.empty() || (strangers[other].mean - strangers.back().mean).norm() > reach ||
                groups[other].overlaps(group))
                continue;
            if (const double gain = gain_of(strangers[other], stances.back()); gain > 0) {
                joins.push_back({gain, other, groups.size()});
                std::push_heap(joins.begin(), joins.end());
            }
        }
        groups.push_back(std::move(group));
    };
    for (const Sighting& sighting : sightings) add({{&sighting}});
    while (!joins.empty()) {
        std::pop_heap(joins.begin(), joins.end());
        const Join join = joins.back();
        joins.pop_back();
        if (groups[join.one].members.empty() || groups[join.other].members.empty()) continue;
        Group both{std::exchange(groups[join.one].members, {})};
        std::ranges::copy(std::exchange(groups[join.other].members, {}), std::back_inserter(both.members));
        add(std::move(both));
    }
    std::erase_if(groups, [](const Group& group) { return group.members.empty(); });
    return groups;
}

}  // namespace

class Fusion::State {
public:
    explicit State(std::vector<PinholeModel> cameras) : cameras_(std::move(cameras)), habits_(cameras_.size()) {}

    void update(std::span<const CameraBoxes> images, TimePoint exposure);
    std::vector<FusedPerson> people() const;

private:
    bool is_in_view(std::size_t camera, const Vector3d& stance) const;
    double odds_from(const Group& group, const Vector3d& stance) const;
    Stance stance_of(const Group& group) const;
    void match(std::vector<Group>& groups) const;
    void deal_again(std::size_t image, std::span<const Sighting> sightings, std::vector<Group>& groups) const;
    void learn_habits(std::span<const Group> groups);
    void apply(std::span<const Group> groups);

    std::vector<PinholeModel> cameras_;
    std::vector<Habits> habits_;  ///< For each camera.
    std::vector<Person> people_;
    std::span<const CameraBoxes> images_;  ///< During an update.
    TimePoint now_;
    std::uint32_t last_id_ = 0;
};

bool Fusion::State::is_in_view(std::size_t camera, const Vector3d& stance) const {
    const PinholeModel& lens = cameras_[camera];
    const Vec2 pixel = lens.project({stance.x(), stance.y(), stance.z() / 2});
    return pixel.x > 0 && pixel.x < lens.size.width && pixel.y > 0 && pixel.y < lens.size.height;
}

double Fusion::State::odds_from(const Group& group, const Vector3d& stance) const {
    double odds = 0;
    for (std::size_t image = 0; image < images_.size(); ++image)
        odds += group.has(image) ? seen_odds : is_in_view(images_[image].camera, stance) ? missed_odds : 0;
    return odds;
}

Stance Fusion::State::stance_of(const Group& group) const {
    return group.person >= 0 ? group.joined(people_[group.person].stance()) : group.as_stranger();
}

/// Afterwards every person has a group, which may be empty.
void Fusion::State::match(std::vector<Group>& groups) const {
    std::vector<Pairing> edges;
    for (int row = 0; row < std::ssize(groups); ++row) {
        const Stance seen = groups[row].joined();
        const double reality = std::min(0.0, first_odds + odds_from(groups[row], seen.mean));
        for (int column = 0; column < std::ssize(people_); ++column) {
            const Person& person = people_[column];
            // A newcomer is rarer than a neighbour.
            constexpr double rarity = 2;
            const double gain = gain_of(person.stance(), seen) + rarity + (std::min(0.0, person.odds) + reality) / 2;
            if (gain > 0) edges.push_back({row, column, gain});
        }
    }
    const std::vector<int> columns = best_assignment(edges, std::ssize(groups), std::ssize(people_));
    for (std::size_t row = 0; row < columns.size(); ++row) groups[row].person = columns[row];
    for (int person = 0; person < std::ssize(people_); ++person) {
        if (std::ranges::count(columns, person) == 0) groups.push_back({{}, person});
    }
}

void Fusion::State::deal_again(std::size_t image, std::span<const Sighting> sightings,
                               std::vector<Group>& groups) const {
    for (Group& group : groups)
        std::erase_if(group.members, [&](const Sighting* member) { return member->image == image; });
    std::erase_if(groups, [](const Group& group) { return group.members.empty() && group.person < 0; });
    const auto own = std::ranges::equal_range(sightings, image, {}, &Sighting::image);
    std::vector<Pairing> edges;
    for (int column = 0; column < std::ssize(groups); ++column) {
        const Group& group = groups[column];
        const Stance stance = stance_of(group);
        const double odds = (group.person >= 0 ? people_[group.person].odds : first_odds) +
                            odds_from(group, stance.mean) -
                            (is_in_view(images_[image].camera, stance.mean) ? missed_odds : 0);
        for (int row = 0; row < std::ssize(own); ++row) {
            const double gain = gain_of(stance, own[row].stance) + 2 - std::log1p(std::exp(-odds));
            if (gain > 0) edges.push_back({row, column, gain});
        }
    }
    const std::vector<int> columns = best_assignment(edges, std::ssize(own), std::ssize(groups));
    for (std::size_t row = 0; row < columns.size(); ++row)
        (columns[row] >= 0 ? groups[columns[row]] : groups.emplace_back()).members.push_back(&own[row]);
}

/// Moves each camera's noise so that half of its boxes are further from the others' verdict than it would expect.
void Fusion::State::learn_habits(std::span<const Group> groups) {
    constexpr double median_distance2 = 2.37, pace = 0.01, margin_pace = 0.001, widest_margin = 0.15;
    for (const Group& group : groups) {
        if (group.person < 0) continue;
        for (const Sighting* member : group.members) {
            Group others = group;
            std::erase(others.members, member);
            const std::size_t camera = images_[member->image].camera;
            auto& [noise, margin] = habits_[camera];
            const Stance verdict = stance_of(others);
            const bool is_far = verdict.distance2(member->stance) > median_distance2;
            // It takes two other views to place the feet with no help from the boxes' lower sides.
            if (others.members.size() >= 2) {
                const bool is_low = member->box.y1 > box_of_person(cameras_[camera], verdict.mean).y1;
                margin = std::clamp(margin + (is_low ? margin_pace : -margin_pace), -widest_margin, widest_margin);
            }
            noise = std::clamp(noise * (is_far ? 1 + pace : 1 - pace), least_noise, most_noise);
        }
    }
}

void Fusion::State::apply(std::span<const Group> groups) {
    std::vector<const Group*> groups_of(people_.size());
    for (const Group& group : groups) {
        if (group.person < 0 && people_.size() == max_tracks) continue;
        if (group.person < 0) groups_of.push_back(&group);
        if (group.person >= 0) groups_of[group.person] = &group;
        Person& person = group.person >= 0 ? people_[group.person] : people_.emplace_back(group.as_stranger(), now_);
        if (group.person >= 0 && !group.members.empty()) person.correct(group.joined());
        if (!group.members.empty()) person.seen = now_;
        person.boxes.clear();
        for (const Sighting* member : group.members) person.boxes.emplace_back(member->image, member->index);
        person.odds = std::clamp(person.odds + odds_from(group, person.stance().mean), least_odds, most_odds);
    }
    // Two in one place, whom no camera sees apart, are one. The older keeps its identity.
    for (std::size_t one = 0; one < people_.size(); ++one) {
        for (std::size_t other = one + 1; other < people_.size(); ++other) {
            const bool are_one = (people_[one].state - people_[other].state).head<2>().norm() < closest_m &&
                                 people_[one].seen == now_ && people_[other].seen == now_ &&
                                 !groups_of[one]->overlaps(*groups_of[other]);
            if (are_one) people_[other].seen = TimePoint::min();
        }
    }
    std::erase_if(people_, [&](const Person& person) {
        return person.seen < now_ - longest_unseen ||
               (person.id == 0 && person.odds < 2 * first_odds + missed_odds * 3);
    });
    for (Person& person : people_) {
        if (person.id == 0 && person.odds > 0) person.id = ++last_id_;
    }
}

void Fusion::State::update(std::span<const CameraBoxes> images, TimePoint exposure) {
    const double dt = std::clamp(to_seconds(exposure - std::exchange(now_, std::max(now_, exposure))), 0.0, 10.0);
    for (Person& person : people_) person.predict(dt);
    images_ = images;
    std::vector<Sighting> sightings;
    for (std::size_t image = 0; image < images.size(); ++image) {
        const std::size_t camera = images[image].camera;
        for (std::size_t index = 0; index < images[image].boxes.size(); ++index) {
            Box box = images[image].boxes[index];
            const Habits& habits = habits_.at(camera);
            if (std::abs(box.y1 - cameras_[camera].size.height) > 2) box.y1 -= habits.margin * box.height();
            if (const auto stance = stance_from(cameras_[camera], box, habits.noise))
                sightings.push_back({image, *stance, box, index});
        }
    }
    std::vector<Group> groups = group_sightings(sightings);
    for (int round = 0; round < 2; ++round) {
        std::erase_if(groups, [](const Group& group) { return group.members.empty(); });
        match(groups);
        for (std::size_t image = 0; image < images.size(); ++image) deal_again(image, sightings, groups);
    }
    learn_habits(groups);
    apply(groups);
    images_ = {};
}

std::vector<FusedPerson> Fusion::State::people() const {
    std::vector<FusedPerson> reported;
    for (const Person& person : people_) {
        const auto& state = person.state;
        if (person.id != 0 && person.odds > 0 && now_ - person.seen <= longest_coast)
            reported.push_back({person.id, {state[0], state[1]}, {state[3], state[4]}, state[2], person.boxes});
    }
    std::ranges::sort(reported, {}, &FusedPerson::id);
    return reported;
}

Fusion::Fusion(std::vector<PinholeModel> cameras) : state_(std::make_unique<State>(std::move(cameras))) {}

Fusion::~Fusion() = default;

void Fusion::update(std::span<const CameraBoxes> images, TimePoint exposure) {
    state_->update(images, exposure);
}

std::vector<FusedPerson> Fusion::people() const {
    return state_->people();
}

}  // namespace followspot
