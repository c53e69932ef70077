#include "engine/output.h"

#include <utility>

namespace followspot {

using enum Worker::Urgency;

namespace {

/// The nearest pixels will do for knowing where the light was.
Frame small_copy(const Frame& whole) {
    const auto [width, height] = Projection::size;
    std::vector<std::uint8_t> pixels(4UL * width * height);
    for (long y = 0; y < height; ++y) {
        const std::uint8_t* row = whole.row(static_cast<int>(y * whole.size.height / height));
        for (long x = 0; x < width; ++x)
            std::copy_n(row + 4 * (x * whole.size.width / width), 4, &pixels[4 * (y * width + x)]);
    }
    Frame copy = make_frame(Projection::size, 4, std::move(pixels));
    copy.exposure = whole.exposure;
    return copy;
}

/// The start of a gap is always free, however short the gap is. So is all time with no forecast, or a stalled renderer.
bool is_draw_near(const Gap& gap, TimePoint now) {
    constexpr Duration upload_time = 3ms, gap_start = 1500us, stall = 50ms;
    return gap.open < now - gap_start && now > gap.close - upload_time && now < gap.next_open + stall;
}

}  // namespace

Output::Output(GlSystem& gl, const OutputSetup& setup, OutputLinks links)
    : links_(std::move(links)),
      size_(setup.render.size),
      index_(setup.render.projector),
      rate_hz_(setup.render.rate_hz),
      projections_(Projection::with_room_for(size_)),
      loading_context_(gl.make_hidden_context()),
      context_(gl.make_output(size_, index_)) {
    change_state([&](RenderState& state) { state = setup.state; });
    start(setup, gl.draws_in_software());
}

Output::~Output() {
    stop();
}

void Output::start(const OutputSetup& setup, bool in_software) {
    looks_thread_.emplace("looks", normal, [this, &setup, in_software](const Worker::Repeat& repeat) {
        const CurrentContext current(*loading_context_);
        looks_.emplace(LoaderOptions{size_, links_.notify, links_.state_folder, index_ == 0, setup.render.area});
        looks_->offer(setup.look_set);
        looks_->get_ready(in_software);
        repeat([&] {
            std::this_thread::sleep_for(in_software ? 2ms : 1ms);
            const TimePoint now = Clock::now();
            looks_->step(now, !in_software && is_draw_near(links_.gaps.read(), now));
        });
        looks_.reset();
    });
    projection_thread_.emplace("projections", normal, [this](const Worker::Repeat& repeat) {
        TimePoint last_photon;
        repeat([&] { keep_projection(last_photon); });
    });
    // Drawing in software would starve everything else of the CPU if it ran in real time.
    render_thread_.emplace("render", in_software ? normal : real_time, [this, &setup](const Worker::Repeat& repeat) {
        const CurrentContext current(*context_);
        RenderLoop loop(*context_, setup.render, {world_, links_.gaps, links_.records, states_, *looks_, projections_});
        // The first world comes once all outputs have warmed up, which would make the frames of this one late.
        const SharedWorld none = world_.read().world;
        repeat([&] {
            if (world_.read().world == none) return std::this_thread::sleep_for(1ms);
            loop.step();
            if (context_->is_lost()) lost_ = true;
        });
        links_.gaps.post({});
        last_picture_ = loop.last_picture();
    });
}

void Output::keep_projection(TimePoint& last_photon) {
    std::this_thread::sleep_for(2ms);
    const Projection& newest = projections_.read();
    if (std::exchange(last_photon, newest.photon) == newest.photon) return;
    const auto first = newest.pixels.begin();
    std::vector<std::uint8_t> pixels(first, first + 4L * newest.copied.width * newest.copied.height);
    const Video video = video_.copy();
    for (std::size_t i = 0; video.out && i < pixels.size(); i += 4)
        pixels[i + 3] = video.is_matte ? pixels[i + 1] : 255;
    Frame frame = make_frame(newest.copied, 4, std::move(pixels));
    frame.exposure = newest.photon;
    const int refresh_hz = context_->refresh_hz();
    if (video.out && frame.size == size_)
        video.out->send(frame, rate_hz_ > 0 ? rate_hz_ : refresh_hz > 0 ? refresh_hz : software_rate_hz);
    const RenderState now = state();
    if (now.video && now.copy == RenderState::Copy::none) return;
    const bool is_too_large = now.video && now.copy == RenderState::Copy::small;
    links_.projections->add(is_too_large ? small_copy(frame) : std::move(frame), now.light_delay, index_);
}

void Output::use_video(std::shared_ptr<VideoOut> video, bool is_matte) {
    video_.with([&](Video& own) {
        own.out.swap(video);
        own.is_matte = is_matte;
    });
}

std::uint32_t Output::change_state(const std::function<void(RenderState&)>& change) {
    return state_.with([&](RenderState& state) {
        const std::uint32_t serial = state.serial + 1;
        change(state);
        state.serial = serial;
        states_.draft() = state;
        states_.publish();
        return serial;
    });
}

std::string Output::failure() const {
    for (const std::optional<Worker>* thread : {&render_thread_, &looks_thread_, &projection_thread_}) {
        if (std::string cause = *thread ? (*thread)->failure() : ""; !cause.empty()) return cause;
    }
    return {};
}

Frame Output::stop() {
    render_thread_.reset();
    projection_thread_.reset();
    looks_thread_.reset();
    return last_picture_;
}

}  // namespace followspot
