#include "render/shader/hang_guard.h"

#include <condition_variable>
#include <fstream>
#include <mutex>
#include <utility>

namespace followspot {
namespace {

/// A hang that is seen earns them all at once. A start that ends in the middle of a trial earns one, since that may be
/// a crash of the driver as well as a hand on the switch.
constexpr int strikes_to_set_aside = 3;

/// Time is counted in looks at the frame, so that a machine that was asleep is not taken for one that hung.
constexpr int patient_checks = 10;
/// A driver may end a hang by dropping the context, so one that lasted this long stays noted though it ended.
constexpr int unforgivable_checks = 6 * patient_checks;
/// Compiling may be slow, and while the output goes on there is no hurry.
constexpr int trial_checks = 20 * patient_checks;

}  // namespace

HangGuard::HangGuard(std::filesystem::path folder, Duration patience)
    : folder_(std::move(folder)), patience_(patience) {
    if (!folder_.empty()) watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

int HangGuard::strikes(std::uint64_t key) const {
    int count = 0;
    if (!folder_.empty()) std::ifstream(folder_ / std::to_string(key)) >> count;
    return count;
}

void HangGuard::set_strikes(std::uint64_t key, int count) const {
    if (folder_.empty()) return;
    std::error_code ignored;
    if (count == 0) {
        remove(folder_ / std::to_string(key), ignored);
    } else {
        create_directories(folder_, ignored);
        std::ofstream(folder_ / std::to_string(key)) << count << '\n';
    }
}

bool HangGuard::is_set_aside(std::uint64_t key) const {
    return strikes(key) >= strikes_to_set_aside;
}

void HangGuard::try_out(std::uint64_t key, const std::function<void()>& trial) {
    set_strikes(key, strikes(key) + 1);
    on_trial_ = key;
    const auto end = [&] {
        on_trial_ = 0;
        if (condemned_ != key) set_strikes(key, 0);
    };
    try {
        trial();
    } catch (...) {
        end();
        throw;
    }
    end();
}

void HangGuard::frame_begins() {
    drawn_count_ = 0;
    frame_ = ++frames_;
}

void HangGuard::frame_draws(std::uint64_t key) {
    if (drawn_count_ == drawn_.size()) return;
    drawn_[drawn_count_] = key;
    ++drawn_count_;
}

std::vector<std::uint64_t> HangGuard::suspects() const {
    if (const std::uint64_t key = on_trial_; key != 0) return {key};
    return {drawn_.begin(), drawn_.begin() + drawn_count_};
}

void HangGuard::watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    std::uint64_t last_frame = 0, last_trial = 0;
    int frame_checks = 0, checks_on_trial = 0;
    std::vector<std::uint64_t> accused;
    while (!stop.stop_requested()) {
        sleep.wait_for(lock, stop, patience_ / patient_checks, [] { return false; });
        const std::uint64_t frame = frame_, trial = on_trial_;
        frame_checks = std::exchange(last_frame, frame) == frame && frame != 0 ? frame_checks + 1 : 0;
        checks_on_trial = std::exchange(last_trial, trial) == trial && trial != 0 ? checks_on_trial + 1 : 0;
        if (accused.empty() && (frame_checks == patient_checks || checks_on_trial == trial_checks)) {
            accused = suspects();
            for (const std::uint64_t key : accused) set_strikes(key, strikes_to_set_aside);
        } else if (frame_checks == unforgivable_checks) {
            condemned_ = trial;
            accused.clear();
        } else if (frame_checks == 0 && checks_on_trial < trial_checks) {
            for (const std::uint64_t key : std::exchange(accused, {})) set_strikes(key, 0);
        }
    }
}

}  // namespace followspot
