#pragma once

#include <optional>
#include <string>

#include "world/frame.h"

namespace followspot {

struct SourceStatus {
    std::string problem;  ///< Empty while frames arrive.
    double fps = 0;       ///< As delivered.
    Frame audience;       ///< Of the simulated stage only.
};

/// In the driver's own units. What is not set stays automatic.
struct CameraControls {
    std::optional<int> exposure;
    std::optional<int> gain;
    std::optional<int> focus;
    std::optional<int> white_balance;

    bool operator==(const CameraControls&) const = default;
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

    /// Any thread. A source that has no controls ignores them.
    virtual void set_controls(const CameraControls& /*controls*/) {}

    /// Any thread. Holds what is automatic as it is now, or lets it go again. False if the source cannot.
    virtual bool lock_exposure(bool /*locked*/) { return false; }
};

}  // namespace followspot
