#include "app/console/preview.h"

#include <algorithm>
#include <utility>

#include "app/console/cue_painter.h"
#include "render/look_loader.h"

namespace followspot {
namespace {

Size preview_size(Size output) {
    constexpr double longest_side = 400;
    const double scale = std::min(1.0, longest_side / std::max({output.width, output.height, 1}));
    return {std::max(static_cast<int>(output.width * scale), 1), std::max(static_cast<int>(output.height * scale), 1)};
}

/// Masks that exist only in the GPU's memory are out of reach, so those objects are drawn as ellipses.
SharedWorld without_slot(const WorldState& world) {
    auto copy = std::make_shared<WorldState>(world);
    for (Track& track : copy->tracks) track.detection = -1;
    return copy;
}

}  // namespace

struct Preview::Canvas {
    std::optional<CuePainter> painter;
    std::string made_for;
    std::optional<LookSet> loaded;
};

void Preview::request(Request request) {
    request_.with([&](std::optional<Request>& waiting) { waiting = std::move(request); });
    if (thread_) return;
    thread_.emplace("preview", Worker::Urgency::background, [this](const Worker::Repeat& repeat) {
        Canvas canvas;
        repeat([&] { step(canvas); });
    });
}

Frame Preview::picture_of(const std::string& cue) const {
    const auto [name, picture] = picture_.copy();
    return name == cue ? picture : Frame();
}

void Preview::step(Canvas& canvas) {
    auto& [painter, made_for, loaded] = canvas;
    constexpr Duration longest_rest = 250ms;
    std::this_thread::sleep_for(10ms);
    const std::optional<Request> request = request_.with([](auto& waiting) { return std::exchange(waiting, {}); });
    if (painter) painter->load();
    if (!request) return;
    const Size size = preview_size(request->output);
    const Box area = request->world->venue->beams[request->projector].area;
    const std::string wanted = text(size.width, 'x', size.height, ' ', request->projector, ' ', area.x0, ',', area.y0,
                                    ',', area.x1, ',', area.y1);
    if (std::exchange(made_for, wanted) != wanted || !painter) {
        loaded.reset();
        painter.emplace(size, request->projector, area);
    }
    if (std::exchange(loaded, request->look_set) != loaded) {
        painter->loader().offer(request->look_set);
        painter->load();
    }
    const TimePoint start = Clock::now();
    Frame picture = painter->draw({without_slot(*request->world)}, start);
    picture_.with([&](auto& newest) { newest = {request->look_set.looks.front().name, std::move(picture)}; });
    // A heavy look gets fewer pictures, and not more of the CPU.
    std::this_thread::sleep_for(std::min(2 * (Clock::now() - start), longest_rest));
}

}  // namespace followspot
