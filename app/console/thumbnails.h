#pragma once

#include <QCache>
#include <QImage>
#include <deque>
#include <optional>

#include "core/worker.h"
#include "show/look.h"
#include "world/frame.h"

namespace followspot {

class CuePainter;

/// Small pictures of looks on two made-up dancers, drawn when they are first asked for, by a thread that yields to all
/// others. Main thread only.
class Thumbnails {
public:
    static constexpr Size size{160, 90};

    /// Nothing is drawn while `enabled` is false. It must outlive this.
    explicit Thumbnails(const bool& enabled) : enabled_(enabled) {}

    /// Black until it has been drawn.
    QImage of(const Look& look);
    /// A layer by itself. A picture, a video or a shader fills the thumbnail.
    QImage of(Layer layer);

    /// Takes in those that are ready.
    void collect();
    /// Changes whenever one has come in.
    std::uint64_t revision() const { return revision_; }

private:
    struct Job {
        QString key;
        Look look;
        Frame picture;
    };

    void step(std::optional<CuePainter>& painter, TimePoint& photon);

    const bool& enabled_;
    QCache<QString, QImage> drawn_{500};
    std::uint64_t revision_ = 0;
    Guarded<std::deque<Job>> waiting_, done_;
    std::optional<Worker> thread_;
};

}  // namespace followspot
