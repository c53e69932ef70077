#include "engine/calibration_job.h"

#include "engine/live_show.h"

namespace followspot {

CalibrationJob::CalibrationJob(LiveShow& live, std::function<CalibrationResult(Rig&)> procedure, std::size_t camera,
                               std::size_t output) {
    const auto report = [this](double share, const std::string& doing) {
        if (cancelled_) fail("It was cancelled.");
        progress_.with([&](Progress& shown) { shown = {share, doing}; });
    };
    std::unique_ptr<Rig> made = live.make_rig(report, camera, output);
    result_ = std::async(std::launch::async, [procedure = std::move(procedure), made = std::move(made)]() mutable {
        const std::unique_ptr<Rig> rig = std::move(made);
        try {
            return procedure(*rig);
        } catch (const std::exception& error) {
            return CalibrationResult{.summary = error.what()};
        }
    });
}

std::optional<CalibrationResult> CalibrationJob::take() {
    if (!result_.valid() || result_.wait_for(0s) != std::future_status::ready) return std::nullopt;
    return result_.get();
}

}  // namespace followspot
