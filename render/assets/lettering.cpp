#include <glad/gl.h>

#include <algorithm>
#include <bit>

#include "core/text.h"
#include "media/content/typeface.h"
#include "render/assets/asset.h"

namespace followspot {
namespace {

constexpr std::size_t longest_label = 80;

// As in label.glsl.
constexpr std::int32_t no_letter = -1, units_digit = -2, id_digits = 7;

using LetterLine = std::vector<std::int32_t>;

/// Every object's words differ, and the render thread cannot draw text, so it is given the letters to set them from.
class Letters final : public Asset {
public:
    Letters(const Layer& layer, std::span<const std::string> class_names, LoaderTools& tools)
        : Asset(tools, {}),
          words_(value_text(parameter_named(layer, "text"))),
          font_(value_text(parameter_named(layer, "font"))),
          class_names_(class_names.begin(), class_names.end()) {
        class_names_.emplace_back();
    }

private:
    void add_letters(std::string_view words, LetterLine& line) {
        while (!words.empty() && line.size() <= longest_label) {
            const std::size_t bytes = std::max(std::countl_one(static_cast<std::uint8_t>(words[0])), 1);
            const std::string letter(words[0] == '\n' ? " " : words.substr(0, bytes));
            words.remove_prefix(std::min(bytes, words.size()));
            const auto place = std::ranges::find(letters_, letter) - letters_.begin();
            if (place == std::ssize(letters_)) letters_.push_back(letter);
            line.push_back(static_cast<std::int32_t>(place));
        }
    }

    LetterLine line_for(const std::string& class_name) {
        constexpr std::string_view class_mark = "{class}", id_mark = "{id}";
        LetterLine line;
        for (std::string_view rest = words_; !rest.empty();) {
            const std::size_t plain = std::min({rest.find(class_mark), rest.find(id_mark), rest.size()});
            add_letters(rest.substr(0, plain), line);
            rest.remove_prefix(plain);
            if (rest.starts_with(class_mark)) {
                add_letters(class_name, line);
                rest.remove_prefix(class_mark.size());
            } else if (rest.starts_with(id_mark)) {
                for (std::int32_t digit = id_digits - 1; digit >= 0; --digit) line.push_back(units_digit - digit);
                rest.remove_prefix(id_mark.size());
            }
        }
        if (line.size() > longest_label || letters_.size() > max_letters)
            fail("the label ", excerpt(words_), " is past the limit of ", longest_label, " letters, or of ",
                 max_letters, " different ones");
        return line;
    }

    /// Returns its width in line heights.
    static float draw_letter(Typeface& typeface, const std::string& letter, std::span<std::uint8_t> cell) {
        const Frame drawn = typeface.draw(letter, letter_cell.height);
        const int width = std::min(drawn.size.width, letter_cell.width);
        for (int y = 0; y < letter_cell.height; ++y)
            std::copy_n(drawn.row(y), width, cell.begin() + 1L * y * letter_cell.width);
        return static_cast<float>(width) / letter_cell.height;
    }

    bool load_part() override {
        constexpr int levels = 4;
        constexpr std::size_t cell_bytes = 1UL * letter_cell.width * letter_cell.height;
        std::vector<LetterLine> lines(class_names_.size());
        std::ranges::transform(class_names_, lines.begin(), [&](const std::string& name) { return line_for(name); });
        const std::size_t length = std::ranges::max_element(lines, {}, &LetterLine::size)->size();

        Typeface typeface(font_);
        std::vector<std::uint8_t> cells(letters_.size() * cell_bytes);
        std::vector<std::int32_t> table(max_letters);
        for (std::size_t i = 0; i < letters_.size(); ++i)
            table[i] = std::bit_cast<std::int32_t>(
                draw_letter(typeface, letters_[i], std::span(cells).subspan(i * cell_bytes)));
        table.push_back(static_cast<std::int32_t>(lines.size()) - 1);
        for (LetterLine& line : lines) {
            line.resize(length, no_letter);
            table.insert(table.end(), line.begin(), line.end());
        }

        const auto count = static_cast<int>(letters_.size());
        Lettering lettering{make_texture(letter_cell, GL_R8, levels, count),
                            make_buffer(std::span(table).size_bytes(), table.data()), static_cast<int>(length)};
        glTextureSubImage3D(lettering.letters.name(), 0, 0, 0, 0, letter_cell.width, letter_cell.height, count, GL_RED,
                            GL_UNSIGNED_BYTE, cells.data());
        glGenerateTextureMipmap(lettering.letters.name());
        finish_gl(Clock::now());
        media_.lettering = std::make_shared<const Lettering>(std::move(lettering));
        return true;
    }

    std::string words_, font_;
    std::vector<std::string> class_names_;  ///< And an empty one, for a class that has no name.
    std::vector<std::string> letters_{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
};

}  // namespace

std::shared_ptr<Asset> make_lettering(const Layer& layer, std::span<const std::string> class_names,
                                      LoaderTools& tools) {
    return std::make_shared<Letters>(layer, class_names, tools);
}

}  // namespace followspot
