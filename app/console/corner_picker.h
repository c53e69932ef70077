#pragma once

#include <QWidget>
#include <functional>

#include "world/frame.h"

namespace followspot {

/// A picture in which four corners are clicked or a box is dragged. A corner can then be dragged, or nudged with the
/// arrow keys, under a magnifier. Places are in the picture's pixels.
class CornerPicker : public QWidget {
public:
    CornerPicker();

    void show_picture(Frame picture);
    const Frame& picture() const { return picture_; }

    /// Forgets the corners.
    void start(bool as_box);

    /// Nothing until all are there. Four corners come clockwise from the first, whichever way round they were clicked.
    std::optional<Quad> corners() const;
    std::size_t count() const { return points_.size(); }

    QPointF point_of(Vec2 pixel) const;

    /// After a corner has been set or moved.
    std::function<void()> changed = [] {};

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF picture_area() const;
    Vec2 pixel_of(QPointF point) const;
    void move_chosen(Vec2 pixel);
    void draw_outline(QPainter& painter, const QTransform& placing) const;

    Frame picture_;
    bool as_box_ = false;
    std::vector<Vec2> points_;  ///< Of a box, two opposite corners.
    std::optional<std::size_t> chosen_;
    Vec2 grip_;  ///< From the pointer to the corner that it drags.
    std::optional<Vec2> magnified_;
};

}  // namespace followspot
