#pragma once

#include "common/opencl.h"
#include "solar/atmosphere.h"
#include "solar/physics.h"

namespace solar {

enum class Math { Strict, Fast };
enum class Absorption { Off, On };

std::string kernelSource();
std::string buildOptions(int columns, Math math);

/// Limits on the flux difference from the serial reference. The one for fast math is wide because
/// some drivers then compute exp to only 12 bits.
inline constexpr double kStrictLimit = 3e-6, kFastLimit = 2e-2;

/// The scheme on an OpenCL device.
class Scheme {
public:
  /// Copies `atmosphere` to the device. `program` is built from kernelSource and buildOptions.
  Scheme(const ocl::Program &program, const Atmosphere &atmosphere);

  void enqueue(Absorption mode = Absorption::On) const;
  Radiation download() const;

private:
  using Array = ocl::Buffer<float>;

  Array rows(int count) const { return program.device.allocate<float>(size_t(count) * columns); }
  Array upload(const Field &field) const { return program.device.upload(field.values); }
  void addInterval(float sunlight, float absorbing) const;

  ocl::Program program;
  int columns;
  Array pressure, temperature, humidity, ozoneRatio, cloudFraction, cloudDepth, aerosol, albedo,
      cosZenith;

  Array thickness = rows(LAYERS), scaled = rows(LAYERS), water = rows(LAYERS), ozone = rows(LAYERS);
  Array cloud = rows(LAYERS), share = rows(SKIES);

  static constexpr int kLayerRows = STATES * LAYERS, kLevelRows = SKIES * LEVELS;
  Array absorption = rows(kLayerRows), scattering = rows(kLayerRows), asymmetry = rows(kLayerRows);
  Array R = rows(kLayerRows), T = rows(kLayerRows), D = rows(kLayerRows);
  Array Rd = rows(kLayerRows), Td = rows(kLayerRows);
  Array B = rows(kLevelRows), Bd = rows(kLevelRows);
  Array S = rows(kLevelRows), A = rows(kLevelRows), Ad = rows(kLevelRows);

  Array allSky = rows(LEVELS), clearSky = rows(LEVELS);
  Array allSkyHeating = rows(LAYERS), clearSkyHeating = rows(LAYERS);
};

} // namespace solar
