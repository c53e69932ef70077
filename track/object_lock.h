#pragma once

#include "world/track.h"

namespace followspot {

/// Keeps the light on one object. When that is lost, the lock passes to the likeliest new one of its class; those that
/// were there beside it are known to be others. Reads no clock.
class ObjectLock {
public:
    /// Zero lights all.
    explicit ObjectLock(std::uint32_t id = 0) : id_(id) {}

    std::uint32_t id() const { return id_; }

    /// As in `Tracker`. It lets go if its object's class is no more.
    void renumber_classes(std::span<const int> numbers);

    /// Removes all other tracks. A lock on an identity that is not among the first tracks that it is given lets go.
    void apply(std::vector<Track>& tracks);

private:
    std::uint32_t id_;
    std::uint32_t newest_other_ = 0;  ///< When it was last seen.
    int class_id_ = -1;
    Box last_{};
    bool last_was_prop_ = false;
};

}  // namespace followspot
