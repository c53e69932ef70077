#include "calibrate/least_squares.h"

#include <Eigen/Core>
#include <limits>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace followspot {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

VectorXd to_eigen(const std::vector<double>& values) {
    return VectorXd::Map(values.data(), std::ssize(values));
}

std::vector<double> from_eigen(const VectorXd& values) {
    return {values.data(), values.data() + values.size()};
}

/// A ResidualFunction in the form that Eigen's solver calls.
class Problem : public Eigen::DenseFunctor<double> {
public:
    Problem(const ResidualFunction& residuals, const ParameterVector& initial)
        : DenseFunctor(static_cast<int>(initial.size()), static_cast<int>(residuals(initial).size())),
          residuals_(residuals) {}

    int operator()(const VectorXd& parameters, VectorXd& residuals) const {
        residuals = evaluate(parameters);
        return 0;
    }

    /// Forward differences. Eigen::NumericalDiff scales its step by the parameter, and ours are corrections near zero,
    /// where such a step is lost in rounding.
    int df(const VectorXd& parameters, MatrixXd& jacobian) const {
        constexpr double step = 1e-6;
        const VectorXd centre = evaluate(parameters);
        jacobian.resize(values(), inputs());
        for (int column = 0; column < inputs(); ++column) {
            VectorXd stepped = parameters;
            stepped[column] += step;
            jacobian.col(column) = (evaluate(stepped) - centre) / step;
        }
        return 0;
    }

private:
    VectorXd evaluate(const VectorXd& parameters) const { return to_eigen(residuals_(from_eigen(parameters))); }

    const ResidualFunction& residuals_;
};

}  // namespace

ParameterVector solve_least_squares(const ResidualFunction& residuals, const ParameterVector& initial,
                                    int max_iterations) {
    // Eigen's first trust region is a multiple of the parameters' norm, and ours start near zero. An unbounded one
    // makes the first trial a full Gauss-Newton step.
    Problem problem(residuals, initial);
    Eigen::LevenbergMarquardt<Problem> solver(problem);
    solver.setFactor(std::numeric_limits<double>::max());
    VectorXd parameters = to_eigen(initial);
    if (solver.minimizeInit(parameters) == Eigen::LevenbergMarquardtSpace::ImproperInputParameters) return initial;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        if (solver.minimizeOneStep(parameters) != Eigen::LevenbergMarquardtSpace::Running) break;
    }
    return from_eigen(parameters);
}

std::vector<double> standard_errors(const ResidualFunction& residuals, const ParameterVector& solution) {
    MatrixXd jacobian;
    Problem(residuals, solution).df(to_eigen(solution), jacobian);
    const Problem::QRSolver qr(jacobian);
    std::vector<double> errors(solution.size(), INFINITY);
    if (!jacobian.allFinite() || !qr.isInjective()) return errors;
    // With J P = Q R, the covariance is P inverse(R) transpose(P inverse(R)).
    const Eigen::Index count = jacobian.cols();
    MatrixXd r_inverse = MatrixXd::Identity(count, count);
    qr.matrixR().topRows(count).triangularView<Eigen::Upper>().solveInPlace(r_inverse);
    for (Eigen::Index row = 0; row < count; ++row)
        errors[qr.colsPermutation().indices()[row]] = r_inverse.row(row).norm();
    return errors;
}

}  // namespace followspot
