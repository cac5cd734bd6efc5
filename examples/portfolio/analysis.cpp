#include "portfolio/analysis.h"

#include "common/kernel_files.h"

extern const KernelFiles kPortfolioKernels;

namespace portfolio {

std::string kernelSource() { return kPortfolioKernels.at("portfolio.cl"); }

Analysis::Analysis(const ocl::Program &program, const Market &market)
    : program(program), stocks(market.stocks), days(market.days),
      prices(program.device.upload(market.prices)),
      returns(program.device.allocate<float>(stocks * (days - 1))),
      mean(program.device.allocate<float>(stocks)),
      covariance(program.device.allocate<float>(stocks * stocks)),
      correlation(program.device.allocate<float>(stocks * stocks)) {}

void Analysis::enqueue() const {
  program.launch("returns", {stocks}, {}, prices, returns, days);
  program.launch("mean", {stocks}, {}, returns, mean, days);
  program.launch("covariance", {stocks, stocks}, {}, returns, mean, covariance, stocks, days);
  program.launch("correlation", {stocks, stocks}, {}, covariance, correlation, stocks);
}

Statistics Analysis::download() const {
  const ocl::Device &device = program.device;
  return {device.download(returns), device.download(mean), device.download(covariance),
          device.download(correlation)};
}

} // namespace portfolio
