#pragma once

#include <filesystem>

#include "world/frame.h"

namespace followspot {

/// Reads every frame of a video file once, as fast as it is asked. A JPEG or PNG file is a video of one frame.
class FootageReader {
public:
    /// Every call throws on failure, naming the file.
    explicit FootageReader(const std::filesystem::path& file);
    FootageReader(const FootageReader&) = delete;
    FootageReader& operator=(const FootageReader&) = delete;
    ~FootageReader();

    /// Upright RGB with square pixels, and with its time since the first frame as its exposure. Nothing at the end.
    std::optional<Frame> next();

    bool is_still() const;

    /// What the file says its rate is; zero for a still.
    double nominal_fps() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Writes RGB frames of one size as an .mp4, .mov, .mkv or .avi file.
class FootageWriter {
public:
    /// Every call throws on failure, naming the file.
    FootageWriter(const std::filesystem::path& file, Size size, double fps);
    FootageWriter(const FootageWriter&) = delete;
    FootageWriter& operator=(const FootageWriter&) = delete;
    ~FootageWriter();

    void write(const Frame& frame, Duration time);

    /// The file is not whole until this has returned.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
