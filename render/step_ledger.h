#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "show/effect.h"

namespace followspot {

/// Says which step of which simulated layer is in each of a fixed number of places, and who is using it. A place is
/// written once by one output and then read by any, until it is the oldest and is claimed again. Any thread; nothing
/// waits or allocates, and an output that stalls only keeps the places that it has.
class StepLedger {
public:
    /// For each layer of a cross-fade: a step that is drawn, the next, one being written, and one for a slow output.
    static constexpr std::size_t places = 8 * max_simulated_layers;

    /// Steps are counted from the clock's epoch, so that every output counts alike.
    struct Entry {
        std::size_t place = 0;
        std::int64_t step = 0;
        std::size_t author = 0;
    };

    /// A layer's last step that anyone has begun, if that is not before `earliest`.
    std::optional<Entry> last_begun(std::uint64_t layer, std::int64_t earliest) const;

    /// Of a layer's published steps from `earliest` on: the last up to `wanted`, or else the first after it. It stays
    /// as it is until it is released.
    std::optional<Entry> hold(std::uint64_t layer, std::int64_t earliest, std::int64_t wanted);
    void release(std::size_t place) { --places_[place].holders; }

    /// A place that is the caller's alone, until it is published or abandoned. Nothing while all are in use.
    std::optional<std::size_t> claim(std::uint64_t layer, std::int64_t step, std::size_t author);
    void publish(std::size_t place) { places_[place].holders = 0; }
    void abandon(std::size_t place);

private:
    static constexpr int being_written = -1;
    static constexpr std::int64_t no_step = INT64_MIN;

    struct Place {
        std::atomic<int> holders = 0;
        std::atomic<std::uint64_t> layer = 0;
        std::atomic<std::int64_t> step = no_step;
        std::atomic<std::size_t> author = 0;
    };

    std::optional<Entry> find(std::uint64_t layer, std::int64_t earliest, std::int64_t wanted, bool published) const;

    std::array<Place, places> places_;
};

}  // namespace followspot
