#include <QFormLayout>
#include <QHeaderView>
#include <QMenu>
#include <QTabWidget>
#include <QTreeWidget>

#include "app/console/editors.h"
#include "app/console/panels.h"
#include "app/console/theme.h"
#include "app/console/timing_charts.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "engine/live_show.h"

namespace followspot {
namespace {

class Chart : public QWidget {
public:
    using Draw = void (*)(QPainter&, const QRectF&, const Snapshot&);

    /// Its least size is in lines of text.
    Chart(ConsoleModel& console, const char* name, Draw draw, QSizeF least) : console_(console), draw_(draw) {
        setAccessibleName(name);
        setMinimumSize((least * fontMetrics().height()).toSize());
        console.on_snapshot(this, [this] { update(); });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), theme::panel);
        draw_(painter, rect(), console_.snapshot());
    }

private:
    ConsoleModel& console_;
    Draw draw_;
};

std::string rate_of(double frame_ms) {
    return frame_ms > 0 ? fixed(fps(frame_ms), 1) : "-";
}

QWidget* make_figures(ConsoleModel& console) {
    auto* figures = new QWidget;
    auto* grid = new QGridLayout(figures);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    const auto add = [&](int row, int column, const char* name,
                         const std::function<std::string(const Snapshot&)>& words) {
        QLabel *value = plain_label(), *title = plain_label(name, "faint");
        value->setObjectName(name);
        title->setWordWrap(false);
        QFont font = value->font();
        font.setPointSizeF(font.pointSizeF() * (row == 0 ? 1.7 : 1.2));
        value->setFont(font);
        value->setMinimumWidth(value->fontMetrics().horizontalAdvance("000.0"));
        grid->addWidget(value, 2 * row + 1, column);
        grid->addWidget(title, 2 * row + 2, column);
        console.on_snapshot(value, [=, &console] { value->setText(qtext(words(console.snapshot()))); });
        return value;
    };
    const auto add_minimum = [&](int column, const char* name,
                                 const std::function<double(const Snapshot&)>& slowest_ms) {
        QLabel* value = add(0, column, name, [=](const Snapshot& now) { return rate_of(slowest_ms(now)); });
        console.on_snapshot(value, [=, &console] {
            set_role(value, slowest_ms(console.snapshot()) < late_periods * to_ms(console.snapshot().refresh_period())
                                ? "good"
                                : "bad");
        });
    };
    QLabel* heading = plain_label();
    heading->setWordWrap(false);
    console.on_snapshot(heading, [=, &console] {
        const Snapshot& now = console.snapshot();
        heading->setText(
            qtext(now.status.outputs.size() > 1 ? text("Output ", now.worst_output + 1, ": min") : "Minimum", " FPS; ",
                  now.period.missed, " missed"));
    });
    grid->addWidget(heading, 0, 0, 1, 3);
    add_minimum(0, "second", [](const Snapshot& now) { return to_ms(now.recent.slowest_in_second); });
    add_minimum(1, "minute", [](const Snapshot& now) { return to_ms(now.recent.slowest_in_minute); });
    add_minimum(2, "whole run", [](const Snapshot& now) { return now.period.frames.max_ms; });
    add(1, 0, "1% low", [](const Snapshot& now) { return rate_of(now.period.frames.slowest_1_percent_ms); });
    add(1, 1, "0.1% low", [](const Snapshot& now) { return rate_of(now.period.frames.slowest_01_percent_ms); });
    add(1, 2, "inferences/s", [](const Snapshot& now) {
        return text(std::ranges::count(now.recent.work, WorkRecord::Kind::inference, &WorkRecord::kind));
    });
    return figures;
}

QWidget* make_worst_list(ConsoleModel& console) {
    auto* list = new QTreeWidget;
    list->setAccessibleName("Worst frames");
    list->setHeaderLabels({"At", "Took", "Likely cause"});
    list->setRootIsDecorated(false);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    console.on_snapshot(list, [list, &console] {
        const std::vector<SlowFrame>& worst = console.snapshot().recent.worst;
        const int rows = static_cast<int>(worst.size());
        while (list->topLevelItemCount() > rows) delete list->takeTopLevelItem(rows);
        for (int row = 0; row < rows; ++row) {
            if (row == list->topLevelItemCount()) list->addTopLevelItem(new QTreeWidgetItem);
            const std::chrono::hh_mm_ss at(worst[row].at);
            QTreeWidgetItem& item = *list->topLevelItem(row);
            item.setText(0, QString::asprintf("%ld:%02ld:%02ld", at.hours().count(), at.minutes().count(),
                                              at.seconds().count()));
            item.setText(1, qtext(fixed(to_ms(worst[row].length), 1), " ms"));
            item.setText(2, qtext(worst[row].cause));
        }
    });
    return list;
}

QWidget* make_stage_list(ConsoleModel& console) {
    auto* list = new QTreeWidget;
    list->setAccessibleName("Stages");
    list->setHeaderLabels({"Stage", "Usually", "Slowest 1%"});
    list->setRootIsDecorated(false);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    console.on_snapshot(list, [list, &console] {
        const LatencyStages& latency = console.snapshot().recent.stages;
        std::vector<LatencyStage> rows{{"From arrival to the swap", latency.arrival_to_swap}};
        rows.insert(rows.end(), latency.stages.begin(), latency.stages.end());
        for (int row = 0; row < std::ssize(rows); ++row) {
            if (row == list->topLevelItemCount()) list->addTopLevelItem(new QTreeWidgetItem);
            const Summary& time = rows[row].time;
            QTreeWidgetItem& item = *list->topLevelItem(row);
            item.setText(0, qtext(row > 0 ? "  " : "", rows[row].name));
            item.setText(1, time.count > 0 ? qtext(fixed(time.p50_ms, 1), " ms") : "-");
            item.setText(2, time.count > 0 ? qtext(fixed(time.p99_ms, 1), " ms") : "-");
        }
    });
    return list;
}

QPushButton* export_button(ConsoleModel& console, QWidget* panel, const std::function<std::string()>& report) {
    QPushButton* choice = button("Export", "Save the timing as CSV, JSON or a picture", [] {});
    auto* menu = new QMenu(choice);
    menu->setObjectName("Exports");
    choice->setMenu(menu);
    const auto add = [&](const char* title, const char* ending, const std::function<void(const std::string&)>& write) {
        menu->addAction(title, panel, [=, &console] {
            ask_where_to_save(panel, "Export the timing", qtext("Timing (*.", ending, ")"), text("timing.", ending),
                              [=, &console](const std::string& file) { console.attempt([&] { write(file); }); });
        });
    };
    add("The last minute's frames as CSV...", "csv", [&console](const std::string& file) {
        Telemetry& shown = console.live().engine().telemetry(console.snapshot().worst_output);
        write_file(file, frames_csv(shown.recent(1min)));
    });
    add("The report as JSON...", "json", [report](const std::string& file) { write_file(file, report()); });
    add("This panel as PNG...", "png", [panel](const std::string& file) {
        if (!panel->grab().save(qtext(file), "PNG")) fail(file, ": it cannot be written");
    });
    return choice;
}

}  // namespace

QWidget* make_timing_panel(ConsoleModel& console, const std::function<std::string()>& report) {
    auto* panel = new QWidget;
    const Editor governor = make_editor(*find_setting("output.governor"),
                                        [&console](const Value& on) { console.set("output.governor", on); });
    governor.widget->setProperty("text", "Governor");
    console.on_show(panel, [governor, &console] { governor.show(console.show().settings.outputs[0].governor); });
    QPushButton* reset = button("Reset", "Reset the minimum FPS, the lows and the worst frames", [&console] {
        Engine& engine = console.live().engine();
        for (std::size_t output = 0; output < engine.output_count(); ++output) {
            engine.telemetry(output).take_period();
            engine.telemetry(output).forget_recent();
        }
    });
    auto* figures = new QVBoxLayout;
    figures->addWidget(make_figures(console));
    figures->addStretch();
    figures->addLayout(row_of({reset, export_button(console, panel, report), governor.widget}));

    auto* tabs = new QTabWidget;
    tabs->setObjectName("Charts");
    tabs->addTab(new Chart(console, "Frame times", draw_frame_plot, {20, 5}), "Frame times");
    tabs->addTab(new Chart(console, "Timeline", draw_timeline, {20, 5}), "Timeline");
    tabs->addTab(make_worst_list(console), "Worst frames");
    tabs->addTab(make_stage_list(console), "Stages");
    auto* charts = new QVBoxLayout;
    charts->setSpacing(4);
    charts->addWidget(tabs, 1);
    charts->addWidget(new Chart(console, "Latency", draw_latency_bar, {33, 2.5}));

    auto* row = new QHBoxLayout(panel);
    row->setContentsMargins(6, 4, 6, 2);
    row->addLayout(figures);
    row->addWidget(new Chart(console, "Histogram of frame times", draw_histogram, {15, 6}), 2);
    row->addLayout(charts, 3);
    return panel;
}

}  // namespace followspot
