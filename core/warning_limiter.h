#pragma once

#include <utility>

#include "core/error.h"
#include "core/time.h"

namespace followspot {

/// Warns of bad input from the network without letting it fill the log: a few at once, and then one now and then.
/// One thread at a time.
class WarningLimiter {
public:
    explicit WarningLimiter(Notify notify) : notify_(std::move(notify)) {}

    /// `describe` is called only for a warning that is given.
    template <typename Describe>
    void add(TimePoint now, Describe describe) {
        constexpr int burst = 5;
        constexpr Duration interval = 10s;
        if (paid_until_ > now + (burst - 1) * interval) {
            ++unsaid_;
            return;
        }
        paid_until_ = std::max(paid_until_, now) + interval;
        const std::uint64_t others = std::exchange(unsaid_, 0);
        notify_(Severity::warning, text(describe(), others > 0 ? text(" (and ", others, " more since the last)") : ""));
    }

private:
    Notify notify_;
    TimePoint paid_until_;
    std::uint64_t unsaid_ = 0;
};

}  // namespace followspot
