#include "engine/capture.h"

#include <malloc.h>

#include <thread>
#include <utility>

namespace followspot {

Capture::Capture(std::unique_ptr<Source> source, const View& view, WorkRecords& records, Notify notify)
    : records_(records), notify_(std::move(notify)) {
    shared_.with([&](Shared& shared) { shared.source = std::move(source); });
    set_view(view);
}

void Capture::change(SourceOpener open, bool same_device) {
    shared_.with([&](Shared& shared) {
        shared.wanted = std::move(open);
        shared.same_device = same_device;
    });
}

void Capture::set_view(const View& view) {
    shared_.with([&](Shared& shared) { shared.view = view; });
}

SourceStatus Capture::status() const {
    const Shared shared = shared_.copy();
    return shared.source ? shared.source->status() : SourceStatus{shared.problem};
}

void Capture::step() {
    if (!opening_.valid()) {
        start_opening();
    } else if (opening_.wait_for(0s) == std::future_status::ready) {
        finish_opening();
    }
    const std::shared_ptr<Source> current = source();
    if (!current) {
        std::this_thread::sleep_for(10ms);
    } else if (const std::optional<Frame> frame = current->next()) {
        records_.push({WorkRecord::Kind::capture, frame->exposure, Clock::now() - frame->exposure});
        viewed.put(apply_view(shared_.with([](const Shared& shared) { return shared.view; }), *frame));
        sensor.put(*frame);
    }
}

void Capture::start_opening() {
    std::shared_ptr<Source> closed;
    shared_.with([&](Shared& shared) {
        if (!shared.wanted) return;
        open_ = std::exchange(shared.wanted, nullptr);
        retry_at_ = {};
        if (shared.same_device) closed.swap(shared.source);
    });
    closed.reset();
    if (open_ && Clock::now() >= retry_at_) opening_ = std::async(std::launch::async, open_);
}

void Capture::finish_opening() {
    try {
        std::shared_ptr<Source> opened = opening_.get();
        shared_.with([&](Shared& shared) { shared.source.swap(opened); });
        open_ = nullptr;
        opened.reset();
        malloc_trim(0);  // As after a change of model.
    } catch (const std::exception& error) {
        const bool is_news =
            shared_.with([&](Shared& shared) { return std::exchange(shared.problem, error.what()) != error.what(); });
        if (source()) {
            open_ = nullptr;
            notify_(Severity::warning, text(error.what(), "; the source in use runs on"));
        } else if (is_news) {
            notify_(Severity::warning, text(error.what(), "; waiting for it"));
        }
        retry_at_ = Clock::now() + 1s;
    }
}

}  // namespace followspot
