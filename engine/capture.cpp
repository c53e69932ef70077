#include "engine/capture.h"

#include <thread>
#include <utility>

namespace followspot {

void Capture::use(std::shared_ptr<Source> source) {
    input_.with([&](Input& input) {
        if (input.source == source) return;
        ++input.count;
        input.controls.reset();
        input.source.swap(source);
    });
}

void Capture::set_view(const View& view) {
    input_.with([&](Input& input) { input.view = view; });
}

void Capture::set_detail(std::vector<DetailNeed> needs, std::size_t cameras) {
    input_.with([&](Input& input) {
        input.needs.swap(needs);
        input.cameras = cameras;
    });
}

void Capture::set_controls(const CameraControls& controls) {
    input_.with([&](Input& input) {
        if (input.source && std::exchange(input.controls, controls) != controls) input.source->set_controls(controls);
    });
}

SourceStatus Capture::status() const {
    const std::shared_ptr<Source> current = source();
    return current ? current->status() : SourceStatus{"it is being opened"};
}

Size Capture::size() const {
    const Frame frame = sensor.as_decoded();
    return frame.source == input_.copy().count ? frame.size : Size();
}

void Capture::step(WorkRecords& records) {
    const Input input = input_.copy();
    if (!input.source) return std::this_thread::sleep_for(5ms);
    input.source->set_need({input.view.crop, input.view.quarter_turns % 2 != 0, input.needs, input.cameras});
    std::optional<Frame> frame = input.source->next();
    if (!frame) return;
    if (frame->arrival == TimePoint()) frame->arrival = Clock::now();
    frame->source = input.count;
    records.push({WorkRecord::Kind::capture, frame->exposure, Clock::now() - frame->exposure});
    Frame seen = apply_view(input_.copy().view, *frame);
    seen.decoded = frame->decoded = Clock::now();
    viewed.put(seen);
    sensor.put(*frame);
    // The GPU has gone ahead with a YUV frame, and tracking will want its pixels next.
    picture_of(seen);
}

}  // namespace followspot
