#include "calibrate/lens_fields.h"

#include <glib.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <memory>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

using Fields = std::vector<LensField>;
using Path = std::vector<std::string>;

constexpr std::size_t max_words = 64, max_word_length = 64, max_depth = 10, max_fields = 5000;

std::string normalised(std::string_view name) {
    std::string key = lower_case(name.substr(0, max_word_length));
    std::erase_if(key, [](unsigned char character) { return std::isalnum(character) == 0; });
    return key;
}

/// A matrix keeps its numbers in a member named `data`.
LensField field_at(Path path) {
    if (path.size() > 1 && normalised(path.back()) == "data") path.pop_back();
    LensField field{.name = normalised(path.back()), .spelling = excerpt(path.back())};
    path.pop_back();
    std::ranges::transform(path, std::back_inserter(field.sections), normalised);
    return field;
}

void add_words(LensField& field, std::string_view text) {
    std::istringstream stream{std::string(text)};
    for (std::string word; field.words.size() < max_words && stream >> word;)
        field.words.push_back(word.substr(0, max_word_length));
}

void check_count(const Fields& fields) {
    if (fields.size() > max_fields) fail("it has more than ", max_fields, " entries, which is no lens file");
}

Fields xml_fields(std::string_view content) {
    struct Reading {
        Fields fields;
        Path path;
        bool continues = false;  ///< A comment can part an element's text.
        int unnamed = 0;
    } reading;
    const auto on_start = [](GMarkupParseContext*, const char* name, const char**, const char**, void* data, GError**) {
        auto& state = *static_cast<Reading*>(data);
        state.path.push_back(std::string_view(name) == "_" ? std::to_string(state.unnamed++) : name);
        state.continues = false;
    };
    const auto on_end = [](GMarkupParseContext*, const char*, void* data, GError**) {
        static_cast<Reading*>(data)->path.pop_back();
        static_cast<Reading*>(data)->continues = false;
    };
    const auto on_text = [](GMarkupParseContext*, const char* words, gsize length, void* data, GError**) {
        auto& state = *static_cast<Reading*>(data);
        const std::string_view text(words, length);
        if (text.find_first_not_of(" \t\n") == std::string_view::npos || state.path.empty() ||
            state.path.size() > max_depth || state.fields.size() > max_fields)
            return;
        if (!std::exchange(state.continues, true)) state.fields.push_back(field_at(state.path));
        add_words(state.fields.back(), text);
    };
    const GMarkupParser parser{.start_element = on_start, .end_element = on_end, .text = on_text};
    const std::unique_ptr<GMarkupParseContext, decltype(&g_markup_parse_context_free)> context(
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reading, nullptr),
        g_markup_parse_context_free);
    GError* error = nullptr;
    if (g_markup_parse_context_parse(context.get(), content.data(), content.size(), &error) != 0 &&
        g_markup_parse_context_end_parse(context.get(), &error) != 0)
        return reading.fields;
    g_error_free(error);
    int line = 0;
    g_markup_parse_context_get_position(context.get(), &line, nullptr);
    fail("line ", line, ": invalid XML");
}

class YamlReader {
public:
    Fields fields;

    void read(const YAML::Node& node, const Path& path) {
        count_step();
        if (path.size() > max_depth) return;
        if (node.IsMap()) {
            for (const auto& member : node) read_member(member.first.Scalar(), member.second, path);
        } else if (node.IsSequence() && node.size() > 0 && node[0].IsMap()) {
            for (std::size_t i = 0; i < std::min(node.size(), max_words); ++i)
                read_member(std::to_string(i), node[i], path);
        } else if (!path.empty()) {
            fields.push_back(field_at(path));
            flatten(node, path.size());
        }
    }

private:
    void read_member(const std::string& key, const YAML::Node& value, Path path) {
        // OpenCV writes a short map as { width:640, height:480 }, which YAML takes for two keys with no values.
        const std::size_t colon = value.IsNull() ? key.find(':') : std::string::npos;
        path.push_back(key.substr(0, std::min(colon, max_word_length)));
        read(colon == std::string::npos ? value : YAML::Node(key.substr(colon + 1)), path);
    }

    void flatten(const YAML::Node& node, std::size_t depth) {
        count_step();
        if (node.IsScalar()) add_words(fields.back(), std::string_view(node.Scalar()).substr(0, 4096));
        if (!node.IsSequence() || depth > max_depth) return;
        for (auto member = node.begin(); member != node.end() && fields.back().words.size() < max_words; ++member)
            flatten(*member, depth + 1);
    }

    /// Aliases can make a short text stand for a vast tree.
    void count_step() {
        if (++steps_ > max_fields * max_words) fail("it has too many entries to be a lens file");
        check_count(fields);
    }

    std::size_t steps_ = 0;
};

/// The parser's own words say nothing of what copying from a web page or an editor has done to a file.
std::string likely_cause(const std::string& content, const YAML::Exception& error) {
    if (content.find("```") != std::string::npos) return "take out the lines of ```";
    if (content.find("\u00a0") != std::string::npos) return "it has no-break spaces; type plain ones";
    if (content.find("\n\t") != std::string::npos && content.find('"') == std::string::npos)
        return "it is indented with tabs; use spaces";
    return excerpt(error.msg);
}

Fields yaml_fields(std::string content) {
    // OpenCV's first line is not YAML.
    if (const std::size_t start = content.find("%YAML"); start != std::string::npos) content[start] = '#';
    YamlReader reader;
    try {
        for (const YAML::Node& document : YAML::LoadAll(content)) reader.read(document, {});
    } catch (const YAML::Exception& error) {
        fail("line ", error.mark.line + 1, ": invalid YAML or JSON: ", likely_cause(content, error));
    }
    return reader.fields;
}

/// OpenCV's JSON may have the comments of C++. Without them it is YAML, and its lines keep their numbers.
std::string without_comments(std::string json) {
    bool quoted = false;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const std::string_view next = std::string_view(json).substr(at, 2);
        if (json[at] == '"') quoted = !quoted;
        if (quoted && json[at] == '\\') ++at;
        if (quoted || (next != "//" && next != "/*")) continue;
        const std::size_t close = json.find(next == "//" ? "\n" : "*/", at + 2);
        const std::size_t end = close == std::string::npos ? json.size() : close + (next == "//" ? 0 : 2);
        for (; at < end; ++at) json[at] = json[at] == '\n' ? '\n' : ' ';
        --at;
    }
    return json;
}

/// Names and rows of numbers, each on a line of its own. Of a stereo pair the first camera is read.
Fields ini_fields(const std::vector<Line>& lines) {
    Fields fields;
    std::string section;
    for (const Line& line : lines) {
        const std::string_view words = trimmed(line.text.substr(0, line.text.find_first_of("#;")));
        if (words.empty()) continue;
        if (words.starts_with('[')) {
            if (std::ranges::count(fields, "cameramatrix", &LensField::name) > 0) break;
            section = words;
        } else if (std::isalpha(static_cast<unsigned char>(words[0])) != 0) {
            fields.push_back(field_at({section, std::string(words)}));
            check_count(fields);
        } else if (!fields.empty()) {
            add_words(fields.back(), words);
        }
    }
    return fields;
}

}  // namespace

std::vector<LensField> parse_lens_fields(const std::string& content) {
    const std::vector<Line> lines = lines_of(content);
    const auto first =
        std::ranges::find_if(lines, [](const Line& line) { return line.text[0] != '#' && line.text[0] != ';'; });
    const std::string_view start = first != lines.end() ? first->text : "#";
    const bool is_json = start[0] == '{' || start[0] == '/' || start == "[" ||
                         (start[0] == '[' && trimmed(start.substr(1)).starts_with('{'));
    Fields fields = start[0] == '<'   ? xml_fields(content)
                    : is_json         ? yaml_fields(without_comments(content))
                    : start[0] == '[' ? ini_fields(lines)
                                      : yaml_fields(content);
    check_count(fields);
    return fields;
}

}  // namespace followspot
