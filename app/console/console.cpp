#include "app/console/console.h"

#include <QApplication>
#include <QTimer>

#include "app/console/main_window.h"
#include "app/console/theme.h"
#include "engine/live_show.h"

namespace followspot {

Notify MessageQueue::notify(Notify next) {
    return [this, next = std::move(next)](Severity severity, const std::string& words) {
        constexpr std::size_t most = 200;
        waiting_.with([&](std::deque<Message>& waiting) {
            if (waiting.size() == most) waiting.pop_front();
            waiting.push_back({severity, words});
        });
        next(severity, words);
    };
}

std::deque<MessageQueue::Message> MessageQueue::take() {
    return waiting_.with([](std::deque<Message>& waiting) { return std::exchange(waiting, {}); });
}

std::shared_ptr<void> start_qt() {
    // The projector's window is on X11, and a second user of OpenGL would bring a second vsync.
    setenv("QT_QPA_PLATFORM", "xcb", 0);
    setenv("QT_XCB_GL_INTEGRATION", "none", 0);
    static char name[] = "followspot";
    static char* words[] = {name, nullptr};
    static int count = 1;
    auto application = std::make_shared<QApplication>(count, words);
    QApplication::setOrganizationName(name);
    QApplication::setApplicationName("console");
    QApplication::setDesktopFileName(name);
    QApplication::setQuitOnLastWindowClosed(false);
    theme::apply();
    return application;
}

ConsoleEnding run_console(const ConsoleLinks& links) {
    ConsoleModel console(links.live, links.document, links.messages, links.notify);
    MainWindow window(console, links.report);
    window.show();
    QEventLoop loop;
    QTimer events, refresh;
    QObject::connect(&events, &QTimer::timeout, [&] {
        if (!links.keep_running() || window.has_ended()) return loop.exit();
        for (const std::string& key : links.live.gl().take_keys()) window.press(key);
    });
    QObject::connect(&refresh, &QTimer::timeout, [&] { console.refresh(); });
    events.start(10ms);
    // Where the CPU also draws the show, the previews leave it more.
    refresh.start(links.live.gl().draws_in_software() ? 80ms : 40ms);
    loop.exec();
    return window.ending();
}

}  // namespace followspot
