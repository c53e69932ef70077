#pragma once

#include <bitset>
#include <map>

#include "track/signature.h"
#include "world/world_state.h"

namespace followspot {

/// Keeps each performer's name on the right track, once the operator has said who is who.
///
/// A track that has stayed clear of the others keeps its name whatever it looks like, and teaches that performer's
/// appearance. After a crossing, a gap or an entrance, appearance and motion are weighed over the whole cast, and a
/// name is given only if every other answer is far less likely. Reads no clock. Performers are places in the cast.
class Casting {
public:
    /// Who is who follows each name to its new place, and through a change of name.
    void set_cast(std::vector<Performer> cast);

    /// As the commands in show/command.h. False, with no change, if the last world had no such track.
    bool assign(std::size_t performer, std::uint32_t id);
    void release(std::size_t performer);
    void swap(std::size_t first, std::size_t second);
    void release_all();

    /// Fills in the world's cast, its whereabouts, and each track's performer.
    void apply(WorldState& world);

private:
    /// What is known of one performer.
    struct Role {
        std::string class_name;
        double breadth = 0;  ///< Their box's usual width over its height.
        Signature own;
        Signature look_alike;  ///< Of all who were seen beside them and have no name, the one most like them.
    };

    /// What is known of one track.
    struct Person {
        int performer = -1;                  ///< Who it was when that was last clear.
        std::bitset<max_performers> others;  ///< Those who were then seen elsewhere.
        double mix_up = 0;                   ///< The probability that the track has since passed to somebody else.
        Signature recent;
        double breadth = 0;
        TimePoint seen, may_hold_two_until;
        Duration step{};     ///< How much view the last world added.
        Duration watched{};  ///< Since it appeared, or came out of hiding.
        Duration alone{};    ///< Since it last touched another; negative while one may be behind it unseen.
        Duration sure{};     ///< Since its name was last in doubt.
        std::string class_name;
        bool present = false;  ///< In the last world.
        bool missed = false;
        bool hidden = false;  ///< Missed, where another is.

        double likeness(const Signature& signature) const;
        double continuity(int with, const Role& role) const;
    };

    void watch(const Track& track, const WorldState& world);
    void decide(WorldState& world);
    void learn(const WorldState& world);
    void learn_stranger(Person& person, const std::bitset<max_performers>& elsewhere);
    void renumber(std::span<const int> places);

    std::shared_ptr<const std::vector<Performer>> cast_ = std::make_shared<const std::vector<Performer>>();
    std::vector<std::optional<Role>> roles_;  ///< Nothing for a performer who is not assigned.
    std::map<std::uint32_t, Person> people_;
    TimePoint exposure_;
    Duration elapsed_{};
};

}  // namespace followspot
