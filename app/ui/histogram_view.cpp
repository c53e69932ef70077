#include "app/ui/histogram_view.h"

#include <QPainter>
#include <array>
#include <cmath>

#include "app/ui/theme.h"

namespace followspot {
namespace {

constexpr int periods_shown = 4;
constexpr int bars_per_period = 10;

}  // namespace

HistogramView::HistogramView() {
    setMinimumSize(280, 170);
}

void HistogramView::show_frames(std::vector<Tally> frame_times, Duration period) {
    frame_times_ = std::move(frame_times);
    period_ms_ = to_ms(period);
    update();
}

void HistogramView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::panel);
    if (period_ms_ <= 0) return;
    std::array<double, periods_shown * bars_per_period + 1> counts{};  // The last also holds all longer frames.
    for (const Tally& tally : frame_times_)
        counts[std::min<long>(std::lround(tally.ms / period_ms_ * bars_per_period), counts.size() - 1)] +=
            static_cast<double>(tally.count);

    const int line = painter.fontMetrics().height();
    const QRectF plot = QRectF(rect()).adjusted(3 * line, 1.6 * line, -1.8 * line, -1.5 * line);
    const int decades = 1 + static_cast<int>(std::log10(std::max(1.0, std::ranges::max(counts))));
    // The axis starts below one, so that a count of one has a height.
    const auto y_of = [&](double count) {
        return plot.bottom() - plot.height() * (std::log10(count) + 0.4) / (decades + 0.4);
    };
    const auto x_of = [&](double periods) { return plot.left() + plot.width() * periods / periods_shown; };
    const auto label = [&](QPointF centre, const QString& words, QColor colour) {
        painter.setPen(colour);
        painter.drawText(QRectF(centre, centre), Qt::AlignCenter | Qt::TextDontClip, words);
    };

    for (int decade = 0; decade <= decades; decade += 1 + decades / 6) {
        const double y = y_of(std::pow(10, decade));
        painter.setPen(theme::line);
        painter.drawLine(QLineF(plot.left(), y, plot.right(), y));
        label({plot.left() - 1.4 * line, y},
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
        label({x_of(periods), plot.bottom() + 0.75 * line},
              QString::number(periods * period_ms_, 'f', 1) + (periods == periods_shown ? "+" : ""), theme::faint);
    }
    label({plot.left(), plot.bottom() + 0.75 * line}, "ms", theme::faint);
    painter.setPen(QPen(theme::accent, 1, Qt::DashLine));
    painter.drawLine(QLineF(x_of(1), plot.top() - 0.3 * line, x_of(1), plot.bottom()));
    label({x_of(1), plot.top() - 0.9 * line}, QString("refresh, %1 Hz").arg(fps(period_ms_), 0, 'f', 1), theme::accent);
}

}  // namespace followspot
