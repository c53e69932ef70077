#include "show/history.h"

#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "show/cues.h"
#include "show/live_state.h"

namespace followspot {

namespace {

/// All that can be undone, but for the looks.
Show settings_and_cast(const Show& show) {
    return without_live_state({show.settings, {}, show.performers});
}

}  // namespace

Show History::Version::whole() const {
    Show show = without_looks;
    show.looks.reserve(looks.size());
    for (const std::shared_ptr<const Look>& look : looks) show.looks.push_back(*look);
    return show;
}

History::Version History::version_of(const Show& show, const Version* similar) {
    std::unordered_map<std::string_view, std::shared_ptr<const Look>> known;
    for (std::size_t i = 0; similar != nullptr && i < similar->looks.size(); ++i)
        known.emplace(similar->looks[i]->name, similar->looks[i]);
    Version version{settings_and_cast(show), {}};
    for (const Look& look : show.looks) {
        const auto found = known.find(look.name);
        version.looks.push_back(found != known.end() && *found->second == look ? found->second
                                                                               : std::make_shared<const Look>(look));
    }
    return version;
}

void History::record(const std::string& what, const Show& before, const Show& after, TimePoint now) {
    constexpr std::size_t remembered = 2000;
    constexpr Duration one_gesture = 1s;
    if (settings_and_cast(after) == settings_and_cast(before) && after.looks == before.looks) return;
    undone_.clear();
    if (last_edit_ && now - *last_edit_ < one_gesture && next_undo() == what) {
        done_.back().to = version_of(after, &done_.back().to);
    } else {
        Version from = version_of(before, done_.empty() ? nullptr : &done_.back().to);
        Version to = version_of(after, &from);
        done_.push_back({what, std::move(from), std::move(to)});
    }
    last_edit_ = now;
    if (done_.size() > remembered) done_.pop_front();
}

Show History::step(std::deque<Edit>& source, std::deque<Edit>& sink, const Show& current) {
    if (source.empty()) return current;
    Show changed = current;
    merge(source.back().to.whole(), source.back().from.whole(), changed);
    if (!find_cue(changed.looks, current.looks, current.current_look()))
        fail("that would remove cue ", cue_title(current.looks, current.current_look()),
             ", which is on stage; go to another cue first");
    Edit& edit = sink.emplace_back(std::move(source.back()));
    source.pop_back();
    std::swap(edit.from, edit.to);
    last_edit_.reset();
    return changed;
}

}  // namespace followspot
