#include "io/osc.h"

#include <endian.h>
#include <lo/lo.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include "core/text.h"

namespace followspot {
namespace {

using LoMessage = std::unique_ptr<std::remove_pointer_t<lo_message>, decltype(&lo_message_free)>;

constexpr std::string_view bundle_mark{"#bundle\0", 8};
constexpr std::size_t bundle_header = 16, size_field = 4;
constexpr char colour_tag = 'r';

/// OSC aligns to four bytes only.
template <typename T>
T unaligned(const void* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
    return be32toh(unaligned<std::uint32_t>(bytes.data() + offset));
}

std::string word_bytes(std::uint64_t value) {
    const std::uint32_t word = htobe32(static_cast<std::uint32_t>(value));
    return {reinterpret_cast<const char*>(&word), sizeof word};
}

/// The sender meant 0.3, not 0.30000001192092896.
double as_typed(float number) {
    std::array<char, 32> digits{};
    return parse_number({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr}).value_or(number);
}

OscArgument argument_of(char type, const void* data) {
    switch (type) {
        case LO_INT32: return unaligned<std::int32_t>(data);
        case LO_INT64: return static_cast<double>(unaligned<std::int64_t>(data));
        case LO_FLOAT: return as_typed(unaligned<float>(data));
        case LO_DOUBLE: return unaligned<double>(data);
        case LO_STRING:
        case LO_SYMBOL: return std::string(static_cast<const char*>(data));
        case LO_TRUE:
        case LO_INFINITUM: return true;
        case LO_FALSE: return false;
        default: return {};
    }
}

std::string padded(std::string_view word) {
    return std::string(word) + std::string(size_field - word.size() % size_field, '\0');
}

/// The values of a message that has type tags. Nothing if they are damaged.
std::optional<std::vector<OscArgument>> arguments_of(std::string_view address, std::string tags,
                                                     std::string_view data) {
    // liblo knows neither arrays nor colours. Brackets have no data, and a colour has the size of a whole number.
    std::erase_if(tags, [](char tag) { return tag == '[' || tag == ']'; });
    std::string known = tags;
    std::ranges::replace(known, colour_tag, static_cast<char>(LO_INT32));
    if (known.find_first_not_of("ifsbhtdScmTFNI") != std::string::npos) return std::vector<OscArgument>(1);
    std::string bytes = padded(address) + padded("," + known) + std::string(data);
    const LoMessage parsed(lo_message_deserialise(bytes.data(), bytes.size(), nullptr), lo_message_free);
    if (!parsed) return std::nullopt;
    std::vector<OscArgument> arguments;
    for (std::size_t i = 0; i < tags.size(); ++i) {
        const void* value = lo_message_get_argv(parsed.get())[i];
        if (tags[i] == colour_tag) {
            for (const int shift : {24, 16, 8, 0})
                arguments.emplace_back((unaligned<std::uint32_t>(value) >> shift & 255) / 255.0);
        } else if (tags[i] != LO_NIL) {
            arguments.push_back(argument_of(tags[i], value));
        }
    }
    return arguments;
}

/// Takes a string and its padding off the front.
std::optional<std::string_view> take_word(std::string_view& bytes) {
    const std::string_view word = bytes.substr(0, bytes.find('\0'));
    if (!bytes.starts_with(padded(word))) return std::nullopt;
    bytes.remove_prefix(padded(word).size());
    return word;
}

bool read_message(std::string_view bytes, Duration wait, std::vector<OscMessage>& messages) {
    const std::optional<std::string_view> address = take_word(bytes);
    if (!address) return false;
    // Old senders leave out the type tags, and nothing then says what their values are.
    std::optional<std::vector<OscArgument>> arguments(std::in_place, bytes.empty() ? 0 : 1);
    if (bytes.starts_with(',')) {
        const std::optional<std::string_view> tags = take_word(bytes);
        arguments = tags ? arguments_of(*address, std::string(tags->substr(1)), bytes) : std::nullopt;
    }
    if (arguments) messages.push_back({std::string(*address), std::move(*arguments), wait});
    return arguments.has_value();
}

Duration wait_of(std::string_view bundle) {
    const lo_timetag tag{word_at(bundle, bundle_mark.size()), word_at(bundle, bundle_mark.size() + size_field)};
    lo_timetag now{};
    lo_timetag_now(&now);
    return from_seconds(std::max(lo_timetag_diff(tag, now), 0.0));
}

/// liblo opens bundles only in its own server, which listens on every interface and queues without a limit.
bool read_element(std::string_view bytes, Duration wait, int depth, std::vector<OscMessage>& messages) {
    if (bytes.size() % size_field != 0) return false;
    if (bytes.starts_with('/')) return read_message(bytes, wait, messages);
    if (!bytes.starts_with(bundle_mark) || bytes.size() < bundle_header || depth == deepest_bundle) return false;
    wait = std::max(wait, wait_of(bytes));
    for (bytes.remove_prefix(bundle_header); !bytes.empty();) {
        const std::size_t size = word_at(bytes, 0);
        bytes.remove_prefix(size_field);
        if (size > bytes.size() || !read_element(bytes.substr(0, size), wait, depth + 1, messages)) return false;
        bytes.remove_prefix(size);
    }
    return true;
}

std::string sized(const std::string& element) {
    return word_bytes(element.size()) + element;
}

std::string elements_of(const std::vector<OscMessage>& messages) {
    std::string bytes;
    for (const OscMessage& message : messages) bytes += sized(osc_bytes(message));
    return bytes;
}

}  // namespace

std::optional<double> OscMessage::number(std::size_t index) const {
    if (index >= arguments.size()) return std::nullopt;
    if (const auto* whole = std::get_if<std::int32_t>(&arguments[index])) return *whole;
    const auto* real = std::get_if<double>(&arguments[index]);
    return real != nullptr && std::isfinite(*real) ? std::optional(*real) : std::nullopt;
}

std::string_view OscMessage::word(std::size_t index) const {
    const auto* found = index < arguments.size() ? std::get_if<std::string>(&arguments[index]) : nullptr;
    return found != nullptr ? *found : std::string_view();
}

std::optional<std::vector<OscMessage>> parse_osc(std::string_view packet) {
    std::vector<OscMessage> messages;
    return read_element(packet, {}, 0, messages) ? std::optional(std::move(messages)) : std::nullopt;
}

std::string osc_bytes(const OscMessage& message) {
    const LoMessage made(lo_message_new(), lo_message_free);
    for (const OscArgument& argument : message.arguments) {
        if (const auto* whole = std::get_if<std::int32_t>(&argument)) lo_message_add_int32(made.get(), *whole);
        if (const auto* real = std::get_if<double>(&argument))
            lo_message_add_float(made.get(), static_cast<float>(*real));
        if (const auto* word = std::get_if<std::string>(&argument)) lo_message_add_string(made.get(), word->c_str());
        if (const auto* on = std::get_if<bool>(&argument))
            (*on ? lo_message_add_true : lo_message_add_false)(made.get());
    }
    std::string bytes(lo_message_length(made.get(), message.address.c_str()), '\0');
    lo_message_serialise(made.get(), message.address.c_str(), bytes.data(), nullptr);
    return bytes;
}

std::string osc_bundle(std::span<const std::string> elements, std::uint64_t time_tag) {
    std::string bytes = std::string(bundle_mark) + word_bytes(time_tag >> 32) + word_bytes(time_tag);
    for (const std::string& element : elements) bytes += sized(element);
    return bytes;
}

std::vector<std::string> osc_bundles(const std::vector<OscMessage>& head, const std::vector<OscMessage>& items,
                                     const std::vector<OscMessage>& tail) {
    const std::string start = osc_bundle({}) + elements_of(head), end = elements_of(tail);
    std::vector<std::string> bundles{start};
    for (const OscMessage& item : items) {
        const std::string element = sized(osc_bytes(item));
        if (bundles.back().size() + element.size() + end.size() > largest_sent_packet) bundles.push_back(start);
        bundles.back() += element;
    }
    for (std::string& bundle : bundles) bundle += end;
    return bundles;
}

}  // namespace followspot
