#include <QAbstractButton>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "app/console/panels.h"
#include "app/console/theme.h"
#include "app/console/widgets.h"
#include "core/text.h"

namespace followspot {
namespace {

class TimingStrip : public QAbstractButton {
public:
    explicit TimingStrip(ConsoleModel& console) : console_(console) {
        setObjectName("Timing strip");
        setAccessibleName("Timing");
        set_help(this,
                 "Frame times, and the rate of the slowest frame in the last minute, of the output that is doing "
                 "worst. Click for the Timing panel");
        setCursor(Qt::PointingHandCursor);
        console.on_show(this, [this] {
            const bool has_several = console_.show().settings.outputs.size() > 1;
            const QString widest = qtext(has_several ? "Output 8: " : "", "Min 000.0 FPS, 0000 missed");
            setFixedSize(fontMetrics().horizontalAdvance(widest) + 8 * fontMetrics().height(),
                         3 * fontMetrics().height() / 2);
        });
        console.on_snapshot(this, [this] {
            const Snapshot& now = console_.snapshot();
            const double slowest_ms = to_ms(now.recent.slowest_in_minute);
            setText(qtext(now.status.outputs.size() > 1 ? followspot::text("Output ", now.worst_output + 1, ": ") : "",
                          "Min ", slowest_ms > 0 ? fixed(fps(slowest_ms), 1) : "-", " FPS, ", now.period.missed,
                          " missed"));
            update();
        });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Snapshot& now = console_.snapshot();
        QPainter painter(this);
        painter.fillRect(rect(), theme::well);
        const QRectF plot(4, 2, 7 * fontMetrics().height(), height() - 4);
        draw_bars(painter, plot, now);
        painter.setPen(now.recent.slowest_in_minute < scaled(now.refresh_period(), late_periods) ? theme::good
                                                                                                 : theme::bad);
        painter.drawText(rect().adjusted(qRound(plot.right()) + 6, 0, 0, 0), Qt::AlignVCenter, text());
    }

private:
    /// On a logarithmic scale, so that a single late frame shows.
    static void draw_bars(QPainter& painter, const QRectF& plot, const Snapshot& now) {
        constexpr int per_period = 8, periods = 4;
        const double period_ms = to_ms(now.refresh_period());
        if (period_ms <= 0) return;
        std::array<double, per_period * periods + 1> counts{};
        for (const Tally& tally : now.period.frame_times)
            counts[std::min<long>(std::lround(tally.ms / period_ms * per_period), counts.size() - 1)] +=
                static_cast<double>(tally.count);
        painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), theme::line);
        const double width = plot.width() / counts.size(),
                     tallest = std::log10(std::max(std::ranges::max(counts), 1.0)) + 1;
        for (std::size_t bar = 0; bar < counts.size(); ++bar) {
            const double tall = counts[bar] > 0 ? plot.height() * (std::log10(counts[bar]) + 1) / tallest : 0;
            const auto step = static_cast<double>(bar);
            painter.fillRect(QRectF(plot.left() + step * width, plot.bottom() - tall, width, tall),
                             step < late_periods * per_period ? theme::good : theme::bad);
        }
    }

    ConsoleModel& console_;
};

}  // namespace

QWidget* make_timing_strip(ConsoleModel& console, std::function<void()> clicked) {
    auto* strip = new TimingStrip(console);
    QObject::connect(strip, &QAbstractButton::clicked, strip, std::move(clicked));
    return strip;
}

}  // namespace followspot
