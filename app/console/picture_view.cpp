#include "app/console/picture_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/console/device_choice.h"
#include "app/console/magnifier.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "core/text.h"

namespace followspot {

PictureView::PictureView(ConsoleModel& console, Of what) : console_(console), what_(what) {
    constexpr std::array names{"Simulated stage", "Camera view", "Projector output", "Cue preview"};
    setObjectName(names.at(static_cast<std::size_t>(what)));
    setAccessibleName(objectName());
    setMinimumSize(160, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    console.on_snapshot(this, [this] { update(); });
}

void PictureView::show_picture(Frame picture, const QString& problem) {
    own_picture_ = problem.isEmpty() ? std::move(picture) : Frame();
    problem_ = problem;
}

QString PictureView::title() const {
    if (what_ == Of::camera) return qtext("Camera", camera_number(console_), " view");
    return what_ == Of::output ? qtext("Projector output", output_number(console_)) : objectName();
}

const Frame& PictureView::picture() const {
    const Snapshot& snapshot = console_.snapshot();
    switch (what_) {
        case Of::stage: return snapshot.status.cameras.front().source.audience;
        case Of::camera: return snapshot.sensor;
        case Of::output: return snapshot.output;
        default: return own_picture_;
    }
}

QRectF PictureView::picture_area() const {
    const Size shape = what_ == Of::output ? console_.snapshot().output_size : picture().size;
    QSizeF sides(std::max(shape.width, 1), std::max(shape.height, 1));
    if (what_ == Of::camera && std::stoi(console_.camera_in(console_.show()).rotate) % 180 != 0) sides.transpose();
    sides = sides.scaled(size(), Qt::KeepAspectRatio) * zoom_;
    const auto start = [](double view, double side, double middle) {
        return side <= view ? (view - side) / 2 : std::clamp(view / 2 - middle * side, view - side, 0.0);
    };
    return {{start(width(), sides.width(), middle_.x()), start(height(), sides.height(), middle_.y())}, sides};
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

/// In cells, since lenses bend straight lines.
void PictureView::draw_output(QPainter& painter) const {
    constexpr int cells = 6;
    const Snapshot& snapshot = console_.snapshot();
    if (!snapshot.output.pixels) return;
    const QImage output = qimage_of(snapshot.output);
    const QRectF reach = picture_area().adjusted(-width(), -height(), width(), height());
    painter.save();
    painter.setCompositionMode(QPainter::CompositionMode_Screen);
    for (int cell = 0; cell < cells * cells; ++cell) {
        const auto [row, column] = std::div(cell, cells);
        const QSizeF sides = QSizeF(output.size()) / cells;
        const QRectF part({column * sides.width(), row * sides.height()}, sides);
        const QPolygonF from = QPolygonF(part).first(4);
        QPolygonF to;
        for (const QPointF corner : from)
            to << point_of(snapshot.output_to_sensor({corner.x() / output.width(), corner.y() / output.height()}));
        QTransform bend;
        if (!reach.contains(to.boundingRect()) || !QTransform::quadToQuad(from, to, bend)) continue;
        painter.setTransform(bend);
        painter.drawImage(part, output, part);
    }
    painter.restore();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::well);
    if (!picture().pixels) {
        painter.setPen(theme::faint);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         title() + "\n" + (problem_.isEmpty() ? "Waiting for a picture" : problem_));
        return;
    }
    const QImage image = qimage_of(picture());
    const QTransform from_pixels = QTransform::fromScale(1.0 / image.width(), 1.0 / image.height()) * placing();
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.setTransform(from_pixels);
    painter.drawImage(0, 0, image);
    painter.resetTransform();
    painter.setClipRect(visible_area());
    if (overlays_output) draw_output(painter);
    painter.setPen(theme::line);
    painter.drawRect(visible_area().adjusted(0, 0, -1, -1));
    painter.setRenderHint(QPainter::Antialiasing);
    // The marks' own tags stand at their top left.
    draw_tag(painter, visible_area().bottomRight(), title() + (zoom_ > 1 ? qtext("  ", fixed(zoom_, 1), "×") : ""),
             QColor(0, 0, 0, 150), theme::text, visible_area());
    if (mark) mark(painter);
    if (magnifies && underMouse()) draw_magnifier(painter, rect(), image, from_pixels, pointer_);
}

void PictureView::move_picture(QPointF shift) {
    const QRectF area = picture_area().translated(shift);
    middle_ = {(width() / 2.0 - area.x()) / area.width(), (height() / 2.0 - area.y()) / area.height()};
    update();
}

void PictureView::wheelEvent(QWheelEvent* event) {
    constexpr double per_notch = 1.25, notch = 120, closest = 16;
    const QPointF under = placing().inverted().map(event->position());
    zoom_ = std::clamp(zoom_ * std::pow(per_notch, event->angleDelta().y() / notch), 1.0, closest);
    move_picture(event->position() - placing().map(under));
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    const bool is_left = event->button() == Qt::LeftButton;
    is_panning_ = event->button() == Qt::MiddleButton || (is_left && !clicked);
    // A copy, since it may replace itself.
    if (const auto act = clicked; is_left && act) act(place_of(pointer_));
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    if (is_panning_) move_picture(event->position() - pointer_);
    pointer_ = event->position();
}

void PictureView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    is_panning_ = false;
}

void PictureView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    if (!clicked) zoom_ = 1;
    update();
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
