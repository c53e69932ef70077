#include "app/cli/show_run.h"

#include <atomic>
#include <csignal>
#include <fstream>

#include "app/cli/json.h"
#include "core/text.h"
#include "detect/cpu/cpu_detector.h"
#include "gpu/driver_environment.h"
#include "media/still.h"

namespace followspot {
namespace {

std::atomic<bool> interrupted = false;

/// The first signal ends the show in good order, with its report; a second one kills it.
void catch_interrupts() {
    for (const int number : {SIGINT, SIGTERM}) {
        std::signal(number, [](int caught) {
            interrupted = true;
            std::signal(caught, SIG_DFL);
        });
    }
}

/// A result that cannot be written should not come to light only after the show.
void check_writable(const std::filesystem::path& file) {
    if (file.empty()) return;
    std::error_code ignored;
    const bool existed = exists(file, ignored);
    if (!std::ofstream(file, std::ios::app)) fail(file.string(), ": ", std::generic_category().message(errno));
    if (!existed) remove(file, ignored);
}

}  // namespace

ShowRun::ShowRun(const Show& show, RunOptions options, Notify notify, const std::function<void(LiveOptions&)>& adjust)
    : options_(std::move(options)), notify_(std::move(notify)) {
    check_writable(options_.report);
    check_writable(options_.snapshot);
    leave_a_core_for_drawing();
    LiveOptions how{.recording = {.frames_csv = options_.frames_csv,
                                  .trace = options_.trace,
                                  .length = from_seconds(options_.seconds),
                                  .asked_rate_hz = show.settings.rate_hz}};
    how.make_gl = [headless = options_.headless](const Settings& settings) {
        return headless ? make_headless_gl() : make_desktop_gl({settings.display, settings.prime_offload});
    };
    if (adjust) adjust(how);
    live_.emplace(show, std::move(how), notify_);
    catch_interrupts();
    if (!options_.headless && is_wayland_session())
        notify_(Severity::warning,
                "this is a Wayland session, so the show runs through XWayland; exact frame timing needs Xorg");
}

ShowRun::~ShowRun() = default;

bool ShowRun::step() {
    return live_->poll() && !interrupted;
}

void ShowRun::finish() {
    Engine& engine = live_->engine();
    const Frame picture = engine.stop();
    const EngineStatus status = engine.status();
    const RunStatistics& run = status.run;
    notify_(Severity::info, text(run.frames.count, " frames on ", run.vsync ? "vsync" : "the software clock", ", ",
                                 run.missed, " missed, minimum ", fixed(fps(run.frames.max_ms), 1), " FPS; ",
                                 fixed(run.inferences_per_second(), 1), " inferences a second"));
    if (!options_.report.empty()) write_file(options_.report, json_text(report_json(status, live_->gl()), 2) + "\n");
    if (!options_.snapshot.empty()) write_png(options_.snapshot, picture);
}

}  // namespace followspot
