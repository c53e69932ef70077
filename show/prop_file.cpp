#include "show/prop_file.h"

#include <glib.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "media/jpeg.h"
#include "show/prop_view.h"
#include "show/toml.h"

namespace followspot {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;
using Keys = std::vector<std::string>;
using Kind = Parameter::Kind;

constexpr std::string_view mark = "# A Followspot prop.";
constexpr int picture_quality = 97;
constexpr std::size_t most_tags = 64;
/// A small file can hold pictures that fill the memory.
constexpr long most_megapixels = 140;

/// In the order of `Prop::Kind`.
Keys kind_names() {
    return {"flat", "shape", "tags"};
}

/// A JPEG decoder passes over most damage.
std::string checksum_of(std::string_view bytes) {
    const std::unique_ptr<gchar, decltype(&g_free)> digits(
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()), bytes.size()),
        g_free);
    return digits.get();
}

double number_at(const TomlTable& table, const char* key, Kind kind, double lowest, double highest) {
    return std::get<double>(table.require({key, kind, "", lowest, highest}));
}

Vec2 point_at(const TomlTable& table, const char* key, double lowest, double highest) {
    const auto pair = std::get<Numbers>(table.require({key, Kind::point, "", lowest, highest}));
    return {pair[0], pair[1]};
}

template <std::size_t Count>
std::array<Vec2, Count> points_at(const TomlTable& table, const char* key) {
    table.require({key, Kind::text});
    const TomlEntry& entry = *table.find(key);
    const auto* numbers = std::get_if<Numbers>(&entry.value);
    std::array<Vec2, Count> points;
    entry.explain([&] {
        if (numbers == nullptr || numbers->size() != 2 * Count) fail("expected a list of ", 2 * Count, " numbers");
        for (std::size_t i = 0; i < Count; ++i) points[i] = {(*numbers)[2 * i], (*numbers)[2 * i + 1]};
    });
    return points;
}

Numbers numbers_of(std::span<const Vec2> points) {
    Numbers numbers;
    for (const Vec2 point : points) numbers.insert(numbers.end(), {point.x, point.y});
    return numbers;
}

/// Takes its picture from the front of `pictures`.
PropView read_view(const TomlTable& table, std::string_view& pictures) {
    table.allow_only(Keys{"corners", "place", "bytes", "sha256"});
    const auto length = static_cast<std::size_t>(number_at(table, "bytes", Kind::whole, 1, 1e9));
    const std::string checksum = value_text(table.require({"sha256", Kind::text}));
    const Quad corners = points_at<4>(table, "corners");
    const std::array<Vec2, 3> place = points_at<3>(table, "place");
    return about(text("line ", table.place.line, ": this view"), [&] {
        if (length > pictures.size()) fail("its picture is cut short");
        const std::string_view jpeg = pictures.substr(0, length);
        pictures.remove_prefix(length);
        if (checksum_of(jpeg) != checksum) fail("its picture is damaged");
        PropView view{decode_jpeg(jpeg), corners};
        view.picture.framing.to_sensor = {place[0], place[1], place[2]};
        check_corners(corners, view.picture.size);
        return view;
    });
}

PropTag read_tag(const TomlTable& table) {
    table.allow_only(Keys{"id", "side_m", "centre_m", "turn_degrees"});
    return {static_cast<int>(number_at(table, "id", Kind::whole, 0, 1e6)),
            number_at(table, "side_m", Kind::number, smallest_prop_m, largest_prop_m),
            point_at(table, "centre_m", -largest_prop_m, largest_prop_m),
            table.find("turn_degrees") != nullptr ? number_at(table, "turn_degrees", Kind::number, -360, 360) : 0};
}

void read_members(const TomlTable& root, std::string_view pictures, Prop& prop) {
    long pixels = 0;
    for (const TomlTable& table : root.tables) {
        if (lower_case(table.name) == "views") {
            if (prop.views.size() == max_prop_views) fail("the limit is ", max_prop_views, " views");
            const Size size = prop.views.emplace_back(read_view(table, pictures)).picture.size;
            pixels += static_cast<long>(size.width) * size.height;
            if (pixels > most_megapixels * 1000000) fail("the limit is ", most_megapixels, " million pixels in all");
        } else if (lower_case(table.name) == "tags") {
            if (prop.tags.size() == most_tags) fail("the limit is ", most_tags, " tags");
            const PropTag tag = read_tag(table);
            if (std::ranges::count(prop.tags, tag.id, &PropTag::id) > 0) fail("tag ", tag.id, " is listed twice");
            prop.tags.push_back(tag);
        } else {
            fail("line ", table.place.line, ": ", table.name, ": expected a value, not a section");
        }
    }
}

std::string_view text_of(std::string_view bytes) {
    return bytes.substr(0, bytes.find('\0'));
}

/// A damaged prop may be replaced, if it can still be told for one.
void check_replaceable(std::string_view old) {
    TomlTable root;
    try {
        root = parse_toml(text_of(old));
    } catch (const Error&) {
        root = {};
    }
    const TomlEntry* kind = root.find("kind");
    if (!old.empty() && !old.starts_with(mark) &&
        (kind == nullptr || std::ranges::count(kind_names(), value_text(kind->value)) == 0))
        fail("it is not a prop file, so it was not overwritten; move it away and save again");
    if (root.find("format") != nullptr) check_format(root, "prop", prop_format);
}

}  // namespace

std::string prop_bytes(const Prop& prop) {
    TomlTable root{
        .entries = {{"format", 1.0 * prop_format}, {"kind", kind_names()[static_cast<std::size_t>(prop.kind)]}}};
    if (prop.size_m != Vec2()) root.entries.push_back({"size_m", Numbers{prop.size_m.x, prop.size_m.y}});
    if (!prop.tag_family.empty()) root.entries.push_back({"tag_family", prop.tag_family});
    for (const PropTag& tag : prop.tags) {
        root.tables.push_back({"tags",
                               true,
                               {{"id", 1.0 * tag.id},
                                {"side_m", tag.side_m},
                                {"centre_m", Numbers{tag.centre_m.x, tag.centre_m.y}},
                                {"turn_degrees", tag.turn_degrees}}});
    }
    std::string pictures;
    for (const PropView& view : prop.views) {
        const std::string jpeg = encode_jpeg(view.picture, picture_quality);
        const Affine& place = view.picture.framing.to_sensor;
        root.tables.push_back({"views",
                               true,
                               {{"corners", numbers_of(view.corners)},
                                {"place", numbers_of(std::array{place.origin, place.per_x, place.per_y})},
                                {"bytes", static_cast<double>(jpeg.size())},
                                {"sha256", checksum_of(jpeg)}}});
        pictures += jpeg;
    }
    const std::string head = write_toml(root, text(mark, "\nformat = 1\n"));
    return pictures.empty() ? head : head + '\0' + pictures;
}

Prop parse_prop(std::string_view bytes) {
    const std::string_view head = text_of(bytes);
    const TomlTable root = parse_toml(head);
    check_format(root, "prop", prop_format);
    root.allow_only(Keys{"format", "kind", "size_m", "tag_family", "views", "tags"});
    const Keys kinds = kind_names();
    const std::string kind = value_text(root.require({"kind", Kind::choice, "", 0, 0, kinds}));
    Prop prop{.kind = static_cast<Prop::Kind>(std::ranges::find(kinds, kind) - kinds.begin())};
    const bool by_tags = prop.kind == Prop::Kind::tags;
    if (by_tags || root.find("size_m") != nullptr)
        prop.size_m = point_at(root, "size_m", smallest_prop_m, largest_prop_m);
    if (by_tags) prop.tag_family = lower_case(value_text(root.require({"tag_family", Kind::text})));
    read_members(root, bytes.substr(std::min(head.size() + 1, bytes.size())), prop);
    if (by_tags ? prop.tags.empty() : prop.views.empty()) fail("it has no [[", by_tags ? "tags" : "views", "]]");
    return prop;
}

Prop read_prop_file(const fs::path& file) {
    const std::string bytes = read_file(file, largest_prop_file_mib);
    return about(file.string(), [&] { return parse_prop(bytes); });
}

void save_prop_file(const fs::path& file, std::string_view bytes) {
    if (bytes.size() > std::size_t{largest_prop_file_mib} << 20)
        fail(file.string(), ": it would be larger than the limit of ", largest_prop_file_mib, " MiB");
    std::error_code error;
    if (is_regular_file(file, error)) {
        const std::string old = read_file(file, largest_prop_file_mib);
        if (old == bytes) return;
        about(file.string(), [&] { check_replaceable(old); });
    }
    const fs::path folder = absolute(file).parent_path();
    if (create_directories(folder, error); error) fail(folder.string(), ": cannot be made: ", error.message());
    save_file(file, bytes);
}

}  // namespace followspot
