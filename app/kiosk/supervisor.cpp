#include <glib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "app/kiosk/engine_process.h"
#include "app/kiosk/kiosk.h"
#include "app/kiosk/kiosk_show.h"
#include "app/kiosk/projector.h"
#include "app/kiosk/watchdog.h"
#include "app/run/log.h"
#include "core/descriptor.h"
#include "core/gap.h"
#include "gpu/backdrop.h"
#include "show/devices.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

constexpr Duration time_to_finish = 4s, feeding_interval = 500ms, xrandr_interval = 10s, time_to_switch = 2s;

/// The log is written by a thread of its own.
constexpr Duration time_to_log = 3s;

/// A run with a length must come to an end.
constexpr int false_starts_in_a_timed_run = 9;

std::atomic<bool> interrupted = false;

std::string how_it_ended(int status) {
    return WIFSIGNALED(status)
               ? text("the engine was ended by signal ", WTERMSIG(status), " (", g_strsignal(WTERMSIG(status)), ")")
               : text("the engine ended with status ", WEXITSTATUS(status));
}

/// Hours of the wall clock, so that the log's lines fall on the hour.
auto this_hour() {
    return std::chrono::floor<std::chrono::hours>(std::chrono::system_clock::now());
}

class Supervisor {
public:
    Supervisor(KioskShow& file, double seconds, Notify notify)
        : file_(file), seconds_(seconds), notify_(std::move(notify)) {
        file.open([this](const Show& show) { show_ = show; });
        const auto lost = [this] {
            notify_(Severity::warning, "the X server has stopped, so the kiosk is exiting; see /var/log/Xorg.*.log");
            notify_(Severity::info, "this hour: " + tally_.take());
            std::this_thread::sleep_for(time_to_log);
        };
        command_ = {
            .serial = 1, .switches = KioskLiveState::of(show_.settings), .window = backdrop_.emplace(lost).window()};
    }

    void run() {
        sd_notify(0, "READY=1");
        while (take_keys() && !interrupted && !done_) {
            const TimePoint now = Clock::now();
            if (const std::optional<Show> edited = file_.poll(show_, now)) show_ = *edited;
            follow_projector(now);
            if (engine_) watch_engine(now);
            if (!engine_ && !done_ && projector_ && now >= start_at_) start_engine();
            if (std::exchange(hour_, this_hour()) != hour_) notify_(Severity::info, "the last hour: " + tally_.take());
            std::this_thread::sleep_for(10ms);
        }
        sd_notify(0, "STOPPING=1");
        if (engine_) stop_engine();
        if (has_drawn_ || failure_.empty()) notify_(Severity::info, "this hour: " + tally_.take());
        if (!failure_.empty()) fail(failure_);
    }

private:
    /// False for the exit key.
    bool take_keys() {
        for (const std::string& key : backdrop_->take_keys()) {
            if (key == "Escape" || key == "q") return false;
            if (key != "b" && key != "s") continue;
            bool& state = key == "b" ? command_.switches.blackout : command_.switches.overlay;
            state = !state;
            notify_(Severity::info, text(key == "b" ? "blackout " : "statistics ", state ? "on" : "off"));
            ++command_.serial;
            if (engine_) engine_->order(command_);
        }
        return true;
    }

    void follow_projector(TimePoint now) {
        const std::vector<DisplayInfo> displays = backdrop_->displays();
        const std::optional<DisplayInfo> chosen = choice_.choose(displays, show_.settings.outputs[0].display);
        projector_ = chosen && chosen->on ? chosen : std::nullopt;
        backdrop_->follow(projector_, now);
        std::vector<std::optional<DisplayInfo>> all =
            further_projectors(displays, chosen ? &*chosen : nullptr, further_displays(show_.settings));
        all.insert(all.begin(), chosen);
        spare_displays_ = 0;
        for (std::size_t output = 0; output < all.size(); ++output) {
            const std::optional<DisplayInfo>& display = all[output];
            switch_on(output, display, displays, now);
            if (output > 0 && display && display->on && show_.settings.outputs[output].display.empty())
                ++spare_displays_;
        }
        if (!projector_) {
            watchdog_.excuse(now);
            feed_systemd(now);  // No restart would bring it back.
        } else if (engine_ && (projector_->connector != command_.connector.data() || projector_->size != engine_size_ ||
                               spare_displays_ > engine_spare_displays_)) {
            notify_(Severity::info, "restarting the engine for this display");
            stop_engine();
        }
    }

    /// One display at a time, since each is placed beside those that are on.
    void switch_on(std::size_t output, const std::optional<DisplayInfo>& display, std::span<const DisplayInfo> displays,
                   TimePoint now) {
        if (output != last_switched_ && now < others_may_switch_) return;
        const bool is_new = std::exchange(last_seen_[output], display) != display;
        if (!display || !(is_new || (!display->on && now >= next_xrandr_[output]))) return;
        next_xrandr_[output] = now + xrandr_interval;
        std::vector<std::string> words =
            switch_on_command(*display, displays, show_.settings.outputs[output].rate_hz, !has_window_manager());
        if (words.empty()) return;
        last_switched_ = output;
        others_may_switch_ = now + time_to_switch;
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        if (g_spawn_async(nullptr, arguments.data(), nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr,
                          nullptr) == FALSE)
            notify_(Severity::warning, "xrandr is needed to set the projector's mode; install x11-xserver-utils");
    }

    void start_engine() {
        put_text(command_.connector, projector_->connector);
        engine_size_ = projector_->size;
        engine_spare_displays_ = spare_displays_;
        command_.seconds = seconds_ > 0 ? std::max(seconds_ - output_s_, 1e-3) : 0;
        command_.false_starts = watchdog_.false_starts();
        answered_ = false;
        failure_.clear();
        watchdog_.started(Clock::now());
        try {
            engine_.emplace(command_, memory_.get(), notify_);
        } catch (const Error& error) {
            restart(error.what());
        }
    }

    void take_heartbeats(TimePoint now) {
        while (const std::optional<Heartbeat> heartbeat = engine_->next_heartbeat()) {
            failure_ = heartbeat->failure.data();
            if (!failure_.empty()) continue;
            answered_ = true;
            watchdog_.feel(*heartbeat, now);
            tally_.add(*heartbeat);
            output_s_ += heartbeat->output_ms / 1000;
            done_ = done_ || heartbeat->finished;
            if (heartbeat->serial == command_.serial) command_.switches = heartbeat->switches;
            if (heartbeat->frames == 0) continue;
            has_drawn_ = true;
            feed_systemd(now);
        }
    }

    void watch_engine(TimePoint now) {
        const std::optional<int> status = engine_->poll();
        take_heartbeats(now);
        if (done_) return;
        if (status && !has_drawn_ && !failure_.empty()) {
            done_ = true;  // The show itself is wrong, and whoever has just started it should hear that.
        } else if (status) {
            restart(failure_.empty() ? how_it_ended(*status) : std::exchange(failure_, {}));
        } else if (const std::string complaint = watchdog_.complaint(now); !complaint.empty()) {
            restart(complaint);
        }
    }

    void restart(const std::string& cause) {
        engine_.reset();
        start_at_ = watchdog_.failed(Clock::now());
        if (seconds_ > 0 && watchdog_.false_starts() >= false_starts_in_a_timed_run) fail(cause);
        notify_(Severity::warning, cause + "; restarting it");
        tally_.count_restart();
    }

    void stop_engine() {
        // One that has had its length may be writing large files. One that is still loading has nothing to save.
        const std::optional<int> status = engine_->stop(done_ ? 5 * time_to_finish : answered_ ? time_to_finish : 0s);
        take_heartbeats(Clock::now());
        engine_.reset();
        const std::string ending = status ? how_it_ended(*status) : "the engine did not stop, and was killed";
        if (!answered_ || status == 0) return;
        if (done_) fail(ending);
        notify_(Severity::warning, ending);
    }

    void feed_systemd(TimePoint now) {
        if (now < next_feeding_) return;
        next_feeding_ = now + feeding_interval;
        sd_notify(0, "WATCHDOG=1");
    }

    KioskShow& file_;
    double seconds_, output_s_ = 0;
    Notify notify_;
    Show show_;  ///< Of which it uses the displays and their rates.

    std::optional<Backdrop> backdrop_;
    ProjectorChoice choice_{notify_};
    std::optional<DisplayInfo> projector_;  ///< The first output's, while it is on.
    std::array<std::optional<DisplayInfo>, max_outputs> last_seen_;
    std::array<TimePoint, max_outputs> next_xrandr_;
    std::size_t last_switched_ = 0;
    /// Those that further outputs have without naming them. An engine deals them out only as it starts.
    int spare_displays_ = 0, engine_spare_displays_ = 0;

    Descriptor memory_{memfd_create("last good show", MFD_CLOEXEC)};
    std::optional<EngineProcess> engine_;
    EngineCommand command_;
    Size engine_size_;
    Watchdog watchdog_;
    bool answered_ = false;   ///< This engine has.
    bool has_drawn_ = false;  ///< Any engine has.
    bool done_ = false;
    std::string failure_;

    HourTally tally_;
    decltype(this_hour()) hour_ = this_hour();
    TimePoint start_at_, next_feeding_, others_may_switch_;
};

Notify open_log_file(const Notify& notify) {
    try {
        return make_rotating_log(state_folder() / "kiosk.log");
    } catch (const std::exception& error) {
        notify(Severity::warning, text(error.what(), "; no log file will be written"));
        return [](Severity, const std::string&) {};
    }
}

}  // namespace

void run_kiosk(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
               const Notify& notify) {
    // The terminal, or whatever else read our messages, may go away.
    for (const int number : {SIGHUP, SIGPIPE}) std::signal(number, SIG_IGN);
    if (std::getenv(engine_variable) != nullptr) {
        run_kiosk_engine(file, overrides, options, notify);
        return;
    }
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);  // A core dump would hold camera images.
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = true; });
    // The engine reads the same file, and says what is wrong with it.
    const Notify silent = [](Severity, const std::string&) {};
    KioskShow show(file, overrides, {file, state_folder() / "last-good", -1, silent}, silent);
    const Notify to_file = open_log_file(notify);
    const Notify to_both = [&](Severity severity, const std::string& message) {
        notify(severity, message);
        to_file(severity, message);
    };
    try {
        Supervisor(show, options.seconds, to_both).run();
    } catch (const std::exception& error) {
        to_file(Severity::warning, text(error.what(), "; the kiosk is exiting"));
        throw;
    }
}

}  // namespace followspot
