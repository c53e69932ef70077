#include "app/console/track_view.h"

#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>

#include "app/console/panels.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "world/silhouette.h"

namespace followspot {
namespace {

constexpr double grip_px = 9;

struct AreaKind {
    const char* name;
    QColor colour;
    bool in_output;
};

AreaKind kind_of(Tool tool) {
    switch (tool) {
        case Tool::zone: return {"zone", theme::cool, true};
        case Tool::keep_out: return {"keep out", theme::bad, true};
        case Tool::ignore: return {"ignored", theme::violet, false};
        default: return {"crop", theme::good, false};
    }
}

/// Null for the zone of a look that has no layers.
template <typename AnyShow>
auto* areas_text_of(AnyShow& show, Tool tool, int layer) {
    auto& layers = show.looks[show.current_look()].layers;
    if (tool == Tool::zone) return layer < std::ssize(layers) ? &layers[layer].zone : nullptr;
    return tool == Tool::keep_out ? &show.settings.outputs[0].keep_out
           : tool == Tool::ignore ? &show.settings.cameras[0].ignore
                                  : &show.settings.cameras[0].crop;
}

bool is_near(QPointF a, QPointF b) {
    return QLineF(a, b).length() < grip_px;
}

}  // namespace

TrackView::TrackView(ConsoleModel& console, Of what) : PictureView(console, what) {
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
    mark = [this](QPainter& painter) {
        draw_areas(painter);
        if (this->what() == Of::camera) draw_tracks(painter);
    };
}

void TrackView::use(Tool tool) {
    tool_ = tool;
    draft_.clear();
    setCursor(picks_object(tool) ? Qt::ArrowCursor : Qt::CrossCursor);
}

QPointF TrackView::area_point(Tool tool, Vec2 place) const {
    if (kind_of(tool).in_output == (what() == Of::output)) return point_of(place);
    const Snapshot& snapshot = console().snapshot();
    return point_of(what() == Of::output ? snapshot.sensor_to_output(place) : snapshot.output_to_sensor(place));
}

Vec2 TrackView::area_place(QPointF point) const {
    Vec2 place = place_of(point);
    const Snapshot& snapshot = console().snapshot();
    if (kind_of(tool_).in_output != (what() == Of::output))
        place = what() == Of::output ? snapshot.output_to_sensor(place) : snapshot.sensor_to_output(place);
    return {std::clamp(place.x, 0.0, 1.0), std::clamp(place.y, 0.0, 1.0)};
}

QPolygonF TrackView::outline(Tool tool, const Polygon& area) const {
    QPolygonF points;
    for (const Vec2 corner : area) points << area_point(tool, corner);
    return points;
}

QPolygonF TrackView::outline(const Track& track, TimePoint time) const {
    const Snapshot& snapshot = console().snapshot();
    const Sightline sightline = snapshot.status.world->sightline(track);
    QPolygonF points;
    for (const Vec2 corner : place(track, time).corners)
        points << point_of(what() == Of::camera ? sightline.framing.to_sensor(corner) : sightline.to_output(corner));
    return points;
}

std::vector<Polygon> TrackView::areas(Tool tool) const {
    const std::string* areas = areas_text_of(console().show(), tool, console().layer);
    return areas != nullptr ? polygons_of(*areas) : std::vector<Polygon>();
}

void TrackView::change_areas(const std::function<void(std::vector<Polygon>&)>& change) {
    std::vector<Polygon> changed = areas(tool_);
    change(changed);
    console().edit(text("the ", kind_of(tool_).name, " area"), [&](Show& show) {
        std::string* areas = areas_text_of(show, tool_, console().layer);
        if (areas == nullptr) fail("a zone belongs to a layer, so add one first");
        *areas = areas_text(polygons_of(areas_text(changed)));
    });
}

void TrackView::finish_draft() {
    Polygon drawn(draft_.size());
    std::ranges::transform(std::exchange(draft_, {}), drawn.begin(), [&](QPointF point) { return area_place(point); });
    if (drawn.size() < 3) return;
    change_areas([&](std::vector<Polygon>& all) {
        if (tool_ == Tool::crop) all.clear();
        all.push_back(drawn);
    });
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
    const QPointF point = pointer_ = event->position();
    if (tool_ == Tool::name) return offer_names(console(), this, event->globalPosition().toPoint(), track_at(point));
    if (tool_ == Tool::lock) {
        const std::uint32_t chosen = track_at(point);
        return console().lock_to(chosen == console().snapshot().status.locked ? 0 : chosen);
    }
    if (event->button() == Qt::RightButton) {
        if (!std::exchange(draft_, {}).isEmpty()) return;
        return change_areas([&](std::vector<Polygon>& all) {
            std::erase_if(
                all, [&](const Polygon& area) { return outline(tool_, area).containsPoint(point, Qt::OddEvenFill); });
        });
    }
    const std::vector<Polygon> all = areas(tool_);
    for (std::size_t area = 0; area < all.size() && draft_.isEmpty(); ++area) {
        for (std::size_t corner = 0; corner < all[area].size(); ++corner) {
            if (is_near(area_point(tool_, all[area][corner]), point)) held_ = {area, corner};
        }
    }
    if (draft_.size() > 2 && is_near(draft_.first(), point)) return finish_draft();
    if (!held_) draft_ << point;
}

void TrackView::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (!held_) return;
    change_areas([&](std::vector<Polygon>& all) {
        if (held_->first < all.size() && held_->second < all[held_->first].size())
            all[held_->first][held_->second] = area_place(pointer_);
    });
}

void TrackView::mouseReleaseEvent(QMouseEvent* event) {
    held_.reset();
    if (draft_.size() != 1 || is_near(draft_.first(), event->position())) return;
    draft_ = QPolygonF(QRectF(draft_.first(), event->position()).normalized()).first(4);
    finish_draft();
}

void TrackView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    finish_draft();
}

void TrackView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return) return finish_draft();
    if (event->key() != Qt::Key_Escape || std::exchange(draft_, {}).isEmpty()) event->ignore();
}

void TrackView::draw_areas(QPainter& painter) const {
    for (const Tool tool : {Tool::zone, Tool::keep_out, Tool::ignore, Tool::crop}) {
        const AreaKind kind = kind_of(tool);
        QColor wash = kind.colour;
        wash.setAlpha(tool == Tool::crop ? 0 : 45);
        for (const Polygon& area : areas(tool)) {
            const QPolygonF points = outline(tool, area);
            painter.setPen(QPen(kind.colour, 1.5));
            painter.setBrush(wash);
            painter.drawPolygon(points);
            painter.setBrush(kind.colour);
            for (const QPointF corner : tool == tool_ ? points : QPolygonF()) painter.drawEllipse(corner, 3, 3);
            draw_tag(painter, points.first(), kind.name, kind.colour, theme::well, picture_area());
        }
    }
    painter.setBrush(Qt::NoBrush);
    if (draft_.isEmpty()) return;
    painter.setPen(QPen(kind_of(tool_).colour, 1.5, Qt::DashLine));
    const bool dragging = draft_.size() == 1 && QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    painter.drawPolygon(dragging ? QPolygonF(QRectF(draft_.first(), pointer_)) : QPolygonF(draft_) << pointer_);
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
        const bool locked = track.id == snapshot.status.locked;
        const Performer* performer = snapshot.status.world->performer(track);
        const QColor own = performer != nullptr           ? qcolour_of(performer->colour)
                           : track.doubted_performer >= 0 ? theme::bad
                                                          : theme::accent;
        const QColor colour = track.missed ? theme::faint : locked ? theme::good : own;
        const QPolygonF seen = outline(track, snapshot.sensor.exposure), ahead = outline(track, photon);
        if (snapshot.status.world->prediction.on) {
            painter.setPen(QPen(theme::cool, 1.2, Qt::DashLine));
            painter.drawPolygon(ahead);
            painter.drawLine(seen.boundingRect().center(), ahead.boundingRect().center());
        }
        painter.setPen(QPen(colour, 1.6));
        painter.drawPolygon(seen);
        draw_silhouette(painter, track);
        draw_pose(painter, track);
        draw_tag(painter, seen.boundingRect().topLeft(), qtext(snapshot.name_of(track), locked ? ", locked" : ""),
                 colour, theme::well, picture_area());
    }
}

}  // namespace followspot
