#include "calibrate/least_squares.h"

#include <gmock/gmock.h>

#include <cmath>

namespace followspot::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

std::vector<double> rosenbrock(const ParameterVector& x) {
    return {10 * (x[1] - x[0] * x[0]), 1 - x[0]};
}

TEST(LeastSquares, FollowsACurvedValleyToItsMinimum) {
    EXPECT_THAT(solve_least_squares(rosenbrock, {-1.2, 1}, 50), Each(DoubleNear(1, 1e-5)));
}

TEST(LeastSquares, SolvesALinearProblemInOneStepFromTinyParameters) {
    const auto residuals = [](const ParameterVector& x) { return std::vector{x[0] + x[1] - 3, x[0] - x[1] - 1}; };
    EXPECT_THAT(solve_least_squares(residuals, {1e-12, 0}, 1), ElementsAre(DoubleNear(2, 1e-6), DoubleNear(1, 1e-6)));
}

TEST(LeastSquares, BacksAwayFromResidualsThatAreNotFinite) {
    const auto residuals = [](const ParameterVector& x) { return std::vector{std::log(x[0])}; };
    EXPECT_THAT(solve_least_squares(residuals, {20}, 50), ElementsAre(DoubleNear(1, 1e-5)));
    EXPECT_THAT(solve_least_squares(residuals, {-1}, 50), ElementsAre(-1));
}

TEST(LeastSquares, StandardErrorsAreThoseOfLinearRegression) {
    // For a line through t = 0 to 4, the variance is 6/10 for the intercept and 1/10 for the slope.
    const auto residuals = [](const ParameterVector& x) {
        return std::vector{x[0], x[0] + x[1], x[0] + 2 * x[1], x[0] + 3 * x[1], x[0] + 4 * x[1]};
    };
    EXPECT_THAT(standard_errors(residuals, {0, 0}),
                ElementsAre(DoubleNear(std::sqrt(0.6), 1e-6), DoubleNear(std::sqrt(0.1), 1e-6)));
}

TEST(LeastSquares, AParameterWithNoEffectMakesTheStandardErrorsInfinite) {
    const auto residuals = [](const ParameterVector& x) { return std::vector{x[0] - 1, x[0] - 3}; };
    const ParameterVector solution = solve_least_squares(residuals, {0, 5}, 10);
    EXPECT_THAT(solution, ElementsAre(DoubleNear(2, 1e-6), 5));
    EXPECT_THAT(standard_errors(residuals, solution), ElementsAre(INFINITY, INFINITY));
}

}  // namespace
}  // namespace followspot::test
