#pragma once

#include <QAbstractTableModel>

#include "app/console/console_model.h"

namespace followspot {

/// The show's cues as rows. It holds no copy of them, so only the rows in sight cost anything.
class CueTableModel : public QAbstractTableModel {
public:
    enum Column { playhead, number, picture, name, notes, wait, fade, follow, column_count };
    /// From 0 to 1 for a time that is running.
    static constexpr int progress_role = Qt::UserRole;

    CueTableModel(ConsoleModel& console, QObject* parent);

    /// Call it when the show has changed.
    void follow_show();

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : column_count; }
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    QString words_at(std::size_t place, int column) const;
    double progress_at(std::size_t place, int column) const;

    ConsoleModel& console_;
    int rows_ = 0;
};

}  // namespace followspot
