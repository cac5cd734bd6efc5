#pragma once

#include <cstddef>
#include <vector>

namespace solar {

// Layers count from the top. Middle clouds start near 400 hPa, and low ones near 700 hPa.
// The kernels get these names as -D options.
inline constexpr int LAYERS = 72, LEVELS = LAYERS + 1;
inline constexpr int FIRST_MIDDLE_LAYER = 46, FIRST_LOW_LAYER = 56;

/// One row for each layer or level, with the column as the fastest index.
struct Field {
  Field(int rows, int columns) : columns(columns), values(size_t(rows) * columns) {}

  int rows() const { return values.size() / columns; }
  float &operator()(int row, int column) { return values[size_t(row) * columns + column]; }
  float operator()(int row, int column) const { return values[size_t(row) * columns + column]; }

  int columns;
  std::vector<float> values;
};

/// The scheme's input.
struct Atmosphere {
  /// Generates sunlit columns from the tropics to the poles.
  Atmosphere(int columns, int seed);

  /// `count` columns from `first` on. Beyond the end, the last column is repeated.
  Atmosphere slice(int first, int count) const;

  int columns;
  Field pressure{LEVELS, columns};    ///< hPa.
  Field temperature{LAYERS, columns}; ///< K.
  Field humidity{LAYERS, columns};    ///< kg/kg.
  Field ozone{LAYERS, columns};       ///< kg/kg.
  Field cloudFraction{LAYERS, columns};
  Field cloudDepth{LAYERS, columns}; ///< Optical depth within the cloud.
  Field aerosol{LAYERS, columns};    ///< Optical depth at 550 nm. Never 0: every layer scatters.
  Field albedo{1, columns};
  Field cosZenith{1, columns};

private:
  explicit Atmosphere(int columns) : columns(columns) {}
};

/// The scheme's output for one kind of sky.
struct Profile {
  explicit Profile(int columns) : flux(LEVELS, columns), heating(LAYERS, columns) {}

  Field flux;    ///< Net downward flux, as a share of the incoming flux.
  Field heating; ///< K/day.
};

struct Radiation {
  explicit Radiation(int columns) : allSky(columns), clearSky(columns) {}

  Profile allSky, clearSky;
};

/// The largest difference in one field, over both skies.
double difference(const Radiation &a, const Radiation &b, Field Profile::*field);

} // namespace solar
