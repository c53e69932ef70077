#include "render/assets/playheads.h"

#include <algorithm>

namespace followspot {

Playheads::Playheads(const PlayRange& range, Start start)
    : range_(range), start_(start), links_(start == Start::each_object ? max_playheads : 1), heads_(links_.size()) {}

void Playheads::jump(Head& head) const {
    head.clock.travel = head.clock.jumped_to = range_.travel_to(controls_.seek);
    ++head.clock.jumps;
    head.has_jumped = true;
}

void Playheads::rewind(Head& head) const {
    jump(head);
    head.running = start_ == Start::visible || start_ == Start::cue;
    head.serial = 0;
    head.hidden = true;
}

void Playheads::chase(Head& head, Duration played, Duration elapsed) const {
    // A jump costs the decoder more than it does to catch up, or to wait, for this long.
    const Duration slack = is_held_ ? Duration::zero() : 100ms;
    const Duration wanted =
        range_.travel_to(controls_.seek) + scaled(std::max(played, Duration::zero()), controls_.speed);
    if (wanted >= head.clock.travel - slack && wanted <= head.clock.travel + scaled(elapsed, controls_.speed) + slack) {
        head.clock.travel = std::max(head.clock.travel, wanted);
        return;
    }
    head.clock.travel = head.clock.jumped_to = wanted;
    ++head.clock.jumps;
    head.has_jumped = true;
}

/// The latest frame that is due, so that a decoder that cannot keep up still shows something.
void Playheads::pick_frame(std::size_t index) {
    using enum FrameSlot::State;
    Head& head = heads_[index];
    const Duration due = head.clock.travel + frame_lead;
    for (FrameSlot& slot : links_[index].slots) {
        if (slot.start.load() > due || !slot.claim(shown)) continue;
        // The loader may have refilled it between the look and the claim.
        if (slot.start.load() > due) {
            slot.state = ready;
        } else if (head.shown != nullptr && !head.has_jumped && slot.start.load() <= head.shown->start.load()) {
            slot.state = free;
        } else {
            // The GPU has finished the frame before this one, which was the last to use it.
            if (head.shown != nullptr) head.shown->state = free;
            head.shown = &slot;
            head.has_jumped = head.hidden = false;
        }
    }
}

void Playheads::publish(std::size_t index) {
    Head& head = heads_[index];
    head.clock.photon = photon_;
    head.clock.speed = head.running && !is_held_ ? controls_.speed : 0;
    head.clock.gain = gain_;
    for (Mailbox<PlayClock>* mailbox : {&links_[index].for_loader, links_[index].for_sound.get()}) {
        mailbox->draft() = head.clock;
        mailbox->publish();
    }
}

void Playheads::advance(TimePoint photon, Duration elapsed, const PlayControls& controls, double share,
                        const ShowClocks& clocks) {
    const auto gain = static_cast<float>(controls.volume * share);
    if (photon == photon_) {
        gain_ += gain;
        for (std::size_t i = 0; i < heads_.size(); ++i) publish(i);
        return;
    }
    const std::uint32_t cues = cues_;
    const bool was_off = std::exchange(photon_, photon) < photon - elapsed;
    const bool was_cued = std::exchange(cues_seen_, cues) != cues && start_ == Start::cue;
    const bool seeks = std::exchange(controls_, controls).seek != controls.seek;
    gain_ = gain;
    is_held_ = controls.chase && !clocks.of(*controls.chase).running;
    for (std::size_t i = 0; i < heads_.size(); ++i) {
        Head& head = heads_[i];
        if (was_off) {
            rewind(head);
        } else if (was_cued || seeks) {
            jump(head);
        } else if (head.running && !controls.chase) {
            head.clock.travel += scaled(elapsed, controls.speed);
        }
        if (controls.chase) chase(head, clocks.since(*controls.chase, photon), elapsed);
        pick_frame(i);
        publish(i);
    }
}

void Playheads::follow(std::span<const ScreenObject> objects, std::span<const std::uint32_t> selected) {
    const auto index_of = [](std::uint32_t entry) { return entry & 0xffffU; };
    const auto serial_of = [&](std::uint32_t entry) { return objects[index_of(entry)].serial; };
    if (start_ == Start::first_object) {
        if (heads_[0].running && selected.empty()) rewind(heads_[0]);
        heads_[0].running = !selected.empty();
    }
    if (start_ != Start::each_object) return;
    for (Head& head : heads_) {
        if (head.running && std::ranges::count(selected, head.serial, serial_of) == 0) rewind(head);
    }
    for (const std::uint32_t entry : selected) {
        if (std::ranges::count(heads_, serial_of(entry), &Head::serial) > 0) continue;
        // One that has its first frame ready is better.
        const auto idle =
            std::ranges::min_element(heads_, {}, [](const Head& head) { return std::pair(head.running, head.hidden); });
        if (idle->running) return;
        idle->running = true;
        idle->serial = serial_of(entry);
        idle->object = index_of(entry);
    }
}

const ImageTexture* Playheads::frame(std::uint32_t object) const {
    const auto own =
        std::ranges::find_if(heads_, [&](const Head& head) { return head.running && head.object == object; });
    const Head& head = own != heads_.end() ? *own : heads_[object % heads_.size()];
    const bool is_over = range_.mode == PlayRange::Mode::once && head.clock.travel + frame_lead >= range_.length();
    return head.shown == nullptr || head.hidden || is_over ? nullptr : &head.shown->image;
}

}  // namespace followspot
