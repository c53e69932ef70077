// What can be done to the cue list. None of it changes which cue is on stage.

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <algorithm>

#include "app/console/cue_table.h"
#include "app/console/look_gallery.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"
#include "show/cues.h"
#include "show/show_file.h"

namespace followspot {
namespace {

/// Files on the clipboard are named from here, so that they are found from another show too.
constexpr const char* root_folder = "/";

class CuesPanel : public QWidget {
public:
    CuesPanel(ConsoleModel& console, QMenu& menu);

private:
    std::vector<Look> selected_cues() const;
    void insert(const std::string& what, const std::function<std::vector<Look>()>& cues);
    void offer_looks();
    void copy() const;
    void paste();
    void remove();
    void shift(int step);

    ConsoleModel& console_;
    CueTable* table_;
    QPushButton* add_ = nullptr;
};

CuesPanel::CuesPanel(ConsoleModel& console, QMenu& menu) : console_(console), table_(new CueTable(console)) {
    QHBoxLayout* buttons = row_of({});
    buttons->setSpacing(3);
    const auto add = [&](const char* words, const QKeySequence& key, const char* label,
                         const std::function<void()>& act) {
        QAction* action = menu.addAction(words, key, this, act);
        // In any other list these keys would work on cues that are out of sight.
        action->setShortcutContext(Qt::WidgetShortcut);
        action->setAutoRepeat(false);
        table_->addAction(action);
        enable_while_editing(console, action);
        if (label == nullptr) return static_cast<QPushButton*>(nullptr);
        QPushButton* made = button(label, QString(words).remove('&').remove("...") + " (" + key.toString() + ")", act);
        made->setObjectName("Cues " + made->objectName());
        set_role(made, "small");
        enable_while_editing(console, made);
        buttons->addWidget(made);
        return made;
    };
    add_ = add("&Add a cue...", Qt::Key_Insert, "Add...", [this] { offer_looks(); });
    add("&Duplicate", Qt::CTRL | Qt::Key_D, "Duplicate",
        [this] { insert("duplicating cues", [this] { return selected_cues(); }); });
    add("Cu&t", Qt::CTRL | Qt::Key_X, nullptr, [this] {
        copy();
        remove();
    });
    add("&Copy", Qt::CTRL | Qt::Key_C, nullptr, [this] { copy(); });
    add("&Paste", Qt::CTRL | Qt::Key_V, nullptr, [this] { paste(); });
    add("Re&move", Qt::Key_Delete, "Remove", [this] { remove(); });
    add("Move &earlier", Qt::CTRL | Qt::Key_Up, "↑", [this] { shift(-1); });
    add("Move &later", Qt::CTRL | Qt::Key_Down, "↓", [this] { shift(1); });
    buttons->addStretch();
    auto* context = new QMenu(this);
    context->addActions(table_->actions());
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(table_, &QWidget::customContextMenuRequested, context,
            [=, this](QPoint point) { context->popup(table_->viewport()->mapToGlobal(point)); });
    setFocusProxy(table_);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 4, 2, 2);
    column->setSpacing(4);
    column->addLayout(buttons);
    column->addWidget(table_, 1);
}

std::vector<Look> CuesPanel::selected_cues() const {
    std::vector<Look> cues;
    for (const std::size_t place : table_->selected_places())
        cues.emplace_back(console_.show().looks[place]).number.clear();
    return cues;
}

/// After the selection.
void CuesPanel::insert(const std::string& what, const std::function<std::vector<Look>()>& cues) {
    const std::size_t first = table_->selected_places().back() + 1;
    std::size_t count = 0;
    const bool inserted = console_.edit(what, [&](Show& show) {
        for (Look& cue : cues()) insert_cue(show, first + count++, std::move(cue));
    });
    if (inserted) table_->select_places(first, count);
    table_->setFocus();
}

void CuesPanel::offer_looks() {
    std::vector<Look> looks = built_in_looks();
    looks.insert(looks.begin(), {.name = "empty"});
    pop_up_look_gallery(console_, *add_, looks,
                        [this](const Look& look) { insert("the new cue", [&] { return std::vector{look}; }); });
}

void CuesPanel::copy() const {
    console_.attempt([&] {
        // With a heading to patch, even a copy of just the built-in looks is written out.
        QGuiApplication::clipboard()->setText(
            qtext(show_text({.looks = selected_cues()}, root_folder, "format = 1\n[[looks]]\n")));
    });
}

void CuesPanel::paste() {
    insert("pasting cues", [] {
        const QString copied = QGuiApplication::clipboard()->text();
        if (!copied.contains("[[looks]]")) fail("the clipboard holds no cues");
        return parse_show(copied.toStdString(), root_folder).looks;
    });
}

void CuesPanel::remove() {
    const std::vector<std::size_t> places = table_->selected_places();
    const bool removed = console_.edit("removing cues", [&](Show& show) {
        if (const std::size_t running = console_.cues().running; std::ranges::count(places, running) > 0)
            fail("cue ", cue_title(show.looks, running), " is on stage; go to another cue first");
        remove_cues(show, places);
    });
    if (removed) table_->select_places(std::min(places.front(), console_.show().looks.size() - 1), 1);
}

void CuesPanel::shift(int step) {
    const std::vector<std::size_t> places = table_->selected_places();
    table_->move_selected(step < 0 ? std::max<std::size_t>(places.front(), 1) - 1
                                   : std::min(places.back() + 2, console_.show().looks.size()));
}

}  // namespace

QWidget* make_cues_panel(ConsoleModel& console, QMenu& menu) {
    return new CuesPanel(console, menu);
}

}  // namespace followspot
