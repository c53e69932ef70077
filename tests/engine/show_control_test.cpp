#include "engine/show_control.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include "core/text.h"
#include "engine/live_show.h"
#include "media/jpeg.h"
#include "media/recording_file.h"
#include "media/still.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

const std::array<Vec2, 2> patches{{{64, 48}, {240, 120}}};

/// A recording, 320x180, of two white patches that stand still.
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

class Controlled : public testing::Test {
protected:
    explicit Controlled(bool with_previews = true) : previews(with_previews) {}

    Show first_show() const {
        return {{.source = film_patches(scratch),
                 .model = "blobs",
                 .output_size = {320, 180},
                 .rate_hz = 30,
                 .osc_port = port}};
    }

    bool run_until(const std::function<bool()>& condition) {
        return eventually([&] {
            live.poll();
            control.poll();
            return condition();
        });
    }

    bool is_lit() const {
        const Frame picture = live.output_picture();
        const std::uint8_t* pixel = pixel_at(picture, {patches[0].x / 320, patches[0].y / 180});
        return pixel != nullptr && pixel[0] + pixel[1] + pixel[2] > 50;
    }

    /// All that was sent before has been carried out when the answer comes.
    OscMessage status() {
        console.send(port, {"/followspot/status", {}});
        std::vector<OscMessage> answer;
        EXPECT_TRUE(run_until([&] {
            answer = console.receive();
            return !answer.empty();
        }));
        return answer.at(0);
    }

    void change(const std::function<void(Settings&)>& edit) {
        Show show = live.show();
        edit(show.settings);
        live.apply(show);
        control.poll();
    }

    bool previews;
    Scratch scratch;
    Messages messages;
    Peer console;
    int port = free_port();
    LiveShow live{first_show(),
                  {.make_gl = [](const Settings&) { return make_headless_gl(); }, .previews = previews},
                  messages.notify()};
    ShowControl control{live, messages.notify()};
};

TEST_F(Controlled, OscsendBlacksOutAndStatusAnswers) {
    ASSERT_TRUE(run_until([&] { return is_lit(); }));
    ASSERT_EQ(run_program({"oscsend", "127.0.0.1", text(port), "/followspot/blackout", "i", "1"}).status, 0);
    EXPECT_TRUE(run_until([&] { return !is_lit(); }));
    ASSERT_EQ(run_program({"oscsend", "127.0.0.1", text(port), "/followspot/blackout", "F"}).status, 0);
    EXPECT_TRUE(run_until([&] { return is_lit(); }));
    OscMessage answer;
    EXPECT_TRUE(eventually([&] {
        answer = status();
        return answer.word(2) == "ok";
    }));
    EXPECT_GT(answer.number(1), 0);
    EXPECT_GE(answer.number(0), answer.number(1));
}

TEST_F(Controlled, ListensOnLoopbackAloneAndFollowsItsSettings) {
    // With a socket on all addresses, this one of them could not be had.
    EXPECT_NO_THROW(UdpSocket(UdpSocket::Role::listen, local_endpoint("127.0.0.2", port)));
    std::optional<Peer> in_the_way(std::in_place);
    const int old_port = std::exchange(port, in_the_way->port());
    change([&](Settings& settings) { settings.osc_port = port; });
    EXPECT_THAT(messages.all.copy(), HasSubstr(text("OSC: UDP port ", port, " of 127.0.0.1: it is in use")));
    EXPECT_THAT(error_from([&] { const ShowControl second(live, messages.notify()); }), HasSubstr("in use"));
    EXPECT_NO_THROW(UdpSocket(UdpSocket::Role::listen, loopback(old_port)));
    in_the_way.reset();
    ASSERT_TRUE(
        run_until([&] { return messages.all.copy().find(text("taken on UDP port ", port)) != std::string::npos; }));
    EXPECT_EQ(status().address, "/followspot/status");

    change([&](Settings& settings) { settings.osc_tracks = console.address(); });
    EXPECT_TRUE(console.hears([](const OscMessage& message) { return message.word(2) == "blob"; }));
    change([&](Settings& settings) { settings.osc_tracks = "nowhere"; });
    EXPECT_THAT(messages.all.copy(), HasSubstr("network.osc_tracks: 'nowhere' is not HOST:PORT"));
}

/// Copies of the output come and go, and would hide what the messages take.
class Flooded : public Controlled {
protected:
    Flooded() : Controlled(false) {}
};

TEST_F(Flooded, AFloodGrowsNoMemoryAndFramesGoOn) {
    std::uint32_t sent = 0;
    // In bursts that the system's buffer holds, so that it drops nothing however busy the machine is.
    const auto flood = [&](int bursts) {
        for (int burst = 0; burst < bursts; ++burst) {
            for (int i = 0; i < 30; ++i, ++sent) {
                const std::string sound = osc_bytes({"/followspot/looks/spots/1/opacity", {sent % 100 / 100.0}});
                console.send_packet(port, sound);
                console.send_packet(port, damaged(sound, sent));
                console.send(port, {"/followspot/dimmer", {sent % 100 / 100.0}});
                console.send(port, {text("/followspot/looks/absent", sent, "/fade_s"), {std::string(200, 'x')}});
                console.send(port, {text("/other/", sent), {1}});
            }
            status();
        }
    };
    const auto heap_bytes = [] { return static_cast<double>(mallinfo2().uordblks); };
    flood(60);
    const double heap_before = heap_bytes();
    const std::uint64_t frames_before = live.engine().status().run.frames.count;
    flood(300);
    // To keep those 45,000 messages would take 4 MB.
    EXPECT_LT(heap_bytes() - heap_before, 1.5e6);
    EXPECT_GT(live.engine().status().run.frames.count, frames_before);
    EXPECT_EQ(live.show().settings.dimmer, (sent - 1) % 100 / 100.0);
    EXPECT_LT(std::ranges::count(messages.all.copy(), '\n'), 60);
}

TEST(TwoInstances, OneDetectsAndTheOtherLightsTheSamePlaces) {
    const Scratch scratch;
    const int port = free_port();
    Peer observer;
    const auto instance = [&](const std::string& name, std::vector<std::string> words) {
        words.insert(words.begin(), {FOLLOWSPOT_PROGRAM, "--headless", "--output-size", "320x180", "--rate", "30",
                                     "--snapshot", scratch.path(name + ".png")});
        return Background(words, scratch.path(name + ".log"));
    };
    Background projecting = instance(
        "projecting", {"--source", text("tuio:", port), "--classes", "blob", "--osc-tracks", observer.address()});
    Background detecting = instance(
        "detecting", {"--source", film_patches(scratch), "--model", "blobs", "--tuio", text("localhost:", port)});
    for (int frame = 0; frame < 60; ++frame) {
        ASSERT_TRUE(observer.hears([](const OscMessage& message) { return message.word(2) == "blob"; }))
            << contents(scratch.path("projecting.log")) << contents(scratch.path("detecting.log"));
    }
    ASSERT_EQ(projecting.stop(), 0);
    ASSERT_EQ(detecting.stop(), 0);

    const Frame here = read_image(scratch.path("detecting.png")), there = read_image(scratch.path("projecting.png"));
    int either = 0, both = 0;
    for (int y = 0; y < 180; ++y) {
        for (int x = 0; x < 320; ++x) {
            const Vec2 point{x + 0.5, y + 0.5};
            const int lit = (brightness_at(here, point) > 64 ? 1 : 0) + (brightness_at(there, point) > 64 ? 1 : 0);
            either += lit > 0 ? 1 : 0;
            both += lit / 2;
        }
    }
    for (const Vec2 centre : patches) EXPECT_GT(brightness_at(there, centre), 128);
    EXPECT_GT(both, 0.95 * either);
}

}  // namespace
}  // namespace followspot::test
