#pragma once

#include <future>

#include "core/error.h"
#include "core/records.h"
#include "media/source.h"
#include "world/view.h"

namespace followspot {

using SourceOpener = std::function<std::unique_ptr<Source>()>;

/// The capture thread's work: drains the source, and changes over to another without a pause.
class Capture {
public:
    /// With no source it waits for `change`.
    Capture(std::unique_ptr<Source> source, const View& view, WorkRecords& records, Notify notify);

    NewestFrame sensor;  ///< As the source made them.
    NewestFrame viewed;  ///< As detection should see them.

    /// Capture thread only. Never throws.
    void step();

    /// Any thread. If `open` fails the old source runs on; if there is none, it is tried until it works.
    /// `same_device` closes the old source first.
    void change(SourceOpener open, bool same_device);

    /// Any thread.
    void set_view(const View& view);
    std::shared_ptr<Source> source() const { return shared_.copy().source; }
    SourceStatus status() const;

private:
    struct Shared {
        std::shared_ptr<Source> source;
        View view;
        SourceOpener wanted;
        bool same_device = false;
        std::string problem = "it is being opened";
    };

    void start_opening();
    void finish_opening();

    WorkRecords& records_;
    Notify notify_;
    Guarded<Shared> shared_;
    SourceOpener open_;
    TimePoint retry_at_;
    std::future<std::unique_ptr<Source>> opening_;
};

}  // namespace followspot
