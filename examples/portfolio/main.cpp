#include "common/checks.h"
#include "common/command_line.h"
#include "common/timing.h"
#include "portfolio/analysis.h"
#include "portfolio/picture.h"
#include "portfolio/tangency.h"

namespace {

using namespace portfolio;

void describe(const Tangency &tangency, double shrinkage) {
  const std::vector<double> &weights = tangency.weights;
  const auto [least, most] = std::minmax_element(weights.begin(), weights.end());
  fmt::print("\nTangency portfolio, with the covariance shrunk {:g}% toward its diagonal\n",
             shrinkage * 100);
  fmt::print("  daily return {:.3f}%, daily risk {:.3f}%, both on the days it was fitted to\n",
             tangency.dailyReturn * 100, tangency.dailyRisk * 100);
  fmt::print("  weights from {:.3f} (stock {}) to {:.3f} (stock {})\n", *least,
             least - weights.begin() + 1, *most, most - weights.begin() + 1);
  if (tangency.scale < 0)
    fmt::print(
        "  this market's safest portfolio earns less than the risk-free rate, so these\n"
        "  weights have the worst ratio of return to risk: the best is to sell them short\n");
}

int run(const ApplicationOptions &options, const Market &market, double shrinkage) {
  const ocl::Device device(options.platform);
  fmt::print("Portfolio: {} stocks over {} days\n{}\n", market.stocks, market.days,
             device.description());

  Statistics reference;
  const double serialSeconds =
      medianSeconds([&] { reference = runSerially(market); }, std::min(options.runs, 3));
  fmt::print("\nSerial C++: {:.2f} ms\n", serialSeconds * 1e3);

  const double start = now();
  const Analysis analysis({device, kernelSource()}, market);
  const auto once = [&] {
    analysis.enqueue();
    device.finish();
  };
  once();
  const double firstSeconds = now() - start;
  once();
  const double seconds = medianSeconds(once, options.runs);
  fmt::print(
      "\nOpenCL: {:.2f} ms, {:.1f} times as fast as serial (build and first run: {:.0f} ms)\n",
      seconds * 1e3, serialSeconds / seconds, firstSeconds * 1e3);

  const Statistics result = analysis.download();
  Checks checks;
  const auto compare = [&](const char *name, std::vector<float> Statistics::*array, double limit) {
    checks.atMost(fmt::format("largest {} difference from serial", name),
                  largestDifference(result.*array, reference.*array), limit);
  };
  compare("return", &Statistics::returns, kMomentLimit);
  compare("mean", &Statistics::mean, kMomentLimit);
  compare("covariance", &Statistics::covariance, kMomentLimit);
  compare("correlation", &Statistics::correlation, kCorrelationLimit);
  if (checks.exitCode() != 0) return checks.exitCode();

  const double riskFree = 0.05 / market.days;
  const Tangency tangency = solve({result, riskFree, shrinkage});
  checks.atMost("residual of the weights in the serial system",
                residual({reference, riskFree, shrinkage}, tangency), 1e-3);
  describe(tangency, shrinkage);

  const std::string path = options.output + "/portfolio.svg";
  drawMarket(market, result).save(path);
  fmt::print("\nPicture: {}\n", path);
  return checks.exitCode();
}

} // namespace

int main(int argc, char **argv) {
  CommandLine commandLine("Finds the tangency portfolio of a simulated market with OpenCL, checks "
                          "it against serial C++, and draws portfolio.svg.");
  int stocks = 1000, days = 250;
  double shrinkage = 0.1;
  commandLine.option("--stocks", stocks, 2, 8000, "Stocks in the market");
  commandLine.option("--days", days, 10, 5000, "Days with a price");
  commandLine.option("--shrinkage", shrinkage, 0.01, 1.0,
                     "How far to shrink the covariance toward its diagonal");
  ApplicationOptions options(commandLine);
  return commandLine.run(
      argc, argv, [&] { return run(options, Market(stocks, days, options.seed), shrinkage); });
}
