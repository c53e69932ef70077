#include "show/expression.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

// Also bounds the depth of recursion.
constexpr std::size_t longest_expression = 1000;

double call(const std::string& function, const std::vector<double>& arguments) {
    static const std::map<std::string, double (*)(double)> unary_functions{
        {"abs", std::fabs},    {"ceil", std::ceil}, {"cos", std::cos},   {"exp", std::exp},
        {"floor", std::floor}, {"ln", std::log},    {"log", std::log10}, {"log2", std::log2},
        {"round", std::round}, {"sin", std::sin},   {"sqrt", std::sqrt}, {"trunc", std::trunc}};
    if (function == "min") return std::ranges::min(arguments);
    if (function == "max") return std::ranges::max(arguments);
    if (function == "pow" && arguments.size() == 2) return std::pow(arguments[0], arguments[1]);
    if (function == "mod" && arguments.size() == 2) return std::fmod(arguments[0], arguments[1]);
    if (!unary_functions.contains(function) || arguments.size() != 1)
        fail("there is no function ", excerpt(function), " that takes ", arguments.size(), " arguments");
    return unary_functions.at(function)(arguments[0]);
}

struct Parser {
    std::string_view rest;
    const std::map<std::string, double>& variables;

    bool accept(std::string_view symbol) {
        rest = trimmed(rest);
        if (!rest.starts_with(symbol)) return false;
        rest.remove_prefix(symbol.size());
        return true;
    }

    double sum() {
        for (double value = product();;) {
            if (accept("+")) {
                value += product();
            } else if (accept("-")) {
                value -= product();
            } else {
                return value;
            }
        }
    }

    double product() {
        for (double value = power();;) {
            if (accept("*")) {
                value *= power();
            } else if (accept("/")) {
                value /= power();
            } else if (accept("%")) {
                value = std::fmod(value, power());
            } else {
                return value;
            }
        }
    }

    double power() {
        if (accept("-")) return -power();
        const double base = operand();
        return accept("**") || accept("^") ? std::pow(base, power()) : base;
    }

    /// After an opening bracket.
    std::vector<double> list() {
        std::vector<double> values{sum()};
        while (accept(",")) values.push_back(sum());
        if (!accept(")")) fail("a bracket is not closed");
        return values;
    }

    double operand() {
        if (accept("(")) return list().back();
        if (double number = 0; rest.find_first_of("0123456789.") == 0) {
            const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
            if (error != std::errc()) fail(excerpt(rest), " is not a number");
            rest.remove_prefix(end - rest.data());
            return number;
        }
        accept("$");
        const std::string name(rest.substr(0, rest.find_first_of(" \t+-*/%^(),")));
        rest.remove_prefix(name.size());
        if (name.empty()) fail("a number is missing");
        if (accept("(")) return call(lower_case(name), list());
        if (!variables.contains(name)) fail("unknown variable ", excerpt(name));
        return variables.at(name);
    }
};

}  // namespace

double evaluate_expression(std::string_view expression, const std::map<std::string, double>& variables) {
    return about("the expression " + excerpt(expression), [&] {
        if (expression.size() > longest_expression) fail("longer than the limit of ", longest_expression, " bytes");
        Parser parser{expression, variables};
        const double value = parser.sum();
        if (!parser.rest.empty()) fail(excerpt(parser.rest), " is not expected");
        return value;
    });
}

}  // namespace followspot
