#include "app/ui/console.h"

#include <QApplication>
#include <QTimer>
#include <array>

#include "app/ui/main_window.h"
#include "app/ui/theme.h"

namespace followspot {

void run_console(const ConsoleLinks& links) {
    // The projector's window is on X11, and a second user of OpenGL would bring a second vsync.
    setenv("QT_QPA_PLATFORM", "xcb", 0);
    setenv("QT_XCB_GL_INTEGRATION", "none", 0);
    std::string name = "followspot";
    std::array<char*, 2> words{name.data(), nullptr};
    int count = 1;
    const QApplication application(count, words.data());
    theme::apply();

    MainWindow window(links.open_model);
    window.show();
    QTimer events, refresh;
    QObject::connect(&events, &QTimer::timeout, [&] {
        if (!links.keep_running()) QApplication::exit();
    });
    QObject::connect(&refresh, &QTimer::timeout, [&] { window.show_status(links.status(), links.warning()); });
    events.start(10ms);
    refresh.start(50ms);
    QApplication::exec();
}

}  // namespace followspot
