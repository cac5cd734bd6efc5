#include "solar/atmosphere.h"

#include "common/checks.h"
#include "common/random.h"

#include <algorithm>

namespace solar {
namespace {

constexpr double kTopPressure = 0.1;

/// Levels are 12 hPa apart at the ground and about 2 km apart at the top.
double levelPressure(int level, double surface) {
  const double up = 1 - double(level) / LAYERS;
  return surface * std::pow(kTopPressure / surface, 0.09 * up + 0.91 * std::pow(up, 2.6));
}

double temperatureAt(double kilometres, double surface, double tropopause) {
  const double troposphere = surface - 6.5 * kilometres;
  const double stratosphere = 270 - 2.2 * std::abs(kilometres - 48);
  return std::max({troposphere, tropopause, stratosphere});
}

/// Specific humidity at saturation, by the Magnus formula.
double saturation(double temperature, double pressure) {
  return 0.622 * 6.112 * std::exp(17.67 * (temperature - 273.15) / (temperature - 29.65)) /
         pressure;
}

void generateAir(Atmosphere &air, int column, Random &random) {
  const double polar = std::pow(random.uniform(), 2); // The squared sine of the latitude.
  const double surfacePressure = random.uniform(960, 1030);
  const double surfaceTemperature = 300 - 45 * polar + random.uniform(-4, 4);
  const double relativeHumidity = random.uniform(0.5, 0.9);
  const double peakOzone = random.uniform(1.1e-5, 1.5e-5);
  const double aerosolDepth = 0.12 * std::exp(0.6 * random.normal());

  for (int level = 0; level < LEVELS; ++level)
    air.pressure(level, column) = levelPressure(level, surfacePressure);
  for (int layer = 0; layer < LAYERS; ++layer) {
    const double top = air.pressure(layer, column) / surfacePressure;
    const double bottom = air.pressure(layer + 1, column) / surfacePressure;
    const double sigma = (top + bottom) / 2, pressure = sigma * surfacePressure;
    const double temperature =
        temperatureAt(-7.3 * std::log(sigma), surfaceTemperature, 200 + 20 * polar);
    const double vapour = relativeHumidity * sigma * saturation(temperature, pressure);
    air.temperature(layer, column) = temperature;
    air.humidity(layer, column) = pressure > 100 ? std::max(vapour, 3e-6) : 3e-6;
    const double fromPeak = std::log(pressure / 7) / (pressure > 7 ? 1.25 : 1.6);
    air.ozone(layer, column) = 5e-8 + peakOzone * std::exp(-fromPeak * fromPeak / 2);
    air.aerosol(layer, column) =
        aerosolDepth * (std::pow(bottom, 4) - std::pow(top, 4)) + 0.005 * (bottom - top);
  }

  const bool snow = surfaceTemperature < 268;
  air.albedo(0, column) = snow ? random.uniform(0.5, 0.8) : random.uniform(0.06, 0.3);
  air.cosZenith(0, column) = random.uniform(0.1, 1 - 0.6 * polar);
}

/// Usually puts one deck of cloud, a few layers thick, between the layers `first` and `end`.
void generateCloud(Atmosphere &air, int column, int first, int end, double typicalDepth,
                   Random &random) {
  if (random.uniform() < 0.2) return;
  const int layers = 2 + random.bits() % 4;
  const int top = first + random.bits() % (end - first - layers + 1);
  const double cover = random.uniform(0.05, 0.6);
  const double depth = typicalDepth * std::exp(0.7 * random.normal());
  for (int layer = top; layer < top + layers; ++layer) {
    air.cloudFraction(layer, column) = cover * random.uniform(0.6, 1);
    air.cloudDepth(layer, column) = depth / layers;
  }
}

} // namespace

Atmosphere::Atmosphere(int columns, int seed) : columns(columns) {
  constexpr int kHighestCloud = 37; // Near 180 hPa.
  Random random(seed);
  for (int column = 0; column < columns; ++column) {
    generateAir(*this, column, random);
    generateCloud(*this, column, kHighestCloud, FIRST_MIDDLE_LAYER, 1.2, random);
    generateCloud(*this, column, FIRST_MIDDLE_LAYER, FIRST_LOW_LAYER, 5, random);
    generateCloud(*this, column, FIRST_LOW_LAYER, LAYERS - 2, 9, random);
  }
}

Atmosphere Atmosphere::slice(int first, int count) const {
  Atmosphere part(count);
  for (Field Atmosphere::*field :
       {&Atmosphere::pressure, &Atmosphere::temperature, &Atmosphere::humidity, &Atmosphere::ozone,
        &Atmosphere::cloudFraction, &Atmosphere::cloudDepth, &Atmosphere::aerosol,
        &Atmosphere::albedo, &Atmosphere::cosZenith})
    for (int row = 0; row < (this->*field).rows(); ++row)
      for (int column = 0; column < count; ++column)
        (part.*field)(row, column) = (this->*field)(row, std::min(first + column, columns - 1));
  return part;
}

double difference(const Radiation &a, const Radiation &b, Field Profile::*field) {
  return std::max(largestDifference((a.allSky.*field).values, (b.allSky.*field).values),
                  largestDifference((a.clearSky.*field).values, (b.clearSky.*field).values));
}

} // namespace solar
