#include "render/shader/hang_guard.h"

#include <condition_variable>
#include <fstream>
#include <mutex>
#include <utility>

namespace followspot {
namespace {

/// A detected hang counts as all of them. An exit during a trial counts as one, because a driver crash cannot be told
/// from a power cut.
constexpr int strikes_to_quarantine = 3;

/// Time is counted in watchdog checks, so that a suspended machine is not mistaken for a hung one.
constexpr int checks_per_timeout = 10;
/// A driver may end a hang by dropping the context, so a hang this long stays on record even if it ends.
constexpr int permanent_hang_checks = 6 * checks_per_timeout;
/// Compiling may be slow, so a trial gets longer while frames are still being drawn.
constexpr int trial_timeout_checks = 20 * checks_per_timeout;

}  // namespace

HangGuard::HangGuard(std::filesystem::path folder, Duration timeout) : folder_(std::move(folder)), timeout_(timeout) {
    if (!folder_.empty()) watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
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

bool HangGuard::is_quarantined(std::uint64_t key) const {
    return strikes(key) >= strikes_to_quarantine;
}

void HangGuard::run_trial(std::uint64_t key, const std::function<void()>& trial) {
    set_strikes(key, strikes(key) + 1);
    trial_key_ = key;
    const auto end = [&] {
        trial_key_ = 0;
        if (hung_trial_ != key) set_strikes(key, 0);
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
    if (const std::uint64_t key = trial_key_; key != 0) return {key};
    return {drawn_.begin(), drawn_.begin() + drawn_count_};
}

void HangGuard::watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    std::uint64_t last_frame = 0, last_trial = 0;
    int frame_checks = 0, trial_checks = 0;
    std::vector<std::uint64_t> blamed;
    while (!stop.stop_requested()) {
        sleep.wait_for(lock, stop, timeout_ / checks_per_timeout, [] { return false; });
        const std::uint64_t frame = frame_, trial = trial_key_;
        frame_checks = std::exchange(last_frame, frame) == frame && frame != 0 ? frame_checks + 1 : 0;
        trial_checks = std::exchange(last_trial, trial) == trial && trial != 0 ? trial_checks + 1 : 0;
        if (blamed.empty() && (frame_checks == checks_per_timeout || trial_checks == trial_timeout_checks)) {
            blamed = suspects();
            for (const std::uint64_t key : blamed) set_strikes(key, strikes_to_quarantine);
        } else if (frame_checks == permanent_hang_checks) {
            hung_trial_ = trial;
            blamed.clear();
        } else if (frame_checks == 0 && trial_checks < trial_timeout_checks) {
            for (const std::uint64_t key : std::exchange(blamed, {})) set_strikes(key, 0);
        }
    }
}

}  // namespace followspot
