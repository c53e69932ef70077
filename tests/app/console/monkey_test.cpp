// Random keys and clicks, sent through the window as the X server's would be.

#include <QDockWidget>
#include <QDrag>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QThread>
#include <QTimer>
#include <QToolBar>
#include <random>

#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

std::string commented_show() {
    std::string show = "# The gala.\nformat = 1\n\n[master]\nsearch_light = 0.10  # For the camera.\n";
    for (int cue = 1; cue <= 12; ++cue)
        show += text("\n# Scene ", cue, "\n[[looks]]\nname = 'look ", cue,
                     "'\nbackground = \"#204060\"\n\n[[looks.layers]]\nopacity = 0.0\n");
    return show;
}

class Monkey {
public:
    /// It keeps off the playback controls, and off the buttons and menus with these names.
    Monkey(Program& program, QStringList avoided) : program_(program), avoided_(std::move(avoided)) {
        // A few of Qt's own menus, and the dragging of text, wait for the real mouse in a loop of their own.
        QObject::connect(&unblock_, &QTimer::timeout, [] {
            if (QThread::currentThread()->loopLevel() == 0) return;
            if (QWidget* popup = QApplication::activePopupWidget()) popup->close();
            QDrag::cancel();
        });
        unblock_.start(10ms);
    }

    void play(int events, const QList<Qt::Key>& with_control) {
        for (int done = 0; done < events;) {
            if (!(below(2) == 0 ? press(with_control) : click())) continue;
            QApplication::sendPostedEvents(nullptr, QEvent::MetaCall);
            tidy();
            if (++done % 50 > 0) continue;
            program_.live.poll();
            program_.console.refresh();
            QTest::qWait(0);
        }
        while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    }

private:
    int below(qsizetype limit) { return static_cast<int>(random_() % limit); }

    bool is_avoided(const QWidget* widget) const {
        return widget != nullptr && (avoided_.contains(widget->objectName()) || is_avoided(widget->parentWidget()));
    }

    bool press(const QList<Qt::Key>& with_control) {
        static const QList<Qt::Key> special{Qt::Key_Tab,       Qt::Key_Backtab, Qt::Key_Return, Qt::Key_Delete,
                                            Qt::Key_Backspace, Qt::Key_Insert,  Qt::Key_Up,     Qt::Key_Down,
                                            Qt::Key_Left,      Qt::Key_Right,   Qt::Key_Home,   Qt::Key_End,
                                            Qt::Key_F2};
        static const std::string letters = "acdehijklmnopqrstuvwxyz0123456789.,-";
        if (is_avoided(QApplication::focusWidget())) return click();
        QWindow* window = program_.window.windowHandle();
        switch (below(5)) {
            case 0: QTest::keyClick(window, with_control[below(with_control.size())], Qt::ControlModifier); break;
            case 1:
            case 2:
                QTest::keyClick(window, special[below(special.size())],
                                below(4) == 0 ? Qt::ShiftModifier : Qt::NoModifier);
                break;
            default: QTest::keyClick(window, letters[below(std::ssize(letters))]);
        }
        return true;
    }

    /// Half are aimed at some widget, so that small buttons get their share.
    bool click() {
        QWidget* popup = QApplication::activePopupWidget();
        QWidget& window = popup != nullptr && below(4) > 0 ? *popup : program_.window;
        const QList<QWidget*> widgets = window.findChildren<QWidget*>();
        const QWidget* aim = below(2) == 0 || widgets.isEmpty() ? &window : widgets[below(widgets.size())];
        while (!aim->isVisible() || aim->window() != &window || aim->size().isEmpty())
            aim = below(50) == 0 ? &window : widgets[below(widgets.size())];
        const QPoint point = aim->mapTo(&window, QPoint(below(aim->width()), below(aim->height())));
        const QWidget* hit = window.childAt(point);
        const QTableView& table = *program_.window.findChild<QTableView*>("Cue list");
        if (!window.rect().contains(point) || is_avoided(hit) ||
            (hit == table.viewport() && table.columnAt(hit->mapFrom(&window, point).x()) == CueTableModel::playhead))
            return false;
        const int kind = below(10);
        // A drag from the menu bar could end on GO.
        if (kind == 0 && popup == nullptr && hit != program_.window.menuBar()) {
            QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, point);
            const QPoint end(std::clamp(point.x() + below(161) - 80, 0, window.width() - 1),
                             std::clamp(point.y() + below(161) - 80, 0, window.height() - 1));
            QTest::mouseMove(window.windowHandle(), end);
            QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, end);
        } else if (kind == 1 && popup == nullptr &&
                   qobject_cast<const QAbstractItemView*>(hit != nullptr ? hit->parent() : nullptr) != nullptr) {
            QTest::mouseDClick(window.windowHandle(), Qt::LeftButton, {}, point);
        } else {
            QTest::mouseClick(window.windowHandle(), kind == 2 ? Qt::RightButton : Qt::LeftButton, {}, point);
        }
        return true;
    }

    /// A question gets a stray Enter, and any other dialog is closed.
    void tidy() {
        for (QWidget* window : QApplication::topLevelWidgets()) {
            if (!window->isVisible()) continue;
            const auto* menu = qobject_cast<QMenu*>(window);
            if (qobject_cast<QMessageBox*>(window) != nullptr) QTest::keyClick(window, Qt::Key_Return);
            if (qobject_cast<QDialog*>(window) != nullptr || (menu != nullptr && avoided_.contains(menu->title())))
                window->close();
        }
    }

    Program& program_;
    QStringList avoided_;
    std::minstd_rand random_{18};
    QTimer unblock_;
};

TEST_F(Console, InShowModeTenThousandRandomKeysAndClicksChangeNothing) {
    const std::string file = scratch.write("show.toml", commented_show());
    Program program(file, light);
    program.type_in_cell(3, CueTableModel::name, "something to undo");
    program.click("Keep out");
    program.press(Qt::Key_E, Qt::ControlModifier);
    const auto colour = [&] {
        const std::uint8_t* pixel = pixel_at(program.console.snapshot().output, {0.5, 0.5});
        return pixel != nullptr ? pixel[2] : 0;
    };
    ASSERT_TRUE(program.soon([&] { return colour() > 90 && program.live.control()->is_settled(); }));
    const int lit = colour();
    const std::shared_ptr<const ControlStatus> before = program.live.control();
    QObject watcher;
    program.console.on_snapshot(&watcher, [&] {
        EXPECT_NEAR(colour(), lit, 2);
        EXPECT_EQ(program.live.control()->live, before->live);
    });
    QList<Qt::Key> with_control;
    for (const char key : std::string("ACDEKLNOPQRSTUVXYZ0123456789")) with_control << static_cast<Qt::Key>(key);
    Monkey(program, {"Master", "&Playback", "Lock", "Name"}).play(10000, with_control);

    const std::shared_ptr<const ControlStatus> after = program.live.control();
    EXPECT_EQ(after->document, before->document);
    EXPECT_EQ(after->cues, before->cues);
    EXPECT_EQ(program.console.snapshot().status.locked, 0);
    EXPECT_TRUE(program.console.in_show_mode());
    EXPECT_FALSE(program.window.has_ended());
    EXPECT_EQ(contents(file), commented_show());
}

TEST_F(Console, UndoingAllOfAMonkeysEditsRestoresTheFileByteForByte) {
    const std::string file = scratch.write("show.toml", commented_show());
    Program program(file, light);
    // Whatever effects it chooses are then not drawn.
    program.press(Qt::Key_B);
    // These would open devices and ports, and download models.
    for (const char* panel : {"Camera", "Projector", "Model", "Network", "Props"})
        program.window.findChild<QDockWidget*>(panel)->widget()->setEnabled(false);
    const CueState cues = program.console.cues();
    Monkey(program, {"Master", "&Playback", "&File", "&Show", "&Help", "Show mode", "Set up", "Calibrate"})
        .play(1500, {Qt::Key_C, Qt::Key_D, Qt::Key_V, Qt::Key_X, Qt::Key_Y, Qt::Key_Z, Qt::Key_Up, Qt::Key_Down,
                     Qt::Key_L, Qt::Key_5});
    if (QWidget* field = QApplication::focusWidget()) field->clearFocus();
    program.photograph("monkey");

    int steps = 0;
    for (; !program.console.history().next_undo().empty() && steps < 5000; ++steps) program.window.press("Ctrl+Z");
    RecordProperty("steps", steps);
    EXPECT_GT(steps, 20);
    EXPECT_EQ(program.console.cues(), cues);
    program.window.press("Ctrl+S");
    EXPECT_TRUE(program.soon([&] { return program.told.all.copy().find("saved " + file) != std::string::npos; }));
    EXPECT_EQ(contents(file), commented_show());
}

}  // namespace
}  // namespace followspot::test
