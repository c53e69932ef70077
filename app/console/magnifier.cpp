#include "app/console/magnifier.h"

#include <algorithm>
#include <cmath>

#include "app/console/theme.h"

namespace followspot {

void draw_magnifier(QPainter& painter, const QRectF& view, const QImage& picture, const QTransform& placing,
                    QPointF pointer, const std::function<void(const QTransform&)>& mark) {
    constexpr double least_pixel_px = 6, least_zoom = 3, inset_px = 6, gap_px = 4, largest_px = 168;
    const double side_px = std::min({largest_px, view.width() / 2.5, view.height() / 2});
    const double zoom = std::max(least_zoom, least_pixel_px / std::sqrt(std::abs(placing.determinant())));
    QRectF glass(view.left() + inset_px, view.top() + inset_px, side_px, side_px);
    if (pointer.x() < view.center().x()) glass.moveRight(view.right() - inset_px);
    const QPointF middle = glass.center(), origin = middle - pointer * zoom;
    const QTransform enlarged = placing * QTransform(zoom, 0, 0, zoom, origin.x(), origin.y());
    painter.save();
    painter.setClipRect(glass);
    painter.fillRect(glass, theme::well);
    painter.setTransform(enlarged);
    painter.drawImage(0, 0, picture);
    painter.resetTransform();
    if (mark) mark(enlarged);
    painter.setPen(theme::cool);
    for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
        painter.drawLine(middle + way * gap_px, middle + way * side_px);
    painter.setClipping(false);
    painter.setPen(theme::text);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(glass);
    painter.restore();
}

}  // namespace followspot
