#pragma once

// Each draws one chart of a snapshot into an area.

#include <QPainter>

#include "engine/snapshot.h"

namespace followspot {

/// Frame times against the refresh. The count axis is logarithmic, so that a single late frame shows.
void draw_histogram(QPainter& painter, const QRectF& area, const Snapshot& snapshot);

/// Frame and draw times as they scroll by, with the missed frames marked.
void draw_frame_plot(QPainter& painter, const QRectF& area, const Snapshot& snapshot);

/// The last few refreshes: when each was drawn, and how inference fitted between.
void draw_timeline(QPainter& painter, const QRectF& area, const Snapshot& snapshot);

/// Where the time goes from exposure to photon.
void draw_latency_bar(QPainter& painter, const QRectF& area, const Snapshot& snapshot);

}  // namespace followspot
