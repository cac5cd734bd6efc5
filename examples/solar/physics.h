// The physics of one layer. This file is both OpenCL C and C++: the kernels and the serial
// reference differ in how they loop and store, not in their equations.
//
// "Published" marks values of Chou and Suarez (1999), NASA/TM-1999-104606, vol. 15.
// LAYERS, FIRST_MIDDLE_LAYER and FIRST_LOW_LAYER come from -D options, or from atmosphere.h.

#ifdef __cplusplus
#pragma once
#include <cmath>
#define TABLE inline constexpr float
namespace solar {
using std::exp, std::fabs, std::pow, std::sqrt;
#else
#define TABLE constant float
#endif

enum { UV_BANDS = 8, IR_BANDS = 3, IR_TERMS = 10 };
enum { CLEAR, CLOUDY, STATES };
/// High, middle and low cloud are each present or absent, which makes eight skies.
enum { CLOUD_GROUPS = 3, SKIES = 8 };

// Published: each band's share of the sunlight, absorption by ozone (per cm at STP) and by water
// vapour (cm^2/g), and Rayleigh scattering (per hPa).
TABLE kUvShare[UV_BANDS] = {0.00057f, 0.00367f, 0.00083f, 0.00417f,
                            0.00600f, 0.00556f, 0.05913f, 0.39081f};
TABLE kUvOzone[UV_BANDS] = {30.47f, 187.2f, 301.9f, 42.83f, 7.09f, 1.25f, 0.0345f, 0.0572f};
TABLE kUvWater[UV_BANDS] = {0, 0, 0, 0, 0, 0, 0, 0.00075f};
TABLE kUvRayleigh[UV_BANDS] = {0.00604f, 0.00170f, 0.00222f, 0.00132f,
                               0.00107f, 0.00091f, 0.00055f, 0.00012f};
TABLE kIrShare[IR_BANDS][IR_TERMS] = {
    {0.20673f, 0.03497f, 0.03011f, 0.02260f, 0.01336f, 0.00696f, 0.00441f, 0.00115f, 0.00026f, 0},
    {0.08236f, 0.01157f, 0.01133f, 0.01143f, 0.01240f, 0.01258f, 0.01381f, 0.00650f, 0.00244f,
     0.00094f},
    {0.01074f, 0.00360f, 0.00411f, 0.00421f, 0.00389f, 0.00326f, 0.00499f, 0.00465f, 0.00245f,
     0.00145f}};
TABLE kIrWater[IR_TERMS] = {0.0010f, 0.0133f, 0.0422f, 0.1334f, 0.4217f,
                            1.334f,  5.623f,  31.62f,  177.8f,  1000.0f};
TABLE kIrRayleigh[IR_BANDS] = {0.0000156f, 0.0000018f, 0};

// Plausible: aerosol optical depth relative to 550 nm, and the absorbed share of what cloud
// droplets intercept.
TABLE kUvAerosol[UV_BANDS] = {2.7f, 2.2f, 2.1f, 1.9f, 1.8f, 1.7f, 1.5f, 1.0f};
TABLE kIrAerosol[IR_BANDS] = {0.55f, 0.3f, 0.15f};
TABLE kIrCloudCoalbedo[IR_BANDS] = {0.0002f, 0.01f, 0.12f};
TABLE kIrCloudAsymmetry[IR_BANDS] = {0.85f, 0.84f, 0.86f};

/// Optical depths. Keeping the two apart, not as a sum and an albedo w, keeps 1 - w accurate.
typedef struct {
  float absorption, scattering, asymmetry;
} Optics;

/// What a layer does to light: R, T and D for the sun's beam, Rd and Td for diffuse light.
typedef struct {
  float R, T, D, Rd, Td;
} Response;

/// The reflectance of everything below a level, for the beam and for diffuse light.
typedef struct {
  float B, Bd;
} Below;

/// Everything above a level: its direct and total transmittance, and its reflectance from below.
typedef struct {
  float S, A, Ad;
} Above;

// Absorber amounts. Pressures are in hPa, mixing ratios in kg/kg.

/// A layer's thickness, weighted for the pressure broadening of absorption lines.
static inline float scaledThickness(float top, float bottom) {
  return (bottom - top) * pow((top + bottom) / 600.0f, 0.8f);
}

/// In g/cm^2.
static inline float waterAmount(float humidity, float temperature, float scaled) {
  return 1.02f * humidity * scaled * (1.0f + 0.00135f * (temperature - 240.0f));
}

/// In cm at standard temperature and pressure.
static inline float ozoneAmount(float ozone, float thickness) {
  return 1.02f * 466.7f * ozone * thickness;
}

/// The share of the sunlight that oxygen (published) and carbon dioxide (plausible) take from a
/// beam that has crossed the scaled thickness `path`.
static inline float oxygenAndCarbonDioxide(float path) {
  return 0.0633f * (1.0f - exp(-0.000145f * sqrt(165.22f * path))) +
         0.015f * (1.0f - exp(-0.04f * sqrt(0.33f * path)));
}

// Clouds overlap fully within a group, and at random between groups.

static inline int cloudGroup(int layer) {
  return layer < FIRST_MIDDLE_LAYER ? 0 : layer < FIRST_LOW_LAYER ? 1 : 2;
}

/// A layer's cloud optical depth, spread over the whole cover of its group.
static inline float spreadCloud(float depth, float fraction, float cover) {
  return fraction > 0.0f ? depth * fraction / cover : 0.0f;
}

/// Whether a group of layers is CLEAR or CLOUDY in a sky. Sky 0 is the clear one.
static inline int stateIn(int sky, int group) {
  const int masks[CLOUD_GROUPS] = {4, 2, 1};
  return sky & masks[group] ? CLOUDY : CLEAR;
}

/// The share of a column that has this sky, given the cover of each group.
static inline float skyShare(int sky, const float *cover) {
  float share = 1.0f;
  for (int group = 0; group < CLOUD_GROUPS; ++group)
    share *= stateIn(sky, group) == CLOUDY ? cover[group] : 1.0f - cover[group];
  return share;
}

// Optical properties.

static inline Optics withParticles(Optics air, float depth, float coalbedo, float asymmetry) {
  const float scattering = depth * (1.0f - coalbedo);
  Optics mix;
  mix.absorption = air.absorption + depth * coalbedo;
  mix.scattering = air.scattering + scattering;
  mix.asymmetry = (air.scattering * air.asymmetry + scattering * asymmetry) / mix.scattering;
  return mix;
}

static inline Optics uvClear(int band, float thickness, float water, float ozone, float aerosol) {
  const Optics gas = {kUvOzone[band] * ozone + kUvWater[band] * water,
                      kUvRayleigh[band] * thickness, 0.0f};
  return withParticles(gas, kUvAerosol[band] * aerosol, 0.06f, 0.7f);
}

static inline Optics uvCloudy(Optics clear, float cloud) {
  return withParticles(clear, cloud, 0.0f, 0.86f);
}

static inline Optics irClear(int band, int term, float thickness, float water, float aerosol) {
  const Optics gas = {kIrWater[term] * water, kIrRayleigh[band] * thickness, 0.0f};
  return withParticles(gas, kIrAerosol[band] * aerosol, 0.1f, 0.62f);
}

static inline Optics irCloudy(int band, Optics clear, float cloud) {
  return withParticles(clear, cloud, kIrCloudCoalbedo[band], kIrCloudAsymmetry[band]);
}

// The delta-Eddington approximation.

/// (exp(-a t) - exp(-b t)) / (b - a), given both exponentials. Where they would cancel, a series.
static inline float decayDifference(float t, float a, float b, float expA, float expB) {
  const float x = (b - a) * t;
  if (fabs(x) > 0.25f) return (expA - expB) / (b - a);
  return expA * t *
         (1.0f -
          x * (1.0f / 2 - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120 - x * (1.0f / 720))))));
}

/// A layer after delta scaling, with the terms that do not depend on the angle of the light.
typedef struct {
  float t, w, g, g1, g2, k, E, P;
} TwoStream;

/// R, T and D for a beam at cosine `m`. The usual form is 0/0 at k m = 1 and at k = 0. Dividing
/// 2k (1 - k m) out of it leaves P = (1 - E^2) / 2k and Q = (E - D) / (1 - k m), which are smooth.
static inline Response beamResponse(TwoStream s, float m) {
  const float g3 = (2.0f - 3.0f * s.g * m) * 0.25f;
  const float g4 = 1.0f - g3;
  const float a1 = s.g1 * g4 + s.g2 * g3;
  const float a2 = s.g1 * g3 + s.g2 * g4;
  const float secant = 1.0f / m;
  const float D = exp(-s.t * secant);
  const float Q = decayDifference(s.t, s.k, secant, s.E, D) * secant;
  const float c = s.w / ((1.0f + s.k * m) * (0.5f * (1.0f + s.E * s.E) + s.g1 * s.P));
  const Response beam = {c * ((a2 + s.k * g3) * s.P + (g3 - a2 * m) * Q * s.E),
                         D + c * ((g4 + a1 * m) * Q - (a1 - s.k * g4) * s.P * D), D, 0.0f, 0.0f};
  return beam;
}

static inline Response deltaEddington(Optics layer, float m) {
  const float scattering = layer.scattering * (1.0f - layer.asymmetry * layer.asymmetry);
  TwoStream s;
  s.t = layer.absorption + scattering;
  const float coalbedo = layer.absorption / s.t;
  s.w = 1.0f - coalbedo;
  s.g = layer.asymmetry / (1.0f + layer.asymmetry);
  const float halfSum = 0.75f * (1.0f - s.w * s.g); // (g1 + g2) / 2; (g1 - g2) / 2 is the coalbedo.
  s.g1 = halfSum + coalbedo;
  s.g2 = halfSum - coalbedo;
  s.k = 2.0f * sqrt(halfSum * coalbedo);
  s.E = exp(-s.k * s.t);
  s.P = decayDifference(s.t, 0.0f, 2.0f * s.k, 1.0f, s.E * s.E);

  Response response = beamResponse(s, m);
  const Response diffuse = beamResponse(s, 0.602f);
  response.Rd = diffuse.R;
  response.Td = diffuse.T;
  return response;
}

// The adding method.

static inline Below addOnTop(Below below, Response layer) {
  const float x = layer.Td / (1.0f - layer.Rd * below.Bd);
  const Below sum = {layer.R + (layer.D * below.B + (layer.T - layer.D) * below.Bd) * x,
                     layer.Rd + layer.Td * below.Bd * x};
  return sum;
}

static inline Above addUnderneath(Above above, Response layer) {
  const float x = layer.Td / (1.0f - above.Ad * layer.Rd);
  const Above sum = {above.S * layer.D,
                     above.S * layer.T + (above.S * above.Ad * layer.R + (above.A - above.S)) * x,
                     layer.Rd + layer.Td * above.Ad * x};
  return sum;
}

/// Downward minus upward flux at a level, as a share of the incoming flux.
static inline float netFlux(Above above, Below below) {
  const float x = 1.0f / (1.0f - above.Ad * below.Bd);
  const float diffuse = above.A - above.S;
  const float reflected = above.S * below.B;
  return above.S + (reflected * above.Ad + diffuse) * x - (reflected + diffuse * below.Bd) * x;
}

/// The flux in W/m^2 that reaches the top of the atmosphere.
static inline float incomingFlux(float m) { return 1361.0f * m; }

/// In K/day, for a layer that absorbs this share of the incoming flux.
static inline float heatingRate(float absorbed, float thickness, float m) {
  const float gravity = 9.81f, heatCapacity = 1004.0f, secondsPerDay = 86400.0f;
  return gravity / heatCapacity * secondsPerDay * incomingFlux(m) * absorbed / (100.0f * thickness);
}

#ifdef __cplusplus
} // namespace solar
#endif
#undef TABLE
