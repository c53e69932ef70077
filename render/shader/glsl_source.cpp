#include "render/shader/glsl_source.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "show/parameter.h"

namespace followspot {
namespace {

Names names_in(std::string_view list) {
    const std::vector<std::string> items = items_of(list, ' ');
    return {items.begin(), items.end()};
}

bool is_reserved(std::string_view name) {
    static const Names words = names_in(
        "active asm cast class common enum extern external filter fixed fvec2 fvec3 fvec4 goto half hvec2 hvec3 hvec4 "
        "image1D image2D image3D inline input interface long main namespace noinline output packed partition public "
        "resource short sizeof static superp template this typedef union unsigned using");
    return words.contains(name);
}

/// Ordinary names once, which still mean something in front of a declaration.
bool is_new_qualifier(std::string_view name) {
    static const Names words = names_in(
        "buffer centroid coherent flat noperspective patch precise readonly restrict sample shared smooth subroutine "
        "volatile writeonly");
    return words.contains(name);
}

bool is_plain_type(std::string_view name) {
    static const Names words = names_in(
        "bool int uint float bvec2 bvec3 bvec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 vec2 vec3 vec4 mat2 mat3 mat4");
    return words.contains(name);
}

bool is_precision(std::string_view name) {
    return name == "lowp" || name == "mediump" || name == "highp";
}

bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_word(std::string_view token) {
    return !token.empty() && is_letter(token[0]);
}

int nesting_of(std::string_view token) {
    return token == "(" || token == "[" || token == "{" ? 1 : token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// Trimmed lines with plain ends, each where it was.
std::string plain_lines(std::string_view content) {
    std::string plain;
    int number = 1;
    for (const Line& line : lines_of(content)) {
        plain.append(line.number - number, '\n').append(line.text);
        number = line.number;
    }
    return plain;
}

std::size_t token_length(std::string_view rest) {
    const auto in_word = [](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
    return std::max<std::size_t>(std::ranges::find_if_not(rest, in_word) - rest.begin(), 1);
}

}  // namespace

std::string safe_name(const std::string& name) {
    return is_reserved(name) || is_new_qualifier(name) ? text(name, renamed_suffix) : name;
}

GlslSource::GlslSource(std::string_view content, bool is_vertex) {
    read_tokens(plain_lines(content));
    read_directives();
    rename(is_vertex);
    if (!is_vertex) redirect_output();
    collect_names();
    replace_pow();
    zero_variables();
}

void GlslSource::read_tokens(std::string_view content) {
    Token next{.line = 1};
    int depth = 0;
    while (!content.empty()) {
        std::size_t length = 1;
        if (content.starts_with("//")) {
            length = std::min(content.find('\n'), content.size());
        } else if (content.starts_with("/*")) {
            const std::string_view comment = content.substr(2, content.find("*/", 2) - 2);
            if (header_.line == 0 && code_.empty() && trimmed(comment).starts_with('{'))
                header_ = {std::string(comment), next.line};
            const auto lines = std::ranges::count(comment, '\n');
            next.space.append(" ").append(lines, '\n');
            next.line += static_cast<int>(lines);
            next.in_directive &= lines == 0;
            length = std::min(comment.size() + 4, content.size());
        } else if (content.starts_with('\n') || content.starts_with("\\\n")) {
            length = content.find('\n') + 1;
            next.space += length == 1 ? "\n" : " \\\n";
            next.in_directive &= length > 1;
            ++next.line;
        } else if (content[0] <= ' ' || content[0] > '~') {
            next.space += ' ';  // Also for a no-break space from a web page.
        } else {
            length = token_length(content);
            next.text = content.substr(0, length);
            next.in_directive |= next.text == "#";
            next.global = depth == 0;
            if (!next.in_directive) {
                depth += nesting_of(next.text);
                code_.push_back(tokens_.size());
            }
            tokens_.push_back(next);
            next.space.clear();
        }
        content.remove_prefix(length);
    }
}

/// Drops #version and #extension: GLSL 4.50 includes the usual extensions.
void GlslSource::read_directives() {
    int dropped_line = 0;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
        Token& token = tokens_[i];
        if (token.text == "#" && (i == 0 || tokens_[i - 1].line < token.line) && i + 1 < tokens_.size()) {
            const std::string name = lower_case(tokens_[i + 1].text);
            if (name == "version" || name == "extension") dropped_line = token.line;
            if (name.starts_with("if") || name == "else" || name == "endif") tokens_[i + 1].text = name;
        }
        if (token.line == dropped_line) token.text.clear();
    }
}

void GlslSource::rename(bool is_vertex) {
    const std::map<std::string_view, std::string_view> replacements{{"attribute", "in"},
                                                                    {"varying", is_vertex ? "out" : "in"},
                                                                    {"gl_FragColor", "isf_FragColor"},
                                                                    {"gl_FragCoord", "isf_FragCoord"},
                                                                    {"gl_FragData", "isf_FragData"},
                                                                    {"sampler2DRect", "sampler2D"},
                                                                    {"texture2D", "IMG_NORM_PIXEL"},
                                                                    {"texture2DLod", "IMG_NORM_PIXEL"},
                                                                    {"texture2DLodEXT", "IMG_NORM_PIXEL"},
                                                                    {"texture2DRect", "IMG_PIXEL"},
                                                                    {"IMG_NORM_THIS_PIXEL", "IMG_THIS_PIXEL"},
                                                                    {"IMG_THIS_NORM_PIXEL", "IMG_THIS_PIXEL"},
                                                                    {"vv_FragNormCoord", "isf_FragNormCoord"},
                                                                    {"vv_vertShaderInit", "isf_vertShaderInit"}};
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
        std::string& word = tokens_[i].text;
        const bool qualifies = !tokens_[i].in_directive && i + 1 < tokens_.size() && is_word(tokens_[i + 1].text);
        const auto replacement = replacements.find(word);
        if (replacement != replacements.end()) word = replacement->second;
        if (is_reserved(word) || (is_new_qualifier(word) && !qualifies)) word += renamed_suffix;
    }
}

/// A file that declares its own output writes to ours instead.
void GlslSource::redirect_output() {
    for (std::size_t i = 0; i < code_.size(); ++i) {
        const std::size_t type = i + (is_precision(at(i + 1)) ? 2 : 1);
        if (at(i) != "out" || !tokens_[code_[i]].global || at(type) != "vec4" || at(type + 2) != ";") continue;
        const std::string name = at(type + 1);
        for (Token& token : tokens_) {
            if (token.text == name) token.text = "isf_FragColor";
        }
        std::size_t first = i;
        while (!starts_statement(first)) --first;
        erase(first, type + 2);
        return;
    }
}

void GlslSource::collect_names() {
    for (const Token& token : tokens_) {
        if (is_word(token.text)) words_.insert(token.text);
    }
    for (std::size_t i = 0; i < code_.size(); ++i) {
        if (starts_function(i)) {
            functions_.insert(at(i + 1));
            // Many shaders rely on Shadertoy's colour starting as zero.
            if (at(i + 1) == "mainImage" && at(i + 3) == "out") tokens_[code_[i + 3]].text = "inout";
        } else if (tokens_[code_[i]].global && is_plain_type(at(i)) && is_word(at(i + 1))) {
            variables_.insert(at(i + 1));
        }
    }
}

/// Not where a constant may be needed, which only the built-in one gives: that includes every macro.
void GlslSource::replace_pow() {
    const auto defines_macro = [](const Token& a, const Token& b) { return a.text == "define" && b.text == "pow"; };
    if (defines_function("pow") || std::ranges::adjacent_find(tokens_, defines_macro) != tokens_.end()) return;
    bool in_constant = false;
    int brackets = 0;
    for (std::size_t i = 0; i < code_.size(); ++i) {
        if (at(i) == "const" || at(i) == "uniform") in_constant = true;
        if (at(i) == ";" || (at(i) == "{" && at(i - 1) == ")")) in_constant = false;
        if (at(i) == "[" || at(i) == "]") brackets += nesting_of(at(i));
        if (at(i) == "pow" && at(i + 1) == "(" && !in_constant && brackets == 0) tokens_[code_[i]].text = "isf_pow";
    }
}

/// Browsers and Apple's drivers start variables at zero, and published shaders rely on it.
void GlslSource::zero_variables() {
    bool in_members = false;
    for (std::size_t i = 0; i < code_.size(); ++i) {
        if (at(i) == "{") in_members = is_word(at(i - 1)) && at(i - 1) != "else" && at(i - 1) != "do";
        if (at(i) == "}") in_members = false;
        const std::size_t start = is_precision(at(i - 1)) ? i - 1 : i;
        const bool starts_loop = at(start - 1) == "(" && at(start - 2) == "for";
        if (!in_members && is_plain_type(at(i)) && (starts_statement(start) || starts_loop)) zero_declarators(i);
    }
}

void GlslSource::zero_declarators(std::size_t type) {
    int depth = 0;
    for (std::size_t i = type + 1; i < code_.size() && depth >= 0 && at(i) != ";" && at(i) != "{"; ++i) {
        const bool is_name = depth == 0 && is_word(at(i)) && (i == type + 1 || at(i - 1) == ",");
        if (is_name && (at(i + 1) == "," || at(i + 1) == ";"))
            tokens_[code_[i + 1]].space.insert(0, " = " + at(type) + "(0)");
        depth += nesting_of(at(i));
    }
}

bool GlslSource::defines_function(std::string_view name) const {
    return functions_.contains(name);
}

bool GlslSource::has_varyings() const {
    return std::ranges::any_of(code_, [&](std::size_t i) { return tokens_[i].global && tokens_[i].text == "in"; });
}

void GlslSource::remove_declarations_of(Names given) {
    for (std::size_t i = 0, last = 0; i < code_.size(); i = last + 1) {
        bool varies = false;
        for (last = i; last < code_.size() && at(last) != ";" && at(last) != "{" && at(last) != "}"; ++last)
            varies |= given.contains(at(last));
        if (!varies || !tokens_[code_[i]].global || at(last) != ";") continue;
        if ((at(i) == "uniform" || at(i) == "in" || at(i) == "out") && at(last - 2) != ",") {
            variables_.erase(at(last - 1));
            erase(i, last);
        } else if (at(i) == "const" && !given.contains(at(i + 2))) {
            given.insert(at(i + 2));
            erase(i, i);
        }
    }
}

std::string GlslSource::code(bool hide_built_ins) const {
    std::string result;
    std::size_t index = 0;
    for (const Token& token : tokens_) {
        result += token.space;
        // A macro, since the function may lie in a branch that the preprocessor leaves out.
        if (hide_built_ins && !token.in_directive && starts_function(index) && !at(index + 1).ends_with(renamed_suffix))
            result +=
                text("\n#define ", at(index + 1), " ", at(index + 1), renamed_suffix, "\n#line ", token.line, "\n");
        result += token.text;
        if (!token.in_directive) ++index;
    }
    return result + "\n";
}

const std::string& GlslSource::at(std::size_t index) const {
    static const std::string nothing;
    return index < code_.size() ? tokens_[code_[index]].text : nothing;
}

bool GlslSource::starts_statement(std::size_t index) const {
    const std::string& before = at(index - 1);
    return before.empty() || before == ";" || before == "{" || before == "}";
}

bool GlslSource::starts_function(std::size_t index) const {
    return tokens_[code_[index]].global && is_word(at(index)) && is_word(at(index + 1)) && at(index + 2) == "(";
}

void GlslSource::erase(std::size_t first, std::size_t last) {
    for (std::size_t i = first; i <= last; ++i) tokens_[code_[i]].text.clear();
}

}  // namespace followspot
