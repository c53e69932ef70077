#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "core/time.h"
#include "show/show.h"

namespace followspot {

/// Undo and redo for a show. It takes back only what an edit changed, and never live state.
class History {
public:
    /// Edits of one name in quick succession, such as a slider's, become one.
    void record(const std::string& what, const Show& before, const Show& after, TimePoint now);

    /// Empty if there is none.
    std::string next_undo() const { return done_.empty() ? "" : done_.back().what; }
    std::string next_redo() const { return undone_.empty() ? "" : undone_.back().what; }

    /// They throw, and take no step, if that would remove the cue that is on stage.
    Show undo(const Show& current) { return step(done_, undone_, current); }
    Show redo(const Show& current) { return step(undone_, done_, current); }

private:
    /// Versions share the looks that they have in common, so a step costs little however long the list is.
    struct Version {
        Show without_looks;
        std::vector<std::shared_ptr<const Look>> looks;

        Show whole() const;
    };
    struct Edit {
        std::string what;
        Version from, to;
    };

    static Version version_of(const Show& show, const Version* similar);
    Show step(std::deque<Edit>& source, std::deque<Edit>& sink, const Show& current);

    std::deque<Edit> done_, undone_;
    std::optional<TimePoint> last_edit_;
};

}  // namespace followspot
