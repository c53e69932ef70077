#include "calibrate/result.h"

namespace followspot {

CalibrationResult judged(const std::function<void(CalibrationResult&)>& work) {
    CalibrationResult verdict;
    try {
        work(verdict);
        verdict.accepted = true;
    } catch (const Refusal& refusal) {
        verdict.calibration.reset();
        verdict.summary = refusal.what();
    }
    return verdict;
}

std::string percent(double share) {
    return text(std::lround(100 * share), "%");
}

}  // namespace followspot
