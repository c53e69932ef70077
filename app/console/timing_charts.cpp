#include "app/console/timing_charts.h"

#include <array>
#include <cmath>

#include "app/console/theme.h"

namespace followspot {
namespace {

constexpr int periods_shown = 4;
constexpr int bars_per_period = 10;

void label(QPainter& painter, QPointF at, const QString& words, QColor colour, Qt::Alignment side = Qt::AlignHCenter) {
    painter.setPen(colour);
    painter.drawText(QRectF(at, at), static_cast<int>(side | Qt::AlignVCenter) | Qt::TextDontClip, words);
}

/// Returns where the next entry starts.
QPointF legend(QPainter& painter, QPointF at, const QString& words, QColor colour) {
    painter.fillRect(QRectF(at.x(), at.y() - 4, 8, 8), colour);
    label(painter, at + QPointF(12, 0), words, theme::faint, Qt::AlignLeft);
    return at + QPointF(22 + painter.fontMetrics().horizontalAdvance(words), 0);
}

}  // namespace

void draw_histogram(QPainter& painter, const QRectF& area, const Snapshot& snapshot) {
    const double period_ms = to_ms(snapshot.refresh_period());
    if (period_ms <= 0) return;
    std::array<double, periods_shown * bars_per_period + 1> counts{};  // The last also holds all longer frames.
    for (const Tally& tally : snapshot.period.frame_times)
        counts[std::min<long>(std::lround(tally.ms / period_ms * bars_per_period), counts.size() - 1)] +=
            static_cast<double>(tally.count);

    const int line = painter.fontMetrics().height();
    const QRectF plot = area.adjusted(2.4 * line, 1.6 * line, -1.4 * line, -1.5 * line);
    const int decades = 1 + static_cast<int>(std::log10(std::max(1.0, std::ranges::max(counts))));
    // The axis starts below one, so that a count of one has a height.
    const auto y_of = [&](double count) {
        return plot.bottom() - plot.height() * (std::log10(count) + 0.4) / (decades + 0.4);
    };
    const auto x_of = [&](double periods) { return plot.left() + plot.width() * periods / periods_shown; };

    for (int decade = 0; decade <= decades; decade += 1 + decades / 6) {
        const double y = y_of(std::pow(10, decade));
        painter.setPen(theme::line);
        painter.drawLine(QLineF(plot.left(), y, plot.right(), y));
        label(painter, {plot.left() - 1.2 * line, y},
              QString::number(std::pow(10, decade % 3)) + QString(" kMGT").at(decade / 3), theme::faint);
    }
    const double bar_width = plot.width() / static_cast<double>(counts.size());
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        const double periods = static_cast<double>(bar) / bars_per_period;
        if (counts[bar] > 0)
            painter.fillRect(QRectF(QPointF(x_of(periods) - bar_width / 2, y_of(counts[bar])),
                                    QPointF(x_of(periods) + bar_width / 2, plot.bottom())),
                             periods < 1.5 ? theme::good : theme::bad);
    }
    for (int periods = 1; periods <= periods_shown; ++periods) {
        label(painter, {x_of(periods), plot.bottom() + 0.75 * line},
              QString::number(periods * period_ms, 'f', 1) + (periods == periods_shown ? "+" : ""), theme::faint);
    }
    label(painter, {plot.left(), plot.bottom() + 0.75 * line}, "ms", theme::faint);
    painter.setPen(QPen(theme::accent, 1, Qt::DashLine));
    painter.drawLine(QLineF(x_of(1), plot.top() - 0.3 * line, x_of(1), plot.bottom()));
    label(painter, {x_of(1), plot.top() - 0.9 * line}, QString("refresh, %1 Hz").arg(fps(period_ms), 0, 'f', 1),
          theme::accent);
}

void draw_frame_plot(QPainter& painter, const QRectF& area, const Snapshot& snapshot) {
    constexpr int periods_high = 3;
    const std::vector<FrameRecord>& frames = snapshot.recent.frames;
    if (frames.empty()) return;
    const Duration period = frames.back().period;
    const int line = painter.fontMetrics().height();
    const QRectF plot =
        area.adjusted(painter.fontMetrics().horizontalAdvance("000.0") + 10, 1.6 * line, -0.6 * line, -0.5 * line);
    const auto at = [&](const FrameRecord& frame, Duration time) {
        return QPointF(plot.right() - plot.width() * ratio(frames.back().presentation.time - frame.presentation.time,
                                                           snapshot_history),
                       plot.bottom() - plot.height() * std::min(1.0, ratio(time, period * periods_high)));
    };
    for (int periods = 0; periods <= periods_high; ++periods) {
        const double y = at(frames.back(), period * periods).y();
        painter.setPen(theme::line);
        painter.drawLine(QLineF(plot.left(), y, plot.right(), y));
        label(painter, {plot.left() - 5, y}, QString::number(to_ms(period * periods), 'f', 1), theme::faint,
              Qt::AlignRight);
    }
    QPolygonF times, draws;
    for (const FrameRecord& frame : frames) {
        times << at(frame, frame.presentation.frame_time);
        draws << at(frame, frame.draw_end - frame.wake);
    }
    painter.setPen(theme::cool);
    painter.drawPolyline(draws);
    painter.setPen(theme::good);
    painter.drawPolyline(times);
    for (const FrameRecord& frame : frames) {
        if (frame.presentation.missed > 0)
            painter.fillRect(QRectF(at(frame, frame.presentation.frame_time) - QPointF(2, 2), QSizeF(5, 5)),
                             theme::bad);
    }
    QPointF next(plot.left(), area.top() + 0.7 * line);
    next = legend(painter, next, "frame", theme::good);
    next = legend(painter, next, "draw", theme::cool);
    legend(painter, next, "missed", theme::bad);
    label(painter, {plot.right(), next.y()}, QString("ms, last %1 s").arg(to_seconds(snapshot_history)), theme::faint,
          Qt::AlignRight);
}

void draw_timeline(QPainter& painter, const QRectF& area, const Snapshot& snapshot) {
    constexpr int periods_wide = 6, rows = 3;
    const std::vector<FrameRecord>& frames = snapshot.recent.frames;
    if (frames.empty()) return;
    const Duration span = frames.back().period * periods_wide;
    // Work is recorded when it ends, so the newest moments are not whole yet.
    const TimePoint start = frames.back().presentation.time - span - span / 2;
    const int line = painter.fontMetrics().height();
    const QRectF plot =
        area.adjusted(painter.fontMetrics().horizontalAdvance("hand-over") + 12, 1.6 * line, -0.6 * line, -0.4 * line);
    const double row_height = plot.height() / rows;
    const auto x_of = [&](TimePoint time) { return plot.left() + plot.width() * ratio(time - start, span); };
    const auto block = [&](int row, TimePoint from, Duration length, QColor colour) {
        const QRectF whole(x_of(from), plot.top() + (row + 0.15) * row_height,
                           std::max(1.0, x_of(from + length) - x_of(from)), 0.7 * row_height);
        painter.fillRect(whole & plot, colour);
    };
    int row = 0;
    for (const char* name : {"draw", "network", "hand-over"})
        label(painter, {plot.left() - 6, plot.top() + (row++ + 0.5) * row_height}, name, theme::faint, Qt::AlignRight);
    painter.setPen(theme::line);
    for (const FrameRecord& frame : frames) {
        if (const double x = x_of(frame.presentation.time); x >= plot.left() && x <= plot.right())
            painter.drawLine(QLineF(x, plot.top(), x, plot.bottom()));
        block(0, frame.wake, frame.draw_end - frame.wake, frame.presentation.missed > 0 ? theme::bad : theme::cool);
    }
    for (const WorkRecord& work : snapshot.recent.work) {
        using enum WorkRecord::Kind;
        if (work.kind == slice || work.kind == cpu_network)
            block(1, work.start, work.length, theme::violet.darker(work.index % 2 == 0 ? 100 : 140));
        if (work.kind == upload || work.kind == hand_over || work.kind == mapping)
            block(2, work.start, work.length, theme::accent);
    }
    label(painter, {plot.right(), area.top() + 0.7 * line},
          QString("%1 ms; lines mark refreshes").arg(to_ms(span), 0, 'f', 0), theme::faint, Qt::AlignRight);
}

void draw_latency_bar(QPainter& painter, const QRectF& area, const Snapshot& snapshot) {
    struct Part {
        const char* name;
        Duration time;
        QColor colour;
    };
    const LatencyParts& latency = snapshot.recent.latency;
    const Duration light = std::max(snapshot.light_delay, Duration::zero());
    const Duration known = latency.camera + latency.inference + latency.drawing + light,
                   total = std::max(latency.age, known);
    if (total <= 0s) return;
    const int line = painter.fontMetrics().height();
    const QString title = QString("Camera to light: %1 ms").arg(to_ms(total), 0, 'f', 0);
    label(painter, area.topLeft() + QPointF(6, 0.7 * line), title, theme::text, Qt::AlignLeft);
    const double left = area.left() + 6 + painter.fontMetrics().horizontalAdvance("Camera to light: 000 ms ");
    QRectF piece(left, area.top() + 0.35 * line, 0, 0.7 * line);
    QPointF next(area.left() + 6, area.top() + 1.8 * line);
    for (const Part& part : {Part{"camera", latency.camera, theme::good},
                             {"inference", latency.inference, theme::violet},
                             {"waiting", total - known, theme::faint},
                             {"draw", latency.drawing, theme::cool},
                             {"light", light, theme::accent}}) {
        piece = {piece.right(), piece.top(), (area.right() - 6 - left) * ratio(part.time, total), piece.height()};
        painter.fillRect(piece, part.colour);
        next = legend(painter, next, QString("%1 %2").arg(part.name).arg(to_ms(part.time), 0, 'f', 1), part.colour);
    }
}

}  // namespace followspot
