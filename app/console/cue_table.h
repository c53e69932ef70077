#pragma once

#include <QTableView>

#include "app/console/console_model.h"

namespace followspot {

class CueTableModel;

/// The cue list. Selecting a row shows it in the preview and the Looks panel, and fires nothing.
class CueTable : public QTableView {
public:
    explicit CueTable(ConsoleModel& console);

    /// In order, and never empty.
    std::vector<std::size_t> selected_places() const;
    void select_places(std::size_t first, std::size_t count);

    /// Puts the selected cues before the one that is now at this place.
    void move_selected(std::size_t before);

    /// Letters are playback keys.
    void keyboardSearch(const QString& /*search*/) override {}

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void follow_show();
    void follow_playback();
    void scroll_to_playhead();
    void repaint_what_moves();

    ConsoleModel& console_;
    CueTableModel* model_;
    bool in_show_mode_ = false;
    bool is_following_ = false;  ///< A change of the current row is then not the operator's.
    std::size_t running_ = 0;
    std::optional<std::size_t> next_;
    std::uint64_t thumbnails_ = 0;
    std::optional<QPoint> pressed_at_;
    std::optional<int> drop_row_;
};

}  // namespace followspot
