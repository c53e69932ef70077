// MIDI and timecode on a made-up clock.

#include <gmock/gmock.h>

#include <random>

#include "io/midi_receiver.h"
#include "show/timeline.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using enum TimecodeRate;

constexpr std::array rates{film, ebu, drop_frame, smpte};

std::string bytes(const std::vector<int>& values) {
    return {values.begin(), values.end()};
}

std::string show_control(int device, int code, const std::string& data = "") {
    return bytes({0xF0, 0x7F, device, 2, 1, code}) + data + "\xF7";
}

/// Counted as a generator does, with no arithmetic of ours.
Timecode after(Timecode label, TimecodeRate rate) {
    if (++label.frames < frames_per_second(rate)) return label;
    label.frames = 0;
    if (++label.seconds < 60) return label;
    label.seconds = 0;
    if (++label.minutes == 60) label = {label.hours + 1};
    if (rate == drop_frame && label.minutes % 10 != 0) label.frames = 2;
    return label;
}

class Midi : public testing::Test {
protected:
    /// The commands, in words.
    std::string send(const std::string& message) {
        receiver.receive(message, now);
        std::string words;
        for (const Command& command : receiver.take(show, {}, now)) {
            if (const auto* set = std::get_if<SetValue>(&command))
                words += text(set->path, '=', value_text(set->value), ' ');
            if (const auto* cue = std::get_if<GoToCue>(&command)) words += text("place ", cue->index, ' ');
            if (const auto* next = std::get_if<SetPlayhead>(&command)) words += text("load ", next->place, ' ');
            if (const auto* midi = std::get_if<SendMidi>(&command)) words += midi->bytes;
            if (std::holds_alternative<StepCues>(command)) words += "go ";
            if (std::holds_alternative<FadeOut>(command)) words += "fade ";
        }
        return words;
    }

    Show show{.looks = {{.name = "one", .layers = {Layer()}}, {.name = "two"}, {.name = "three", .number = "12.5"}}};
    Messages messages;
    MidiReceiver receiver{"desk", messages.notify()};
    TimePoint now = TimePoint() + 1h;
};

TEST_F(Midi, KeysAndKnobsDoWhatIsPatchedAndAWrongPatchLeavesTheOld) {
    show.settings.midi.patch =
        "Note 60: go; note 60: midi cc 1 2 channel 3\r\ncc 7 channel 2: dimmer from 0.2 to 1; note 61: blackout; "
        "cc 20: cue 12.5; cc 21: cue; program 4: freeze on; cc 9: looks.one.1.opacity";
    EXPECT_EQ(send(bytes({0x95, 60, 1})), "go \xB2\x01\x02");
    EXPECT_EQ(send(bytes({0x95, 60, 0})) + send(bytes({0x85, 60, 64})), "");
    EXPECT_EQ(send(bytes({0xB0, 7, 127})), "");
    EXPECT_EQ(send(bytes({0xB1, 7, 127})), "master.dimmer=1 ");
    EXPECT_EQ(send(bytes({0xB1, 7, 0})), "master.dimmer=0.2 ");
    EXPECT_EQ(send(bytes({0x90, 61, 5})), "master.blackout=on ");
    EXPECT_EQ(send(bytes({0x80, 61, 5})), "master.blackout=off ");
    EXPECT_EQ(send(bytes({0xB0, 20, 64})), "place 2 ");
    EXPECT_EQ(send(bytes({0xB0, 20, 127})), "");
    EXPECT_EQ(send(bytes({0xB0, 21, 2})), "place 1 ");
    EXPECT_EQ(send(bytes({0xB0, 9, 0})), "looks.one.1.opacity=0 ");
    show.settings.midi.patch = "cc 7: dimmer; cc 7 channel 1: go";
    EXPECT_EQ(send(bytes({0xC0, 4})), "master.freeze=on ");
    EXPECT_THAT(receiver.connections().front().fault, HasSubstr("overlap"));
    EXPECT_THAT(error_from([] { parse_midi_patch("note 128: go"); }), HasSubstr("'note 128: go'"));
    EXPECT_THAT(error_from([] { parse_midi_patch("cc 1: model.file"); }), HasSubstr("MIDI may not name a file"));
    EXPECT_THAT(error_from([] { parse_midi_patch("cc 1: link.port 5"); }), HasSubstr("the network's settings"));
}

TEST_F(Midi, WhatIsLearnedReplacesWhatThatControlDid) {
    send(bytes({0xB3, 7, 50}));
    const std::string control = receiver.connections().front().control;
    EXPECT_EQ(with_learned("cc 7: go\nnote 7: back", control, " dimmer"), "note 7: back; cc 7 channel 4: dimmer");
    EXPECT_THAT(error_from([&] { with_learned("", control, "dimer"); }), HasSubstr("dimer"));
}

TEST_F(Midi, ShowControlIsFollowedForOurDeviceAndOurCues) {
    show.settings.midi.device_id = 5;
    EXPECT_EQ(send(show_control(5, 1)), "go ");
    EXPECT_EQ(send(show_control(127, 1, "12.50\0"s + "1\0"s + "2")), "place 2 ");
    EXPECT_EQ(send(show_control(5, 4, "\0\0\5\0\0"s + "2")), "place 1 ");
    EXPECT_EQ(send(show_control(5, 5, "2")), "load 1 ");
    EXPECT_EQ(send(show_control(5, 8)), "master.blackout=on ");
    EXPECT_EQ(send(show_control(5, 10)), "fade load 0 ");
    EXPECT_EQ(send(show_control(6, 1)) + send(show_control(5, 11, "2")), "");
    EXPECT_EQ(send(show_control(5, 1, "77")), "");
    EXPECT_THAT(receiver.connections().front().last_message, HasSubstr("cue 77"));
    EXPECT_EQ(messages.all.copy(), "");
    EXPECT_EQ(midi_bytes("go 12.50 device 5"), show_control(5, 1, "12.5"));
    EXPECT_EQ(midi_bytes("note 60 100 channel 2"), bytes({0x91, 60, 100, 0x81, 60, 0}));
}

TEST_F(Midi, DamagedAndFloodingMessagesAreCountedAndSetOnlyWhatIsPatched) {
    show.settings.midi.patch = "cc 7: dimmer";
    show.settings.timecode.source = "mtc";
    const std::array whole{show_control(0, 4, "\0\0\5\0\0"s + "12.5"), bytes({0xB0, 7, 1}), bytes({0xF1, 0x71}),
                           bytes({0xF0, 0x7F, 0x7F, 1, 1, 0x61, 2, 3, 4, 0xF7})};
    for (std::uint32_t seed = 0; seed < 4000; ++seed) {
        const std::string done = send(damaged(whole[seed % whole.size()], seed));
        EXPECT_TRUE(done.find('=') == std::string::npos || done.starts_with("master.")) << done;
    }
    const std::uint64_t dropped = receiver.connections().front().dropped;
    EXPECT_GT(dropped, 1000);
    for (std::size_t i = 0; i < 2 * MidiReceiver::most_waiting; ++i) receiver.receive(bytes({0xB0, 7, 127}), now);
    EXPECT_EQ(send(""), "master.dimmer=1 ");
    EXPECT_EQ(receiver.connections().front().dropped, dropped + MidiReceiver::most_waiting + 1);
}

TEST(Timecodes, EachFrameOfAnHourAndMoreHasItsTimeAtEveryRate) {
    for (const TimecodeRate rate : rates) {
        Timecode label;
        for (int frame = 0; label.hours < 1 || label.minutes < 2; ++frame, label = after(label, rate)) {
            const Duration time = time_of(label, rate);
            ASSERT_NEAR(ratio(time, frame_length(rate)), frame, 0.01);
            ASSERT_TRUE(exists(label, rate) && timecode_at(time, rate) == label) << timecode_text(label);
        }
    }
    EXPECT_EQ(time_of(parse_timecode("0:01:00;00"), drop_frame), time_of({0, 1, 0, 2}, drop_frame));
    EXPECT_EQ(timecode_text(parse_timecode(" 1:2:3 ")), "01:02:03:00");
    for (const char* wrong : {"1:2", "24:00:00:00", "00:00:00:30", "1:2:3:-4", "1:2.5", "1:2:3:4:5"})
        EXPECT_THAT(error_from([&] { parse_timecode(wrong); }), HasSubstr("is not a timecode"));
}

/// A generator of MIDI timecode with some milliseconds of jitter, and the cues that it fires.
class Chase : public Midi, public testing::WithParamInterface<TimecodeRate> {
protected:
    Chase() {
        show.settings.timecode.source = "mtc";
        const Layer clip{.content = "video", .file = "film.mov"};
        show.looks = {{.name = "preset"},
                      {.name = "a", .layers = {clip}, .timecode = "00:00:58:00"},
                      {.name = "b", .layers = {clip}, .follow_s = 1, .timecode = "00:01:00:00"},
                      {.name = "c", .wait_s = 0.5},
                      {.name = "d", .layers = {clip}, .timecode = "00:01:05:10"},
                      {.name = "e", .timecode = "00:10:00:00"}};
    }

    void wait(Duration time, const std::string& message = "\xFE") {
        send(message);
        const std::optional<TimecodeReading> reading = receiver.timecode();
        if (const auto position = reading ? timeline.advance(show.looks, *reading, now) : std::nullopt) {
            fired += position->start.name + " ";
            start = position->start;
            fired_at[start.name] = label;
        }
        now += time;
    }

    void play(double seconds, bool is_heard = true) {
        const Duration quarter = frame_length(rate) / 4;
        for (const TimePoint end = now + from_seconds(seconds); now < end;) {
            const std::array numbers{label.frames, label.seconds, label.minutes, label.hours | int(rate) << 5};
            for (int piece = 0; piece < 8; ++piece) {
                const Duration late = from_ms(std::uniform_real_distribution(0.0, 4.0)(random));
                now += late;
                wait(quarter - late,
                     is_heard ? bytes({0xF1, piece << 4 | (numbers[piece / 2] >> 4 * (piece % 2) & 15)}) : "\xFE");
                if (piece % 4 == 3) label = after(label, rate);
            }
        }
    }

    void locate(Timecode to) {
        label = to;
        wait(3s, bytes({0xF0, 0x7F, 0x7F, 1, 1, to.hours | int(rate) << 5, to.minutes, to.seconds, to.frames, 0xF7}));
    }

    TimecodeRate rate = GetParam();
    Timecode label{0, 0, 56, 0};
    std::mt19937 random{1};
    Timeline timeline;
    std::string fired;
    std::map<std::string, Timecode> fired_at;
    CueStart start;
};

TEST_P(Chase, EachCueFiresOnceOnItsFrameThroughDropOutsAndAMisreadFrame) {
    play(1.7);
    play(0.6, false);
    play(1);
    const Timecode true_label = std::exchange(label, {0, 20, 0, 0});
    play(0.01);
    label = after(after(true_label, rate), rate);
    play(3);
    // Longer than the freewheel, and across the cue d.
    play(4, false);
    EXPECT_FALSE(receiver.timecode()->clock.running);
    EXPECT_EQ(fired, "a b c ");
    play(1);
    EXPECT_EQ(fired, "a b c d ");
    EXPECT_THAT(fired_at["a"], testing::AnyOf(Timecode{0, 0, 58, 0}, Timecode{0, 0, 58, 1}));
    EXPECT_EQ(fired_at["b"], (Timecode{0, 1, 0, rate == drop_frame ? 2 : 0}));
    EXPECT_NEAR(to_ms(receiver.timecode()->clock.read(now) - time_of(label, rate)), 0, 5);
}

TEST_P(Chase, AfterAJumpTheCueAndItsClipsAreAsPlayingWouldHaveLeftThem) {
    std::vector<std::pair<Timecode, CueStart>> played;
    play(2.2);
    for (int stop = 0; stop < 12; ++stop, play(0.7)) played.emplace_back(label, start);
    EXPECT_EQ(played[4].second.name, "b");
    EXPECT_THAT(played[4].second.clips, ElementsAre(testing::Pair(testing::_, played[0].second.moment)));
    std::ranges::shuffle(played, random);
    for (const auto& [place, wanted] : played) {
        locate(place);
        EXPECT_TRUE(start == wanted) << timecode_text(place);
    }
    fired.clear();
    label = {0, 9, 59, 0};
    play(2);
    label = {0, 0, 10, 0};
    play(1);
    EXPECT_THAT(fired, testing::MatchesRegex("(d )?e preset "));
}

INSTANTIATE_TEST_SUITE_P(Rates, Chase, testing::ValuesIn(rates));

/// SMPTE 12M: 80 bits for each frame in biphase mark, written out here so that libltc does not read its own work.
std::vector<std::int16_t> ltc_sound(Timecode label, TimecodeRate rate, int frames, double rate_hz) {
    std::vector<std::int16_t> sound;
    std::int16_t level = 3000;
    for (int frame = 0; frame < frames; ++frame, label = after(label, rate)) {
        std::uint64_t bits = rate == drop_frame ? 1U << 10U : 0;
        for (int shift = 0; const std::uint64_t number : {label.frames, label.seconds, label.minutes, label.hours})
            bits |= (number % 10 | number / 10 << 8U) << std::exchange(shift, shift + 16);
        for (int half = 0; half < 160; ++half) {
            const int bit = half / 2;
            if (half % 2 == 0 || ((bit < 64 ? bits >> bit : 0xBFFCU >> (bit - 64)) & 1U) != 0)
                level = static_cast<std::int16_t>(-level);
            sound.resize(std::lround((frame + (half + 1) / 160.0) * to_seconds(frame_length(rate)) * rate_hz), level);
        }
    }
    return sound;
}

TEST(Ltc, IsReadAtEveryRateThroughNoiseAndAMinutesEnd) {
    constexpr int rate_hz = 48000, block = 240;
    std::mt19937 random(1);
    for (const TimecodeRate rate : rates) {
        const Timecode first{10, 0, 59, 0};
        std::vector<std::int16_t> sound = ltc_sound(first, rate, 60, rate_hz);
        for (std::int16_t& sample : sound) sample = static_cast<std::int16_t>(sample + random() % 601 - 300);
        LtcDecoder decoder(rate_hz);
        TimecodeFollower follower("LTC");
        const TimePoint start = TimePoint() + 1h;
        TimePoint now = start;
        for (std::size_t done = 0; done + block <= sound.size(); done += block) {
            now += 5ms;
            for (const TimecodeFrame& frame : decoder.receive(std::span(sound).subspan(done, block), now))
                follower.receive(frame, now);
        }
        const TimecodeReading reading = follower.reading().value_or(TimecodeReading());
        EXPECT_EQ(reading.rate, rate);
        EXPECT_EQ(reading.jumps, 1);
        EXPECT_GE(follower.connection().messages, 56);
        EXPECT_NEAR(to_ms(reading.clock.read(now) - time_of(first, rate) - (now - start)), 0, 1);
    }
}

}  // namespace
}  // namespace followspot::test
