#include "app/console/corner_picker.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/console/magnifier.h"
#include "app/console/picture_view.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "show/prop_view.h"

namespace followspot {
namespace {

// On the screen.
constexpr double reach_px = 10, handle_px = 5;

std::optional<Vec2> direction_of(int key) {
    switch (key) {
        case Qt::Key_Left: return Vec2{-1, 0};
        case Qt::Key_Right: return Vec2{1, 0};
        case Qt::Key_Up: return Vec2{0, -1};
        case Qt::Key_Down: return Vec2{0, 1};
        default: return std::nullopt;
    }
}

}  // namespace

CornerPicker::CornerPicker() {
    setObjectName("Picture of the prop");
    setAccessibleName(objectName());
    setMinimumSize(320, 200);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setCursor(Qt::CrossCursor);
}

void CornerPicker::show_picture(Frame picture) {
    picture_ = std::move(picture);
    update();
}

void CornerPicker::start(bool as_box) {
    as_box_ = as_box;
    points_.clear();
    chosen_.reset();
    update();
}

std::optional<Quad> CornerPicker::corners() const {
    if (points_.size() < (as_box_ ? 2U : 4U)) return std::nullopt;
    if (as_box_) return corners_of_box(points_[0], points_[1]);
    Quad quad{points_[0], points_[1], points_[2], points_[3]};
    // In a mirrored picture, the prop's own corners go the other way round.
    const Affine& to_sensor = picture_.framing.to_sensor;
    const bool is_mirrored = to_sensor.per_x.x * to_sensor.per_y.y < to_sensor.per_x.y * to_sensor.per_y.x;
    if (signed_area(quad) < 0 && is_mirrored) return Quad{quad[1], quad[0], quad[3], quad[2]};
    if (signed_area(quad) < 0) std::swap(quad[1], quad[3]);
    return quad;
}

QRectF CornerPicker::picture_area() const {
    const QSizeF sides(std::max(picture_.size.width, 1), std::max(picture_.size.height, 1));
    QRectF area({}, sides.scaled(size(), Qt::KeepAspectRatio));
    area.moveCenter(QRectF(rect()).center());
    return area;
}

QPointF CornerPicker::point_of(Vec2 pixel) const {
    const QRectF area = picture_area();
    return area.topLeft() + QPointF(pixel.x, pixel.y) * (area.width() / std::max(picture_.size.width, 1));
}

Vec2 CornerPicker::pixel_of(QPointF point) const {
    const QRectF area = picture_area();
    return Vec2{point.x() - area.x(), point.y() - area.y()} * (picture_.size.width / area.width());
}

void CornerPicker::move_chosen(Vec2 pixel) {
    if (!chosen_) return;
    magnified_ = points_[*chosen_] = {std::clamp<double>(pixel.x, 0, picture_.size.width),
                                      std::clamp<double>(pixel.y, 0, picture_.size.height)};
    update();
    changed();
}

void CornerPicker::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !picture_.pixels) return;
    const Vec2 pixel = pixel_of(event->position());
    const auto distance = [&](Vec2 point) { return QLineF(point_of(point), event->position()).length(); };
    const auto nearest = std::ranges::min_element(points_, {}, distance);
    grip_ = {};
    if (nearest != points_.end() && distance(*nearest) < reach_px) {
        chosen_ = nearest - points_.begin();
        grip_ = *nearest - pixel;
    } else if (as_box_) {
        points_.resize(2);
        chosen_ = 0;
        move_chosen(pixel);
        chosen_ = 1;
    } else if (points_.size() < 4) {
        chosen_ = points_.size();
        points_.push_back(pixel);
    } else {
        chosen_ = nearest - points_.begin();
    }
    move_chosen(pixel + grip_);
}

void CornerPicker::mouseMoveEvent(QMouseEvent* event) {
    const Vec2 pixel = pixel_of(event->position());
    magnified_ = pixel;
    if (event->buttons().testFlag(Qt::LeftButton)) move_chosen(pixel + grip_);
    update();
}

void CornerPicker::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) move_chosen(pixel_of(event->position()) + grip_);
}

void CornerPicker::keyPressEvent(QKeyEvent* event) {
    constexpr double fine_px = 0.25;
    const std::optional<Vec2> direction = direction_of(event->key());
    if (!direction || !chosen_) return QWidget::keyPressEvent(event);
    move_chosen(points_[*chosen_] + *direction * (event->modifiers().testFlag(Qt::ShiftModifier) ? fine_px : 1));
}

bool CornerPicker::event(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        magnified_.reset();
        update();
    }
    return QWidget::event(event);
}

void CornerPicker::draw_outline(QPainter& painter, const QTransform& placing) const {
    QPolygonF outline;
    const std::optional<Quad> whole = corners();
    for (const Vec2 point : whole ? std::vector(whole->begin(), whole->end()) : points_)
        outline << placing.map(QPointF(point.x, point.y));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    // Dark under light, so that it shows on any picture.
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 110), 3), QPen(theme::accent, 1)}) {
        painter.setPen(pen);
        whole ? painter.drawPolygon(outline) : painter.drawPolyline(outline);
    }
}

void CornerPicker::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::well);
    if (!picture_.pixels) {
        painter.setPen(theme::faint);
        painter.drawText(rect(), Qt::AlignCenter, "Waiting for the camera's picture");
        return;
    }
    const QRectF area = picture_area();
    const double scale = area.width() / picture_.size.width;
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(area, qimage_of(picture_));
    const QTransform placing(scale, 0, 0, scale, area.x(), area.y());
    draw_outline(painter, placing);
    for (std::size_t index = 0; index < points_.size(); ++index) {
        const QPointF point = point_of(points_[index]);
        painter.setPen(QPen(index == chosen_ ? theme::cool : theme::accent, 2));
        painter.drawEllipse(point, handle_px, handle_px);
    }
    if (!as_box_ && !points_.empty())
        draw_tag(painter, point_of(points_[0]) - QPointF(0, reach_px), "Top left", theme::accent, theme::well, area);
    if (magnified_)
        draw_magnifier(painter, rect(), qimage_of(picture_), placing, point_of(*magnified_),
                       [&](const QTransform& enlarged) { draw_outline(painter, enlarged); });
}

}  // namespace followspot
