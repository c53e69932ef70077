#pragma once

// Drives the real window with Qt Test's mouse and keys, under Xvfb with a window manager: see with_display.
// With FOLLOWSPOT_SCREENSHOTS=FOLDER, each panel and page is saved there.

#include <gmock/gmock.h>

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <QtWidgets/qtestsupport_widgets.h>
#include <QAbstractButton>
#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QListView>
#include <QTableView>

#include "app/console/cue_table_model.h"
#include "app/console/main_window.h"
#include "app/console/picture_view.h"
#include "app/console/widgets.h"
#include "engine/live_show.h"
#include "sim/stage_simulator.h"
#include "tests/support/files.h"

namespace followspot::test {

/// One start of the program, as `run_console` makes it.
struct Program {
    explicit Program(const std::string& file = {}, const Overrides& flags = {});

    /// Unless there are screenshots, it draws no previews or thumbnails.
    ConsoleModel& prepared_console();
    void activate();

    bool soon(const std::function<bool()>& condition) {
        const auto step = [&] {
            live.poll();
            console.refresh();
            QTest::qWait(40);
            return condition();
        };
        return eventually(step, 200s);
    }

    /// Waits for it to be on the screen.
    template <typename Widget>
    Widget& shown(const QString& name = {}) {
        Widget* found = nullptr;
        soon([&] {
            for (Widget* widget : window.findChildren<Widget*>(name)) {
                if (widget->isVisible() && !widget->visibleRegion().isEmpty()) found = widget;
            }
            return found != nullptr;
        });
        if (found == nullptr) fail("nothing named ", name.toStdString(), " is shown");
        return *found;
    }

    void click(const QString& name) {
        auto& button = shown<QAbstractButton>(name);
        QTest::mouseClick(&button, Qt::LeftButton, {}, {8, button.height() / 2});
    }

    /// Near its right end, which leaves the cursor after a field's text.
    void click(QWidget& widget);
    void click_tab(const QString& title);
    void click_item(const QString& list, const QString& words);
    /// From the menu that is open, or else from the menu bar.
    void choose_in_menu(const QStringList& entries);
    void choose_in_box(const QString& name, const QString& choice);
    static void scroll(QWidget& widget, QPointF point, int notches);

    /// To whatever has the focus in the main window.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const std::string& words);

    PictureView& view(const QString& name) { return static_cast<PictureView&>(shown<QWidget>(name)); }
    QTableView& table() const { return *window.findChild<QTableView*>("Cue list"); }
    QPoint cell(int row, int column);
    void click_cue(int row, int column = CueTableModel::name, Qt::KeyboardModifiers modifiers = {});
    void type_in_cell(int row, int column, const std::string& words);

    static void type_into(QWidget& field, const std::string& words) {
        QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(&field, qtext(words));
        QTest::keyClick(&field, Qt::Key_Return);
    }

    /// Pasted, since the dialog's completer takes some keys when it pops up.
    void choose_file(const std::string& file);

    void photograph(const QString& name, QWidget* widget = nullptr) {
        const QString folder = qEnvironmentVariable("FOLLOWSPOT_SCREENSHOTS");
        int rounds = 0;
        soon([&] { return ++rounds > (folder.isEmpty() ? 2 : 25); });
        if (!folder.isEmpty()) (widget != nullptr ? widget : &window)->grab().save(folder + "/" + name + ".png");
    }

    /// On the console's made-up clock.
    Duration between_presses = 1min;
    TimePoint now;
    Messages told;
    MessageQueue queue;
    Notify notify = queue.notify(told.notify());
    ShowDocument document;
    LiveShow live{
        document.saved(),
        {{.simulator = &stage_simulator, .previews = true}, [](const Settings&) { return make_headless_gl(); }},
        notify};
    ConsoleModel console{live, document, queue, notify};
    MainWindow window{prepared_console(), [] { return "{}"; }};
};

class Console : public testing::Test {
protected:
    Console() {
        for (const char* folder : {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"}) {
            std::filesystem::remove_all(home().path(folder));
            setenv(folder, home().path(folder).c_str(), 1);
        }
        qt = start_qt();
    }

    /// A process looks its folders up only once.
    static const Scratch& home() {
        static const Scratch folder;
        return folder;
    }

    /// A white ball, and little work.
    const Overrides light{
        {"camera.source", "gst:videotestsrc pattern=ball ! video/x-raw,width=160,height=120,framerate=15/1"},
        {"model.file", "blobs"},
        {"output.size", "160x120"},
        {"output.rate", 15.0}};
    Scratch scratch;
    std::shared_ptr<void> qt;
};

}  // namespace followspot::test
