#include "media/recording.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <random>

#include "media/jpeg.h"
#include "media/recording_file.h"
#include "media/video_source.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::uintmax_t roomy = 1 << 24;
const std::string fixture = FOLLOWSPOT_SOURCE "/tests/media/recording-1.mkv";

Frame plain(int shade, int channels) {
    return make_frame({32, 16}, channels, std::vector<std::uint8_t>(std::size_t{32} * 16 * channels, shade));
}

/// Its frames are ever lighter, and were exposed an uneven while ago.
class Camera final : public Source {
public:
    Camera(int channels, std::vector<Frame>& made) : channels_(channels), made_(made) {}

    std::optional<Frame> next() override {
        Frame frame = plain(static_cast<int>(made_.size()) * 10, channels_);
        frame.exposure = (made_.empty() ? Clock::now() - 1s : made_.back().exposure) + 7ms * (1 + made_.size() % 3);
        return made_.emplace_back(frame);
    }

    bool lock_exposure(bool /*locked*/) override { return true; }

private:
    int channels_;
    std::vector<Frame>& made_;
};

std::vector<RecordedFrame> frames_in(const std::string& file) {
    RecordingReader reader(file);
    std::vector<RecordedFrame> frames;
    while (std::optional<RecordedFrame> frame = reader.read()) frames.push_back(std::move(*frame));
    return frames;
}

Frame next_of(Source& source) {
    std::optional<Frame> frame;
    EXPECT_TRUE(eventually([&] {
        frame = source.next();
        return frame.has_value();
    }));
    return frame.value();
}

class Record : public testing::Test {
protected:
    void record(std::uintmax_t cap_bytes, std::initializer_list<int> channels_of_sources, int frames_each) {
        const Recording recording(file, cap_bytes, messages.notify());
        for (const int channels : channels_of_sources) {
            const std::unique_ptr<Source> source = recording.wrap(std::make_unique<Camera>(channels, made));
            EXPECT_TRUE(source->lock_exposure(true));
            for (int i = 0; i < frames_each; ++i) EXPECT_TRUE(source->next());
        }
    }

    Scratch scratch;
    std::string file = scratch.path("take.mkv");
    Messages messages;
    std::vector<Frame> made;
};

TEST_F(Record, KeepsPicturesAndStampsAcrossAChangeOfSource) {
    record(roomy, {3, 1}, 6);
    made.erase(made.begin() + 6);
    made.erase(made.begin());
    const std::vector<RecordedFrame> frames = frames_in(file);
    ASSERT_EQ(frames.size(), made.size());
    for (std::size_t i = 0; i < frames.size(); ++i) {
        const Frame picture = decode_jpeg(frames[i].jpeg);
        EXPECT_EQ(picture.channels, made[i].channels);
        EXPECT_NEAR(picture.row(9)[9], made[i].row(9)[9], 1);
        EXPECT_EQ(frames[i].exposure, made[i].exposure - made[0].exposure);
        EXPECT_GT(frames[i].delay, 800ms);
    }
}

TEST_F(Record, EndsCleanlyAtItsCap) {
    record(4000, {3}, 12);
    EXPECT_LE(contents(file).size(), 4000U);
    EXPECT_THAT(messages.all.copy(), AllOf(HasSubstr(text("after ", frames_in(file).size(), " frames")),
                                           HasSubstr("take.mkv"), HasSubstr("size cap")));
}

TEST_F(Record, EndsCleanlyWhenTheDiskTakesNoMore) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{4000, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    record(roomy, {3}, 12);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(messages.all.copy(), HasSubstr(text("after ", frames_in(file).size(), " frames: File too large")));
    EXPECT_TRUE(contents(file).ends_with("\xFF\xD9"));
}

TEST_F(Record, NeverReplacesAFileAndLeavesNoEmptyOne) {
    record(roomy, {}, 0);
    EXPECT_FALSE(std::filesystem::exists(file));
    scratch.write("take.mkv", "last night's show");
    EXPECT_THAT(error_from([&] { record(roomy, {3}, 3); }), HasSubstr("take.mkv: it already exists"));
    EXPECT_EQ(contents(file), "last night's show");
}

TEST_F(Record, IsMatroskaThatGStreamerPlays) {
    record(roomy, {3}, 12);
    const Frame frame = next_of(*open_video({"gst:filesrc location=" + file + " ! matroskademux"}, messages.notify()));
    EXPECT_EQ(frame.size, (Size{32, 16}));
    EXPECT_GE(frame.row(0)[0], 9);
}

// The fixture has three frames of the shades 50, 100 and 150, exposed at 0, 20 and 60 ms and each 30 ms on its way.
TEST(Replay, AFileOfFormatOneLoopsWithItsIntervalsAndDelays) {
    const std::unique_ptr<Source> source = open_video({fixture}, {});
    const std::array exposures{0ms, 20ms, 60ms};
    const auto loop_start = [&] {
        const Frame frame = next_of(*source);
        EXPECT_GE(Clock::now() - frame.exposure, 30ms);
        return frame.exposure - exposures.at(std::lround(frame.row(0)[0] / 50.0) - 1);
    };
    // A busy machine may drop a frame, but every exposure stays on the recording's own grid.
    const TimePoint first = loop_start();
    for (int i = 0; i < 10; ++i) EXPECT_EQ((loop_start() - first) % 100ms, 0ms);
    EXPECT_GE(loop_start() - first, 300ms);
    EXPECT_EQ(source->status().problem, "");
}

TEST(Replay, WhatCameBeforeACutStillPlays) {
    const Scratch scratch;
    const std::string whole = contents(fixture);
    for (std::size_t length = whole.find("V_MJPEG"); length <= whole.size(); length += 7) {
        std::size_t complete = 0;
        for (std::size_t end = 2; end <= length; ++end) complete += whole.compare(end - 2, 2, "\xFF\xD9") == 0 ? 1 : 0;
        const std::string file = scratch.write("cut.mkv", whole.substr(0, length));
        ASSERT_EQ(frames_in(file).size(), complete) << length;
        EXPECT_THAT(error_from([&] { open_video({file}, {}); }),
                    HasSubstr(complete > 0 ? "no error" : "cut.mkv: the recording has no frames"));
    }
}

TEST(Replay, ADamagedFileIsPlayedOrRefused) {
    const Scratch scratch;
    Messages messages;
    std::mt19937 random(1);
    for (int round = 0; round < 60; ++round) {
        std::string bytes = contents(fixture);
        const std::size_t start = bytes.find("V_MJPEG");
        for (int i = 0; i < 4; ++i) bytes[start + random() % (bytes.size() - start)] = static_cast<char>(random());
        const std::string outcome = error_from([&] {
            const std::unique_ptr<Source> source = open_video({scratch.write("bad.mkv", bytes)}, messages.notify());
            for (int i = 0; i < 3; ++i) source->next();
        });
        EXPECT_THAT(outcome, testing::AnyOf("no error", HasSubstr("bad.mkv: ")));
    }
}

TEST(Replay, ANewerFormatIsRefused) {
    const Scratch scratch;
    std::string bytes = contents(fixture);
    bytes.replace(bytes.rfind("recording 1"), 11, "recording 2");
    EXPECT_THAT(error_from([&] { open_video({scratch.write("new.mkv", bytes)}, {}); }), HasSubstr("newer Followspot"));
}

}  // namespace
}  // namespace followspot::test
