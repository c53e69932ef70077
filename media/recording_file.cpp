#include "media/recording_file.h"

#include <fcntl.h>

#include <bit>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

// Element IDs, from RFC 8794 and RFC 9559.
enum Id : std::uint32_t {
    ebml = 0x1A45DFA3,
    doc_type = 0x4282,
    doc_type_version = 0x4287,
    doc_type_read_version = 0x4285,
    segment = 0x18538067,
    info = 0x1549A966,
    timestamp_scale = 0x2AD7B1,
    duration = 0x4489,
    muxing_app = 0x4D80,
    writing_app = 0x5741,
    tracks = 0x1654AE6B,
    track_entry = 0xAE,
    track_number = 0xD7,
    track_uid = 0x73C5,
    track_type = 0x83,
    codec_id = 0x86,
    video = 0xE0,
    pixel_width = 0xB0,
    pixel_height = 0xBA,
    cluster = 0x1F43B675,
    timestamp = 0xE7,
    simple_block = 0xA3
};

using Tick = std::chrono::microseconds;
using namespace std::string_view_literals;

constexpr std::string_view signature = "Followspot recording ";
constexpr std::string_view unknown_length = "\xFF";
/// Track 1, at the time of its cluster, a key frame.
constexpr std::string_view block_start = "\x81\0\0\x80"sv;
constexpr std::string_view jpeg_start = "\xFF\xD8";
/// A JPEG application segment of 21 bytes, which the delay completes.
constexpr std::string_view delay_segment =
    "\xFF\xEB\0\x15"
    "Followspot\0"sv;
constexpr std::uint64_t largest_element = 256 << 20;
constexpr Tick longest_time = 24h * 365 * 10;

std::string big_endian(std::uint64_t value, std::size_t length = 8) {
    std::string bytes(length, '\0');
    for (; length > 0; value >>= 8) bytes[--length] = static_cast<char>(value);
    return bytes;
}

std::uint64_t number_in(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const unsigned char byte : bytes) value = value << 8 | byte;
    return value;
}

std::string id_bytes(std::uint32_t id) {
    return big_endian(id, (std::bit_width(id) + 7) / 8);
}

/// Lengths and numbers always take eight bytes, so the header keeps its size when it is written again.
std::string element(Id id, std::string_view content) {
    return text(id_bytes(id), '\x01', big_endian(content.size(), 7), content);
}

std::string element(Id id, std::uint64_t number) {
    return element(id, big_endian(number));
}

std::uint64_t ticks(Duration time) {
    return std::chrono::round<Tick>(std::max(time, Duration::zero())).count();
}

Duration time_in(std::string_view bytes) {
    return Tick(std::min<std::uint64_t>(number_in(bytes), longest_time.count()));
}

std::string header(Size size, Duration last_exposure) {
    const std::string application = text(signature, recording_format);
    const auto length = std::bit_cast<std::uint64_t>(static_cast<double>(ticks(last_exposure) + 1));
    const std::string picture = element(pixel_width, size.width) + element(pixel_height, size.height);
    return text(
        element(ebml, element(doc_type, "matroska") + element(doc_type_version, 2) + element(doc_type_read_version, 2)),
        id_bytes(segment), unknown_length,
        element(info, element(timestamp_scale, Tick(1) / 1ns) + element(duration, length) +
                          element(muxing_app, application) + element(writing_app, application)),
        element(tracks, element(track_entry, element(track_number, 1) + element(track_uid, 1) + element(track_type, 1) +
                                                 element(codec_id, "V_MJPEG") + element(video, picture))));
}

std::string cluster_of(const RecordedFrame& frame) {
    const std::string block = text(block_start, jpeg_start, delay_segment, big_endian(ticks(frame.delay)),
                                   std::string_view(frame.jpeg).substr(jpeg_start.size()));
    return element(cluster, element(timestamp, ticks(frame.exposure)) + element(simple_block, block));
}

std::string read_bytes(std::istream& in, std::size_t count) {
    std::string bytes(count, '\0');
    in.read(bytes.data(), std::ssize(bytes));
    return bytes;
}

/// An ID or a length, whose first byte's leading zeros count the bytes that follow. The marking bit stays.
std::uint64_t read_variable(std::istream& in) {
    return number_in(read_bytes(in, std::countl_zero(static_cast<std::uint8_t>(in.peek())) % 8 + 1));
}

struct Element {
    std::uint64_t id = 0;
    std::string content;
};

/// Steps into those that hold what we need. Nothing at the end, or at damage.
std::optional<Element> read_element(std::istream& in) {
    const std::uint64_t id = read_variable(in), marked = read_variable(in), length = marked - std::bit_floor(marked);
    const bool enter = id == segment || id == info || id == cluster;
    if (id == 0 || (!enter && length > largest_element)) return std::nullopt;
    Element read{id, read_bytes(in, enter ? 0 : length)};
    return in ? std::optional(std::move(read)) : std::nullopt;
}

/// The version as it is written; empty if the file is no recording.
std::string read_version(std::istream& in) {
    constexpr int header_elements = 8;
    for (int count = 0; count < header_elements; ++count) {
        if (count == 0 && in.peek() != id_bytes(ebml)[0]) break;
        const std::optional<Element> read = read_element(in);
        if (!read) break;
        if (read->id == writing_app && read->content.starts_with(signature))
            return read->content.substr(signature.size());
    }
    return "";
}

}  // namespace

RecordingWriter::RecordingWriter(std::filesystem::path file, std::uintmax_t cap_bytes)
    : file_(std::move(file)),
      cap_bytes_(cap_bytes),
      out_(open(file_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (out_.get() >= 0) return;
    const std::string cause =
        errno == EEXIST ? "it already exists, and a recording never overwrites a file" : system_cause();
    fail(file_.string(), ": ", cause);
}

RecordingWriter::~RecordingWriter() {
    if (size_bytes_ == 0) unlink(file_.c_str());
}

void RecordingWriter::write(const RecordedFrame& frame, Size size) {
    if (size_bytes_ == 0) first_size_ = size;
    const std::string start = header(first_size_, frame.exposure), bytes = cluster_of(frame);
    const std::uintmax_t offset = std::max<std::uintmax_t>(size_bytes_, start.size());
    if (offset + bytes.size() > cap_bytes_) fail("it has reached its size cap");
    write_at(offset, bytes);
    write_at(0, start);
    size_bytes_ = offset + bytes.size();
}

void RecordingWriter::write_at(std::uintmax_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = pwrite(out_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written <= 0) {
            const std::string cause = system_cause();
            std::error_code replays_anyway;
            resize_file(file_, size_bytes_, replays_anyway);
            fail(cause);
        }
        bytes.remove_prefix(written);
        offset += written;
    }
}

bool is_recording(const std::filesystem::path& file) {
    std::error_code unreadable;
    if (!is_regular_file(file, unreadable)) return false;
    std::ifstream in(file, std::ios::binary);
    return !read_version(in).empty();
}

RecordingReader::RecordingReader(const std::filesystem::path& file) : in_(file, std::ios::binary) {
    const std::string version = read_version(in_);
    if (version.empty()) fail("not a recording");
    if (version != text(recording_format))
        fail("a recording in format ", excerpt(version), ", which needs a newer Followspot");
    frames_start_ = in_.tellg();
}

std::optional<RecordedFrame> RecordingReader::read() {
    const std::string before_delay = text(block_start, jpeg_start, delay_segment);
    RecordedFrame frame;
    while (const std::optional<Element> read = read_element(in_)) {
        const std::string_view content = read->content;
        if (read->id == timestamp) frame.exposure = time_in(content);
        if (read->id != simple_block) continue;
        if (!content.starts_with(before_delay)) break;
        frame.delay = time_in(content.substr(before_delay.size(), sizeof(std::uint64_t)));
        frame.jpeg = content.substr(block_start.size());
        return frame;
    }
    in_.clear();
    in_.seekg(frames_start_);
    return std::nullopt;
}

}  // namespace followspot
