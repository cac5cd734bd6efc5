#include "solar/serial.h"

#include "solar/physics.h"

#include <algorithm>

namespace solar {
namespace {

class Column {
public:
  Column(const Atmosphere &air, int column)
      : column(column), albedo(air.albedo(0, column)), cosZenith(air.cosZenith(0, column)) {
    float cover[CLOUD_GROUPS] = {};
    for (int layer = 0; layer < LAYERS; ++layer) {
      const float top = air.pressure(layer, column), bottom = air.pressure(layer + 1, column);
      thickness[layer] = bottom - top;
      scaled[layer] = scaledThickness(top, bottom);
      water[layer] =
          waterAmount(air.humidity(layer, column), air.temperature(layer, column), scaled[layer]);
      ozone[layer] = ozoneAmount(air.ozone(layer, column), thickness[layer]);
      aerosol[layer] = air.aerosol(layer, column);
      float &groupCover = cover[cloudGroup(layer)];
      groupCover = std::max(groupCover, air.cloudFraction(layer, column));
    }
    for (int layer = 0; layer < LAYERS; ++layer)
      cloud[layer] = spreadCloud(air.cloudDepth(layer, column), air.cloudFraction(layer, column),
                                 cover[cloudGroup(layer)]);
    for (int sky = 0; sky < SKIES; ++sky)
      share[sky] = skyShare(sky, cover);
  }

  void soluv(int band) {
    for (int layer = 0; layer < LAYERS; ++layer) {
      const Optics clear =
          uvClear(band, thickness[layer], water[layer], ozone[layer], aerosol[layer]);
      response[CLEAR][layer] = deltaEddington(clear, cosZenith);
      response[CLOUDY][layer] = cloud[layer] > 0
                                    ? deltaEddington(uvCloudy(clear, cloud[layer]), cosZenith)
                                    : response[CLEAR][layer];
    }
    cldflx(kUvShare[band]);
  }

  void solir(int band, int term) {
    for (int layer = 0; layer < LAYERS; ++layer) {
      const Optics clear = irClear(band, term, thickness[layer], water[layer], aerosol[layer]);
      response[CLEAR][layer] = deltaEddington(clear, cosZenith);
      response[CLOUDY][layer] = cloud[layer] > 0
                                    ? deltaEddington(irCloudy(band, clear, cloud[layer]), cosZenith)
                                    : response[CLEAR][layer];
    }
    cldflx(kIrShare[band][term]);
  }

  void reduceByGases() {
    float path = 0;
    for (int level = 1; level < LEVELS; ++level) {
      path += scaled[level - 1];
      const float taken = oxygenAndCarbonDioxide(path / cosZenith);
      allSky[level] -= taken * allSky[level] / clearSky[level];
      clearSky[level] -= taken;
    }
  }

  void store(Radiation &radiation) const {
    store(allSky, radiation.allSky);
    store(clearSky, radiation.clearSky);
  }

private:
  void cldflx(float sunlight) {
    float sum[LEVELS] = {};
    for (int sky = 0; sky < SKIES; ++sky) {
      if (sky != 0 && share[sky] == 0) continue;
      const Response *layers[CLOUD_GROUPS];
      for (int group = 0; group < CLOUD_GROUPS; ++group)
        layers[group] = response[stateIn(sky, group)];

      Below below[LEVELS];
      Below ground = below[LAYERS] = {albedo, albedo};
      for (int layer = LAYERS - 1; layer >= 0; --layer)
        below[layer] = ground = addOnTop(ground, layers[cloudGroup(layer)][layer]);

      Above above = {1, 1, 0};
      for (int level = 0; level < LEVELS; ++level) {
        const float net = netFlux(above, below[level]);
        if (sky == 0) clearSky[level] += sunlight * net;
        sum[level] += share[sky] * net;
        if (level < LAYERS) above = addUnderneath(above, layers[cloudGroup(level)][level]);
      }
    }
    for (int level = 0; level < LEVELS; ++level)
      allSky[level] += sunlight * sum[level];
  }

  void store(const float *flux, Profile &profile) const {
    for (int level = 0; level < LEVELS; ++level)
      profile.flux(level, column) = flux[level];
    for (int layer = 0; layer < LAYERS; ++layer)
      profile.heating(layer, column) =
          heatingRate(flux[layer] - flux[layer + 1], thickness[layer], cosZenith);
  }

  int column;
  float albedo, cosZenith;
  float thickness[LAYERS], scaled[LAYERS], water[LAYERS], ozone[LAYERS], aerosol[LAYERS];
  float cloud[LAYERS], share[SKIES];
  Response response[STATES][LAYERS];
  float allSky[LEVELS] = {}, clearSky[LEVELS] = {};
};

} // namespace

Radiation runSerially(const Atmosphere &atmosphere) {
  Radiation radiation(atmosphere.columns);
  for (int index = 0; index < atmosphere.columns; ++index) {
    Column column(atmosphere, index);
    for (int band = 0; band < UV_BANDS; ++band)
      column.soluv(band);
    for (int band = 0; band < IR_BANDS; ++band)
      for (int term = 0; term < IR_TERMS; ++term)
        column.solir(band, term);
    column.reduceByGases();
    column.store(radiation);
  }
  return radiation;
}

} // namespace solar
