#include "app/console/dock_layout.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QPlainTextEdit>
#include <QResizeEvent>
#include <QSettings>
#include <QTabWidget>

#include "app/console/panels.h"
#include "app/console/widgets.h"

namespace followspot {
namespace {

/// A remembered layout of another version has other panels, and is passed over.
constexpr int layout_version = 3;

}  // namespace

DockLayout::DockLayout(ConsoleModel& console, QMainWindow& window, QMenu& cue_menu, QMenu& view_menu,
                       const std::function<std::string()>& report)
    : QObject(&window), console_(console), window_(window) {
    add_panels(cue_menu, view_menu, report);
    view_menu.addSeparator();
    QAction* movable = enable_while_editing(console, view_menu.addAction("Let panels be &moved"));
    movable->setCheckable(true);
    // A panel is moved by its title bar, which otherwise only repeats its tab.
    const auto show_titles = [this](bool shown) {
        for (QDockWidget* one : window_.findChildren<QDockWidget*>()) {
            delete one->titleBarWidget();
            one->setTitleBarWidget(shown ? nullptr : new QWidget);
        }
    };
    connect(movable, &QAction::toggled, this, show_titles);
    show_titles(false);
    enable_while_editing(console, view_menu.addAction("&Reset the layout", this, [this] {
        window_.restoreState(first_layout_, layout_version);
        share_room();
    }));
    first_layout_ = window.saveState(layout_version);
    window.installEventFilter(this);
    console.on_show(this, [this] { follow_mode(); });
}

void DockLayout::add_panels(QMenu& cue_menu, QMenu& view_menu, const std::function<std::string()>& report) {
    enum class Use { always, editing };
    const auto add = [&](const char* name, const char* key, Use use, QWidget* content) {
        auto* made = new QDockWidget(name, &window_);
        made->setObjectName(name);
        made->setWidget(content);
        QAction* action = view_menu.addAction(name, QKeySequence(key), made, [this, name] { bring_up(name); });
        if (use == Use::editing) {
            for_editing_ << made;
            enable_while_editing(console_, action);
        }
        return made;
    };
    const auto stack = [&](Qt::DockWidgetArea area, std::initializer_list<QDockWidget*> docks) {
        for (QDockWidget* one : docks) {
            window_.addDockWidget(area, one);
            if (one != *docks.begin()) window_.tabifyDockWidget(*docks.begin(), one);
        }
        (*docks.begin())->raise();
    };
    auto* log = new QPlainTextEdit;
    log->setReadOnly(true);
    window_.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    window_.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    stack(Qt::LeftDockWidgetArea, {add("Cues", "Ctrl+L", Use::always, make_cues_panel(console_, cue_menu)),
                                   add("Camera", "Ctrl+1", Use::editing, make_camera_panel(console_)),
                                   add("Projector", "Ctrl+2", Use::editing, make_projector_panel(console_)),
                                   add("Model", "Ctrl+3", Use::editing, make_model_panel(console_)),
                                   add("Tracking", "Ctrl+4", Use::editing, make_tracking_panel(console_)),
                                   add("Trim", "Ctrl+T", Use::editing, make_trim_panel(console_)),
                                   add("Areas", "Ctrl+R", Use::editing, make_areas_panel(console_)),
                                   add("Venue", "Ctrl+Shift+V", Use::editing, make_venue_panel(console_))});
    stack(Qt::RightDockWidgetArea, {add("Preview", "Ctrl+P", Use::always, make_preview_panel(console_))});
    stack(Qt::RightDockWidgetArea, {add("Looks", "Ctrl+5", Use::editing, make_looks_panel(console_)),
                                    add("Cast", "Ctrl+9", Use::editing, make_performers_panel(console_)),
                                    add("Props", "Ctrl+0", Use::editing, make_props_panel(console_)),
                                    add("Network", "Ctrl+6", Use::editing, make_network_panel(console_)),
                                    add("Messages", "Ctrl+7", Use::always, log)});
    stack(Qt::BottomDockWidgetArea, {add("Timing", "Ctrl+8", Use::always, make_timing_panel(console_, report))});
    dock("Timing").hide();
}

QDockWidget& DockLayout::dock(const char* name) const {
    return *window_.findChild<QDockWidget*>(name);
}

void DockLayout::bring_up(const char* name) const {
    QDockWidget& wanted = dock(name);
    const bool was_hidden = wanted.isHidden();
    wanted.show();
    wanted.raise();
    wanted.widget()->setFocus();
    if (was_hidden && window_.dockWidgetArea(&wanted) == Qt::BottomDockWidgetArea)
        window_.resizeDocks({&wanted}, {12 * window_.fontMetrics().height()}, Qt::Vertical);
}

void DockLayout::share_room() const {
    const int width = window_.width(), height = window_.height();
    window_.resizeDocks({&dock("Cues"), &dock("Preview")}, {width * 36 / 100, width * 25 / 100}, Qt::Horizontal);
    window_.resizeDocks({&dock("Preview"), &dock("Looks")}, {height * 25 / 100, height * 60 / 100}, Qt::Vertical);
}

/// Qt would give all new room to the views.
bool DockLayout::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::Resize) return false;
    const auto& resize = *static_cast<QResizeEvent*>(event);
    const QSize old = resize.oldSize();
    if (old.isEmpty()) {
        if (!is_recalled_) share_room();
        return false;
    }
    QList<QDockWidget*> docks;
    QList<int> widths, heights;
    for (QDockWidget* one : window_.findChildren<QDockWidget*>()) {
        if (one->isFloating() || one->visibleRegion().isEmpty() ||
            window_.dockWidgetArea(one) == Qt::BottomDockWidgetArea)
            continue;
        docks << one;
        widths << qRound(1.0 * one->width() * resize.size().width() / old.width());
        heights << qRound(1.0 * one->height() * resize.size().height() / old.height());
    }
    window_.resizeDocks(docks, widths, Qt::Horizontal);
    window_.resizeDocks(docks, heights, Qt::Vertical);
    return false;
}

void DockLayout::follow_mode() {
    if (console_.in_show_mode() == !editing_layout_.isEmpty()) return;
    for (QDockWidget* one : for_editing_) one->setEnabled(!console_.in_show_mode());
    if (!console_.in_show_mode()) {
        window_.restoreState(std::exchange(editing_layout_, {}), layout_version);
        return;
    }
    editing_layout_ = window_.saveState(layout_version);
    for (QDockWidget* one : for_editing_) one->hide();
    bring_up("Cues");
}

bool DockLayout::recall() {
    const QSettings remembered;
    window_.restoreGeometry(remembered.value("geometry").toByteArray());
    is_recalled_ = window_.restoreState(remembered.value("layout").toByteArray(), layout_version);
    return remembered.contains("layout");
}

void DockLayout::remember() const {
    QSettings remembered;
    remembered.setValue("geometry", window_.saveGeometry());
    remembered.setValue("layout", editing_layout_.isEmpty() ? window_.saveState(layout_version) : editing_layout_);
}

}  // namespace followspot
