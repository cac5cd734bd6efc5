#pragma once

#include "common/opencl.h"
#include "portfolio/market.h"

namespace portfolio {

std::string kernelSource();

/// The largest differences from the serial reference that a correct driver should give.
inline constexpr double kMomentLimit = 1e-6, kCorrelationLimit = 1e-4;

/// A market's statistics on an OpenCL device.
class Analysis {
public:
  /// Copies the prices to the device. `program` is built from kernelSource.
  Analysis(const ocl::Program &program, const Market &market);

  void enqueue() const;
  Statistics download() const;

private:
  ocl::Program program;
  int stocks, days;
  ocl::Buffer<float> prices, returns, mean, covariance, correlation;
};

} // namespace portfolio
