#pragma once

#include <QWidget>
#include <vector>

#include "core/statistics.h"

namespace followspot {

/// Frame times against the refresh. The count axis is logarithmic, so that a single late frame shows.
class HistogramView : public QWidget {
public:
    HistogramView();

    void show_frames(std::vector<Tally> frame_times, Duration period);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Tally> frame_times_;
    double period_ms_ = 0;
};

}  // namespace followspot
