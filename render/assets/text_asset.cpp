#include <glad/gl.h>

#include <algorithm>

#include "core/text.h"
#include "media/content/typeface.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

constexpr long max_label_length = 80, id_digits = 7;
constexpr int line_px = 96, mip_levels = 4, border_px = 1 << (mip_levels - 1);

/// As in label.glsl.
struct TableGlyph {
    static constexpr std::int32_t none = -1, units_digit = -2;

    std::array<float, 4> area{};
    float advance = 0;
    std::int32_t cell = none;
    std::array<float, 2> padding{};
};

/// A label with its class filled in, and a single digit for each ID.
struct Wording {
    std::string words;
    std::vector<std::size_t> id_bytes;
};

Wording wording_of(std::string_view label, const std::string& class_name) {
    constexpr std::string_view class_placeholder = "{class}", id_placeholder = "{id}";
    Wording wording;
    for (std::string_view rest = label; !rest.empty();) {
        const std::size_t plain = std::min({rest.find(class_placeholder), rest.find(id_placeholder), rest.size()});
        wording.words += printable_line(rest.substr(0, plain));
        rest.remove_prefix(plain);
        if (rest.starts_with(class_placeholder)) {
            wording.words += printable_line(class_name);
            rest.remove_prefix(class_placeholder.size());
        } else if (rest.starts_with(id_placeholder)) {
            wording.id_bytes.push_back(wording.words.size());
            wording.words += '0';
            rest.remove_prefix(id_placeholder.size());
        }
    }
    const long letters = std::ranges::count_if(wording.words, [](char byte) { return (byte & 0xC0) != 0x80; });
    if (letters + (id_digits - 1) * std::ssize(wording.id_bytes) > max_label_length)
        fail("the label ", excerpt(label), " is too long: the limit is ", max_label_length, " characters");
    return wording;
}

/// Each object's ID differs, and the render thread cannot set text. So each class's line is shaped here, and the GPU
/// puts in the digits and draws the glyphs from an atlas.
class TextAsset final : public Asset {
public:
    TextAsset(const Layer& layer, std::span<const std::string> class_names, LoaderContext& context)
        : Asset(context, {}),
          text_(value_text(parameter_named(layer, "text"))),
          font_(value_text(parameter_named(layer, "font"))) {
        if (text_.find("{class}") != std::string::npos) class_names_.assign(class_names.begin(), class_names.end());
        class_names_.emplace_back();
    }

private:
    TableGlyph entry_for(const PlacedGlyph& placed, Typeface& typeface) {
        if (placed.glyph >= max_glyphs)
            fail("the label ", excerpt(text_), " is too long: the limit is ", max_glyphs,
                 " different characters over all class names");
        while (std::ssize(pictures_) <= placed.glyph)
            pictures_.push_back(
                typeface.draw_glyph(static_cast<int>(pictures_.size()), line_px, glyph_cell, border_px));
        const GlyphPicture& drawn = pictures_[placed.glyph];
        const Vec2 centre = drawn.area.centre() + placed.offset, half = drawn.area.size() * 0.5;
        return {{static_cast<float>(centre.x), static_cast<float>(centre.y), static_cast<float>(half.x),
                 static_cast<float>(half.y)},
                static_cast<float>(placed.advance),
                drawn.picture.pixels ? placed.glyph : TableGlyph::none};
    }

    std::vector<TableGlyph> line_for(const Wording& wording, Typeface& typeface) {
        std::vector<TableGlyph> line;
        for (const PlacedGlyph& placed : typeface.shape(wording.words)) {
            if (std::ranges::count(wording.id_bytes, placed.byte) == 0) {
                line.push_back(entry_for(placed, typeface));
                continue;
            }
            for (std::int32_t power = id_digits - 1; power >= 0; --power)
                line.push_back({.cell = TableGlyph::units_digit - power});
        }
        return line;
    }

    GlObject upload_pictures() const {
        GlObject texture = make_texture(glyph_cell, GL_RGBA8, mip_levels, static_cast<int>(pictures_.size()));
        const long cell_bytes = 4L * glyph_cell.width * glyph_cell.height;
        std::vector<std::uint8_t> cells(pictures_.size() * cell_bytes);
        for (long i = 0; i < std::ssize(pictures_); ++i) {
            if (pictures_[i].picture.pixels)
                std::copy_n(pictures_[i].picture.row(0), cell_bytes, &cells[i * cell_bytes]);
        }
        glTextureSubImage3D(texture.name(), 0, 0, 0, 0, glyph_cell.width, glyph_cell.height,
                            static_cast<int>(pictures_.size()), GL_RGBA, GL_UNSIGNED_BYTE, cells.data());
        glGenerateTextureMipmap(texture.name());
        return texture;
    }

    bool do_load_step() override {
        Typeface typeface(font_);
        pictures_.clear();
        std::vector<TableGlyph> table;
        for (const char digit : std::string_view("0123456789"))
            table.push_back(entry_for(typeface.shape({&digit, 1}).at(0), typeface));
        std::vector<std::vector<TableGlyph>> lines;
        lines.reserve(class_names_.size());
        std::size_t length = 1;
        for (const std::string& name : class_names_)
            length = std::max(length, lines.emplace_back(line_for(wording_of(text_, name), typeface)).size());
        for (std::vector<TableGlyph>& line : lines) {
            line.resize(length);
            table.insert(table.end(), line.begin(), line.end());
        }
        GlyphAtlas glyphs{upload_pictures(), make_buffer(std::span(table).size_bytes(), table.data()),
                          static_cast<int>(length)};
        finish_gl(Clock::now());
        media_.glyphs = std::make_shared<const GlyphAtlas>(std::move(glyphs));
        pictures_.clear();
        return true;
    }

    std::string text_, font_;
    std::vector<std::string> class_names_;  ///< And an empty one, for a class that has no name.
    std::vector<GlyphPicture> pictures_;
};

}  // namespace

std::shared_ptr<Asset> make_text_asset(const Layer& layer, std::span<const std::string> class_names,
                                       LoaderContext& context) {
    return std::make_shared<TextAsset>(layer, class_names, context);
}

}  // namespace followspot
