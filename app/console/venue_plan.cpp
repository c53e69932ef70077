#include "app/console/venue_plan.h"

#include <QPainter>

#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "show/surfaces.h"

namespace followspot {
namespace {

QPointF on_plan(Vec3 point) {
    return {point.x, point.y};
}

/// The floor that a lens covers, as far as it is of any use.
QPolygonF footprint(const PinholeModel& lens) {
    constexpr int steps = 6;
    constexpr double farthest_heights = 4;
    constexpr Quad corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    QPolygonF outline;
    for (std::size_t side = 0; side < corners.size(); ++side) {
        for (int step = 0; step < steps; ++step) {
            const Vec2 place =
                corners[side] + (corners[(side + 1) % corners.size()] - corners[side]) * (1.0 * step / steps);
            const Vec3 ray = lens.ray({place.x * lens.size.width, place.y * lens.size.height});
            outline << on_plan(lens.position + ray * (lens.position.z / std::max(-ray.z, 1 / farthest_heights)));
        }
    }
    return outline;
}

class VenuePlan final : public QWidget {
public:
    explicit VenuePlan(ConsoleModel& console) : console_(console) {
        setObjectName("venue_plan");
        setAccessibleName("Plan of the venue");
        setFixedHeight(14 * fontMetrics().height());
        console.on_snapshot(this, [this] { update(); });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(rect(), theme::well);
        const Snapshot& snapshot = console_.snapshot();
        const WorldState& world = *snapshot.status.world;
        if (world.venue->cameras.front().known != Calibration::Known::space) {
            painter.setPen(theme::faint);
            painter.drawText(rect().adjusted(8, 8, -8, -8), Qt::AlignCenter | Qt::TextWordWrap,
                             "The plan needs a calibration in metres. Press Calibrate the venue.");
            return;
        }
        const std::vector<Item> all = items(snapshot);
        const QTransform to_widget = fitted(all);
        draw_grid(painter, to_widget);
        for (const Item& item : all) {
            QColor wash = item.colour;
            wash.setAlpha(22);
            painter.setPen(QPen(item.colour, 1));
            painter.setBrush(wash);
            painter.drawPolygon(to_widget.map(item.outline));
        }
        for (const Item& item : all) draw_mark(painter, to_widget.map(item.place), item.colour, item.name);
        for (const Track& track : world.tracks)
            draw_mark(painter, to_widget.map(on_plan(track.position)), track.missed ? theme::faint : theme::good,
                      qtext(snapshot.name_of(track)));
    }

private:
    struct Item {
        QString name;
        QPointF place;
        QPolygonF outline;
        QColor colour;
    };

    std::vector<Item> items(const Snapshot& snapshot) const {
        const EngineStatus& status = snapshot.status;
        const Venue& venue = *status.world->venue;
        const Settings& settings = console_.show().settings;
        std::vector<Item> all;
        const auto add = [&](char letter, std::size_t index, const PinholeModel& lens, QColor colour) {
            if (lens.size.width > 1)
                all.push_back({qtext(letter, index + 1), on_plan(lens.position), footprint(lens), colour});
        };
        for (std::size_t i = 0; i < std::min(venue.cameras.size(), status.cameras.size()); ++i)
            add('C', i, venue.cameras[i].lens, status.cameras[i].source.problem.empty() ? theme::cool : theme::bad);
        for (std::size_t i = 0; i < std::min({venue.projectors.size(), status.outputs.size(), settings.outputs.size()});
             ++i) {
            if (!settings.outputs[i].matte)
                add('P', i, venue.projectors[i], status.outputs[i].is_away ? theme::bad : theme::accent);
        }
        for (const NamedSurface& surface : parse_surfaces(settings.surfaces)) {
            QPolygonF outline;
            for (const Vec3 corner : surface.corners) outline << on_plan(corner);
            all.push_back({qtext(surface.name), outline.front(), outline, theme::violet});
        }
        return all;
    }

    QTransform fitted(const std::vector<Item>& all) const {
        QPolygonF points;
        for (const Item& item : all) points << item.outline << item.place;
        const QRectF bounds = points.boundingRect().adjusted(-0.3, -0.3, 0.3, 0.3);
        const double margin = 2.0 * fontMetrics().height();
        const double scale = std::min((width() - margin) / bounds.width(), (height() - margin) / bounds.height());
        return QTransform()
            .translate(width() / 2.0, height() / 2.0)
            .scale(scale, -scale)
            .translate(-bounds.center().x(), -bounds.center().y());
    }

    /// A line for each metre, or each ten in a large venue. The axes are brighter.
    void draw_grid(QPainter& painter, const QTransform& to_widget) const {
        const QRectF seen = to_widget.inverted().mapRect(QRectF(rect()));
        const double step_m = std::pow(10, std::max(0.0, std::ceil(std::log10(seen.width() / 40))));
        for (const bool is_across : {true, false}) {
            const double from = is_across ? seen.top() : seen.left(), to = is_across ? seen.bottom() : seen.right();
            for (long line = std::lround(from / step_m); line <= std::lround(to / step_m); ++line) {
                const double at = step_m * static_cast<double>(line);
                painter.setPen(line == 0 ? theme::line.lighter() : theme::panel);
                painter.drawLine(to_widget.map(is_across ? QLineF(seen.left(), at, seen.right(), at)
                                                         : QLineF(at, seen.top(), at, seen.bottom())));
            }
        }
        painter.setPen(theme::faint);
        painter.drawText(rect().adjusted(4, 2, -4, -2), Qt::AlignBottom | Qt::AlignRight, qtext("grid ", step_m, " m"));
    }

    static void draw_mark(QPainter& painter, QPointF place, QColor colour, const QString& name) {
        painter.setPen(colour);
        painter.setBrush(colour);
        painter.drawEllipse(place, 3, 3);
        painter.drawText(place + QPointF(6, -3), name);
    }

    ConsoleModel& console_;
};

}  // namespace

QWidget* make_venue_plan(ConsoleModel& console) {
    return new VenuePlan(console);
}

}  // namespace followspot
