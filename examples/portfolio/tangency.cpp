#include "portfolio/tangency.h"

#include <Eigen/Cholesky>
#include <stdexcept>

namespace portfolio {
namespace {

Eigen::MatrixXd shrunkCovariance(const Problem &problem) {
  const Eigen::Index n = problem.statistics.mean.size();
  const auto sample = Eigen::MatrixXf::Map(problem.statistics.covariance.data(), n, n);
  Eigen::MatrixXd shrunk = (1 - problem.shrinkage) * sample.cast<double>();
  shrunk.diagonal() = sample.diagonal().cast<double>();
  return shrunk;
}

Eigen::VectorXd excessReturns(const Problem &problem) {
  const std::vector<float> &mean = problem.statistics.mean;
  return Eigen::ArrayXf::Map(mean.data(), mean.size()).cast<double>() - problem.riskFree;
}

} // namespace

Tangency solve(const Problem &problem) {
  const Eigen::VectorXd excess = excessReturns(problem);
  const Eigen::LLT<Eigen::MatrixXd> factors(shrunkCovariance(problem));
  if (factors.info() != Eigen::Success)
    throw std::runtime_error("the covariance is not positive definite; raise --shrinkage");
  Eigen::VectorXd x = factors.solve(excess);
  const double scale = x.sum();
  x /= scale;
  const double excessReturn = x.dot(excess);
  return {.weights = {x.data(), x.data() + x.size()},
          .scale = scale,
          .dailyReturn = problem.riskFree + excessReturn,
          .dailyRisk = std::sqrt(excessReturn / scale)}; // As c x = excess / scale.
}

double residual(const Problem &problem, const Tangency &tangency) {
  const Eigen::VectorXd x =
      tangency.scale * Eigen::VectorXd::Map(tangency.weights.data(), tangency.weights.size());
  const Eigen::VectorXd excess = excessReturns(problem);
  const Eigen::VectorXd reached = shrunkCovariance(problem) * x;
  return (reached - excess).norm() / excess.norm();
}

} // namespace portfolio
