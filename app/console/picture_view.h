#pragma once

#include <QTransform>
#include <QWidget>

#include "app/console/console_model.h"

namespace followspot {

/// A live picture with a title, and marks on it. A place is in the picture, from (0, 0) to (1, 1).
class PictureView : public QWidget {
public:
    /// The camera's picture is shown turned, but its places are the sensor's.
    enum class Of { stage, camera, output };

    PictureView(ConsoleModel& console, Of what);

    /// Draws over the picture, in the widget's coordinates.
    std::function<void(QPainter&)> mark;
    std::function<void(Vec2 place)> clicked;

    QPointF point_of(Vec2 place) const;
    Vec2 place_of(QPointF point) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

    ConsoleModel& console() const { return console_; }
    Of what() const { return what_; }
    QRectF picture_area() const;

private:
    const Frame& picture() const;
    QTransform placing() const;

    ConsoleModel& console_;
    Of what_;
};

/// Words on a small plate, whose bottom left corner is as near to `at` as `within` allows.
void draw_tag(QPainter& painter, QPointF at, const QString& words, QColor plate, QColor ink, const QRectF& within);

}  // namespace followspot
