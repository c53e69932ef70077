#include "app/console/track_view.h"

#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>

#include "app/console/device_choice.h"
#include "app/console/panels.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

constexpr double grip_px = 9;

bool is_in_output(AreaKind kind) {
    return kind == AreaKind::zone || kind == AreaKind::keep_out;
}

bool is_near(QPointF a, QPointF b) {
    return QLineF(a, b).length() < grip_px;
}

/// A track may be another camera's than the view is.
Vec2 in_camera(std::size_t camera, const Sightline& sightline, Vec2 pixel) {
    if (sightline.camera == camera) return sightline.framing.to_sensor(pixel);
    return sightline.venue.cameras[camera].lens.resized({1, 1}).project(sightline.to_venue(pixel));
}

}  // namespace

AreaStyle style_of(AreaKind kind) {
    switch (kind) {
        case AreaKind::zone: return {"zone", theme::cool};
        case AreaKind::keep_out: return {"keep-out", theme::bad};
        case AreaKind::ignore: return {"ignored", theme::violet};
        default: return {"crop", theme::good};
    }
}

TrackView::TrackView(ConsoleModel& console, Of what) : PictureView(console, what) {
    setFocusPolicy(Qt::ClickFocus);
    mark = [this](QPainter& painter) {
        draw_areas(painter);
        if (this->what() == Of::camera) draw_tracks(painter);
    };
    console.on_show(this, [this, &console] {
        if (const std::pair now(console.revision(), console.devices()); std::exchange(read_, now) == now) return;
        std::ranges::transform(area_kinds, areas_.begin(), [&](AreaKind kind) {
            return areas_in(console.show(), kind, device_with(console, kind));
        });
    });
}

void TrackView::use(Tool tool) {
    tool_ = tool;
    draft_.clear();
    held_.reset();
    magnifies = draws_area(tool);
    setCursor(draws_area(tool) ? Qt::CrossCursor : Qt::ArrowCursor);
}

AreaKind TrackView::drawn_kind() const {
    return area_kinds.at(static_cast<std::size_t>(tool_) - static_cast<std::size_t>(Tool::zone));
}

QPointF TrackView::area_point(AreaKind kind, Vec2 place) const {
    const Snapshot& snapshot = console().snapshot();
    if (kind == AreaKind::zone) place = snapshot.beam().in_output(place);
    if (is_in_output(kind) == (what() == Of::output)) return point_of(place);
    return point_of(what() == Of::output ? snapshot.sensor_to_output(place) : snapshot.output_to_sensor(place));
}

Vec2 TrackView::area_place(QPointF point) const {
    Vec2 place = place_of(point);
    const Snapshot& snapshot = console().snapshot();
    if (is_in_output(drawn_kind()) != (what() == Of::output))
        place = what() == Of::output ? snapshot.output_to_sensor(place) : snapshot.sensor_to_output(place);
    if (drawn_kind() == AreaKind::zone) place = snapshot.beam().in_picture(place);
    return {std::clamp(place.x, 0.0, 1.0), std::clamp(place.y, 0.0, 1.0)};
}

QPolygonF TrackView::outline(AreaKind kind, const Polygon& area) const {
    QPolygonF points;
    for (const Vec2 corner : area) points << area_point(kind, corner);
    return points;
}

QPolygonF TrackView::outline(const Track& track, TimePoint time) const {
    const Snapshot& snapshot = console().snapshot();
    const Sightline sightline = snapshot.status.world->sightline(track);
    QPolygonF points;
    for (const Vec2 corner : place(track, time).corners)
        points << point_of(what() == Of::camera
                               ? in_camera(snapshot.devices.camera, sightline, corner)
                               : snapshot.beam().in_output(sightline.to_output(corner, snapshot.devices.output)));
    return points;
}

void TrackView::finish_draft() {
    Polygon drawn(draft_.size());
    std::ranges::transform(std::exchange(draft_, {}), drawn.begin(), [&](QPointF point) { return area_place(point); });
    if (drawn.size() < 3) return;
    console().edit(text("the new ", style_of(drawn_kind()).name, " area"), [&](Show& show) {
        add_area(show, drawn_kind(), drawn, console().layer_in(show), device_with(console(), drawn_kind()));
    });
}

void TrackView::remove_area_at(QPointF point) {
    const AreaKind kind = drawn_kind();
    const auto is_hit = [&](const NamedArea& area) {
        return outline(kind, area.corners).containsPoint(point, Qt::OddEvenFill);
    };
    const auto hit = std::find_if(areas(kind).rbegin(), areas(kind).rend(), is_hit);
    if (hit != areas(kind).rend())
        console().edit("removing an area",
                       [&](Show& show) { replace_area(show, kind, *hit, std::nullopt, device_with(console(), kind)); });
}

std::uint32_t TrackView::track_at(QPointF point) const {
    const Snapshot& snapshot = console().snapshot();
    const TimePoint shown = what() == Of::camera ? snapshot.sensor.exposure : snapshot.output.exposure;
    std::uint32_t chosen = 0;
    double nearest = INFINITY;
    for (const Track& track : snapshot.status.world->tracks) {
        const QRectF box = outline(track, shown).boundingRect().adjusted(-grip_px, -grip_px, grip_px, grip_px);
        const double distance = QLineF(box.center(), point).length();
        if (!box.contains(point) || distance > nearest) continue;
        nearest = distance;
        chosen = track.id;
    }
    return chosen;
}

void TrackView::mousePressEvent(QMouseEvent* event) {
    if (tool_ == Tool::move || event->button() == Qt::MiddleButton) return PictureView::mousePressEvent(event);
    const QPointF point = event->position();
    if (tool_ == Tool::name) return offer_names(console(), this, event->globalPosition().toPoint(), track_at(point));
    if (tool_ == Tool::lock) {
        const std::uint32_t chosen = track_at(point);
        return console().lock_to(chosen == console().snapshot().status.locked ? 0 : chosen);
    }
    if (event->button() == Qt::RightButton) {
        if (std::exchange(draft_, {}).isEmpty()) remove_area_at(point);
        return;
    }
    const std::vector<NamedArea>& all = areas(drawn_kind());
    for (std::size_t area = 0; area < all.size() && draft_.isEmpty(); ++area) {
        for (std::size_t corner = 0; corner < all[area].corners.size(); ++corner) {
            if (is_near(area_point(drawn_kind(), all[area].corners[corner]), point)) held_ = {area, corner};
        }
    }
    if (draft_.size() > 2 && is_near(draft_.first(), point)) return finish_draft();
    if (!held_) draft_ << point;
}

void TrackView::mouseMoveEvent(QMouseEvent* event) {
    PictureView::mouseMoveEvent(event);
    if (!held_ || held_->first >= areas(drawn_kind()).size()) return;
    const NamedArea old = areas(drawn_kind())[held_->first];
    if (held_->second >= old.corners.size()) return;
    NamedArea changed = old;
    changed.corners[held_->second] = area_place(pointer());
    console().edit("moving a corner", [&](Show& show) {
        replace_area(show, drawn_kind(), old, changed, device_with(console(), drawn_kind()));
    });
}

void TrackView::mouseReleaseEvent(QMouseEvent* event) {
    PictureView::mouseReleaseEvent(event);
    held_.reset();
    if (event->button() != Qt::LeftButton || draft_.size() != 1 || is_near(draft_.first(), event->position())) return;
    draft_ = QPolygonF(QRectF(draft_.first(), event->position()).normalized()).first(4);
    finish_draft();
}

void TrackView::mouseDoubleClickEvent(QMouseEvent* event) {
    draft_.isEmpty() ? PictureView::mouseDoubleClickEvent(event) : finish_draft();
}

void TrackView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return) return finish_draft();
    if (event->key() != Qt::Key_Escape || std::exchange(draft_, {}).isEmpty()) event->ignore();
}

void TrackView::draw_areas(QPainter& painter) const {
    const Layer* layer = console().layer_in(console().show());
    const std::vector<NamedArea> own_zones = named_areas_of(layer != nullptr ? layer->zone : "");
    for (const AreaKind kind : area_kinds) {
        const AreaStyle style = style_of(kind);
        for (const NamedArea& area : areas(kind)) {
            const bool is_others = kind == AreaKind::zone && std::ranges::count(own_zones, area) == 0;
            const QPolygonF points = outline(kind, area.corners);
            if (!points.boundingRect().intersects(visible_area())) continue;
            QColor wash = style.colour;
            wash.setAlpha(is_others || kind == AreaKind::crop ? 0 : 45);
            painter.setPen(QPen(style.colour, 1.5, is_others ? Qt::DotLine : Qt::SolidLine));
            painter.setBrush(wash);
            painter.drawPolygon(points);
            painter.setBrush(style.colour);
            for (const QPointF corner : draws_area(tool_) && kind == drawn_kind() ? points : QPolygonF())
                painter.drawEllipse(corner, 3, 3);
            draw_tag(painter, points.first(), qtext(area.name.empty() ? style.name : area.name),
                     is_others ? theme::well : style.colour, is_others ? style.colour : theme::well, visible_area());
        }
    }
    painter.setBrush(Qt::NoBrush);
    if (draft_.isEmpty()) return;
    painter.setPen(QPen(style_of(drawn_kind()).colour, 1.5, Qt::DashLine));
    const bool dragging = draft_.size() == 1 && QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    painter.drawPolygon(dragging ? QPolygonF(QRectF(draft_.first(), pointer())) : QPolygonF(draft_) << pointer());
}

void TrackView::draw_pose(QPainter& painter, const Track& track) const {
    // Four keypoints are a card's corners, which its outline shows, and mean nothing on a ball.
    if (track.pose.size() == std::tuple_size_v<Quad>) return;
    constexpr std::size_t coco_joints = 17;
    constexpr Limb bones[] = {{5, 6},  {5, 7},   {7, 9},   {6, 8},   {8, 10},  {5, 11},
                              {6, 12}, {11, 12}, {11, 13}, {13, 15}, {12, 14}, {14, 16}};
    const Snapshot& snapshot = console().snapshot();
    std::vector<std::optional<QPointF>> points;
    for (const Joint& joint : track.pose) {
        const JointPlacement placed = place(track, joint, snapshot.sensor.exposure);
        const QPointF point = point_of(snapshot.status.world->framings[track.camera].to_sensor(placed.place));
        if (points.emplace_back(placed.confidence > 0.5F ? std::optional(point) : std::nullopt))
            painter.drawEllipse(point, 2, 2);
    }
    for (const Limb bone : bones) {
        if (points.size() >= coco_joints && points[bone[0]] && points[bone[1]])
            painter.drawLine(*points[bone[0]], *points[bone[1]]);
    }
}

void TrackView::draw_silhouette(QPainter& painter, const Track& track) const {
    if (!track.silhouette) return;
    const Silhouette& silhouette = *track.silhouette;
    const Snapshot& snapshot = console().snapshot();
    QColor wash = painter.pen().color();
    wash.setAlpha(90);
    const QRgb inside = wash.rgba(), edge = painter.pen().color().rgba();
    QImage image(silhouette.size.width, silhouette.size.height, QImage::Format_ARGB32);
    std::ranges::transform(silhouette.distances, reinterpret_cast<QRgb*>(image.bits()), [&](std::int16_t distance) {
        return distance > 0 ? 0 : distance > -2 * Silhouette::steps_per_cell ? edge : inside;
    });
    const Box area = box_around(silhouette.area.centre() + place(track, silhouette, snapshot.sensor.exposure).shift,
                                silhouette.area.size());
    const Affine& to_sensor = snapshot.status.world->framings[track.camera].to_sensor;
    const QPointF corner = point_of(to_sensor({area.x0, area.y0}));
    const QPointF across = point_of(to_sensor({area.x1, area.y0})) - corner;
    const QPointF down = point_of(to_sensor({area.x0, area.y1})) - corner;
    painter.save();
    painter.setTransform({across.x(), across.y(), down.x(), down.y(), corner.x(), corner.y()}, true);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(QRectF(0, 0, 1, 1), image);
    painter.restore();
}

void TrackView::draw_tracks(QPainter& painter) const {
    const Snapshot& snapshot = console().snapshot();
    const TimePoint photon = snapshot.camera().frame.exposure + snapshot.recent.latency.age;
    for (const Track& track : snapshot.status.world->tracks) {
        const QPolygonF seen = outline(track, snapshot.sensor.exposure), ahead = outline(track, photon);
        // Its tag would cling to the edge of the view.
        if (!seen.boundingRect().intersects(visible_area())) continue;
        const bool locked = track.id == snapshot.status.locked;
        const Performer* performer = snapshot.status.world->performer(track);
        const QColor own = performer != nullptr           ? qcolour_of(performer->colour)
                           : track.doubted_performer >= 0 ? theme::bad
                                                          : theme::accent;
        const QColor colour = track.missed ? theme::faint : locked ? theme::good : own;
        if (snapshot.status.world->prediction.on) {
            painter.setPen(QPen(theme::cool, 1.2, Qt::DashLine));
            painter.drawPolygon(ahead);
            painter.drawLine(seen.boundingRect().center(), ahead.boundingRect().center());
        }
        painter.setPen(QPen(colour, 1.6));
        painter.drawPolygon(seen);
        if (track.camera == snapshot.devices.camera) {
            draw_silhouette(painter, track);
            draw_pose(painter, track);
        }
        draw_tag(painter, seen.boundingRect().topLeft(), qtext(snapshot.name_of(track), locked ? ", locked" : ""),
                 colour, theme::well, visible_area());
    }
}

}  // namespace followspot
