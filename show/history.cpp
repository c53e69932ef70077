#include "show/history.h"

#include <utility>

#include "show/live_state.h"

namespace followspot {

void History::record(const std::string& what, Show before, Show after, TimePoint now) {
    constexpr std::size_t remembered = 200;
    constexpr Duration one_gesture = 1s;
    before = without_live_state(std::move(before));
    after = without_live_state(std::move(after));
    if (after == before) return;
    undone_.clear();
    if (last_edit_ && now - *last_edit_ < one_gesture && next_undo() == what) {
        done_.back().to = std::move(after);
    } else {
        done_.push_back({what, std::move(before), std::move(after)});
    }
    last_edit_ = now;
    if (done_.size() > remembered) done_.pop_front();
}

Show History::step(std::deque<Edit>& source, std::deque<Edit>& sink, Show current) {
    if (source.empty()) return current;
    Edit& edit = sink.emplace_back(std::move(source.back()));
    source.pop_back();
    std::swap(edit.from, edit.to);
    merge(edit.from, edit.to, current);
    last_edit_.reset();
    return current;
}

}  // namespace followspot
