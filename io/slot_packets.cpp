#include "io/slot_packets.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "io/names.h"
#include "io/osc.h"
#include "io/psn.h"

namespace followspot {
namespace {

constexpr Duration names_interval = 1s;

using Names = std::map<int, std::string>;

/// Names go out when they change, and now and then for a receiver that has just started.
class NameTimer {
public:
    bool is_due(std::span<const SlotState> states, TimePoint now) {
        Names names;
        for (const SlotState& state : states) names[state.slot] = state.name;
        if (names == sent_ && now < due_) return false;
        sent_ = std::move(names);
        due_ = now + names_interval;
        return true;
    }

private:
    Names sent_;
    TimePoint due_;
};

class PsnEncoder {
public:
    explicit PsnEncoder(bool z_upstage) : depth_sign_(z_upstage ? -1 : 1) {}

    std::vector<std::string> operator()(std::span<const SlotState> states, TimePoint now) {
        start_ = start_.value_or(now);
        const auto time_us = static_cast<std::uint64_t>((now - *start_) / 1us);
        std::vector<PsnTracker> trackers;
        std::map<int, Vec3> positions;
        for (const SlotState& state : states) {
            PsnTracker& tracker = trackers.emplace_back(PsnTracker{static_cast<std::uint16_t>(state.slot), state.name});
            tracker.validity = state.place ? 1 : 0;
            // A desk that pays no heed to validity then leaves its light where the performer was last.
            if (positions_.contains(state.slot)) tracker.position = positions_[state.slot];
            if (state.place) {
                tracker.position = in_axes(state.place->position);
                tracker.speed = in_axes(state.place->velocity);
                tracker.orientation = in_axes(state.place->rotation) * depth_sign_;
            }
            if (tracker.position) positions[state.slot] = *tracker.position;
        }
        positions_ = std::move(positions);
        std::vector<std::string> packets;
        if (names_.is_due(states, now)) packets = psn_info_packets({time_us, info_frame_++}, trackers);
        std::ranges::move(psn_data_packets({time_us, data_frame_++}, trackers), std::back_inserter(packets));
        return packets;
    }

private:
    Vec3 in_axes(Vec3 stage) const { return to_psn({stage.x, stage.y * depth_sign_, stage.z}); }

    double depth_sign_;
    std::optional<TimePoint> start_;
    std::uint8_t data_frame_ = 0, info_frame_ = 0;
    std::map<int, Vec3> positions_;
    NameTimer names_;
};

class StageEncoder {
public:
    explicit StageEncoder(bool with_joints) : with_joints_(with_joints) {}

    std::vector<std::string> operator()(std::span<const SlotState> states, TimePoint now) {
        const bool with_names = names_.is_due(states, now);
        std::map<int, Occupant> present;
        for (const SlotState& state : states) {
            const auto id = static_cast<std::int32_t>(state.id & std::numeric_limits<std::int32_t>::max());
            if (state.place) present[state.slot] = {id, short_name(state.name)};
        }
        std::vector<OscMessage> messages{{"/followspot/slots", {static_cast<std::int32_t>(present.size())}}};
        const auto add_changes = [&](const char* address, const auto& those, const auto& others) {
            for (const auto& [slot, one] : those) {
                if (!others.contains(slot) || others.at(slot).id != one.id)
                    messages.push_back({address, {slot, one.name, one.id}});
            }
        };
        add_changes("/followspot/leave", present_, present);
        add_changes("/followspot/enter", present, present_);
        present_ = std::move(present);
        for (const SlotState& state : states) {
            const std::string start = text("/followspot/slot/", state.slot, "/");
            if (with_names) messages.push_back({start + "name", {short_name(state.name)}});
            messages.push_back({start + "present", {state.place ? 1 : 0}});
            if (state.place) add_place(start, *state.place, messages);
        }
        return osc_bundles({}, messages, {});
    }

private:
    struct Occupant {
        std::int32_t id = 0;
        std::string name;
    };

    void add_place(const std::string& start, const StagePlace& place, std::vector<OscMessage>& messages) const {
        messages.push_back({start + "position", {place.position.x, place.position.y, place.position.z}});
        messages.push_back({start + "speed", {place.velocity.x, place.velocity.y, place.velocity.z}});
        for (std::size_t index = 0; with_joints_ && index < place.joints.size(); ++index) {
            const auto& [at, confidence] = place.joints[index];
            messages.push_back({text(start, "joint/", index), {at.x, at.y, at.z, confidence}});
        }
    }

    bool with_joints_;
    std::map<int, Occupant> present_;
    NameTimer names_;
};

}  // namespace

SlotEncoder psn_encoder(const SinkAddress& address) {
    return PsnEncoder(address.z_upstage);
}

SlotEncoder stage_encoder(const SinkAddress& address) {
    return StageEncoder(address.with_joints);
}

SlotEncoder adm_encoder(const SinkAddress& address) {
    // One message to a packet, since not every sound processor takes bundles.
    return [reach_m = address.reach_m](std::span<const SlotState> states, TimePoint /*now*/) {
        const auto share = [&](double metres) { return std::clamp(metres / reach_m, -1.0, 1.0); };
        std::vector<std::string> packets;
        for (const SlotState& state : states) {
            if (!state.place) continue;
            const Vec3 at = state.place->position;
            packets.push_back(
                osc_bytes({text("/adm/obj/", state.slot, "/xyz"), {share(at.x), share(at.y), share(at.z)}}));
        }
        return packets;
    };
}

}  // namespace followspot
