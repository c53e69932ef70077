#include "app/console/cue_table_model.h"

#include <QTextDocument>

#include "app/console/cue_progress.h"
#include "app/console/theme.h"
#include "app/console/thumbnails.h"
#include "app/console/widgets.h"
#include "show/cues.h"

namespace followspot {
namespace {

struct Heading {
    const char *title, *key, *help;  ///< `key` is one of `look_fields`, or null for what is not typed.
};

constexpr std::array<Heading, CueTableModel::column_count> headings{{
    {"", nullptr, "● is on stage and ▶ is next. Click in this column to make a cue the next"},
    {"Cue", "number", "The number by which a desk fires it"},
    {"", nullptr, ""},
    {"Name", "name", ""},
    {"Notes", "notes", ""},
    {"Wait", "wait_s", "Seconds from GO until it starts"},
    {"Fade", "fade_s", "Seconds that it takes to fade in"},
    {"Follow", "follow_s", "Seconds from its start until the next cue fires by itself"},
}};

Qt::Alignment alignment_of(int column) {
    const bool is_time = column >= CueTableModel::wait;
    return Qt::AlignVCenter | (is_time                             ? Qt::AlignRight
                               : column == CueTableModel::playhead ? Qt::AlignHCenter
                                                                   : Qt::AlignLeft);
}

}  // namespace

CueTableModel::CueTableModel(ConsoleModel& console, QObject* parent) : QAbstractTableModel(parent), console_(console) {}

void CueTableModel::follow_show() {
    const int rows = static_cast<int>(console_.show().looks.size());
    // Rows come and go at the end, which keeps the place to which the table has been scrolled.
    if (rows > rows_) {
        beginInsertRows({}, rows_, rows - 1);
        rows_ = rows;
        endInsertRows();
    } else if (rows < rows_) {
        beginRemoveRows({}, rows, rows_ - 1);
        rows_ = rows;
        endRemoveRows();
    }
}

QVariant CueTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return QVariant::fromValue(alignment_of(section));
    if (role == Qt::ToolTipRole) return headings.at(section).help;
    return role == Qt::DisplayRole ? headings.at(section).title : QVariant();
}

QString CueTableModel::words_at(std::size_t place, int column) const {
    const Look& cue = console_.show().looks[place];
    const CueState& state = console_.cues();
    switch (column) {
        case playhead:
            return place == state.next ? "▶" : place == state.waiting ? "○" : place == state.running ? "●" : "";
        case number: return qtext(cue_number(console_.show().looks, place));
        case name: return qtext(cue.name);
        case notes: return qtext(cue.notes);
        case wait: return cue.wait_s > 0 ? qtext(value_text(cue.wait_s)) : "";
        case fade: return qtext(value_text(cue.fade_s));
        case follow: return cue.follow_s >= 0 ? qtext(value_text(cue.follow_s)) : "";
        default: return {};
    }
}

double CueTableModel::progress_at(std::size_t place, int column) const {
    const std::vector<Look>& cues = console_.show().looks;
    const CueState& state = console_.cues();
    if (column == fade && place == state.running) return fade_progress(cues, state, Clock::now());
    const bool counts_down =
        state.waiting ? column == wait && place == state.waiting : column == follow && place == state.running;
    return counts_down ? countdown_progress(cues, state, Clock::now()) : 0;
}

QVariant CueTableModel::data(const QModelIndex& index, int role) const {
    const auto place = static_cast<std::size_t>(index.row());
    if (place >= console_.show().looks.size()) return {};
    const Look& cue = console_.show().looks[place];
    const CueState& state = console_.cues();
    const int column = index.column();
    switch (role) {
        case Qt::DisplayRole:
            if (column == name && cue.name == console_.show().settings.idle_look) return qtext(cue.name, " (idle)");
            return words_at(place, column).simplified();
        case Qt::EditRole: return words_at(place, column);
        case Qt::ToolTipRole:
            return column == name || column == notes
                       ? Qt::convertFromPlainText(words_at(place, column), Qt::WhiteSpaceNormal)
                       : headings.at(column).help;
        case Qt::DecorationRole: return column == picture ? QVariant(console_.thumbnails().of(cue)) : QVariant();
        case Qt::TextAlignmentRole: return QVariant::fromValue(alignment_of(column));
        case Qt::ForegroundRole:
            return column == notes          ? theme::faint
                   : place == state.next    ? theme::accent
                   : place == state.running ? theme::good
                                            : theme::text;
        case Qt::BackgroundRole:
            return place == state.running && !state.faded_out ? theme::good.darker(480) : theme::well;
        case progress_role: return progress_at(place, column);
        default: return {};
    }
}

Qt::ItemFlags CueTableModel::flags(const QModelIndex& index) const {
    const bool can_edit = index.isValid() && headings.at(index.column()).key != nullptr && !console_.in_show_mode();
    return QAbstractTableModel::flags(index) | (can_edit ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool CueTableModel::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
    const auto place = static_cast<std::size_t>(index.row());
    const int column = index.column();
    if (place >= console_.show().looks.size() || value.toString() == words_at(place, column)) return false;
    Value typed = value.toString().toStdString();
    if (value.toString().trimmed().isEmpty() && column >= wait) typed = column == follow ? -1.0 : 0.0;
    const std::string what = text("the ", QString(headings.at(column).key).remove("_s").toStdString(), " of cue ",
                                  cue_number(console_.show().looks, place));
    return console_.edit(
        what, [&](Show& show) { look_control(show, show.looks[place], headings.at(column).key).assign(typed); });
}

}  // namespace followspot
