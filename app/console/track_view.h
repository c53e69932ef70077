#pragma once

#include "app/console/picture_view.h"
#include "show/areas.h"

namespace followspot {

/// What the mouse does on a view: pan it, lock the light to an object, name it, or draw one of the kinds of area.
enum class Tool { move, lock, name, zone, keep_out, ignore, crop };

constexpr bool draws_area(Tool tool) {
    return tool >= Tool::zone;
}

/// How a kind of area is shown.
struct AreaStyle {
    const char* name;
    QColor colour;
};
AreaStyle style_of(AreaKind kind);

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
    /// Either view shows the areas of both.
    QPointF area_point(AreaKind kind, Vec2 place) const;
    Vec2 area_place(QPointF point) const;
    QPolygonF outline(AreaKind kind, const Polygon& area) const;
    QPolygonF outline(const Track& track, TimePoint time) const;

    /// Of the tool, which must be one that draws.
    AreaKind drawn_kind() const;
    const std::vector<NamedArea>& areas(AreaKind kind) const { return areas_.at(static_cast<std::size_t>(kind)); }
    void finish_draft();
    void remove_area_at(QPointF point);
    /// Zero if there is none.
    std::uint32_t track_at(QPointF point) const;
    void draw_pose(QPainter& painter, const Track& track) const;
    void draw_silhouette(QPainter& painter, const Track& track) const;
    void draw_areas(QPainter& painter) const;
    void draw_tracks(QPainter& painter) const;

    Tool tool_ = Tool::move;
    std::pair<std::uint64_t, DevicePair> read_;  ///< The show's revision and the devices that the areas are from.
    std::array<std::vector<NamedArea>, area_kinds.size()> areas_;
    QPolygonF draft_;
    std::optional<std::pair<std::size_t, std::size_t>> held_;  ///< The area and the corner that are being dragged.
};

}  // namespace followspot
