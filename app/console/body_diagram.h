#pragma once

#include <QWidget>
#include <functional>
#include <string>

namespace followspot {

/// A figure, facing the viewer, on which joints or limbs are clicked on and off.
class BodyDiagram : public QWidget {
public:
    /// Gets a value for a layer's `keypoints`.
    explicit BodyDiagram(std::function<void(const std::string&)> changed);

    void show_choice(const std::string& keypoints, bool of_limbs);

    /// Where a keypoint is drawn, by its number.
    QPointF point_of(int keypoint) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    std::function<void(const std::string&)> changed_;
    std::string keypoints_;
    bool of_limbs_ = false;
};

}  // namespace followspot
