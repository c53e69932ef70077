#include <glad/gl.h>

#include <algorithm>
#include <bit>

#include "core/text.h"
#include "media/content/typeface.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

constexpr std::size_t max_label_length = 80;

// As in label.glsl.
constexpr std::int32_t no_glyph = -1, units_digit = -2, id_digits = 7;

using GlyphLine = std::vector<std::int32_t>;

/// Each object's text differs, and the render thread cannot rasterise text, so the GPU lays it out from a glyph atlas.
class TextAsset final : public Asset {
public:
    TextAsset(const Layer& layer, std::span<const std::string> class_names, LoaderContext& context)
        : Asset(context, {}),
          text_(value_text(parameter_named(layer, "text"))),
          font_(value_text(parameter_named(layer, "font"))),
          class_names_(class_names.begin(), class_names.end()) {
        class_names_.emplace_back();
    }

private:
    void add_glyphs(std::string_view utf8, GlyphLine& line) {
        while (!utf8.empty() && line.size() <= max_label_length) {
            const std::size_t bytes = std::max(std::countl_one(static_cast<std::uint8_t>(utf8[0])), 1);
            const std::string character(utf8[0] == '\n' ? " " : utf8.substr(0, bytes));
            utf8.remove_prefix(std::min(bytes, utf8.size()));
            const auto index = std::ranges::find(characters_, character) - characters_.begin();
            if (index == std::ssize(characters_)) characters_.push_back(character);
            line.push_back(static_cast<std::int32_t>(index));
        }
    }

    GlyphLine line_for(const std::string& class_name) {
        constexpr std::string_view class_placeholder = "{class}", id_placeholder = "{id}";
        GlyphLine line;
        for (std::string_view rest = text_; !rest.empty();) {
            const std::size_t plain = std::min({rest.find(class_placeholder), rest.find(id_placeholder), rest.size()});
            add_glyphs(rest.substr(0, plain), line);
            rest.remove_prefix(plain);
            if (rest.starts_with(class_placeholder)) {
                add_glyphs(class_name, line);
                rest.remove_prefix(class_placeholder.size());
            } else if (rest.starts_with(id_placeholder)) {
                for (std::int32_t digit = id_digits - 1; digit >= 0; --digit) line.push_back(units_digit - digit);
                rest.remove_prefix(id_placeholder.size());
            }
        }
        if (line.size() > max_label_length || characters_.size() > max_glyphs)
            fail("the label ", excerpt(text_), " is too long: the limit is ", max_label_length, " characters, and ",
                 max_glyphs, " different characters over all class names");
        return line;
    }

    /// Returns its width in line heights.
    static float draw_glyph(Typeface& typeface, const std::string& character, std::span<std::uint8_t> cell) {
        const Frame drawn = typeface.draw(character, glyph_cell.height);
        const int width = std::min(drawn.size.width, glyph_cell.width);
        for (int y = 0; y < glyph_cell.height; ++y)
            std::copy_n(drawn.row(y), width, cell.begin() + 1L * y * glyph_cell.width);
        return static_cast<float>(width) / glyph_cell.height;
    }

    bool do_load_step() override {
        constexpr int levels = 4;
        constexpr std::size_t cell_bytes = 1UL * glyph_cell.width * glyph_cell.height;
        std::vector<GlyphLine> lines(class_names_.size());
        std::ranges::transform(class_names_, lines.begin(), [&](const std::string& name) { return line_for(name); });
        const std::size_t length = std::ranges::max_element(lines, {}, &GlyphLine::size)->size();

        Typeface typeface(font_);
        std::vector<std::uint8_t> cells(characters_.size() * cell_bytes);
        std::vector<std::int32_t> table(max_glyphs);
        for (std::size_t i = 0; i < characters_.size(); ++i)
            table[i] = std::bit_cast<std::int32_t>(
                draw_glyph(typeface, characters_[i], std::span(cells).subspan(i * cell_bytes)));
        table.push_back(static_cast<std::int32_t>(lines.size()) - 1);
        for (GlyphLine& line : lines) {
            line.resize(length, no_glyph);
            table.insert(table.end(), line.begin(), line.end());
        }

        const auto count = static_cast<int>(characters_.size());
        GlyphAtlas glyphs{make_texture(glyph_cell, GL_R8, levels, count),
                          make_buffer(std::span(table).size_bytes(), table.data()), static_cast<int>(length)};
        glTextureSubImage3D(glyphs.texture.name(), 0, 0, 0, 0, glyph_cell.width, glyph_cell.height, count, GL_RED,
                            GL_UNSIGNED_BYTE, cells.data());
        glGenerateTextureMipmap(glyphs.texture.name());
        finish_gl(Clock::now());
        media_.glyphs = std::make_shared<const GlyphAtlas>(std::move(glyphs));
        return true;
    }

    std::string text_, font_;
    std::vector<std::string> class_names_;  ///< And an empty one, for a class that has no name.
    std::vector<std::string> characters_{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
};

}  // namespace

std::shared_ptr<Asset> make_text_asset(const Layer& layer, std::span<const std::string> class_names,
                                       LoaderContext& context) {
    return std::make_shared<TextAsset>(layer, class_names, context);
}

}  // namespace followspot
