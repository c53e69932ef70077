#pragma once

#include <QPainter>
#include <functional>

namespace followspot {

/// Enlarges the picture round `pointer`, in whichever top corner of `view` is further from it. `placing` takes the
/// picture's pixels to the view. `mark` draws over it, and is given the same for the glass.
void draw_magnifier(QPainter& painter, const QRectF& view, const QImage& picture, const QTransform& placing,
                    QPointF pointer, const std::function<void(const QTransform&)>& mark = {});

}  // namespace followspot
