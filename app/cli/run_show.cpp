#include <atomic>
#include <csignal>
#include <fstream>

#include "app/cli/commands.h"
#include "app/cli/json.h"
#include "app/engine/setup.h"
#include "app/ui/console.h"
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

void run_show(const Settings& settings, const RunOptions& options, const Notify& notify) {
    check_writable(options.report);
    check_writable(options.snapshot);
    leave_a_core_for_drawing();
    const std::unique_ptr<GlSystem> gl =
        options.headless ? make_headless_gl() : make_desktop_gl({settings.display, settings.prime_offload});
    if (!options.headless && is_wayland_session())
        notify(Severity::warning,
               "this is a Wayland session, so the show runs through XWayland; exact frame timing needs Xorg");

    // The console shows the newest warning, whichever thread it comes from.
    Guarded<std::string> last_warning;
    const Notify tell = [&](Severity severity, const std::string& message) {
        last_warning.with([&](std::string& shown) { shown = severity == Severity::warning ? message : ""; });
        notify(severity, message);
    };
    EngineSetup setup = show_setup(settings, *gl, tell, !options.headless);
    setup.recording.frames_csv = options.frames_csv;
    setup.recording.trace = options.trace;
    setup.recording.length = from_seconds(options.seconds);
    catch_interrupts();
    Engine engine(*gl, std::move(setup), tell);

    const auto keep_running = [&] { return engine.poll() && !interrupted; };
    if (options.headless) {
        while (keep_running()) std::this_thread::sleep_for(10ms);
    } else {
        const auto open_model = [&](const std::string& file) {
            Settings changed = settings;
            changed.model = file;
            changed.weights = changed.names = "";
            changed.model_size = 0;
            engine.change_model([changed](const GpuTurn& turn) { return load_detectors(changed, {}, turn); });
        };
        run_console({keep_running, [&] { return engine.status(); }, [&] { return last_warning.copy(); }, open_model});
    }

    const Frame picture = engine.stop();
    const EngineStatus status = engine.status();
    const RunStatistics& run = status.run;
    notify(Severity::info, text(run.frames.count, " frames on ", run.vsync ? "vsync" : "the software clock", ", ",
                                run.missed, " missed, minimum ", fixed(fps(run.frames.max_ms), 1), " FPS; ",
                                fixed(run.inferences_per_second(), 1), " inferences a second"));
    if (!options.report.empty()) write_file(options.report, json_text(report_json(status, *gl), 2) + "\n");
    if (!options.snapshot.empty()) write_png(options.snapshot, picture);
}

}  // namespace followspot
