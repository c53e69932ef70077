#include "media/content/typeface.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <map>
#include <ranges>

#include "core/error.h"

namespace followspot {
namespace {

template <auto release>
struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};

constexpr int subpixels = 64;  // FreeType's unit.

/// A byte that is no UTF-8 becomes the replacement character.
std::u32string letters_of(std::string_view line) {
    std::u32string letters;
    while (!line.empty()) {
        FcChar32 letter = 0;
        const int bytes =
            FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(line.data()), &letter, static_cast<int>(line.size()));
        line.remove_prefix(std::max(bytes, 1));
        if (bytes <= 0) letter = 0xFFFD;
        if (letter >= ' ' || letter == '\t') letters += std::max<char32_t>(letter, ' ');
    }
    return letters;
}

struct Glyph {
    FT_Face face;
    FT_UInt index;
    int x;
};

struct SetLine {
    std::vector<Glyph> glyphs;
    int width = 0;
};

void stamp(const Glyph& glyph, int left, int baseline, Size size, std::vector<std::uint8_t>& coverage) {
    if (FT_Load_Glyph(glyph.face, glyph.index, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0) return;
    const FT_GlyphSlotRec& slot = *glyph.face->glyph;
    const int x0 = left + glyph.x + slot.bitmap_left, y0 = baseline - slot.bitmap_top;
    for (int y = std::max(y0, 0); y < std::min<int>(y0 + slot.bitmap.rows, size.height); ++y) {
        for (int x = std::max(x0, 0); x < std::min<int>(x0 + slot.bitmap.width, size.width); ++x) {
            std::uint8_t& covered = coverage[y * size.width + x];
            covered = std::max(covered, slot.bitmap.buffer[(y - y0) * slot.bitmap.pitch + x - x0]);
        }
    }
}

}  // namespace

struct Typeface::Fonts {
    std::unique_ptr<FT_LibraryRec_, Releaser<FT_Done_FreeType>> library;
    std::unique_ptr<FcFontSet, Releaser<FcFontSetDestroy>> nearest_first;
    std::map<int, std::unique_ptr<FT_FaceRec_, Releaser<FT_Done_Face>>> opened;

    /// Null for a font that cannot be opened or scaled.
    FT_Face face(int rank) {
        const auto [entry, is_new] = opened.try_emplace(rank);
        FcChar8* file = nullptr;
        int index = 0;
        FT_Face loaded = nullptr;
        if (is_new && FcPatternGetString(nearest_first->fonts[rank], FC_FILE, 0, &file) == FcResultMatch) {
            FcPatternGetInteger(nearest_first->fonts[rank], FC_INDEX, 0, &index);
            FT_New_Face(library.get(), reinterpret_cast<const char*>(file), index, &loaded);
            entry->second.reset(loaded);
        }
        return entry->second && FT_IS_SCALABLE(entry->second) ? entry->second.get() : nullptr;
    }

    /// Null if no font has the letter.
    FT_Face face_with(char32_t letter) {
        for (int rank = 0; nearest_first && rank < nearest_first->nfont; ++rank) {
            FcCharSet* letters = nullptr;
            FcPatternGetCharSet(nearest_first->fonts[rank], FC_CHARSET, 0, &letters);
            if (FcCharSetHasChar(letters, letter) != 0 && face(rank) != nullptr) return face(rank);
        }
        return nullptr;
    }

    SetLine set(std::string_view words, double em_px) {
        SetLine line;
        FT_Pos pen = 0;
        for (const char32_t letter : letters_of(words)) {
            if (line.width == max_image_side) break;
            FT_Face font = face_with(letter);
            if (font == nullptr) font = face_with(' ');
            FT_Set_Char_Size(font, 0, std::lround(em_px * subpixels), 0, 0);
            const FT_UInt index = FT_Get_Char_Index(font, letter);
            if (FT_Load_Glyph(font, index, FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0) continue;
            FT_Vector kerning{};
            if (!line.glyphs.empty() && line.glyphs.back().face == font)
                FT_Get_Kerning(font, line.glyphs.back().index, index, FT_KERNING_DEFAULT, &kerning);
            pen += kerning.x;
            line.glyphs.push_back({font, index, static_cast<int>(pen / subpixels)});
            const FT_Pos ink_end = pen + font->glyph->metrics.horiBearingX + font->glyph->metrics.width;
            pen += font->glyph->advance.x;
            line.width = std::clamp<int>(std::max(pen, ink_end) / subpixels, line.width, max_image_side);
        }
        return line;
    }
};

Typeface::Typeface(const std::string& name) : fonts_(std::make_unique<Fonts>()) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) fail("FreeType does not start");
    fonts_->library.reset(library);
    const std::unique_ptr<FcPattern, Releaser<FcPatternDestroy>> wanted(
        FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())));
    if (!wanted) fail("'", name, "' is not the name of a font");
    FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result = FcResultMatch;
    fonts_->nearest_first.reset(FcFontSort(nullptr, wanted.get(), FcTrue, nullptr, &result));
    if (fonts_->face_with(' ') == nullptr) fail("no font is installed: install fonts-dejavu-core");
}

Typeface::~Typeface() = default;

Frame Typeface::draw(std::string_view words, int line_px, Align align) {
    line_px = std::clamp(line_px, 1, max_image_side);
    const FT_FaceRec& first = *fonts_->face_with(' ');
    const double px_per_unit = 1.0 * line_px / std::max(first.ascender - first.descender, 1);
    std::vector<SetLine> lines;
    Size size{1, line_px};
    for (const auto line : std::views::split(words, '\n') | std::views::take(max_image_side / line_px)) {
        lines.push_back(fonts_->set({line.begin(), line.end()}, first.units_per_EM * px_per_unit));
        size = {std::max(size.width, lines.back().width), static_cast<int>(lines.size()) * line_px};
    }
    std::vector<std::uint8_t> coverage(size.width * size.height);
    int baseline = static_cast<int>(std::lround(first.ascender * px_per_unit));
    for (const SetLine& line : lines) {
        const int left = align == Align::centre ? (size.width - line.width) / 2 : 0;
        for (const Glyph& glyph : line.glyphs) stamp(glyph, left, baseline, size, coverage);
        baseline += line_px;
    }
    return make_frame(size, 1, std::move(coverage));
}

}  // namespace followspot
