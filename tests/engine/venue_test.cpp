// Running shows with several outputs and cameras.

#include "media/still.h"
#include "show/calibration_file.h"
#include "show/show_file.h"
#include "sim/venue_scene.h"
#include "tests/engine/live_fixture.h"
#include "tests/support/program.h"
#include "world/projections.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

constexpr const char* dark_camera = "gst:videotestsrc pattern=black ! video/x-raw,width=64,height=48,framerate=10/1";

Show plain_show(std::size_t outputs, double grey) {
    Show show{{.cameras = {{.source = dark_camera}}, .model = no_observer},
              {{.name = "plain", .background = {grey, grey, grey, 1}}}};
    show.settings.outputs.assign(outputs, {.size = {240, 60}, .rate_hz = 30});
    return show;
}

std::vector<Frame> last_pictures(const Show& show) {
    Messages messages;
    LiveShow live(show, headless_options(), messages.notify());
    EXPECT_TRUE(run_until(live, [&] {
        return std::ranges::all_of(live.engine().status().outputs,
                                   [](const OutputStatus& one) { return one.run.frames.count > 5; });
    }));
    return live.stop();
}

/// What a projector gives at a place in its picture, averaged over the dither. Nothing outside it.
double light_of(const Frame& picture, const OutputSettings& output, Vec2 place) {
    if (!Box{0, 0, 1, 1}.contains(place)) return 0;
    double sum = 0;
    const auto x = std::min(static_cast<long>(place.x * picture.size.width), picture.size.width - 1L);
    const int row = std::clamp(static_cast<int>(place.y * picture.size.height), 1, picture.size.height - 2);
    for (const int y : {row - 1, row, row + 1})
        sum += std::pow(picture.row(y)[picture.channels * x + 1] / 255.0, output.gamma);
    return output.brightness * std::lerp(output.black_level, 1, sum / 3);
}

/// Along the middle of the whole picture, whose left and right 60% the two show.
std::vector<double> summed_light(const Show& show) {
    const std::vector<Frame> pictures = last_pictures(show);
    std::vector<double> sums;
    for (int column = 0; column < 400; ++column) {
        const double x = (column + 0.5) / 400;
        sums.push_back(light_of(pictures.at(0), show.settings.outputs[0], {x / 0.6, 0.5}) +
                       light_of(pictures.at(1), show.settings.outputs[1], {(x - 0.4) / 0.6, 0.5}));
    }
    return sums;
}

Show overlapping(double grey) {
    Show show = plain_show(2, grey);
    show.settings.outputs[0].area = "0,0,0.6,1";
    show.settings.outputs[1].area = "0.4,0,1,1";
    return show;
}

TEST(Blending, TwoOverlappingOutputsAddUpToOneAtEachGamma) {
    double worst = 0;
    for (const auto& [left, right] : {std::pair(1.8, 1.8), {2.2, 2.2}, {2.4, 2.4}, {1.8, 2.4}}) {
        for (const double grey : {1.0, 0.5}) {
            Show show = overlapping(grey);
            show.settings.outputs[0].gamma = left;
            show.settings.outputs[1].gamma = right;
            for (const double sum : summed_light(show))
                worst = std::max(worst, std::abs(sum / std::pow(grey, 2.2) - 1));
        }
    }
    RecordProperty("worst_percent", text(100 * worst));
    EXPECT_LT(worst, 0.03);
}

TEST(Blending, TheBrighterIsDimmedAndBlackIsRaisedToThatOfTheOverlap) {
    for (const double grey : {1.0, 0.0}) {
        Show show = overlapping(grey);
        show.settings.outputs[0].brightness = 3000;
        show.settings.outputs[1].brightness = 5000;
        for (OutputSettings& output : show.settings.outputs) output.black_level = 0.01;
        const double wanted = grey > 0 ? 3000 : 80;
        EXPECT_THAT(summed_light(show), testing::Each(testing::DoubleNear(wanted, 0.03 * wanted)));
    }
}

TEST(Blending, OutputsWithNoAreasEachShowAllAtFullStrength) {
    for (const Frame& picture : last_pictures(plain_show(2, 1))) EXPECT_EQ(*pixel_at(picture, {0.5, 0.5}), 255);
}

TEST(Blending, CalibratedOutputsFindTheirOverlapAndPinALayerToTheFloorAcrossIt) {
    Show show = plain_show(2, 0);
    show.settings.cameras = {{}};
    show.settings.scene = venue_scene;
    show.settings.sim_camera_hz = 2;
    show.settings.surfaces = "Cloth: floor -3,-1,3,1";
    show.looks[0].layers = {{.shape = "pin",
                             .surface = "cloth",
                             .feather = 0,
                             .parameters = {{"colour", std::vector<double>{1, 1, 1, 1}}}}};
    for (OutputSettings& output : show.settings.outputs) output.size = {512, 384};
    const std::vector<Frame> pictures = last_pictures(show);
    const auto share = [&](std::size_t index, Vec3 point) {
        return light_of(pictures[index], show.settings.outputs[index],
                        venue_projector(index, 2).resized({1, 1}).project(point));
    };
    for (int step = -40; step <= 40; ++step) {
        const Vec3 point{0.1 * step + 0.05, 0.2, 0};
        EXPECT_NEAR(share(0, point) + share(1, point), std::abs(point.x) < 3 ? 1 : 0, 0.03) << point.x;
    }
    EXPECT_GT(std::min(share(0, {}), share(1, {})), 0.1);
}

TEST(Blending, AnOverlapOnANamedWallAddsUpToOne) {
    const Scratch scratch;
    Show show = plain_show(2, 1);
    show.settings.surfaces = "Screen: wall -4,6,4,6,0.5,3";
    std::vector<PinholeModel> lenses;
    for (OutputSettings& output : show.settings.outputs) {
        const double x = lenses.empty() ? -2 : 2;
        output.size = {320, 240};
        PinholeModel& lens = lenses.emplace_back(
            PinholeModel{.size = output.size, .focal = {340, 340}, .centre = {160, 120}, .position = {x, 0, 2.5}});
        lens.aim_at({x, 6, 1.8}, {0, 0, 1});
        output.calibration = scratch.path(text(lenses.size(), ".toml"));
        save_calibration(output.calibration, {venue_camera(0, 1), lens});
    }
    const std::vector<Frame> pictures = last_pictures(show);
    const auto share = [&](std::size_t index, Vec3 point) {
        return light_of(pictures[index], show.settings.outputs[index], lenses[index].resized({1, 1}).project(point));
    };
    for (const double height_m : {0.55, 1.8, 2.95}) {
        for (int step = -39; step <= 39; ++step) {
            const Vec3 point{0.1 * step, 6, height_m};
            EXPECT_NEAR(share(0, point) + share(1, point), 1, 0.03) << point.x << ' ' << height_m;
        }
        EXPECT_NEAR(share(0, {0, 6, height_m}), 0.5, 0.03);
    }
}

/// The first output's display, which a test can unplug, or hang as a driver may.
struct Plug {
    std::atomic<bool> is_out = false, hangs = false;
};

class PluggedContext final : public GlContext {
public:
    PluggedContext(std::unique_ptr<GlContext> real, const Plug& plug) : real_(std::move(real)), plug_(plug) {}

    void make_current() override { real_->make_current(); }
    void release() override { real_->release(); }
    bool is_away() const override { return plug_.is_out; }
    bool is_lost() const override {
        while (plug_.hangs) std::this_thread::sleep_for(1ms);
        return false;
    }

private:
    std::unique_ptr<GlContext> real_;
    const Plug& plug_;
};

class PluggedSystem final : public GlSystem {
public:
    explicit PluggedSystem(const Plug& plug) : plug_(plug) {}

    std::unique_ptr<GlContext> make_hidden_context() override { return real_->make_hidden_context(); }
    std::unique_ptr<GlContext> make_output(Size size, std::size_t output) override {
        std::unique_ptr<GlContext> context = real_->make_output(size, output);
        return output == 0 ? std::make_unique<PluggedContext>(std::move(context), plug_) : std::move(context);
    }
    bool draws_in_software() const override { return real_->draws_in_software(); }

private:
    std::unique_ptr<GlSystem> real_ = make_headless_gl();
    const Plug& plug_;
};

class FailingProjector : public testing::Test {
protected:
    void start(const Show& show) {
        live.emplace(
            show,
            LiveOptions{headless_options(), [this](const Settings&) { return std::make_unique<PluggedSystem>(plug); }},
            messages.notify());
    }
    void TearDown() override { plug.hangs = false; }

    Frame second_picture() { return live->engine().projections()->at(TimePoint::max(), 1); }

    Plug plug;
    Messages messages;
    std::optional<LiveShow> live;
};

TEST_F(FailingProjector, TheOtherTakesOverItsShareOfTheOverlapAndGivesItBack) {
    const Show show = overlapping(1);
    start(show);
    const auto comes_to_share = [&](double wanted) {
        return run_until(*live, [&] {
            const Frame picture = second_picture();
            return picture.pixels &&
                   std::abs(light_of(picture, show.settings.outputs[1], {1 / 6.0, 0.5}) - wanted) < 0.03;
        });
    };
    EXPECT_TRUE(comes_to_share(0.5));
    plug.is_out = true;
    EXPECT_TRUE(comes_to_share(1));
    EXPECT_THAT(messages.all.copy(), HasSubstr("projector 1 is unplugged or off"));
    plug.is_out = false;
    EXPECT_TRUE(comes_to_share(0.5));
}

TEST_F(FailingProjector, RainGoesOnFallingOnTheOtherWhileItHangs) {
    Show show = overlapping(0);
    show.looks[0].layers = {{.content = "rain", .parameters = {{"count", 300.0}, {"size", 0.01}}}};
    start(show);
    std::optional<Vec2> last;
    const auto moves = [&](int times) {
        return run_until(*live, [&] {
            const Frame picture = second_picture();
            const std::optional<Vec2> now = picture.pixels ? centre_of_light(picture) : std::nullopt;
            if (now && (*now - last.value_or(Vec2())).length() > 3) {
                last = now;
                --times;
            }
            return times == 0;
        });
    };
    ASSERT_TRUE(moves(5));
    plug.hangs = true;
    EXPECT_TRUE(moves(20));
}

TEST(SeveralOutputs, TheyStartAgainWhenTheirSharedEffectsMustChangeShapeButNotForATrim) {
    const Scratch scratch;
    Show show = plain_show(2, 0);
    for (OutputSettings& output : show.settings.outputs) output.size = {128, 96};
    Messages messages;
    int starts = 0;
    const auto count_starts = [&](const Settings&) {
        ++starts;
        return make_headless_gl();
    };
    LiveShow live(show, {headless_options(), count_starts}, messages.notify());
    EditShow edit{live.show(), live.show()};
    for (const std::size_t index : {0, 1}) {
        const std::string file = edit.after.settings.outputs[index].calibration = scratch.path(text(index, ".toml"));
        save_calibration(file, {venue_camera(0, 1), venue_projector(index, 2)});
    }
    live.execute(edit);
    ASSERT_TRUE(run_until(live, [&] { return starts == 2 && live.control()->is_settled(); })) << messages.all.copy();
    live.execute(SetValue{"outputs.2.trim_scale", 1.2});
    ASSERT_TRUE(run_until(live, [&] {
        return live.control()->running.outputs[1].trim_scale > 1 && live.engine().status().run.frames.count > 20;
    }));
    EXPECT_EQ(starts, 2);
}

TEST(SeveralOutputs, EachHasItsOwnSelfAim) {
    Show show = plain_show(3, 0);
    show.settings.cameras = {{}, {}};
    show.settings.scene = venue_scene;
    show.settings.sim_camera_hz = 2;
    show.settings.outputs[2].self_aim = true;
    Messages messages;
    LiveShow live(show, headless_options(), messages.notify());
    const auto has_states = [&](const std::vector<std::string>& wanted) {
        return run_until(live, [&] {
            return std::ranges::equal(live.engine().status().outputs, wanted, {},
                                      [](const OutputStatus& output) { return name_of(output.self_aim.state); });
        });
    };
    EXPECT_TRUE(has_states({"off", "off", "waiting"}));
    live.execute(SetValue{"outputs.2.self_aim", true});
    live.execute(SetValue{"outputs.3.self_aim", false});
    EXPECT_TRUE(has_states({"off", "waiting", "off"}));
}

class Devices : public LiveFixture {
protected:
    void edit(const std::function<void(Settings&)>& change) {
        EditShow both{live.show(), live.show()};
        change(both.after.settings);
        live.execute(both);
        settle(live);
    }
};

TEST_F(Devices, ComeAndGoWhileTheShowRuns) {
    edit([](Settings& settings) {
        settings.cameras.push_back(settings.cameras[0]);
        settings.cameras[1].mirror = true;
        settings.outputs.push_back({.size = {100, 50}, .rate_hz = 20});
    });
    ASSERT_TRUE(soon([&] {
        return status().world->tracks.size() == 4 && status().outputs.size() == 2 &&
               status().outputs[1].run.frames.count > 0;
    })) << said();
    EXPECT_EQ(live.engine().output(1).size(), (Size{100, 50}));
    EXPECT_TRUE(soon([&] { return is_lit({320 - patches[0].x, patches[0].y}); }));

    edit([](Settings& settings) { settings.cameras.push_back({.source = "/dev/video99"}); });
    EXPECT_THAT(said(), testing::ContainsRegex("cameras: .*/dev/video99.*goes on as it was"));
    EXPECT_EQ(running().cameras.size(), 2);

    edit([](Settings& settings) {
        settings.cameras.resize(1);
        settings.outputs.resize(1);
    });
    EXPECT_TRUE(soon([&] { return status().world->tracks.size() == 2 && status().outputs.size() == 1 && is_lit(); }))
        << said();
}

TEST(SeveralCameras, OneThatIsMissingAtTheStartIsNamedAndTheRestGoOn) {
    const Scratch scratch;
    Messages messages;
    Show show = plain_show(1, 0);
    show.settings.model = "blobs";
    show.settings.cameras = {{.source = "/dev/video99"}, {.source = film_patches(scratch)}};
    LiveShow live(show, headless_options(), messages.notify());
    EXPECT_TRUE(run_until(live, [&] {
        return live.engine().status().world->tracks.size() == 2 && !live.control()->pending.empty() &&
               live.control()->is_settled();
    }));
    EXPECT_THAT(messages.all.copy(), HasSubstr("/dev/video99"));
    EXPECT_THAT(live.engine().status().failed_camera(), testing::StartsWith("camera 1: "));
}

TEST(SeveralDevices, FilesKeepThemAllAndRefuseWhatCannotBe) {
    Show show = overlapping(1);
    show.settings.cameras.resize(3);
    show.settings.outputs.emplace_back();
    EXPECT_EQ(parse_show(show_text(show, "/"), "/").settings, show.settings);
    std::string nine;
    for (int i = 0; i < 9; ++i) nine += "[[outputs]]\n";
    const auto problem = [](const std::string& tables) {
        return error_from([&] { parse_show("format = 1\n" + tables, "/"); });
    };
    EXPECT_THAT(problem(nine), HasSubstr("8"));
    EXPECT_THAT(problem("[[outputs]]\ndisplay = 'HDMI-1'\n[[outputs]]\ndisplay = 'hdmi-1'\n"),
                HasSubstr("outputs 1 and 2 are both on the display"));
    EXPECT_THAT(problem("[[outputs]]\narea = '0,0,0.01,1'\n"), HasSubstr("too small"));
    EXPECT_THAT(problem("[venue]\nsurfaces = 'Wall: wall 0,0,1,0'\n"), HasSubstr("BOTTOM,TOP"));
}

TEST_F(Devices, FfmpegReceivesAMatteWithAlphaWhosePixelsAreTheSnapshots) {
    const std::string address = text("tcp://127.0.0.1:", free_port()), received = scratch.path("matte.rgba");
    edit([&](Settings& settings) {
        settings.outputs.push_back({.size = {320, 180}, .rate_hz = 20, .video_out = address, .matte = true});
    });
    ASSERT_TRUE(soon([&] {
        return status().outputs.size() == 2 && status().outputs[1].run.frames.count > 30 &&
               live.control()->pending.empty();
    })) << said();
    const Outcome client = run_program({"ffmpeg", "-v", "error", "-probesize", "32", "-f", "png_pipe", "-i", address,
                                        "-frames:v", "1", "-pix_fmt", "rgba", "-f", "rawvideo", received});
    ASSERT_EQ(client.status, 0) << client.err;
    const Frame snapshot = live.stop().at(1);
    const std::string pixels = contents(received);
    ASSERT_EQ(pixels.size(), 4 * 320 * 180);
    int wrong = 0, opaque = 0;
    for (int y = 0; y < 180; ++y) {
        for (long x = 0; x < 320; ++x) {
            const std::uint8_t level = snapshot.row(y)[snapshot.channels * x + 1];
            wrong += pixels.compare(4 * (320L * y + x), 4, std::string(4, static_cast<char>(level))) != 0 ? 1 : 0;
            opaque += level == 255 ? 1 : 0;
        }
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_GT(opaque, 100);
}

TEST_F(Devices, AReceiverThatHangsOrAWrongAddressLeavesTheProjectorDrawing) {
    set("output.video_out", "udp://nowhere");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr("is none of /dev/videoN"));
    set("output.video_out", "gst:identity sleep-time=2000000 ! fakesink");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(running().outputs[0].video_out, HasSubstr("identity"));
    const std::uint64_t before = status().run.frames.count;
    EXPECT_TRUE(soon([&] { return status().run.frames.count > before + 40 && is_lit(); }));
}

}  // namespace
}  // namespace followspot::test
