#include "app/ui/camera_view.h"

#include <QPainter>

#include "app/ui/theme.h"

namespace followspot {

CameraView::CameraView(QString title) : title_(std::move(title)) {
    setMinimumSize(240, 150);
}

void CameraView::show_inference(const InferenceStatus& inference) {
    if (inference.frame.exposure == inference_.frame.exposure && inference.model == inference_.model) return;
    inference_ = inference;
    update();
}

void CameraView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::panel);
    const Frame& frame = inference_.frame;
    if (!frame.pixels) {
        painter.setPen(theme::faint);
        painter.drawText(rect(), Qt::AlignCenter, "Waiting for the first frame");
        return;
    }
    const QImage image(frame.pixels.get(), frame.size.width, frame.size.height, frame.stride_bytes,
                       frame.channels == 3 ? QImage::Format_RGB888 : QImage::Format_Grayscale8);
    QRectF place({}, QSizeF(image.size()).scaled(size(), Qt::KeepAspectRatio));
    place.moveCenter(QRectF(rect()).center());
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(place, image);

    painter.setPen(theme::text);
    painter.drawText(place.adjusted(8, 5, 0, 0), title_);

    const double scale = place.width() / image.width();
    for (const Track& track : inference_.tracks) {
        if (track.detection < 0 || track.class_id >= std::ssize(inference_.model->names)) continue;
        const QRectF box(place.x() + track.measured.x0 * scale, place.y() + track.measured.y0 * scale,
                         track.measured.width() * scale, track.measured.height() * scale);
        painter.setPen(QPen(theme::accent, 2));
        painter.drawRect(box);
        const QString label = QString::fromStdString(text(inference_.model->names[track.class_id], " ", track.id));
        QRectF tag(box.left() - 1, 0, painter.fontMetrics().horizontalAdvance(label) + 8,
                   painter.fontMetrics().height());
        tag.moveBottom(std::max(box.top(), place.top() + tag.height()));
        tag.moveRight(std::min(tag.right(), place.right()));
        painter.fillRect(tag, theme::accent);
        painter.setPen(theme::background);
        painter.drawText(tag, Qt::AlignCenter, label);
    }
}

}  // namespace followspot
