#pragma once

#include "app/console/picture_view.h"

namespace followspot {

/// What the mouse does on a view: lock the light to an object, name it, or draw one of the kinds of area.
enum class Tool { lock, name, zone, keep_out, ignore, crop };

constexpr bool picks_object(Tool tool) {
    return tool == Tool::lock || tool == Tool::name;
}

/// The camera's or the projector's picture with the tracks and the areas, on which the mouse works.
class TrackView : public PictureView {
public:
    TrackView(ConsoleModel& console, Of what);

    void use(Tool tool);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Zones and keep-outs lie in the output, the others in the sensor's image. Either view shows both.
    QPointF area_point(Tool tool, Vec2 place) const;
    Vec2 area_place(QPointF point) const;
    QPolygonF outline(Tool tool, const Polygon& area) const;
    QPolygonF outline(const Track& track, TimePoint time) const;

    std::vector<Polygon> areas(Tool tool) const;
    void change_areas(const std::function<void(std::vector<Polygon>&)>& change);
    void finish_draft();
    /// Zero if there is none.
    std::uint32_t track_at(QPointF point) const;
    void draw_pose(QPainter& painter, const Track& track) const;
    void draw_silhouette(QPainter& painter, const Track& track) const;
    void draw_areas(QPainter& painter) const;
    void draw_tracks(QPainter& painter) const;

    Tool tool_ = Tool::lock;
    QPolygonF draft_;
    QPointF pointer_;
    std::optional<std::pair<std::size_t, std::size_t>> held_;  ///< The area and the corner that are being dragged.
};

}  // namespace followspot
