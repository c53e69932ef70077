#pragma once

#include "core/records.h"
#include "media/source.h"
#include "world/view.h"

namespace followspot {

/// A capture thread's work: drains one camera's source, and changes over to another without a pause. It outlasts a
/// restart of the outputs. Any thread, but for `step`.
class Capture {
public:
    NewestFrame sensor;  ///< As the source made them.
    NewestFrame viewed;  ///< As the observers should see them.

    void step(WorkRecords& records);

    /// Null for none. The one before is let go as soon as its step has ended.
    void use(std::shared_ptr<Source> source);
    void set_view(const View& view);

    /// Of the camera's observers.
    void set_detail(std::vector<DetailNeed> needs, std::size_t cameras);

    /// They are sent to the source when either is new.
    void set_controls(const CameraControls& controls);

    std::shared_ptr<Source> source() const { return input_.copy().source; }
    SourceStatus status() const;

    /// Of the frames of the source in use; zero before its first.
    Size size() const;

private:
    struct Input {
        std::shared_ptr<Source> source;
        std::uint32_t count = 0;
        View view;
        std::vector<DetailNeed> needs;
        std::size_t cameras = 1;
        std::optional<CameraControls> controls;  ///< That this source has been sent.
    };

    Guarded<Input> input_;
};

}  // namespace followspot
