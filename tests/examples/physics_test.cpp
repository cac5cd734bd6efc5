// SOLAR's kernels and its reference share their equations, so these are checked on their own.
#include "solar/atmosphere.h"

#include "solar/physics.h"
#include "solar/serial.h"

#include <gmock/gmock.h>
#include <numeric>

namespace solar {
namespace {

Response respond(double t, double w, double g, double m) {
  return deltaEddington({float(t * (1 - w)), float(t * w), float(g)}, m);
}

/// R and T in the form that textbooks give, which is singular at k m = 1 and at w = 1.
std::pair<double, double> textbook(double t, double w, double g, double m) {
  const double f = g * g;
  t *= 1 - w * f;
  w = w * (1 - f) / (1 - w * f);
  g /= 1 + g;
  const double g1 = (7 - w * (4 + 3 * g)) / 4, g2 = -(1 - w * (4 - 3 * g)) / 4;
  const double g3 = (2 - 3 * g * m) / 4, g4 = 1 - g3;
  const double k = sqrt((g1 + g2) * (g1 - g2)), a1 = g1 * g4 + g2 * g3, a2 = g1 * g3 + g2 * g4;
  const double E = exp(-k * t), D = exp(-t / m);
  const double c = w / ((1 - k * k * m * m) * (k + g1 + (k - g1) * E * E));
  return {c * ((1 - k * m) * (a2 + k * g3) - (1 + k * m) * (a2 - k * g3) * E * E -
               2 * k * (g3 - a2 * m) * D * E),
          D - c * (((1 + k * m) * (a1 + k * g4) - (1 - k * m) * (a1 - k * g4) * E * E) * D -
                   2 * k * (g4 + a1 * m) * E)};
}

TEST(DeltaEddington, GivesTheCheckValue) {
  const Response response = respond(10, 0.99, 0.85, 0.5);
  EXPECT_NEAR(response.R, 0.509476, 1e-6);
  EXPECT_NEAR(response.T, 0.329223, 1e-6);
  EXPECT_NEAR(response.D, 0.003364, 1e-6);
}

TEST(DeltaEddington, AgreesWithTheTextbookFormInDouble) {
  for (const double t : {1e-6, 0.01, 0.2, 1.0, 30.0, 1000.0})
    for (const double w : {0.01, 0.5, 0.99, 0.999999})
      for (const double g : {0.0, 0.6, 0.86})
        for (const double m : {0.1, 0.602, 1.0}) {
          SCOPED_TRACE(testing::Message() << t << ' ' << w << ' ' << g << ' ' << m);
          const auto [R, T] = textbook(t, w, g, m);
          EXPECT_NEAR(respond(t, w, g, m).R, R, 2e-6);
          EXPECT_NEAR(respond(t, w, g, m).T, T, 2e-6);
        }
}

TEST(DeltaEddington, IsSmoothWhereTheTextbookFormIsSingular) {
  const double m = 1 / std::sqrt(1.5); // k m = 1 for w = 0.5 and g = 0.
  const auto [R, T] = textbook(1, 0.5, 0, m + 1e-7);
  EXPECT_NEAR(respond(1, 0.5, 0, m).R, R, 1e-6);
  EXPECT_NEAR(respond(1, 0.5, 0, m).T, T, 1e-6);

  const Response white = respond(10, 1, 0.85, 0.5);
  EXPECT_NEAR(white.R, textbook(10, 1 - 1e-9, 0.85, 0.5).first, 1e-6);
  EXPECT_NEAR(white.R + white.T, 1, 1e-6);
}

TEST(SolarScheme, TheIntervalsCoverAllOfTheSunlight) {
  double sum = std::accumulate(kUvShare, kUvShare + UV_BANDS, 0.0);
  for (const auto &band : kIrShare)
    sum = std::accumulate(band, band + IR_TERMS, sum);
  EXPECT_NEAR(sum, 1, 1e-6);
}

TEST(SolarScheme, NetFluxIsPositiveAndFallsTowardTheGround) {
  const Radiation radiation = runSerially(Atmosphere(32, 1));
  for (const Profile *profile : {&radiation.allSky, &radiation.clearSky}) {
    EXPECT_THAT(profile->flux.values,
                testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(1))));
    EXPECT_THAT(profile->heating.values, testing::Each(testing::Gt(0)));
  }
}

} // namespace
} // namespace solar
