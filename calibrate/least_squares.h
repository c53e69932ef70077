#pragma once

// Nonlinear least squares, by Eigen's Levenberg-Marquardt. Eigen is slow to compile, so it stays behind this header.

#include <functional>
#include <vector>

namespace followspot {

/// Scale them so that a large change is about 1: derivatives are taken with one fixed step.
using ParameterVector = std::vector<double>;

/// Returns the same number of residuals at every call, and no fewer than there are parameters.
using ResidualFunction = std::function<std::vector<double>(const ParameterVector&)>;

/// The parameters near `initial` with the least sum of squared residuals. Never worse than `initial`.
ParameterVector solve_least_squares(const ResidualFunction& residuals, const ParameterVector& initial,
                                    int max_iterations);

/// The standard deviation of each parameter of a solution, for residuals with a standard deviation of 1.
/// All are infinite if the residuals do not determine every parameter.
std::vector<double> standard_errors(const ResidualFunction& residuals, const ParameterVector& solution);

}  // namespace followspot
