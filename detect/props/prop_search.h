#pragma once

#include <condition_variable>

#include "core/worker.h"
#include "detect/props/prop_tracker.h"

namespace followspot {

/// Searches for lost props in turn on a thread of its own, each in the newest frame that it was lost in.
class PropSearch {
public:
    struct Find {
        Frame frame;
        Quad corners;
    };

    /// The trackers must outlive it. A prop is known by its place among them.
    explicit PropSearch(std::vector<const PropTracker*> trackers);

    /// None of these waits for a search.
    void look_for(std::size_t prop, Frame frame, ProjectedLight light);
    void call_off(std::size_t prop);
    std::optional<Find> take_find(std::size_t prop);

    /// What a search has thrown of late; empty if none has.
    std::string failure() const { return thread_.failure(); }

private:
    struct Entry {
        Frame frame;  ///< It has no pixels unless a search is due.
        ProjectedLight light;
        std::uint64_t round = 0;  ///< Counts the times that it was called off, so that an outdated find is dropped.
        std::optional<Find> find;
    };

    void step();

    std::vector<const PropTracker*> trackers_;
    std::mutex mutex_;
    std::condition_variable asked_;
    std::vector<Entry> entries_;
    std::size_t turn_ = 0;
    Worker thread_;
};

}  // namespace followspot
