#include "app/console/picture_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/console/theme.h"
#include "app/console/widgets.h"

namespace followspot {

PictureView::PictureView(ConsoleModel& console, Of what) : console_(console), what_(what) {
    setObjectName(what == Of::stage ? "Simulated stage" : what == Of::camera ? "Camera view" : "Projector output");
    setAccessibleName(objectName());
    setMinimumSize(160, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
    console.on_snapshot(this, [this] { update(); });
}

const Frame& PictureView::picture() const {
    const Snapshot& snapshot = console_.snapshot();
    return what_ == Of::stage    ? snapshot.camera().source.audience
           : what_ == Of::camera ? snapshot.sensor
                                 : snapshot.output;
}

QRectF PictureView::picture_area() const {
    const Size shape = what_ == Of::output ? console_.snapshot().output_size : picture().size;
    QSizeF sides(std::max(shape.width, 1), std::max(shape.height, 1));
    if (what_ == Of::camera && std::stoi(console_.show().settings.cameras[0].rotate) % 180 != 0) sides.transpose();
    QRectF area({}, sides.scaled(size(), Qt::KeepAspectRatio));
    area.moveCenter(QRectF(rect()).center());
    return area;
}

QTransform PictureView::placing() const {
    const QRectF area = picture_area();
    const auto turned = [&](Vec2 place) {
        return what_ == Of::camera ? console_.snapshot().sensor_to_turned(place) : place;
    };
    const Vec2 origin = turned({0, 0}), right = turned({1, 0}) - origin, down = turned({0, 1}) - origin;
    return QTransform(right.x, right.y, down.x, down.y, origin.x, origin.y) *
           QTransform(area.width(), 0, 0, area.height(), area.x(), area.y());
}

QPointF PictureView::point_of(Vec2 place) const {
    return placing().map(QPointF(place.x, place.y));
}

Vec2 PictureView::place_of(QPointF point) const {
    const QPointF place = placing().inverted().map(point);
    return {std::clamp(place.x(), 0.0, 1.0), std::clamp(place.y(), 0.0, 1.0)};
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::well);
    if (!picture().pixels) {
        painter.setPen(theme::faint);
        painter.drawText(rect(), Qt::AlignCenter, objectName() + "\nWaiting for a picture");
        return;
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.setTransform(placing());
    painter.drawImage(QRectF(0, 0, 1, 1), qimage_of(picture()));
    painter.resetTransform();
    painter.setPen(theme::line);
    painter.drawRect(picture_area().adjusted(0, 0, -1, -1));
    painter.setClipRect(picture_area());
    painter.setRenderHint(QPainter::Antialiasing);
    // The marks' own tags stand at their top left.
    draw_tag(painter, picture_area().bottomRight(), objectName(), QColor(0, 0, 0, 150), theme::text, picture_area());
    if (mark) mark(painter);
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    if (clicked && event->button() == Qt::LeftButton) clicked(place_of(event->position()));
}

void draw_tag(QPainter& painter, QPointF at, const QString& words, QColor plate, QColor ink, const QRectF& within) {
    QRectF tag(0, 0, painter.fontMetrics().horizontalAdvance(words) + 8, painter.fontMetrics().height());
    tag.moveBottomLeft({std::max(at.x(), within.left()), std::max(at.y(), within.top() + tag.height())});
    tag.moveRight(std::min(tag.right(), within.right()));
    painter.fillRect(tag, plate);
    painter.setPen(ink);
    painter.drawText(tag, Qt::AlignCenter, words);
}

}  // namespace followspot
