#include "app/console/cue_benchmark.h"

#include <QApplication>
#include <QScrollBar>
#include <QTableView>
#include <QTemporaryDir>
#include <ctime>

#include "app/console/main_window.h"
#include "app/console/widgets.h"
#include "core/statistics.h"
#include "core/text.h"
#include "engine/live_show.h"
#include "show/cues.h"
#include "show/show_file.h"

namespace followspot {
namespace {

/// It has next to nothing to see or draw, so that only the list takes time.
Show quiet_show() {
    Show show = empty_show();
    show.settings.cameras[0].source = "gst:videotestsrc pattern=black ! video/x-raw,width=64,height=48,framerate=5/1";
    show.settings.model = no_observer;
    show.settings.outputs[0].size = {64, 48};
    show.settings.outputs[0].rate_hz = 5;
    return show;
}

std::string long_show_text(std::size_t cues) {
    Show show = quiet_show();
    show.looks.clear();
    for (std::size_t place = 0; place < cues; ++place)
        show.looks.push_back({.name = text("Cue ", place + 1),
                              .layers = {{.scale = 1.4, .opacity = 0.5}, {.content = "trail"}},
                              .number = text(place + 1, ".5"),
                              .notes = "As the music changes"});
    return show_text(show, ".");
}

double thread_cpu_ms() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return to_ms(std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec));
}

/// `prepare` is not timed, and neither is the wait for what `work` leaves to the background.
Timing median_of(int rounds, const std::function<void(int)>& work, const std::function<void(int)>& prepare = {}) {
    std::vector<double> times, cpu_times;
    for (int round = 0; round < rounds; ++round) {
        if (prepare) prepare(round);
        QApplication::processEvents();
        const double cpu_start_ms = thread_cpu_ms();
        const TimePoint start = Clock::now();
        work(round);
        const TimePoint left = Clock::now();
        wait_for_background();
        const Duration waited = Clock::now() - left;
        // The first takes the background's result, and the second paints it.
        for (int turn = 0; turn < 2; ++turn) QApplication::processEvents();
        times.push_back(to_ms(Clock::now() - start - waited));
        cpu_times.push_back(thread_cpu_ms() - cpu_start_ms);
    }
    return {summarise_samples(times).p50_ms, summarise_samples(cpu_times).p50_ms};
}

}  // namespace

CueTimings time_cue_list(std::size_t cues, const Notify& notify) {
    constexpr int rounds = 31, slow_rounds = 3;
    // The operator's own recent files and recovery files are left alone. A process looks its folders up only once.
    static const QTemporaryDir folder;
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_STATE_HOME"}) qputenv(name, QFile::encodeName(folder.path()));
    const std::string long_file = folder.filePath("long.toml").toStdString(),
                      short_file = folder.filePath("short.toml").toStdString(), content = long_show_text(cues);
    write_file(long_file, content);
    write_file(short_file, long_show_text(1));
    setenv("QT_QPA_PLATFORM", "offscreen", 1);
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const std::shared_ptr<void> qt = start_qt();
    MessageQueue messages;
    ShowDocument document({}, {}, notify, quiet_show());
    LiveShow live(document.saved(), {{}, [](const Settings&) { return make_headless_gl(); }}, notify);
    // Its panels would only say that there is no display.
    ConsoleModel console(live, document, messages, [](Severity, const std::string&) {});
    console.draws_cues = false;
    TimePoint now;
    console.clock = [&now] { return now += 1min; };
    MainWindow window(console, {});
    window.resize(1366, 768);
    window.show();
    QApplication::processEvents();

    CueTimings timings;
    ShowFiles& files = window.files();
    timings.read = median_of(slow_rounds, [&](int) { parse_show(content, "."); });
    timings.open = median_of(
        slow_rounds, [&](int) { files.open(long_file); },
        [&](int) { median_of(1, [&](int) { files.open(short_file); }); });
    if (console.show().looks.size() != cues) fail("the show did not open");
    QScrollBar& bar = *window.findChild<QTableView*>("Cue list")->verticalScrollBar();
    timings.scroll = median_of(rounds, [&](int round) { bar.setValue(bar.maximum() * (round * 7 % rounds) / rounds); });
    console.execute(GoToCue{static_cast<long>(cues) - rounds - 1});
    bar.setValue(static_cast<int>(console.cues().running));
    timings.go = median_of(rounds, [&](int) { window.press("Space"); });
    if (console.cues().running != cues - 1) fail("GO did not reach the last cue");
    const auto edit = [&](int round) { console.set("looks.Cue 1.fade_s", 2.0 + round); };
    timings.edit = median_of(rounds, edit);
    timings.undo = median_of(rounds, [&](int) { window.press("Ctrl+Z"); });
    const auto edit_afresh = [&](int round) {
        files.discard_recovery();
        edit(round);
    };
    timings.autosave = median_of(slow_rounds, [&](int) { files.keep_recovery(); }, edit_afresh);
    timings.save = median_of(slow_rounds, [&](int) { window.press("Ctrl+S"); }, edit_afresh);
    files.discard_recovery();
    if (!document.is_saved(console.show())) fail("the show was not saved");
    return timings;
}

}  // namespace followspot
