#include "media/codec/avi_decoder.h"

#include <turbojpeg.h>

#include <cstring>
#include <fstream>
#include <map>

#include "core/text.h"
#include "media/codec/limits.h"

namespace followspot {
namespace {

constexpr std::uint32_t max_chunk_bytes = 1U << 28U, max_header_bytes = 256;
constexpr long frames_between_marks = 64;

std::uint32_t word_at(std::string_view bytes, std::size_t at) {
    std::uint32_t word = 0;
    if (at + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[at], sizeof word);
    return word;
}

struct Chunk {
    std::string id;
    std::streamoff data = 0;
    std::uint32_t size = 0;

    /// Lists are entered, so that one flat walk sees all the chunks of a file, however it is nested.
    std::streamoff after() const { return data + (id == "RIFF" || id == "LIST" ? 4 : std::streamoff{size} + size % 2); }
};

class AviDecoder final : public Decoder {
public:
    AviDecoder(const std::string& file, bool as_rgb) : as_rgb_(as_rgb) {
        file_.rdbuf()->pubsetbuf(nullptr, 0);
        file_.open(file, std::ios::binary);
    }

    /// False if the file is not one of ours.
    bool open(bool measure) {
        const std::string riff = read(0, 12);
        if (!riff.starts_with("RIFF") || !riff.ends_with("AVI ") || !read_headers()) return false;
        if (as_rgb_ && info_.codec == "hap") return false;
        marks_[0] = place_.offset;
        // A recording that was cut short promises no frames, or more than it has.
        const bool is_whole = frame_count_ > 0 && !read(word_at(riff, 4) + 7L, 1).empty();
        if (measure && !is_whole) {
            while (next_chunk()) frame_count_ = place_.frame;
            place_ = {0, marks_[0]};
        }
        info_.length = time_of(frame_count_);
        info_.frame_period = std::max(time_of(1), Duration(1));
        info_.seeks_at_once = true;
        if (info_.codec == "hap") return true;
        const std::optional<Chunk> first = next_chunk();
        place_ = {0, marks_[0]};
        return first && header_of(read(first->data, first->size)).size == info_.shown;
    }

    std::optional<VideoFrame> next() override {
        for (int damaged = 0; damaged < max_damaged_frames; ++damaged) {
            const std::optional<Chunk> chunk = next_chunk();
            if (!chunk) return std::nullopt;
            const auto bytes = std::make_shared<const std::string>(read(chunk->data, chunk->size));
            VideoFrame frame{.time = time_of(place_.frame - 1), .size = info_.shown};
            if (info_.codec == "hap") {
                frame.layout = PixelLayout::hap;
                frame.planes[0] = {reinterpret_cast<const std::uint8_t*>(bytes->data()), std::ssize(*bytes)};
                frame.owner = bytes;
            } else if (!decode_jpeg(*bytes, frame)) {
                continue;
            }
            return frame;
        }
        fail("its mjpeg frames are damaged");
    }

    void seek(Duration time) override {
        const auto wanted = std::max(static_cast<long>(to_seconds(time) / period_s_), 0L);
        const auto mark = std::prev(marks_.upper_bound(wanted));
        Place found = place_ = {mark->first, mark->second};
        for (Place before = place_; next_chunk() && place_.frame - 1 <= wanted; before = place_) found = before;
        place_ = found;
    }

private:
    struct Place {
        long frame = 0;
        std::streamoff offset = 12;
    };

    struct JpegHeader {
        Size size;
        int sampling = 0, colour_space = 0;
    };

    Duration time_of(long frame) const { return from_seconds(static_cast<double>(frame) * period_s_); }

    /// Empty if the file ends first.
    std::string read(std::streamoff offset, std::uint32_t size) {
        std::string bytes(size, '\0');
        file_.clear();
        return file_.seekg(offset).read(bytes.data(), size) ? bytes : "";
    }

    std::optional<Chunk> take_chunk() {
        const std::string header = read(place_.offset, 8);
        if (header.empty() || header[0] == '\0') return std::nullopt;
        Chunk chunk{header.substr(0, 4), place_.offset + 8, word_at(header, 4)};
        place_.offset = chunk.after();
        return chunk;
    }

    bool read_headers() {
        constexpr double longest_period_s = 60, shortest_period_s = 1e-4;
        std::string kind, fourcc;
        std::uint32_t aspect = 0;
        for (int stream = -1; const std::optional<Chunk> chunk = take_chunk();) {
            const std::string bytes =
                read(chunk->data, chunk->id == "LIST" ? 4 : std::min(chunk->size, max_header_bytes));
            if (chunk->id == "LIST" && bytes == "movi") break;
            if (chunk->id == "strh") {
                ++stream;
                kind = bytes.substr(0, 4);
                info_.has_sound = info_.has_sound || kind == "auds";
                if (kind != "vids" || !fourcc.empty()) continue;
                stream_ = text(stream / 10, stream % 10, 'd');
                period_s_ = 1.0 * word_at(bytes, 20) / std::max(word_at(bytes, 24), 1U);
                frame_count_ = word_at(bytes, 32);
            } else if (chunk->id == "strf" && kind == "vids" && fourcc.empty() && bytes.size() >= 20) {
                info_.shown = {static_cast<int>(word_at(bytes, 4)), static_cast<int>(word_at(bytes, 8))};
                fourcc = lower_case(bytes.substr(16, 4));
            } else if (chunk->id == "vprp") {
                aspect = word_at(bytes, 20);
            }
        }
        info_.codec = fourcc == "mjpg" ? "mjpeg" : fourcc.starts_with("hap") ? "hap" : "";
        if (info_.codec.empty() || period_s_ < shortest_period_s || period_s_ > longest_period_s) return false;
        const auto [width, height] = info_.shown;
        if (height < 0) return false;
        checked_size(width, height);
        return 1L * (aspect >> 16U) * height == 1L * (aspect & 0xFFFFU) * width;
    }

    /// The next that has a picture. An empty chunk stands for a frame that repeats the one before.
    std::optional<Chunk> next_chunk() {
        while (std::optional<Chunk> chunk = take_chunk()) {
            if (!chunk->id.starts_with(stream_)) continue;
            ++place_.frame;
            if (chunk->size == 0 || chunk->size > max_chunk_bytes) continue;
            if (place_.frame > marks_.rbegin()->first + frames_between_marks)
                marks_[place_.frame - 1] = chunk->data - 8;
            return chunk;
        }
        return std::nullopt;
    }

    /// It has no size if it cannot be read.
    JpegHeader header_of(std::string_view jpeg) const {
        JpegHeader header;
        tjDecompressHeader3(jpeg_.get(), reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size(),
                            &header.size.width, &header.size.height, &header.sampling, &header.colour_space);
        return header;
    }

    bool decode_jpeg(std::string_view jpeg, VideoFrame& frame) const {
        const auto [size, sampling, colour_space] = header_of(jpeg);
        if (size != frame.size || sampling < 0) return false;
        const bool in_planes = !as_rgb_ && colour_space == TJCS_YCbCr;
        const int channels = in_planes ? 1 : as_rgb_ ? 3 : 4;
        frame.layout = in_planes ? PixelLayout::yuv : as_rgb_ ? PixelLayout::rgb : PixelLayout::rgba;
        frame.plane_count = in_planes ? 3 : 1;
        std::array<long, 4> offsets{};
        for (int i = 0; i < frame.plane_count; ++i) {
            const Size sides =
                in_planes ? Size{tjPlaneWidth(i, size.width, sampling), tjPlaneHeight(i, size.height, sampling)} : size;
            frame.planes[i] = {nullptr, 1L * channels * sides.width, sides};
            offsets[i + 1] = offsets[i] + frame.planes[i].stride_bytes * sides.height;
        }
        const std::shared_ptr<std::uint8_t[]> memory =
            std::make_unique_for_overwrite<std::uint8_t[]>(offsets[frame.plane_count]);
        std::array<unsigned char*, 3> planes{};
        for (int i = 0; i < frame.plane_count; ++i) frame.planes[i].data = planes[i] = memory.get() + offsets[i];
        frame.owner = {memory, memory.get()};
        const auto* data = reinterpret_cast<const unsigned char*>(jpeg.data());
        const int status = in_planes ? tjDecompressToYUVPlanes(jpeg_.get(), data, jpeg.size(), planes.data(), 0,
                                                               nullptr, 0, TJFLAG_ACCURATEDCT)
                                     : tjDecompress2(jpeg_.get(), data, jpeg.size(), planes[0], 0, 0, 0,
                                                     as_rgb_ ? TJPF_RGB : TJPF_RGBA, TJFLAG_ACCURATEDCT);
        return status == 0 || tjGetErrorCode(jpeg_.get()) == TJERR_WARNING;
    }

    std::ifstream file_;
    bool as_rgb_;
    std::unique_ptr<void, decltype(&tjDestroy)> jpeg_{tjInitDecompress(), tjDestroy};
    std::string stream_;  ///< How the names of its chunks begin.
    double period_s_ = 0;
    long frame_count_ = 0;
    Place place_;
    std::map<long, std::streamoff> marks_;  ///< Where some of the frames that have been passed begin.
};

}  // namespace

std::unique_ptr<Decoder> open_avi(const std::string& file, const DecodeOptions& options) {
    auto decoder = std::make_unique<AviDecoder>(file, options.as_rgb);
    return decoder->open(options.measure) ? std::move(decoder) : nullptr;
}

}  // namespace followspot
