#include "tests/engine/live_fixture.h"

#include "media/jpeg.h"
#include "media/recording_file.h"
#include "sim/stage_simulator.h"

namespace followspot::test {

std::string film_patches(const Scratch& scratch) {
    const Size size{320, 180};
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height);
    for (int i = 0; i < std::ssize(pixels); ++i) {
        const std::div_t at = std::div(i, size.width);
        for (const Vec2 centre : patches) {
            if (box_around(centre, {32, 32}).contains({at.rem + 0.5, at.quot + 0.5})) pixels[i] = 255;
        }
    }
    RecordingWriter(scratch.path("patches.mkv"), 1 << 20)
        .write({0ms, 10ms, encode_jpeg(make_frame(size, 1, pixels), 90)}, size);
    return scratch.path("patches.mkv");
}

LiveOptions headless_options() {
    return {{.simulator = &stage_simulator, .previews = true}, [](const Settings&) { return make_headless_gl(); }};
}

bool run_until(LiveShow& live, const std::function<bool()>& condition) {
    return eventually([&] { return live.poll() && condition(); }, 60s);
}

bool settle(LiveShow& live) {
    return run_until(live, [&] { return live.control()->is_settled(); });
}

LiveFixture::LiveFixture(LiveOptions options)
    : first{{.cameras = {{.source = film_patches(scratch)}},
             .model = "blobs",
             .backend = "cpu",
             .outputs = {{.size = {320, 180}, .rate_hz = 30}},
             .osc_port = port}},
      live(first, std::move(options), messages.notify()) {}

bool LiveFixture::is_lit(Vec2 place) const {
    const Frame picture = live.output_picture();
    const std::uint8_t* pixel = pixel_at(picture, {place.x / 320, place.y / 180});
    return pixel != nullptr && pixel[0] + pixel[1] + pixel[2] > 50;
}

OscMessage LiveFixture::ask_status() {
    desk.send(port, {"/followspot/status", {}});
    std::vector<OscMessage> answer;
    EXPECT_TRUE(soon([&] {
        answer = desk.receive();
        return !answer.empty();
    }));
    // The answer leaves in the middle of the control thread's step, and what that has changed is published at its end.
    live.execute(AskHealth{[](const ShowHealth&) {}});
    return answer.at(0);
}

}  // namespace followspot::test
