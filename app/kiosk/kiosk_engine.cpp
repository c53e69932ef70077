#include <unistd.h>

#include <utility>

#include "app/kiosk/kiosk.h"
#include "app/kiosk/kiosk_show.h"
#include "app/kiosk/link.h"
#include "app/kiosk/overlay.h"
#include "app/run/show_run.h"
#include "show/devices.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

constexpr int link = STDIN_FILENO;
constexpr Duration heartbeat_interval = 100ms, overlay_interval = 500ms;
constexpr int false_starts_for_each_show = 3;

class KioskEngine {
public:
    KioskEngine(KioskShow& show, const EngineCommand& command, const RunOptions& options, const Notify& notify)
        : show_(show), notify_(notify), serial_(command.serial) {
        const auto inside_backdrop = [command](LiveOptions& how) {
            how.wait_for_devices = true;
            how.make_gl = [command](const Settings& settings) {
                return make_desktop_gl({.display = command.connector.data(),
                                        .prime_offload = settings.outputs[0].prime_offload,
                                        .wait_for_devices = true,
                                        .parent = command.window,
                                        .further_displays = further_displays(settings)});
            };
        };
        const auto start = [&](Show first) {
            command.switches.set_in(first.settings);
            run_.emplace(first, options, notify, inside_backdrop);
        };
        show.open(start, command.false_starts / false_starts_for_each_show);
    }

    void run() {
        LiveShow& live = run_->live();
        while (run_->step() && take_commands()) {
            const TimePoint now = Clock::now();
            const Show current = live.show();
            if (const std::optional<Show> edited = show_.poll(current, now)) {
                show_.runs(now, false, false);  // Whoever sees the edit on stage can rely on its copy.
                live.execute(EditShow{current, *edited});
            }
            show_.runs(now, live.control()->pending.empty(), std::exchange(has_drawn_, false));
            if (now >= next_heartbeat_) send_heartbeat(now);
            update_overlay(now);
            std::this_thread::sleep_for(10ms);
        }
        send_heartbeat(Clock::now());
        run_->finish();
    }

private:
    /// False when it is time to stop.
    bool take_commands() {
        while (const std::optional<EngineCommand> command = receive_packet<EngineCommand>(link)) {
            const Show current = run_->live().show();
            EditShow edit{current, current};
            command->switches.set_in(edit.after.settings);
            run_->live().execute(std::move(edit));
            serial_ = command->serial;
        }
        return !has_hung_up(link);
    }

    void send_heartbeat(TimePoint now) {
        next_heartbeat_ = now + heartbeat_interval;
        Engine& engine = run_->live().engine();
        const Settings settings = run_->live().show().settings;
        const bool finished = engine.telemetry().finished();
        const RunStatistics past = engine.telemetry().take_period();
        const EngineStatus status = engine.status();
        const double output_ms = past.frames.mean_ms * static_cast<double>(past.frames.count);
        send_packet(link, Heartbeat{serial_, KioskLiveState::of(settings), past.frames.count, past.missed, output_ms,
                                    past.frames.max_ms, status.longest_silence(), from_seconds(settings.watchdog_s),
                                    status.gpu_failed(), finished});
        if (past.frames.count == 0 && !finished) return;
        fps_now_ = fps(past.frames.mean_ms);
        has_drawn_ = true;
    }

    void update_overlay(TimePoint now) {
        LiveShow& live = run_->live();
        const bool wanted = live.control()->document->settings.kiosk_overlay;
        if (std::exchange(overlaid_, wanted) == wanted && (!wanted || now < next_overlay_)) return;
        next_overlay_ = now + overlay_interval;
        try {
            if (wanted && !face_) face_.emplace("monospace");
            live.set_overlay(
                wanted ? draw_overlay(*face_, live.engine().status(), fps_now_, live.control()->output_sizes[0])
                       : Frame());
        } catch (const Error& error) {
            notify_(Severity::warning, text(error.what(), "; the statistics cannot be shown"));
            next_overlay_ = TimePoint::max();
        }
    }

    KioskShow& show_;
    Notify notify_;
    std::uint32_t serial_;
    std::optional<ShowRun> run_;
    std::optional<Typeface> face_;
    bool overlaid_ = false;
    bool has_drawn_ = false;  ///< Since the show was last told.
    double fps_now_ = 0;
    TimePoint next_heartbeat_, next_overlay_;
};

}  // namespace

void run_kiosk_engine(const std::filesystem::path& file, const Overrides& overrides, RunOptions options,
                      const Notify& notify) {
    const std::optional<EngineCommand> command = receive_packet<EngineCommand>(link);
    if (!command) fail(engine_variable, " is used internally by the kiosk; unset it");
    options.seconds = command->seconds;
    try {
        KioskShow show(file, overrides, {file, state_folder() / "last-good", engine_memory, notify}, notify);
        KioskEngine(show, *command, options, notify).run();
    } catch (const std::exception& error) {
        Heartbeat last;
        put_text(last.failure, error.what());
        send_packet(link, last);
    }
}

}  // namespace followspot
