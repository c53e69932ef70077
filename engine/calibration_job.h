#pragma once

#include <future>

#include "calibrate/result.h"
#include "calibrate/rig.h"
#include "core/mailbox.h"

namespace followspot {

class LiveShow;

/// One calibration procedure on a thread of its own. Main thread only; it must go before the show does.
class CalibrationJob {
public:
    struct Progress {
        double share = 0;
        std::string doing;
    };

    CalibrationJob(LiveShow& live, std::function<CalibrationResult(Rig&)> procedure, std::size_t camera = 0,
                   std::size_t output = 0);
    CalibrationJob(const CalibrationJob&) = delete;
    CalibrationJob& operator=(const CalibrationJob&) = delete;
    /// Cancels it, and waits.
    ~CalibrationJob() { cancel(); }

    void cancel() { cancelled_ = true; }
    Progress progress() const { return progress_.copy(); }

    /// Once, when it has ended. Any failure is a refusal.
    std::optional<CalibrationResult> take();

private:
    std::atomic<bool> cancelled_ = false;
    Guarded<Progress> progress_;
    std::future<CalibrationResult> result_;
};

}  // namespace followspot
