#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace followspot {

using Names = std::set<std::string, std::less<>>;

/// Appended to a user's identifier that clashes with a keyword or a built-in.
inline constexpr std::string_view renamed_suffix = "_isf";

/// The name under which GLSL 4.50 accepts a variable.
std::string safe_name(const std::string& name);

/// One stage of a user's shader, in any GLSL from 1.10 on or in WebGL's, being rewritten as 4.50.
/// Every line keeps its number.
class GlslSource {
public:
    /// Takes any line ends and a BOM, and any bytes in comments. Throws for binary data.
    GlslSource(std::string_view content, bool is_vertex);

    struct Comment {
        std::string text;
        int line = 0;
    };
    /// The first block comment that starts with a brace, if it comes before the code.
    const Comment& header() const { return header_; }

    /// These take names as they are after rewriting.
    bool mentions(std::string_view name) const { return words_.contains(name); }
    bool defines_function(std::string_view name) const;
    bool defines_variable(std::string_view name) const { return variables_.contains(name); }

    /// True if it declares a variable that the stage before it sets.
    bool has_varyings() const;

    /// Removes the file's own declarations of variables that we supply, and drops `const` where it depends on them.
    void remove_declarations_of(Names given);

    /// With `hide_built_ins` a function of the file's own hides every built-in one of its name, as in GLSL 1.20.
    /// Drivers differ on whether a later version allows that.
    std::string code(bool hide_built_ins) const;

private:
    struct Token {
        std::string space;  ///< The white space before it.
        std::string text;
        int line = 0;
        bool in_directive = false;
        bool global = false;  ///< Outside all braces and brackets.
    };

    void read_tokens(std::string_view content);
    void read_directives();
    void rename(bool is_vertex);
    void redirect_output();
    void collect_names();
    void replace_pow();
    void zero_variables();
    void zero_declarators(std::size_t type);

    /// Of the code without its directives; empty outside it.
    const std::string& at(std::size_t index) const;
    bool starts_statement(std::size_t index) const;
    bool starts_function(std::size_t index) const;
    void erase(std::size_t first, std::size_t last);

    std::vector<Token> tokens_;
    std::vector<std::size_t> code_;  ///< The tokens that are in no directive.
    Comment header_;
    Names words_, variables_, functions_;
};

}  // namespace followspot
