#pragma once

#include "core/time.h"

namespace followspot {

/// Takes the jitter out of one camera's time stamps. A sensor exposes at even steps, so whatever is uneven in its
/// stamps was added on the way. Stamps that keep no beat are left as they are.
class StampSmoother {
public:
    /// Stamps come in order, and frames may be missing.
    TimePoint smooth(TimePoint stamp);

private:
    TimePoint last_;
    Duration period_{};
    int count_ = 0;  ///< Of the stamps that have kept this beat.
};

}  // namespace followspot
