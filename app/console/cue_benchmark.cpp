#include "app/console/cue_benchmark.h"

#include <QApplication>
#include <QScrollBar>
#include <QTableView>

#include "app/console/main_window.h"
#include "core/statistics.h"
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

double median_ms(int rounds, const std::function<void(int)>& work) {
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
        const TimePoint start = Clock::now();
        work(round);
        QApplication::processEvents();
        times.push_back(to_ms(Clock::now() - start));
    }
    return summarise_samples(times).p50_ms;
}

}  // namespace

CueTimings time_cue_list(std::size_t cues, const Notify& notify) {
    constexpr int rounds = 31;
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
    const std::string content = long_show_text(cues);
    Show show;
    timings.read_ms = median_ms(1, [&](int) { show = parse_show(content, "."); });
    // With nothing unsaved, no recovery file is written meanwhile.
    document = ShowDocument({}, {}, notify, show);
    timings.open_ms = median_ms(1, [&](int) { console.replace(show); });
    QScrollBar& bar = *window.findChild<QTableView*>("Cue list")->verticalScrollBar();
    timings.scroll_ms =
        median_ms(rounds, [&](int round) { bar.setValue(bar.maximum() * (round * 7 % rounds) / rounds); });
    console.execute(GoToCue{static_cast<long>(cues) - rounds - 1});
    bar.setValue(static_cast<int>(console.cues().running));
    timings.go_ms = median_ms(rounds, [&](int) { window.press("Space"); });
    if (console.cues().running != cues - 1) fail("GO did not reach the last cue");
    timings.edit_ms = median_ms(9, [&](int round) {
        console.set("looks.Cue 1.fade_s", 2.0 + round);
        document = ShowDocument({}, {}, notify, console.show());
    });
    return timings;
}

}  // namespace followspot
