#pragma once

// The bits of a baseline JPEG's scan. Inline, since a frame has some 300,000 codes.

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "media/jpeg_header.h"

namespace followspot::jpeg_codes {

inline constexpr int longest_code = 16, lookup_bits = 11, block_values = 64, largest_dc_category = 11;

[[noreturn]] inline void damaged(const char* cause) {
    fail("a damaged JPEG: ", cause);
}

/// Reads bits, the highest first, from bytes that are followed by spare ones.
class BitReader {
public:
    BitReader(const std::uint8_t* data, std::size_t position) : data_(data), next_(data + position / 8) {
        fill();
        skip(static_cast<int>(position % 8));
    }

    /// After this, 56 bits may be read.
    void fill() {
        std::uint64_t word = 0;
        std::memcpy(&word, next_, sizeof word);
        bits_ |= be64toh(word) >> count_;
        next_ += (63 - count_) >> 3;
        count_ |= 56;
    }

    std::uint32_t peek(int count) const { return static_cast<std::uint32_t>(bits_ >> 1 >> (63 - count)); }

    void skip(int count) {
        bits_ <<= count;
        count_ -= count;
    }

    std::size_t position() const { return 8 * (next_ - data_) - count_; }

private:
    const std::uint8_t* data_;
    const std::uint8_t* next_;
    std::uint64_t bits_ = 0;
    int count_ = 0;
};

/// Appends bits to a JPEG's scan, in which a zero follows each byte that would look like a marker.
class BitWriter {
public:
    explicit BitWriter(std::string& bytes) : bytes_(bytes) {}

    void put(std::uint32_t value, int count) {
        bits_ = bits_ << count | value;
        for (count_ += count; count_ >= 8; count_ -= 8) {
            bytes_.push_back(static_cast<char>(bits_ >> (count_ - 8)));
            if (bytes_.back() == '\xFF') bytes_.push_back(0);
        }
    }

    void copy(BitReader reader, std::size_t end) {
        constexpr int run_bits = 32, most_run_bytes = 2 * run_bits / 8;
        std::size_t left = end - reader.position();
        const std::size_t start = bytes_.size();
        bytes_.resize(start + left / run_bits * most_run_bytes);
        char* out = bytes_.data() + start;
        const int spare = count_;
        std::uint64_t bits = bits_;
        for (reader.fill(); left >= run_bits; left -= run_bits, reader.fill()) {
            bits = bits << run_bits | reader.peek(run_bits);
            reader.skip(run_bits);
            for (int shift = run_bits - 8; shift >= 0; shift -= 8) {
                const char byte = *out++ = static_cast<char>(bits >> (spare + shift));
                if (byte == '\xFF') *out++ = 0;
            }
        }
        bits_ = bits;
        bytes_.resize(out - bytes_.data());
        put(reader.peek(static_cast<int>(left)), static_cast<int>(left));
    }

    void put_marker(int marker) {
        if (count_ > 0) put((1U << (8 - count_)) - 1, 8 - count_);
        bytes_ += {'\xFF', static_cast<char>(marker)};
    }

private:
    std::string& bytes_;
    std::uint64_t bits_ = 0;
    int count_ = 0;
};

struct Code {
    std::uint16_t bits = 0;
    std::uint8_t length = 0, symbol = 0;
};

/// What one or more AC codes, with their values, come to.
struct Step {
    std::uint8_t bits = 0;
    std::uint8_t values = 0;
    std::uint16_t ends_block = 0;
};

inline Step step_of(Code code) {
    const int zeros = code.symbol >> 4, size = code.symbol & 15;
    if (size == 0 && zeros < 15) return {code.length, 0, 1};
    return {static_cast<std::uint8_t>(code.length + size), static_cast<std::uint8_t>(zeros + 1), 0};
}

class Codes {
public:
    explicit Codes(const HuffmanTable& table) {
        std::uint32_t next = 0;
        for (std::uint8_t length = 1; length <= longest_code; ++length, next <<= 1) {
            for (int i = 0; i < table.counts[length - 1]; ++i, ++next) {
                if (next + 1 >= 1U << length) damaged("its Huffman table is impossible");
                const Code code{static_cast<std::uint16_t>(next), length,
                                static_cast<std::uint8_t>(table.symbols[all_.size()])};
                all_.push_back(code);
                if (length > lookup_bits) continue;
                std::fill_n(short_.begin() + (next << (lookup_bits - length)), 1 << (lookup_bits - length), code);
                short_count_ = all_.size();
            }
        }
    }

    /// The code that these 16 bits begin with.
    Code find(std::uint32_t bits) const {
        const Code code = short_[bits >> (longest_code - lookup_bits)];
        return code.length > 0 ? code : find_long(bits);
    }

    Code of_symbol(int symbol) const {
        const auto found = std::ranges::find(all_, symbol, &Code::symbol);
        return found == all_.end() ? Code() : *found;
    }

    /// For each run of `lookup_bits`, all the AC codes that begin in it and can be told from it.
    std::vector<Step> steps() const {
        std::vector<Step> steps(short_.size());
        for (std::size_t bits = 0; bits < steps.size(); ++bits) {
            Step& sum = steps[bits];
            while (sum.bits < lookup_bits && sum.ends_block == 0 && sum.values < block_values) {
                const Code code = short_[(bits << sum.bits) % short_.size()];
                if (code.length == 0 || sum.bits + code.length > lookup_bits) break;
                const Step step = step_of(code);
                sum = {static_cast<std::uint8_t>(sum.bits + step.bits),
                       static_cast<std::uint8_t>(sum.values + step.values), step.ends_block};
            }
            if (sum.bits == 0) sum.values = block_values;  // It fits no block, so the code is looked up alone.
        }
        return steps;
    }

private:
    Code find_long(std::uint32_t bits) const {
        for (std::size_t i = short_count_; i < all_.size(); ++i) {
            if (bits >> (longest_code - all_[i].length) == all_[i].bits) return all_[i];
        }
        damaged("it holds a code that is not in its table");
    }

    std::vector<Code> all_;
    std::size_t short_count_ = 0;
    std::array<Code, 1 << lookup_bits> short_{};
};

[[gnu::always_inline]] inline int read_dc_difference(BitReader& reader, const Codes& codes) {
    reader.fill();
    const Code code = codes.find(reader.peek(longest_code));
    const int size = code.symbol;
    if (size > largest_dc_category) damaged("it holds an impossible brightness");
    reader.skip(code.length);
    const int value = static_cast<int>(reader.peek(size));
    reader.skip(size);
    return 2 * value < 1 << size ? value + 1 - (1 << size) : value;
}

[[gnu::always_inline]] inline void skip_ac(BitReader& reader, const Codes& codes, const Step* steps) {
    int values = 1;
    Step step;
    do {
        reader.fill();
        step = steps[reader.peek(lookup_bits)];
        // A full block has no code for its end, so near that point the codes are taken one at a time.
        if (values + step.values >= block_values) step = step_of(codes.find(reader.peek(longest_code)));
        reader.skip(step.bits);
        values += step.values;
    } while (step.ends_block == 0 && values < block_values);
    if (values > block_values) damaged("a block runs over its end");
}

}  // namespace followspot::jpeg_codes
