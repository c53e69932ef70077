#include "app/run/show_run.h"

#include <atomic>
#include <csignal>
#include <future>
#include <utility>

#include "app/run/json.h"
#include "app/run/result_file.h"
#include "core/text.h"
#include "detect/cpu/cpu_detector.h"
#include "gpu/driver_environment.h"
#include "media/still.h"
#include "show/devices.h"
#include "sim/stage_simulator.h"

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

}  // namespace

ShowRun::ShowRun(const Show& show, RunOptions options, Notify notify, const std::function<void(LiveOptions&)>& adjust)
    : options_(std::move(options)), notify_(std::move(notify)) {
    // A terminal or a pipe that has closed is no reason to stop the projector.
    for (const int number : {SIGHUP, SIGPIPE}) std::signal(number, SIG_IGN);
    leave_a_core_for_drawing();
    LiveOptions how{
        .telemetry = {.length = from_seconds(options_.seconds), .asked_rate_hz = show.settings.outputs[0].rate_hz}};
    how.simulator = &stage_simulator;
    how.make_gl = [headless = options_.headless](const Settings& settings) {
        if (headless ||
            std::ranges::count(settings.outputs, no_display, &OutputSettings::display) == std::ssize(settings.outputs))
            return make_headless_gl();
        return make_desktop_gl({.display = settings.outputs[0].display,
                                .prime_offload = settings.outputs[0].prime_offload,
                                .escape_closes = false,
                                .further_displays = further_displays(settings)});
    };
    if (adjust) adjust(how);
    for (std::filesystem::path RunOptions::* result :
         {&RunOptions::report, &RunOptions::frames_csv, &RunOptions::trace, &RunOptions::snapshot}) {
        if (!how.wait_for_devices) break;
        // With nobody there to mend it, the show matters more than its report.
        RunOptions one;
        one.*result = options_.*result;
        try {
            check_results(one, show);
        } catch (const Error& error) {
            notify_(Severity::warning, text(error.what(), "; the show runs without writing it"));
            (options_.*result).clear();
        }
    }
    check_results(options_, show);
    how.telemetry.frames_csv = options_.frames_csv;
    how.telemetry.trace = options_.trace;
    if (!options_.record.empty()) start_recording(how);
    live_.emplace(show, how, notify_);
    catch_interrupts();
    if (!options_.headless && is_wayland_session())
        notify_(Severity::warning,
                "this is a Wayland session, so the show runs through XWayland; exact frame timing needs Xorg");
}

ShowRun::~ShowRun() = default;

void ShowRun::start_recording(LiveOptions& how) {
    try {
        recording_.emplace(options_.record, static_cast<std::uintmax_t>(options_.record_cap_mb * 1e6), notify_);
        how.wrap_source = [this](std::unique_ptr<Source> source) { return recording_->wrap(std::move(source)); };
    } catch (const Error& error) {
        if (!how.wait_for_devices) throw;
        notify_(Severity::warning, text(error.what(), "; nothing is recorded"));
    }
}

bool ShowRun::step() {
    return live_->poll() && !interrupted;
}

void ShowRun::with_rig(const std::function<void(Rig&)>& work) {
    std::atomic<bool> cancelled = false;
    const std::unique_ptr<Rig> rig =
        live().make_rig([&, said = std::string()](double, const std::string& doing) mutable {
            if (cancelled) fail("it was cancelled");
            if (std::exchange(said, doing) != doing) notify_(Severity::info, doing);
        });
    std::future<void> done = std::async(std::launch::async, work, std::ref(*rig));
    while (done.wait_for(10ms) != std::future_status::ready) {
        if (!step()) cancelled = true;
    }
    done.get();
    if (cancelled) fail("it was cancelled");
}

std::string ShowRun::report() {
    return json_text(report_json(live_->engine().status(), live_->gl()), 2) + "\n";
}

void ShowRun::finish() {
    const std::vector<Frame> pictures = live_->stop();
    const EngineStatus status = live_->engine().status();
    const RunStatistics& run = status.run;
    notify_(Severity::info, text(run.frames.count, " frames on ", run.vsync ? "vsync" : "the software clock", ", ",
                                 run.missed, " missed, minimum ", fixed(fps(run.frames.max_ms), 1), " FPS; ",
                                 fixed(run.inferences_per_second(), 1), " inferences a second"));
    for (std::size_t index = 1; index < status.outputs.size(); ++index) {
        const RunStatistics& own = status.outputs[index].run;
        notify_(Severity::info, text("output ", index + 1, ": ", own.frames.count, " frames, ", own.missed,
                                     " missed, minimum ", fixed(fps(own.frames.max_ms), 1), " FPS"));
    }
    std::string problems;
    const auto save = [&](const std::filesystem::path& file, const std::function<void()>& write) {
        try {
            if (!file.empty()) write();
        } catch (const Error& error) {
            problems += text(problems.empty() ? "" : "; ", error.what());
        }
    };
    save(options_.report, [&] { write_file(options_.report, report()); });
    save(options_.snapshot, [&] {
        if (pictures.empty()) fail(options_.snapshot.string(), ": no output was open");
        for (std::size_t index = 0; index < pictures.size(); ++index)
            write_png(snapshot_file(options_.snapshot, index), pictures[index]);
    });
    if (!problems.empty()) fail(problems);
    if (live_->cancel_loading(500ms)) return;
    // A network's first run on the CPU cannot be interrupted, and nothing that is left needs a destructor.
    live_->engine().telemetry().close_files();
    std::fflush(nullptr);
    std::_Exit(EXIT_SUCCESS);
}

}  // namespace followspot
