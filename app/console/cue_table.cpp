#include "app/console/cue_table.h"

#include <QApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <algorithm>

#include "app/console/cue_table_model.h"
#include "app/console/theme.h"
#include "app/console/thumbnails.h"
#include "show/cues.h"

namespace followspot {
namespace {

using Column = CueTableModel::Column;

class CueDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    /// A row keeps the colours that say what is on stage and what is next, also while it is selected.
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRect cell = option.rect;
        painter->save();
        painter->fillRect(cell, index.data(Qt::BackgroundRole).value<QColor>());
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(cell, QColor(theme::cool.red(), theme::cool.green(), theme::cool.blue(), 50));
            for (const int y : {cell.top(), cell.bottom()})
                painter->fillRect(cell.left(), y, cell.width(), 1, theme::cool);
        }
        if (const double progress = index.data(CueTableModel::progress_role).toDouble(); progress > 0 && progress < 1)
            painter->fillRect(QRectF(cell.left(), cell.top() + 3, cell.width() * progress, cell.height() - 6),
                              theme::good.darker(220));
        if (index.column() == Column::picture) {
            painter->setRenderHint(QPainter::SmoothPixmapTransform);
            painter->drawImage(cell.adjusted(2, 2, -2, -2), index.data(Qt::DecorationRole).value<QImage>());
        }
        const QRect room = cell.adjusted(4, 0, -4, 0);
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(room, static_cast<int>(index.data(Qt::TextAlignmentRole).value<Qt::Alignment>()),
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, room.width()));
        if (option.state.testFlag(QStyle::State_HasFocus) && index.flags().testFlag(Qt::ItemIsEditable)) {
            painter->setPen(theme::cool.darker(150));
            painter->drawRect(cell.adjusted(0, 1, -1, -2));
        }
        painter->restore();
    }

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                          const QModelIndex& index) const override {
        auto* line = new QLineEdit(parent);
        line->setObjectName("Cell");
        // Notes are long in the typing, so they go into the show, and into its recovery file, letter by letter.
        if (index.column() == Column::notes)
            connect(line, &QLineEdit::textEdited, this,
                    [this, line] { emit const_cast<CueDelegate*>(this)->commitData(line); });
        return line;
    }
};

}  // namespace

CueTable::CueTable(ConsoleModel& console) : console_(console), model_(new CueTableModel(console, this)) {
    setObjectName("Cue list");
    setAccessibleName("Cue list");
    setModel(model_);
    setItemDelegate(new CueDelegate(this));
    setSelectionBehavior(SelectRows);
    setEditTriggers(DoubleClicked | EditKeyPressed);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    const int line = fontMetrics().height(), row_height = 2 * line;
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(row_height);
    QHeaderView& header = *horizontalHeader();
    header.setMinimumSectionSize(line);
    header.setHighlightSections(false);
    header.setSectionsClickable(false);
    header.setSectionResizeMode(QHeaderView::Fixed);
    header.setSectionResizeMode(Column::notes, QHeaderView::Stretch);
    const auto fit = [&](Column column, const char* widest) {
        header.resizeSection(column, fontMetrics().horizontalAdvance(widest) + 10);
    };
    fit(Column::playhead, "W");
    fit(Column::number, "000.00");
    fit(Column::wait, "00.00");
    fit(Column::fade, "00.00");
    fit(Column::follow, "Follow.");
    header.resizeSection(Column::picture, (row_height - 4) * Thumbnails::size.width / Thumbnails::size.height + 4);
    setMinimumWidth(25 * line);
    console.on_show(this, [this] { follow_show(); });
    console.on_playback(this, [this] { follow_playback(); });
    console.on_snapshot(this, [this] { repaint_what_moves(); });
}

void CueTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    int room = viewport()->width();
    for (int column = 0; column < Column::column_count; ++column)
        room -= column == Column::name || column == Column::notes ? 0 : columnWidth(column);
    setColumnWidth(Column::name, std::min(room * 3 / 5, 15 * fontMetrics().height()));
    // A panel that opens below must not cover the cue on stage.
    const QRect running = visualRect(model_->index(static_cast<int>(running_), Column::name));
    if (running.top() >= 0 && running.top() < event->oldSize().height() && running.bottom() > event->size().height()) {
        updateGeometries();
        scroll_to_playhead();
    }
}

std::vector<std::size_t> CueTable::selected_places() const {
    std::vector<std::size_t> places;
    for (const QModelIndex& index : selectionModel()->selectedRows()) places.push_back(index.row());
    std::ranges::sort(places);
    return places.empty() ? std::vector{console_.selected_cue()} : places;
}

void CueTable::select_places(std::size_t first, std::size_t count) {
    const int row = static_cast<int>(first);
    const QModelIndex current = model_->index(row, currentIndex().isValid() ? currentIndex().column() : Column::name);
    selectionModel()->setCurrentIndex(current, QItemSelectionModel::NoUpdate);
    selectionModel()->select({model_->index(row, 0), model_->index(row + static_cast<int>(count) - 1, 0)},
                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(current);
}

void CueTable::move_selected(std::size_t before) {
    const std::vector<std::size_t> places = selected_places();
    const bool is_block = places.back() - places.front() + 1 == places.size();
    if (is_block && before >= places.front() && before <= places.back() + 1) return;
    std::size_t first = 0;
    if (console_.edit("the order of the cues", [&](Show& show) { first = move_cues(show, places, before); }))
        select_places(first, places.size());
}

void CueTable::follow_show() {
    const QScopedValueRollback following(is_following_, true);
    model_->follow_show();
    if (currentIndex().row() != static_cast<int>(console_.selected_cue())) select_places(console_.selected_cue(), 1);
}

void CueTable::follow_playback() {
    viewport()->update();
    const CueState& cues = console_.cues();
    const std::size_t was_running = std::exchange(running_, cues.running);
    const bool enters_show_mode = !std::exchange(in_show_mode_, console_.in_show_mode()) && in_show_mode_;
    if (std::exchange(next_, cues.next) == cues.next && was_running == running_ && !enters_show_mode) return;
    // Somebody who is editing another part of the list is left there.
    const bool is_watching = viewport()->rect().intersects(visualRect(model_->index(static_cast<int>(was_running), 0)));
    if (is_watching || in_show_mode_) scroll_to_playhead();
}

void CueTable::scroll_to_playhead() {
    if (state() == EditingState && !in_show_mode_) return;
    constexpr int look_ahead = 2;
    const int next = static_cast<int>(next_.value_or(running_)),
              last = static_cast<int>(console_.show().looks.size()) - 1;
    for (const int row : {std::min(next + look_ahead, last), std::max(next - 1, 0)}) scrollTo(model_->index(row, 0));
}

void CueTable::repaint_what_moves() {
    if (std::exchange(thumbnails_, console_.thumbnails().revision()) != console_.thumbnails().revision())
        viewport()->update();
    const int running = static_cast<int>(running_),
              waiting = static_cast<int>(console_.cues().waiting.value_or(running_));
    for (const QModelIndex& cell : {model_->index(running, Column::fade), model_->index(running, Column::follow),
                                    model_->index(waiting, Column::wait)})
        update(cell);
}

void CueTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    if (!is_following_ && current.isValid() && current.row() != static_cast<int>(console_.selected_cue()))
        console_.select(current.row(), 0);
}

void CueTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (!drop_row_) return;
    const int y = *drop_row_ > 0 ? rowViewportPosition(*drop_row_ - 1) + rowHeight(0) : 1;
    QPainter(viewport()).fillRect(0, y - 1, viewport()->width(), 3, theme::accent);
}

void CueTable::keyPressEvent(QKeyEvent* event) {
    const bool is_enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (!is_enter || state() == EditingState || !edit(currentIndex(), EditKeyPressed, event))
        QTableView::keyPressEvent(event);
}

void CueTable::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    const bool is_plain = event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier && index.isValid();
    pressed_at_.reset();
    if (is_plain && index.column() == Column::playhead) {
        console_.execute(SetPlayhead{static_cast<std::size_t>(index.row())});
        return;
    }
    if (is_plain && !console_.in_show_mode()) pressed_at_ = event->pos();
    // Several rows stay selected until it is clear that they are not being dragged.
    if (!pressed_at_ || !selectionModel()->isSelected(index) || selected_places().size() == 1)
        QTableView::mousePressEvent(event);
}

void CueTable::mouseMoveEvent(QMouseEvent* event) {
    if (!pressed_at_ ||
        (!drop_row_ && (event->pos() - *pressed_at_).manhattanLength() < QApplication::startDragDistance()))
        return;
    const int y = std::clamp(event->pos().y(), 0, viewport()->height()), count = model_->rowCount({});
    const int row = rowAt(y + rowHeight(0) / 2);
    drop_row_ = row < 0 ? count : row;
    if (y != event->pos().y()) scrollTo(model_->index(std::clamp(*drop_row_ - (y == 0 ? 1 : 0), 0, count - 1), 0));
    viewport()->update();
}

void CueTable::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<QPoint> pressed_at = std::exchange(pressed_at_, {});
    if (const std::optional<int> row = std::exchange(drop_row_, {})) {
        move_selected(*row);
        viewport()->update();
        return;
    }
    QTableView::mouseReleaseEvent(event);
    if (pressed_at && indexAt(*pressed_at).isValid()) select_places(indexAt(*pressed_at).row(), 1);
}

}  // namespace followspot
