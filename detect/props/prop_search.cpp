#include "detect/props/prop_search.h"

#include <algorithm>
#include <utility>

namespace followspot {

PropSearch::PropSearch(std::vector<const PropTracker*> trackers)
    : trackers_(std::move(trackers)),
      entries_(trackers_.size()),
      thread_("prop search", Worker::Urgency::background,
              [this](const Worker::Repeat& repeat) { repeat([this] { step(); }); }) {}

void PropSearch::look_for(std::size_t prop, Frame frame, ProjectedLight light) {
    const std::lock_guard lock(mutex_);
    entries_[prop].frame = std::move(frame);
    entries_[prop].light = std::move(light);
    asked_.notify_one();
}

void PropSearch::call_off(std::size_t prop) {
    const std::lock_guard lock(mutex_);
    entries_[prop] = {.round = entries_[prop].round + 1};
}

std::optional<PropSearch::Find> PropSearch::take_find(std::size_t prop) {
    const std::lock_guard lock(mutex_);
    return std::exchange(entries_[prop].find, std::nullopt);
}

void PropSearch::step() {
    constexpr Duration longest_rest = 20ms;
    const auto is_due = [](const Entry& entry) { return entry.frame.pixels != nullptr; };
    std::unique_lock lock(mutex_);
    if (!asked_.wait_for(lock, longest_rest, [&] { return std::ranges::any_of(entries_, is_due); })) return;
    turn_ = (turn_ + 1) % entries_.size();
    Entry& entry = entries_[turn_];
    if (!is_due(entry)) return;
    const Entry asked = std::exchange(entry, {.round = entry.round, .find = entry.find});
    lock.unlock();
    const std::optional<PropMatch> match = trackers_[turn_]->search(asked.frame, asked.light);
    lock.lock();
    if (match && entry.round == asked.round) entry.find = {asked.frame, match->corners};
}

}  // namespace followspot
