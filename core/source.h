#pragma once

#include <optional>
#include <string>

#include "core/frame.h"

namespace followspot {

struct SourceStatus {
    std::string problem;  ///< Empty while frames arrive.
    double fps = 0;       ///< As delivered.
    Frame audience;       ///< Of the simulated stage only.
};

/// Where frames come from.
class Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    /// Capture thread only. Waits a moment for the next frame, and deals with any trouble by itself.
    virtual std::optional<Frame> next() = 0;

    /// Any thread.
    virtual SourceStatus status() const { return {}; }
};

}  // namespace followspot
