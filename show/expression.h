#pragma once

#include <map>
#include <string>
#include <string_view>

namespace followspot {

/// Arithmetic on numbers and variables, with the usual functions. A variable may start with `$`, as in the WIDTH and
/// HEIGHT of an ISF pass. Throws, quoting the expression.
double evaluate_expression(std::string_view expression, const std::map<std::string, double>& variables);

}  // namespace followspot
