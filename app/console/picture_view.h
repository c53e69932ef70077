#pragma once

#include <QTransform>
#include <QWidget>

#include "app/console/console_model.h"

namespace followspot {

/// A live picture with a title, and marks on it. The wheel zooms it, and it can then be dragged. A place is in the
/// picture, from (0, 0) to (1, 1).
class PictureView : public QWidget {
public:
    /// The camera's picture is shown turned, but its places are the sensor's.
    enum class Of { stage, camera, output, preview };

    PictureView(ConsoleModel& console, Of what);

    /// Draws over the picture, in the widget's coordinates.
    std::function<void(QPainter&)> mark;
    /// Without it the left button pans, as the middle one always does.
    std::function<void(Vec2 place)> clicked;
    bool magnifies = false;        ///< Under the pointer, for picking points.
    bool overlays_output = false;  ///< On the camera's picture, where the light lands at the calibration's height.

    /// For the preview, whose picture is in no snapshot. A problem is shown in its place.
    void show_picture(Frame picture, const QString& problem);
    const Frame& picture() const;

    QPointF point_of(Vec2 place) const;
    Vec2 place_of(QPointF point) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

    ConsoleModel& console() const { return console_; }
    Of what() const { return what_; }
    /// As much of the picture as is in sight.
    QRectF visible_area() const { return picture_area() & rect(); }
    QPointF pointer() const { return pointer_; }

private:
    QString title() const;
    QRectF picture_area() const;
    QTransform placing() const;
    void move_picture(QPointF shift);
    void draw_output(QPainter& painter) const;

    ConsoleModel& console_;
    Of what_;
    Frame own_picture_;
    QString problem_;
    double zoom_ = 1;
    QPointF middle_{0.5, 0.5};  ///< The part of the picture, as it is shown, that is in the middle of the view.
    QPointF pointer_;
    bool is_panning_ = false;
};

/// Words on a small plate, whose bottom left corner is as near to `at` as `within` allows.
void draw_tag(QPainter& painter, QPointF at, const QString& words, QColor plate, QColor ink, const QRectF& within);

}  // namespace followspot
