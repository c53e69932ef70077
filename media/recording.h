#pragma once

#include <filesystem>

#include "core/error.h"
#include "media/source.h"

namespace followspot {

inline constexpr int default_recording_cap_mb = 4000;

/// Writes what sources deliver into one file, on a thread of its own. Capture never waits for it: a frame that finds
/// its queue full is left out. At the cap or on a full disk the file ends with a warning, and the show goes on.
class Recording {
public:
    /// Throws, naming the file, if it exists or cannot be made.
    Recording(const std::filesystem::path& file, std::uintmax_t cap_bytes, Notify notify);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    /// Waits for the queued frames to be written. Sources that outlive it work on, unrecorded.
    ~Recording();

    /// Any thread. The same source, with its frames recorded. Sources may follow one another.
    std::unique_ptr<Source> wrap(std::unique_ptr<Source> source) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
