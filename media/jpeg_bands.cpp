#include "media/jpeg_bands.h"

#include <atomic>
#include <bit>
#include <utility>

#include "media/jpeg_codes.h"

namespace followspot {
namespace {

using namespace jpeg_codes;

/// More than the longest MCU, so that the end of the data need only be looked for between MCUs.
constexpr std::size_t overrun_bytes = 4096;
/// Many USB cameras leave a few bytes too many before a marker.
constexpr std::size_t most_stray_bytes = 8;

/// A band's first block needs a DC code for its whole value, which an optimised table may lack. Every table leaves its
/// last code unused, and codes that are added there change none of the others.
void complete(HuffmanTable& table) {
    for (char category = 0; category <= largest_dc_category; ++category) {
        if (table.symbols.find(category) != std::string::npos) continue;
        table.symbols += category;
        ++table.counts.back();
    }
}

/// Where an MCU begins.
struct Mark {
    std::size_t position = 0;  ///< In bits.
    std::array<long, 3> dc{};  ///< Of each component's last block, to which the next is relative.
};

/// The MCUs that were found from a guess at where one begins. The first few are wrong, but Huffman codes soon fall
/// into step, and from a mark that the true scan also reaches all the rest are right.
struct Trail {
    std::vector<Mark> marks;
    std::atomic<bool> is_ready = false;
};

}  // namespace

struct JpegBands::State {
    State(JpegHeader completed, int parts) : header(std::move(completed)), trails(parts) {}

    JpegHeader header;
    std::array<Codes, 2> dc{Codes(header.dc[0]), Codes(header.dc[1])}, ac{Codes(header.ac[0]), Codes(header.ac[1])};
    std::array<std::vector<Step>, 2> steps{ac[0].steps(), ac[1].steps()};
    int mcus = header.mcu_columns() * header.mcu_rows();

    std::vector<std::uint8_t> data;      ///< Without markers and stuffed zeros.
    std::vector<std::size_t> intervals;  ///< Where each restart interval begins in bits, and where the last ends.
    std::vector<Trail> trails;           ///< For each part of the data.
    std::vector<Mark> rows = std::vector<Mark>(header.mcu_rows() + 1);
    int scanned = 0;

    void unstuff() {
        data.reserve(header.data.size() + overrun_bytes);
        intervals = {0};
        for (std::string_view rest = header.data; !rest.empty();) {
            const std::string_view plain = rest.substr(0, rest.find('\xFF'));
            const auto* first = reinterpret_cast<const std::uint8_t*>(plain.data());
            data.insert(data.end(), first, first + plain.size());
            const std::size_t after = rest.find_first_not_of('\xFF', plain.size());
            if (after == std::string_view::npos) break;
            const auto marker = static_cast<std::uint8_t>(rest[after]);
            rest.remove_prefix(after + 1);
            if (marker == 0) {
                data.push_back(0xFF);
            } else if (jpeg_marker::is_restart(marker)) {
                intervals.push_back(8 * data.size());
            } else {
                break;
            }
        }
        intervals.push_back(8 * data.size());
        data.resize(data.size() + overrun_bytes);
    }

    int interval_count() const { return (mcus + header.restart_interval - 1) / header.restart_interval; }

    /// Zeros are padding, however many.
    void check_nothing_between(std::size_t position, std::size_t end) const {
        for (std::size_t byte = position / 8 + 1 + most_stray_bytes; byte < end / 8; ++byte) {
            if (data[byte] != 0) damaged("it has more data than picture");
        }
    }

    /// The mark of the next MCU, which must not be past `end`.
    Mark after(Mark mark, std::size_t end) const {
        BitReader reader(data.data(), mark.position);
        for (std::size_t index = 0; index < header.components.size(); ++index) {
            const JpegHeader::Component& one = header.components[index];
            for (int block = one.across * one.down; block > 0; --block) {
                mark.dc[index] += read_dc_difference(reader, dc[one.dc_table]);
                skip_ac(reader, ac[one.ac_table], steps[one.ac_table].data());
            }
        }
        mark.position = reader.position();
        if (mark.position > end) damaged("it is cut short");
        return mark;
    }

    void check_intervals(std::size_t part) const {
        const std::size_t count = interval_count();
        for (std::size_t index = count * part / trails.size(); index < count * (part + 1) / trails.size(); ++index) {
            Mark mark{intervals[index]};
            const int left = mcus - static_cast<int>(index) * header.restart_interval;
            for (int i = std::min(left, header.restart_interval); i > 0; --i) mark = after(mark, intervals[index + 1]);
            check_nothing_between(mark.position, index + 1 < count ? intervals[index + 1] : intervals.back());
        }
    }

    void lay_trail(std::size_t part) {
        constexpr int most_guesses = 16;
        const std::size_t length = intervals[1], end = length * (part + 1) / trails.size();
        std::vector<Mark>& marks = trails[part].marks;
        marks = {{length * part / trails.size()}};
        // Whether an error is the guess's or the frame's is for the true scan to say.
        for (int guess = 0; guess < most_guesses && marks.back().position < end; ++guess) {
            if (guess > 0) marks = {{marks.back().position + 1}};
            try {
                // The padding at the end must not be taken for an MCU that is cut.
                while (marks.back().position + 8 <= end && std::ssize(marks) <= mcus)
                    marks.push_back(after(marks.back(), length));
                break;
            } catch (const Error&) {
                continue;
            }
        }
        trails[part].is_ready = true;
    }

    /// Moves `mark` along a trail that it lies on, by at most `most` MCUs, and returns by how many.
    int follow_trail(Mark& mark, int most) const {
        const Trail& trail = trails[mark.position * trails.size() / (intervals[1] + 1)];
        if (!trail.is_ready) return 0;
        const auto from = std::ranges::lower_bound(trail.marks, mark.position, {}, &Mark::position);
        if (from == trail.marks.end() || from->position != mark.position) return 0;
        const int count = static_cast<int>(std::min<long>(most, trail.marks.end() - from - 1));
        mark.position = from[count].position;
        for (std::size_t index = 0; index < mark.dc.size(); ++index)
            mark.dc[index] += from[count].dc[index] - from->dc[index];
        return count;
    }

    void scan_row() {
        Mark mark = rows[scanned];
        for (int left = header.mcu_columns(); left > 0;) {
            const int followed = follow_trail(mark, left);
            if (followed == 0) mark = after(mark, intervals[1]);
            left -= std::max(followed, 1);
        }
        rows[++scanned] = mark;
    }

    /// The first block of each component gets its whole DC value, since nothing comes before it any more.
    void write_unbroken(BitWriter& writer, const Mark& first, const Mark& end) const {
        BitReader reader(data.data(), first.position);
        for (std::size_t index = 0; index < header.components.size(); ++index) {
            const JpegHeader::Component& one = header.components[index];
            const long whole = first.dc[index] + read_dc_difference(reader, dc[one.dc_table]);
            if (std::abs(whole) >= 1 << largest_dc_category) damaged("it holds an impossible brightness");
            const int value = static_cast<int>(whole);
            const int size = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(value))));
            const Code code = dc[one.dc_table].of_symbol(size);
            writer.put(code.bits, code.length);
            writer.put(value < 0 ? value - 1 + (1 << size) : value, size);
            const BitReader rest = reader;
            for (int block = 0; block < one.across * one.down; ++block) {
                if (block > 0) read_dc_difference(reader, dc[one.dc_table]);
                skip_ac(reader, ac[one.ac_table], steps[one.ac_table].data());
            }
            writer.copy(rest, reader.position());
        }
        writer.copy(reader, end.position);
    }

    /// Restart markers are numbered from the start of the picture.
    void write_intervals(BitWriter& writer, int first_mcu, int end_mcu) const {
        const int first = first_mcu / header.restart_interval, last = (end_mcu - 1) / header.restart_interval;
        for (int index = first; index <= last; ++index) {
            writer.copy({data.data(), intervals[index]}, intervals[index + 1]);
            if (index < last) writer.put_marker(jpeg_marker::first_restart + (index - first) % 8);
        }
    }
};

JpegBands::JpegBands(JpegHeader header, int parts) {
    for (HuffmanTable& table : header.dc) complete(table);
    state_ = std::make_unique<State>(std::move(header), parts);
    state_->unstuff();
    if (state_->header.restart_interval > 0 && std::ssize(state_->intervals) <= state_->interval_count())
        damaged("it is cut short");
}

JpegBands::~JpegBands() = default;

int JpegBands::start_for(int row) const {
    const JpegHeader& header = state_->header;
    while (header.restart_interval > 0 && row * header.mcu_columns() % header.restart_interval != 0) --row;
    return row;
}

void JpegBands::scout(int part) {
    if (state_->header.restart_interval > 0) {
        state_->check_intervals(part);
    } else {
        state_->lay_trail(part);
    }
}

void JpegBands::scan_to(int end) {
    while (state_->header.restart_interval == 0 && state_->scanned < end) state_->scan_row();
}

void JpegBands::finish() {
    if (state_->header.restart_interval > 0) return state_->check_intervals(0);
    scan_to(state_->header.mcu_rows());
    state_->check_nothing_between(state_->rows.back().position, state_->intervals.back());
}

std::string JpegBands::band(int first, int end) const {
    const State& state = *state_;
    const JpegHeader& header = state.header;
    std::string bytes =
        header.written(std::min(end * header.mcu.height, header.size.height) - first * header.mcu.height);
    BitWriter writer(bytes);
    if (header.restart_interval > 0) {
        state.write_intervals(writer, first * header.mcu_columns(), end * header.mcu_columns());
    } else {
        state.write_unbroken(writer, state.rows[first], state.rows[end]);
    }
    writer.put_marker(jpeg_marker::end_of_image);
    return bytes;
}

}  // namespace followspot
