#include "app/console/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDateTime>
#include <QDialog>
#include <QDockWidget>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>

#include "app/console/calibration_wizard.h"
#include "app/console/dock_layout.h"
#include "app/console/manual.h"
#include "app/console/master_bar.h"
#include "app/console/panels.h"
#include "app/console/playback_keys.h"
#include "app/console/setup_wizard.h"
#include "app/console/widgets.h"
#include "gpu/displays.h"

namespace followspot {
namespace {

/// Empty unless it is one local file.
QString dropped_file(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.first().toLocalFile() : QString();
}

void bring_up(QPointer<QWidget>& window, const std::function<QWidget*()>& make) {
    if (!window) window = make();
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
    window->raise();
    window->activateWindow();
}

/// The banners lie over the views, so that nothing moves when one comes or goes.
QWidget* views_under(ConsoleModel& console, std::initializer_list<Banner*> banners) {
    auto* centre = new QWidget;
    auto* grid = new QGridLayout(centre);
    grid->setContentsMargins(2, 4, 2, 2);
    grid->addWidget(make_views_panel(console), 0, 0);
    auto* column = new QVBoxLayout;
    grid->addLayout(column, 0, 0);
    column->addStretch();
    for (Banner* banner : banners) column->addWidget(enable_while_editing(console, banner));
    return centre;
}

QToolBar& fixed_bar(QMainWindow& window, Qt::ToolBarArea area, const char* name) {
    auto* bar = new QToolBar(name);
    window.addToolBar(area, bar);
    bar->setObjectName(name);
    bar->setMovable(false);
    return *bar;
}

}  // namespace

MainWindow::MainWindow(ConsoleModel& console, const std::function<std::string()>& report)
    : console_(console), keys_(new PlaybackKeys(console, this)) {
    auto *welcome = new Banner("Welcome"), *question = new Banner("Question"), *missing = new Banner("Missing");
    setCentralWidget(views_under(console, {welcome, question, missing}));
    setAcceptDrops(true);
    // Qt's own menu there would hide the playback controls and bring back the panels that show mode has put away.
    setContextMenuPolicy(Qt::PreventContextMenu);

    QMenu& file_menu = *menuBar()->addMenu("&File");
    files_ = std::make_unique<ShowFiles>(console, *this, file_menu, *question, *missing);
    for (QAction* action : file_menu.actions()) enable_while_editing(console, action);
    file_menu.addSeparator();
    file_menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    QMenu& edit_menu = *menuBar()->addMenu("&Edit");
    add_undo(edit_menu);
    edit_menu.addSeparator();
    add_master_controls(console, fixed_bar(*this, Qt::TopToolBarArea, "Master"), *menuBar()->addMenu("&Playback"));
    add_show_controls(*menuBar()->addMenu("&Show"));
    docks_ = new DockLayout(console, *this, edit_menu, *menuBar()->addMenu("&View"), report);
    add_help(*menuBar()->addMenu("&Help"));
    show_messages();
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(make_status_lights(console), 1);
    statusBar()->addPermanentWidget(make_timing_strip(console, [this] {
        QDockWidget& timing = docks_->dock("Timing");
        timing.isHidden() ? docks_->bring_up("Timing") : timing.hide();
    }));

    resize((screen()->availableSize() - QSize(0, 30)).boundedTo(QSize(128, 72) * fontMetrics().height()));
    if (!docks_->recall() && console.document().file().empty() && console.show().settings.cameras[0].is_simulated())
        welcome->offer("This is the demo, on a simulated stage. Press Set up to use your own camera and projector.",
                       {{"Close", {}}});
    docks_->dock("Cues").widget()->setFocus();
    auto* watch = new QTimer(this);
    connect(watch, &QTimer::timeout, this, [this] { keep_off_the_projector(); });
    watch->start(1s);
    keep_off_the_projector();
}

MainWindow::~MainWindow() = default;

void MainWindow::add_undo(QMenu& menu) {
    QAction* undo = menu.addAction({}, QKeySequence::Undo, this, [this] { console_.undo(); });
    QAction* redo = menu.addAction({}, this, [this] { console_.redo(); });
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    console_.on_show(this, [=, this] {
        const History& history = console_.history();
        undo->setText("&Undo " + without_mnemonics(qtext(history.next_undo())));
        redo->setText("&Redo " + without_mnemonics(qtext(history.next_redo())));
        undo->setEnabled(!history.next_undo().empty() && !console_.in_show_mode());
        redo->setEnabled(!history.next_redo().empty() && !console_.in_show_mode());
    });
}

void MainWindow::add_show_controls(QMenu& menu) {
    QAction* mode_entry = menu.addAction("Show &mode", Qt::CTRL | Qt::Key_E, this, [this] { switch_mode(); });
    mode_entry->setCheckable(true);
    menu.addSeparator();
    for (QAction* action :
         {menu.addAction("&Set up...", Qt::CTRL | Qt::Key_U, this, [this] { set_up(); }),
          menu.addAction("&Calibrate...", Qt::CTRL | Qt::Key_K, this, [this] { calibrate(); }),
          menu.addAction("&Open the show with this cue and dimmer", this, [this] { console_.open_with_present_cue(); }),
          menu.addAction("Start the &kiosk...", this, [this] { start_kiosk(); })})
        enable_while_editing(console_, action);

    QPushButton* setup =
        button("Set up...", "Camera, projector, model, calibration and look, step by step", [this] { set_up(); });
    QPushButton* calibration = button("Calibrate...", "Measure where the projector's light lands in the camera's image",
                                      [this] { calibrate(); });
    QPushButton* mode = button("Show mode", "Lock all editing for the performance (Ctrl+E)", [this] { switch_mode(); });
    mode->setCheckable(true);
    auto* corner = new QWidget;
    corner->setLayout(
        row_of({enable_while_editing(console_, setup), enable_while_editing(console_, calibration), mode}));
    corner->layout()->setContentsMargins(0, 1, 4, 0);
    menuBar()->setCornerWidget(corner);
    console_.on_show(mode, [=, this] {
        set_role(setup, console_.show().settings.cameras[0].is_simulated() ? "primary" : "");
        mode->setChecked(console_.in_show_mode());
        mode_entry->setChecked(console_.in_show_mode());
    });
}

void MainWindow::add_help(QMenu& menu) {
    const auto add = [&](const char* title, const QKeySequence& key, const char* page) {
        menu.addAction(title, key, this, [=, this] {
            delete manual_;
            console_.attempt([&] { manual_ = make_manual_window(this, page); });
        });
    };
    add("The &console", Qt::Key_F1, "docs/console.md");
    add("&Keys", {}, "docs/console.md#keys");
    add("The whole &manual", {}, "README.md");
}

void MainWindow::show_messages() {
    constexpr int most_lines = 2000;
    auto* log = static_cast<QPlainTextEdit*>(docks_->dock("Messages").widget());
    log->setMaximumBlockCount(most_lines);
    // The line is always there, so that a warning moves nothing.
    auto* latest = new ShortLabel;
    latest->setObjectName("Latest message");
    latest->setFixedHeight(fontMetrics().height() + 2);
    latest->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    latest->setMinimumWidth(1);
    fixed_bar(*this, Qt::BottomToolBarArea, "Message line").addWidget(latest);
    auto* fading = new QTimer(this);
    fading->setObjectName("Warning time");
    fading->setSingleShot(true);
    // A warning is not pushed aside by good news, which waits for it.
    const auto newest = std::make_shared<QString>();
    const auto show_newest = [=](const char* role) {
        latest->show_words(" " + *newest);
        set_role(latest, role);
    };
    connect(fading, &QTimer::timeout, latest, [=] { show_newest("faint"); });
    console_.on_message([=](const MessageQueue::Message& message) {
        *newest = QTime::currentTime().toString("HH:mm:ss  ") + as_sentence(qtext(message.words));
        log->appendPlainText(*newest);
        if (message.severity == Severity::warning) {
            show_newest("warning");
            fading->start(15s);
        } else if (!fading->isActive()) {
            show_newest("faint");
        }
    });
}

void MainWindow::switch_mode() {
    if (console_.in_show_mode()) {
        confirm(this, "Leave show mode? The show can then be edited.", "Leave show mode",
                [this] { console_.set_show_mode(false); });
        return console_.announce();
    }
    if (QWidget* typing = focusWidget()) typing->clearFocus();
    for (QDialog* dialog : findChildren<QDialog*>()) {
        if (dialog != manual_) dialog->close();
    }
    findChild<Banner*>("Welcome")->hide();
    console_.set_show_mode(true);
}

void MainWindow::start_kiosk() {
    confirm(this, "The console closes, and the show runs by itself, full screen. Escape or Q ends the kiosk.",
            "Start the kiosk", [this] { files_->when_on_disk([this] { end(ConsoleEnding::kiosk); }); });
}

void MainWindow::end(ConsoleEnding ending) {
    docks_->remember();
    files_->discard_recovery();
    ending_ = ending;
}

void MainWindow::set_up() {
    findChild<Banner*>("Welcome")->hide();
    bring_up(setup_, [this] { return make_setup_wizard(console_, this, [this] { calibrate(); }); });
}

void MainWindow::calibrate() {
    bring_up(calibration_, [this] { return new CalibrationWizard(console_, this); });
}

void MainWindow::keep_off_the_projector() {
    const QList<QScreen*> screens = QGuiApplication::screens();
    if (screens.size() < 2) return;
    const std::vector<DisplayInfo> displays = list_displays();
    QStringList taken;
    for (const OutputSettings& output : console_.show().settings.outputs) {
        if (const std::optional<DisplayInfo> projector = pick_projector(displays, output.display))
            taken << qtext(projector->connector);
    }
    const auto is_free = [&](const QScreen* one) { return !taken.contains(one->name()); };
    const auto free = std::ranges::find_if(screens, is_free);
    for (QWidget* window : QApplication::topLevelWidgets()) {
        if (free != screens.end() && !is_free(window->screen())) window->move((*free)->availableGeometry().topLeft());
    }
}

void MainWindow::press(const std::string& key) {
    const QKeySequence keys(qtext(key));
    if (keys.isEmpty() || keys_->press(keys[0]) || !keys[0].keyboardModifiers().testFlag(Qt::ControlModifier)) return;
    for (QAction* action : findChildren<QAction*>()) {
        if (action->shortcutContext() != Qt::WidgetShortcut && action->shortcuts().contains(keys))
            return action->trigger();
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->ignore();
    const auto quit = [this] { files_->when_saved([this] { end(ConsoleEnding::quit); }); };
    if (!console_.in_show_mode()) return quit();
    confirm(this, "The show is running. Quitting turns the projector's picture off.", "Quit", quit);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!console_.in_show_mode() && !dropped_file(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (console_.in_show_mode()) return;
    const std::string file = QFile::encodeName(dropped_file(*event)).toStdString();
    const QString ending = QFileInfo(dropped_file(*event)).suffix().toLower();
    if (ending == "toml") return files_->open(file);
    if (QStringList{"onnx", "cfg", "weights"}.contains(ending)) return choose_model(console_, file);
    add_file_layer(console_, file);
}

}  // namespace followspot
