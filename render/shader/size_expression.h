#pragma once

#include <map>
#include <string>
#include <string_view>

namespace followspot {

/// The value of a pass's WIDTH or HEIGHT: arithmetic on numbers and `$variables`, with the usual functions.
/// Throws, quoting the expression.
double evaluate_size(std::string_view expression, const std::map<std::string, double>& variables);

}  // namespace followspot
