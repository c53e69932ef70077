#include "tests/app/console/console_fixture.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QTabBar>

namespace followspot::test {

Program::Program(const std::string& file, const Overrides& flags) : document(file, flags, notify) {
    window.show();
    activate();
}

ConsoleModel& Program::prepared_console() {
    console.draws_cues = qEnvironmentVariableIsSet("FOLLOWSPOT_SCREENSHOTS");
    console.clock = [this] { return now += between_presses; };
    return console;
}

void Program::activate() {
    // A dialog that has just closed may still hand the focus on.
    EXPECT_TRUE(eventually([&] {
        QTest::qWait(0);
        if (QApplication::activeWindow() == &window) return true;
        window.activateWindow();
        return QTest::qWaitForWindowActive(&window, 1000);
    }));
}

void Program::click(QWidget& widget) {
    activate();
    QTest::mouseClick(window.windowHandle(), Qt::LeftButton, {},
                      widget.mapTo(&window, QPoint(widget.width() - 6, widget.height() / 2)));
}

void Program::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    activate();
    QTest::keyClick(window.windowHandle(), key, modifiers);
}

void Program::type(const std::string& words) {
    activate();
    for (const char letter : words) {
        letter == '\n' ? QTest::keyClick(window.windowHandle(), Qt::Key_Return)
                       : QTest::keyClick(window.windowHandle(), letter);
        QTest::qWait(0);
    }
}

void Program::scroll(QWidget& widget, QPointF point, int notches) {
    QWheelEvent event(point, widget.mapToGlobal(point), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &event);
}

QPoint Program::cell(int row, int column) {
    return table().visualRect(table().model()->index(row, column)).center();
}

void Program::click_cue(int row, int column, Qt::KeyboardModifiers modifiers) {
    activate();
    QTest::mouseClick(window.windowHandle(), Qt::LeftButton, modifiers,
                      table().viewport()->mapTo(&window, cell(row, column)));
}

void Program::type_in_cell(int row, int column, const std::string& words) {
    click_cue(row, column);
    type("\n" + words + "\n");
}

void Program::click_tab(const QString& title) {
    soon([] { return true; });
    for (QTabBar* bar : window.findChildren<QTabBar*>()) {
        for (int index = 0; index < bar->count() && !bar->visibleRegion().isEmpty(); ++index) {
            if (bar->tabText(index) == title)
                return QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
        }
    }
    fail("there is no tab ", title.toStdString());
}

void Program::click_item(const QString& list, const QString& words) {
    auto& items = shown<QAbstractItemView>(list);
    const QModelIndex item = items.model()->match(items.model()->index(0, 0), Qt::DisplayRole, words).value(0);
    if (!item.isValid()) fail("there is no item ", words.toStdString());
    QTest::mouseClick(items.viewport(), Qt::LeftButton, {}, items.visualRect(item).center());
}

void Program::choose_in_menu(const QStringList& entries) {
    for (const QString& entry : entries) {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (menu == nullptr) activate();
        QWidget* owner = menu != nullptr ? static_cast<QWidget*>(menu) : window.menuBar();
        const QList<QAction*> actions = owner->actions();
        const auto found =
            std::ranges::find(actions, entry, [](const QAction* action) { return action->text().remove('&'); });
        if (found == actions.end()) fail("there is no menu entry ", entry.toStdString());
        const QRect place = menu != nullptr ? menu->actionGeometry(*found) : window.menuBar()->actionGeometry(*found);
        const QMenu* further = (*found)->menu();
        QTest::mouseClick(owner, Qt::LeftButton, {}, place.center());
        if (further == nullptr) continue;
        soon([&] {
            if (further->isVisible()) return true;
            // A dialog that has just closed may hand the focus back late, which closes the menu.
            if (menu == nullptr) QTest::mouseClick(owner, Qt::LeftButton, {}, place.center());
            return false;
        });
    }
}

void Program::choose_in_box(const QString& name, const QString& choice) {
    auto& box = shown<QComboBox>(name);
    QTest::mouseClick(&box, Qt::LeftButton);
    QTest::keyClick(box.view(), Qt::Key_Home);
    for (int step = 0; step < box.findText(choice); ++step) QTest::keyClick(box.view(), Qt::Key_Down);
    QTest::keyClick(box.view(), Qt::Key_Return);
}

void Program::choose_file(const std::string& file) {
    auto& name = shown<QLineEdit>("fileNameEdit");
    // A file that is selected in the list would count instead.
    name.window()->findChild<QListView*>("listView")->clearSelection();
    QApplication::clipboard()->setText(qtext(file));
    for (const Qt::Key key : {Qt::Key_A, Qt::Key_V}) QTest::keyClick(&name, key, Qt::ControlModifier);
    if (QWidget* completions = QApplication::activePopupWidget()) completions->hide();
    const auto& buttons = *name.window()->findChild<QDialogButtonBox*>();
    for (QAbstractButton* button : buttons.buttons()) {
        if (buttons.buttonRole(button) == QDialogButtonBox::AcceptRole)
            return QTest::mouseClick(button, Qt::LeftButton);
    }
}

}  // namespace followspot::test
