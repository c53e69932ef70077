#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <set>

#include "gpu/interop_ring.h"
#include "media/still.h"
#include "render/render_loop.h"
#include "tests/support/files.h"
#include "tests/support/pictures.h"
#include "tests/support/ring_check.h"

namespace {

thread_local std::size_t allocations = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
    ++allocations;
    return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}

namespace followspot::test {
namespace {

class Render : public testing::Test {
protected:
    static constexpr Size size{320, 200};

    /// Publishes one fully lit object.
    void publish(TimePoint seen, Vec2 velocity = {}) {
        block->count = 1;
        block->items[0].box = box_around({100, 60}, {40, 40});
        world->tracks.resize(1);
        world->framings[0].to_sensor = {{}, {1.0 / size.width, 0}, {0, 1.0 / size.height}};
        Track& track = world->tracks[0] = {
            .detection = 0, .size = {40, 40}, .seen = seen, .fade_in = seen - 1s, .fade_out = seen + 1s};
        for (int i = 0; i < std::ssize(track.path.points); ++i)
            track.path.points[i] = Vec2{100, 60} + velocity * to_seconds(i * Path::step);
        lit = {world, ring.fill(*block, nullptr)};
    }

    Frame picture_at(TimePoint photon) {
        painter.draw(lit, photon);
        return painter.read_picture();
    }

    std::unique_ptr<GlSystem> gl = make_headless_gl();
    std::unique_ptr<GlContext> context = gl->make_output(size);
    CurrentContext current{*context};
    InteropRing ring;
    LookLoader looks{{size}};
    Painter painter{size, looks};
    std::unique_ptr<DetectionBlock> block = std::make_unique<DetectionBlock>();
    std::shared_ptr<WorldState> world = std::make_shared<WorldState>();
    RenderInput lit;
    TimePoint now = Clock::now();
};

TEST_F(Render, LightComesFromTheDetectionInTheSlotAndFadesWhenItIsNotRenewed) {
    publish(now);
    const Frame picture = picture_at(now);
    EXPECT_LT((*centre_of_light(picture) - Vec2{100, 60}).length(), 0.1);
    EXPECT_EQ(brightness_at(picture, {100, 60}), 255);
    EXPECT_EQ(brightness_at(picture, {100, 140}), 0);
    EXPECT_NEAR(brightness_at(picture_at(now + 1s + fade_time / 2), {100, 60}), 128, 2);
    EXPECT_EQ(brightness_at(picture_at(now + 1s + fade_time), {100, 60}), 0);
}

TEST_F(Render, MotionIsAsEvenAfterMonthsAsOnTheFirstDay) {
    for (const int day : {0, 90, 210}) {
        const TimePoint start = TimePoint() + day * 24h + 1h;
        publish(start, {240, 0});
        for (int frame = 0; frame < 5; ++frame)
            EXPECT_NEAR(centre_of_light(picture_at(start + from_seconds(frame / 120.0)))->x, 100 + 2 * frame, 0.1)
                << "day " << day;
    }
}

/// The render loop, with the loader stepped between its frames.
class Loop : public Render {
protected:
    using Rgb = std::array<int, 3>;

    void start(const LookSet& look_set) {
        publish(Clock::now());
        world->tracks[0].fade_out += 1h;
        worlds.draft() = lit;
        worlds.publish();
        looks.load(look_set, Clock::now());
        // The driver allocates while it compiles, which it does at the first draws.
        for (int frame = 0; frame < 5; ++frame) step();
        loop_allocations = 0;
    }

    void step() {
        looks.step(Clock::now());
        const std::size_t before = allocations;
        loop.step();
        loop_allocations += allocations - before;
    }

    /// In the copy of the last frame that the loop has passed on.
    Rgb colour_at(int x, int y) const {
        const std::uint8_t* pixel =
            &projections->read().pixels[std::size_t{4} * (y * projections->read().copied.width + x)];
        return {pixel[0], pixel[1], pixel[2]};
    }

    Mailbox<RenderInput> worlds;
    GapBoard gaps;
    FrameRecords records{64};
    std::unique_ptr<Mailbox<Projection>> projections =
        std::make_unique<Mailbox<Projection>>(Projection::with_room_for(size));
    Mailbox<RenderState> state{{.copy = RenderState::Copy::small}};
    RenderLoop loop{*context, {.size = size}, {worlds, gaps, records, state, looks, *projections}};
    std::size_t loop_allocations = 0;
};

TEST_F(Loop, AllocatesNothingForTheBuiltInLooksAndPassesOnItsPictures) {
    LookSet look_set;
    for (const Look& look : built_in_looks())
        look_set.looks[0].layers.insert(look_set.looks[0].layers.end(), look.layers.begin(), look.layers.end());
    look_set.keep_out = polygons_of("0.9,0.9,1,1");
    start(look_set);
    for (int frame = 0; frame < 20; ++frame) step();
    EXPECT_EQ(loop_allocations, 0U);
    EXPECT_GT(gaps.read().open, now);
    EXPECT_GT(colour_at(150, 108)[0], 0);
}

TEST_F(Loop, AllocatesNothingForAPlayingVideoAnImageAndShaders) {
    const Scratch scratch;
    write_png(scratch.path("green.png"), make_frame({1, 1}, 3, {0, 255, 0}));
    const std::string two_passes = scratch.write("red.fs", R"glsl(/*{
        "INPUTS": [{"NAME": "level", "TYPE": "float", "DEFAULT": 1}],
        "PASSES": [{"TARGET": "kept", "PERSISTENT": true}, {}]}*/
        void main() { gl_FragColor = PASSINDEX == 0 ? vec4(level, 0, 0, 1) : IMG_NORM_PIXEL(kept, OBJECT_POSITION); })glsl");
    const std::string filter = scratch.write("swap.fs", R"glsl(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).gbra; })glsl");
    const auto box = [](const char* content, const std::string& file, double scale) {
        return Layer{.shape = "box", .scale = scale, .feather = 0, .content = content, .file = file, .blend = "normal"};
    };
    const Layer video{.shape = "output", .content = "video", .file = FOLLOWSPOT_SOURCE "/examples/media/sail.avi"};
    const std::vector layers{video, box("image", scratch.path("green.png"), 2), box("shader", two_passes, 1),
                             box("shader", filter, 0.5)};
    state.draft().copy = RenderState::Copy::whole;
    state.publish();
    start({.looks = {{.name = "media", .fade_s = 0, .layers = layers}}});

    // Only the video moves, so each different picture is another of its frames.
    constexpr std::size_t video_frames = 8;
    std::set<std::vector<std::uint8_t>> pictures;
    EXPECT_TRUE(eventually([&] {
        step();
        pictures.insert(projections->read().pixels);
        return pictures.size() == video_frames;
    }));
    EXPECT_EQ(loop_allocations, 0U);
    EXPECT_EQ(colour_at(130, 60), (Rgb{0, 255, 0})) << "the image";
    EXPECT_EQ(colour_at(115, 60), (Rgb{255, 0, 0})) << "the shader";
    EXPECT_EQ(colour_at(100, 60), (Rgb{0, 0, 255})) << "the filter";
}

TEST(Ring, UploadedSlotsNeverTearOrGoBack) {
    expect_whole_slots_in_order([](const DetectionBlock&) { return nullptr; }, false);
}

}  // namespace
}  // namespace followspot::test
