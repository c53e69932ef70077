#pragma once

// The file that a camera is recorded in: MJPEG in Matroska, as docs/cameras.md describes it.

#include <filesystem>
#include <fstream>

#include "core/descriptor.h"
#include "world/frame.h"

namespace followspot {

inline constexpr int recording_format = 1;

struct RecordedFrame {
    Duration exposure{};  ///< From that of the first frame.
    Duration delay{};     ///< From its exposure until it arrived.
    std::string jpeg;
};

/// The file is whole after every frame, so that a kill or a power cut loses only the last moments.
class RecordingWriter {
public:
    /// Throws, naming the file, if it exists or cannot be made.
    RecordingWriter(std::filesystem::path file, std::uintmax_t cap_bytes);
    /// Removes a file that never got a frame.
    ~RecordingWriter();

    /// Throws the cause at the cap or on a full disk, and leaves the file as it was.
    void write(const RecordedFrame& frame, Size size);

private:
    void write_at(std::uintmax_t offset, std::string_view bytes);

    std::filesystem::path file_;
    std::uintmax_t cap_bytes_;
    Descriptor out_;
    std::uintmax_t size_bytes_ = 0;
    Size first_size_;
};

/// Whether Followspot wrote this file, in whatever version of the format. Never throws.
bool is_recording(const std::filesystem::path& file);

class RecordingReader {
public:
    /// Throws if it is not a recording in a format that this version knows.
    explicit RecordingReader(const std::filesystem::path& file);

    /// Nothing at the end, or where the file is cut or damaged. The call after that starts again.
    std::optional<RecordedFrame> read();

private:
    std::ifstream in_;
    std::streampos frames_start_;
};

}  // namespace followspot
