#pragma once

#include "core/error.h"
#include "detect/backends.h"
#include "media/source.h"

namespace followspot {

inline constexpr std::string_view tuio_prefix = "tuio:";

/// Another machine's tracks in the place of a camera and a model, so that they pass through our tracker and looks.
/// Copies are the same input. Any thread.
class TuioInput {
public:
    TuioInput();

    /// Blank frames, stamped as the objects arrive. `source` is tuio:PORT, and `address` one of this machine's.
    /// Holds the port for as long as it lives, and does not wait for a sender. Throws, naming the source.
    std::unique_ptr<Source> open(const std::string& source, const std::string& address, Notify notify) const;

    /// They find in each of those frames what had arrived with it, and nothing in any other.
    Detectors detectors() const;

    /// True once after a sender has named a class. New `detectors` then have that name in place of a number.
    bool take_renaming() const;

    struct Shared;

private:
    std::shared_ptr<Shared> shared_;
};

}  // namespace followspot
