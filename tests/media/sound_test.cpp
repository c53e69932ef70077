#include <gmock/gmock.h>

#include <random>

#include "media/codec/clip.h"
#include "media/codec/modules.h"
#include "media/content/sound_mixer.h"
#include "tests/support/ffmpeg.h"

namespace followspot::test {
namespace {

using enum PlayRange::Mode;

/// Left and right are the sine and cosine of the time in the clip, so that any sample says when it is from.
constexpr double turn_s = 4, pi = 3.14159265358979;

class TellingSound final : public SoundDecoder {
public:
    std::optional<SoundBlock> next() override {
        // Stamps are rounded, as in Matroska.
        SoundBlock block{std::chrono::round<std::chrono::milliseconds>(from_seconds(1.0 * place_ / sound_rate_hz))};
        static const std::vector<float> turn = [] {
            std::vector<float> samples;
            for (int i = 0; i < 2 * turn_s * sound_rate_hz; ++i) {
                const auto angle = static_cast<float>(2 * pi / turn_s / sound_rate_hz * i);
                samples.insert(samples.end(), {std::sin(angle), std::cos(angle)});
            }
            return samples;
        }();
        block.samples.assign(turn.begin() + 2L * place_, turn.begin() + 2L * (place_ + 1024));
        place_ += 1024;
        return block;
    }
    void seek(Duration time) override { place_ = static_cast<int>(to_seconds(time) * sound_rate_hz) / 1024 * 1024; }

private:
    int place_ = 0;
};

/// A sound card with a clock of its own, which reports its delay roughly.
class Listening : public testing::Test {
protected:
    void start(PlayRange::Mode mode) {
        range = {mode, 500ms, 3833ms, 33ms};
        track.emplace([] { return std::make_unique<TellingSound>(); }, range);
    }

    /// Returns how far the sound is ahead of the picture at the end of a block, or nothing for silence.
    std::optional<double> play_block() {
        while (track->fill()) {
        }
        std::array<float, 480> samples{};
        track->mix(samples, heard + from_ms(std::uniform_real_distribution(-4.0, 4.0)(random)), clock);
        heard += from_seconds(240.0 / sound_rate_hz / card_rate);
        clock.travel += scaled(heard - std::exchange(clock.photon, heard), clock.speed);
        if (std::hypot(samples[478], samples[479]) < 0.5) return std::nullopt;
        const double sound_s = std::atan2(samples[478], samples[479]) / (2 * pi) * turn_s;
        const double ahead_s = sound_s - to_seconds(range.in + clock.travel % range.lap());
        // At a seam one may have gone round and the other not.
        return std::remainder(std::fmod(sound_s + turn_s, turn_s) - sound_s + ahead_s, to_seconds(range.lap()));
    }

    std::optional<double> after(Duration time) {
        for (const TimePoint end = heard + time; heard < end;) play_block();
        return play_block();
    }

    PlayRange range;
    std::optional<SoundTrack> track;
    TimePoint heard{1h};
    PlayClock clock{.photon = heard, .speed = 1, .gain = 1};
    double card_rate = 1;
    std::minstd_rand random{1};
};

TEST_F(Listening, SoundStaysWithThePictureForTenMinutesOnACardThatRunsFast) {
    card_rate = 1.0005;  // Left to itself it would end 300 ms ahead.
    start(loop);
    after(20ms);
    std::vector<double> errors_ms;
    int silent = 0;
    while (clock.travel < 10min) {
        const std::optional<double> ahead_s = play_block();
        // A sample that is interpolated across the seam tells no time.
        const Duration into_lap = (clock.travel + 10ms) % range.lap();
        if (into_lap < 20ms) continue;
        if (ahead_s) errors_ms.push_back(1000 * std::abs(*ahead_s));
        silent += ahead_s ? 0 : 1;
    }
    EXPECT_EQ(silent, 0) << "it must keep step without jumping";
    EXPECT_LT(std::ranges::max(errors_ms), 20);
    RecordProperty("worst_ms", fixed(std::ranges::max(errors_ms), 2));
}

TEST_F(Listening, SoundFollowsAPauseASeekAndASpeedAndIsSilentOnTheWayBack) {
    start(back_and_forth);
    EXPECT_NEAR(after(300ms).value(), 0, 0.01);
    clock.speed = 0;
    EXPECT_FALSE(after(20ms));
    clock.speed = 2;
    EXPECT_NEAR(after(300ms).value(), 0, 0.02);
    clock.speed = 1;
    clock.travel = 100ms;
    EXPECT_NEAR(after(50ms).value(), 0, 0.01);
    clock.travel = 4s;
    EXPECT_FALSE(after(50ms));
    clock.travel = 7s;
    EXPECT_NEAR(after(50ms).value(), 0, 0.01);
}

TEST(Sound, AClickInAFileComesWithItsFrameAfterASeekToo) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    for (const char* name : {"a.mp4", "a.mkv", "a.ts", "a.mov"}) {
        const std::string file = ffmpeg(
            text("-f lavfi -i color=s=32x32:d=3 -f lavfi -i aevalsrc='gt(t,2)*sin(5000*t)':s=44100:d=3 -c:v libx264",
                 name == text("a.mov") ? " -c:a pcm_s16le" : ""),
            scratch.path(name));
        const ClipInfo info = Clip(file).info();
        ASSERT_TRUE(info.has_sound);
        for (const Duration from : {0ms, 1500ms}) {
            SoundTrack track([&] { return video_module().open_sound(file, info.sound_origin); }, play_range(info, once),
                             from);
            std::optional<Duration> click;
            for (Duration travel = from; !click && travel < 3s; travel += 1ms) {
                track.fill();
                std::array<float, 96> samples{};
                track.mix(samples, TimePoint(travel), {.photon = TimePoint(), .speed = 1, .gain = 1});
                if (std::ranges::max(samples) > 0.3) click = travel;
            }
            EXPECT_NEAR(to_ms(click.value_or(0s)), 2000, 5) << name;
        }
    }
}

TEST(Sound, ADeviceThatIsNotListedIsNamedAndTheMixerTakesAnother) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const std::string file = ffmpeg("-f lavfi -i color=s=32x32:d=1 -f lavfi -i sine=d=1", scratch.path("a.mp4"));
    const ClipInfo info = Clip(file).info();
    const auto voice =
        std::make_shared<Voice>(file, info, play_range(info, loop), 0s, std::make_shared<Mailbox<PlayClock>>());
    SoundMixer mixer;
    mixer.set_device("file:" + scratch.path("written"));
    mixer.add(voice);
    std::string problem;
    ASSERT_TRUE(eventually([&] { return !(problem = mixer.problem()).empty(); }));
    EXPECT_THAT(problem, testing::HasSubstr("is not connected"));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("written")));
    if (std::ranges::count(sound_devices(), "null", &SoundDeviceName::name) == 0)
        GTEST_SKIP() << "ALSA has no null device";
    mixer.set_device("null");
    EXPECT_TRUE(eventually([&] { return mixer.problem().empty(); }));
}

}  // namespace
}  // namespace followspot::test
