#include "render/step_ledger.h"

namespace followspot {
namespace {

/// A try fails only if another thread has changed the same place within a moment.
constexpr int most_tries = 8;

}  // namespace

/// Of two outputs that took the same step, all choose the same one.
std::optional<StepLedger::Entry> StepLedger::find(std::uint64_t layer, std::int64_t earliest, std::int64_t wanted,
                                                  bool published) const {
    std::optional<Entry> best;
    for (std::size_t index = 0; index < places; ++index) {
        const Place& place = places_[index];
        const std::int64_t step = place.step;
        if (place.layer != layer || step < earliest || (published && place.holders == being_written)) continue;
        if (!best || (best->step > wanted ? step < best->step : step > best->step && step <= wanted))
            best = {index, step, place.author};
    }
    return best;
}

std::optional<StepLedger::Entry> StepLedger::last_begun(std::uint64_t layer, std::int64_t earliest) const {
    return find(layer, earliest, INT64_MAX, false);
}

std::optional<StepLedger::Entry> StepLedger::hold(std::uint64_t layer, std::int64_t earliest, std::int64_t wanted) {
    for (int attempt = 0; attempt < most_tries; ++attempt) {
        const std::optional<Entry> found = find(layer, earliest, wanted, true);
        if (!found) break;
        Place& place = places_[found->place];
        int holders = place.holders;
        if (holders == being_written || !place.holders.compare_exchange_strong(holders, holders + 1)) continue;
        if (place.layer == layer && place.step == found->step) return found;
        release(found->place);
    }
    return std::nullopt;
}

std::optional<std::size_t> StepLedger::claim(std::uint64_t layer, std::int64_t step, std::size_t author) {
    for (int attempt = 0; attempt < most_tries; ++attempt) {
        Place* oldest = nullptr;
        for (Place& place : places_) {
            if (place.holders == 0 && (oldest == nullptr || place.step < oldest->step)) oldest = &place;
        }
        if (oldest == nullptr) break;
        if (int none = 0; !oldest->holders.compare_exchange_strong(none, being_written)) continue;
        oldest->step = no_step;
        oldest->layer = layer;
        oldest->author = author;
        oldest->step = step;
        return oldest - places_.data();
    }
    return std::nullopt;
}

void StepLedger::abandon(std::size_t place) {
    places_[place].step = no_step;
    publish(place);
}

}  // namespace followspot
