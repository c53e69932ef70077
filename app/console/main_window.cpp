#include "app/console/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDateTime>
#include <QDockWidget>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>
#include <QToolBar>

#include "app/console/calibration_wizard.h"
#include "app/console/master_bar.h"
#include "app/console/panels.h"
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

}  // namespace

MainWindow::MainWindow(ConsoleModel& console, const std::function<std::string()>& report) : console_(console) {
    auto *welcome = new Banner("Welcome"), *question = new Banner("Question"), *warning = new Banner("Warning");
    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins(4, 4, 4, 2);
    column->setSpacing(4);
    for (Banner* banner : {welcome, question, warning}) column->addWidget(banner);
    column->addWidget(make_views_panel(console), 1);
    setCentralWidget(centre);
    setAcceptDrops(true);

    QMenu& file_menu = *menuBar()->addMenu("&File");
    files_ = std::make_unique<ShowFiles>(console, *this, file_menu, *question);
    file_menu.addSeparator();
    file_menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    add_edit_menu();
    add_top_bar();
    add_docks(report);
    show_messages(*warning, *findChild<QDockWidget*>("Messages"));
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(make_status_lights(console), 1);

    QSettings remembered;
    if (!remembered.contains("layout") && console.show().settings.cameras[0].is_simulated())
        welcome->offer("This is the demo, on a simulated stage. Press Set up to use your own camera and projector.",
                       {{"Close", {}}});
    resize(QSize(1500, 900).boundedTo(screen()->availableSize() - QSize(0, 30)));
    first_layout_ = saveState();
    restoreGeometry(remembered.value("geometry").toByteArray());
    restoreState(remembered.value("layout").toByteArray());
    auto* watch = new QTimer(this);
    connect(watch, &QTimer::timeout, this, [this] { keep_off_the_projector(); });
    watch->start(1s);
    keep_off_the_projector();
}

MainWindow::~MainWindow() = default;

void MainWindow::add_edit_menu() {
    QMenu& menu = *menuBar()->addMenu("&Edit");
    QAction* undo = menu.addAction({}, QKeySequence::Undo, this, [this] { console_.undo(); });
    QAction* redo = menu.addAction({}, this, [this] { console_.redo(); });
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    console_.on_show(this, [=, this] {
        const History& history = console_.history();
        undo->setText("&Undo " + without_mnemonics(qtext(history.next_undo())));
        redo->setText("&Redo " + without_mnemonics(qtext(history.next_redo())));
        undo->setEnabled(!history.next_undo().empty());
        redo->setEnabled(!history.next_redo().empty());
    });
}

void MainWindow::add_top_bar() {
    QMenu& menu = *menuBar()->addMenu("&Show");
    menu.addAction("&Set up...", Qt::CTRL | Qt::Key_U, this, [this] { set_up(); });
    menu.addAction("&Calibrate...", Qt::CTRL | Qt::Key_K, this, [this] { calibrate(); });
    menu.addSeparator();
    QToolBar& bar = *addToolBar("Master");
    bar.setObjectName("Master");
    bar.setMovable(false);
    bar.toggleViewAction()->setVisible(false);
    QPushButton* setup =
        button("Set up...", "Camera, projector, model, calibration and look, step by step", [this] { set_up(); });
    console_.on_show(
        setup, [=, this] { set_role(setup, console_.show().settings.cameras[0].is_simulated() ? "primary" : ""); });
    bar.addWidget(setup);
    bar.addWidget(button("Calibrate...", "Measure where the projector's light lands in the camera's image",
                         [this] { calibrate(); }));
    bar.addSeparator();
    add_master_controls(console_, bar, menu);
}

void MainWindow::add_docks(const std::function<std::string()>& report) {
    QMenu& menu = *menuBar()->addMenu("&View");
    int number = 0;
    const auto add = [&](const char* name, Qt::DockWidgetArea area, QWidget* content, QDockWidget* behind = nullptr) {
        auto* dock = new QDockWidget(name, this);
        dock->setObjectName(name);
        dock->setWidget(content);
        addDockWidget(area, dock);
        if (behind != nullptr) tabifyDockWidget(behind, dock);
        menu.addAction(name, QKeySequence(qtext("Ctrl+", ++number % 10)), dock, [dock] {
            dock->show();
            dock->raise();
            dock->widget()->setFocus();
        });
        return dock;
    };
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    QDockWidget* camera = add("Camera", Qt::LeftDockWidgetArea, make_camera_panel(console_));
    add("Projector", Qt::LeftDockWidgetArea, make_projector_panel(console_), camera);
    add("Model", Qt::LeftDockWidgetArea, make_model_panel(console_), camera);
    add("Tracking", Qt::LeftDockWidgetArea, make_tracking_panel(console_), camera);
    QDockWidget* looks = add("Looks", Qt::RightDockWidgetArea, make_looks_panel(console_));
    add("Network", Qt::RightDockWidgetArea, make_network_panel(console_), looks);
    add("Messages", Qt::RightDockWidgetArea, new QPlainTextEdit, looks);
    QDockWidget* timing = add("Timing", Qt::BottomDockWidgetArea, make_timing_panel(console_, report));
    add("Cast", Qt::RightDockWidgetArea, make_performers_panel(console_), looks);
    add("Props", Qt::RightDockWidgetArea, make_props_panel(console_), looks);
    camera->raise();
    looks->raise();
    const int line = fontMetrics().height();
    resizeDocks({camera, looks}, {20 * line, 20 * line}, Qt::Horizontal);
    resizeDocks({timing}, {12 * line}, Qt::Vertical);
    menu.addSeparator();
    QAction* movable = menu.addAction("Let panels be &moved");
    movable->setCheckable(true);
    // A panel is moved by its title bar, which otherwise only repeats its tab.
    const auto show_titles = [this](bool shown) {
        for (QDockWidget* dock : findChildren<QDockWidget*>()) {
            delete dock->titleBarWidget();
            dock->setTitleBarWidget(shown ? nullptr : new QWidget);
        }
    };
    connect(movable, &QAction::toggled, this, show_titles);
    show_titles(false);
    menu.addAction("&Reset the layout", this, [this] { restoreState(first_layout_); });
}

void MainWindow::show_messages(Banner& banner, QDockWidget& dock) {
    constexpr int most_lines = 2000;
    auto* log = static_cast<QPlainTextEdit*>(dock.widget());
    log->setReadOnly(true);
    log->setMaximumBlockCount(most_lines);
    auto* fading = new QTimer(this);
    fading->setSingleShot(true);
    connect(fading, &QTimer::timeout, &banner, &QWidget::hide);
    console_.on_message([=, &banner](const MessageQueue::Message& message) {
        log->appendPlainText(QTime::currentTime().toString("HH:mm:ss  ") + qtext(message.words));
        if (message.severity != Severity::warning) return;
        banner.offer(qtext(message.words), {{"Close", {}}});
        fading->start(15s);
    });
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
    const std::optional<DisplayInfo> projector =
        pick_projector(list_displays(), console_.show().settings.outputs[0].display);
    const auto is_free = [&](const QScreen* one) { return !projector || one->name() != qtext(projector->connector); };
    const auto free = std::ranges::find_if(screens, is_free);
    for (QWidget* window : QApplication::topLevelWidgets()) {
        if (free != screens.end() && !is_free(window->screen())) window->move((*free)->availableGeometry().topLeft());
    }
}

void MainWindow::press(const std::string& key) {
    if (key == "Escape") close();
    for (QAction* action : findChildren<QAction*>()) {
        if (action->shortcuts().contains(QKeySequence(qtext(key)))) return action->trigger();
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->ignore();
    files_->when_saved([this] {
        QSettings remembered;
        remembered.setValue("geometry", saveGeometry());
        remembered.setValue("layout", saveState());
        files_->discard_recovery();
        ended_ = true;
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!dropped_file(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    const std::string file = QFile::encodeName(dropped_file(*event)).toStdString();
    const QString ending = QFileInfo(dropped_file(*event)).suffix().toLower();
    if (ending == "toml") return files_->open(file);
    if (QStringList{"onnx", "cfg", "weights"}.contains(ending)) return choose_model(console_, file);
    add_file_layer(console_, file);
}

}  // namespace followspot
