// The kernels of SOLAR. They follow physics.h in the program's source.
// Dimension 0 is always the column, which is also the fastest index of every array.

#define LEVELS (LAYERS + 1)
#define AT(row) ((row) * COLUMNS + column)

// Once for each run.

// Range: columns x layers.
kernel void absorber_amounts(global const float *pressure, global const float *temperature,
                             global const float *humidity, global const float *ozoneRatio,
                             global float *thickness, global float *scaled, global float *water,
                             global float *ozone) {
  int column = get_global_id(0);
  int layer = get_global_id(1);
  int i = AT(layer);
  thickness[i] = pressure[AT(layer + 1)] - pressure[i];
  scaled[i] = scaledThickness(pressure[i], pressure[AT(layer + 1)]);
  water[i] = waterAmount(humidity[i], temperature[i], scaled[i]);
  ozone[i] = ozoneAmount(ozoneRatio[i], thickness[i]);
}

// Range: columns.
kernel void cloud_overlap(global const float *fraction, global const float *depth,
                          global float *cloud, global float *share) {
  int column = get_global_id(0);
  float cover[CLOUD_GROUPS] = {0.0f, 0.0f, 0.0f};
  for (int layer = 0; layer < LAYERS; layer++)
    cover[cloudGroup(layer)] = fmax(cover[cloudGroup(layer)], fraction[AT(layer)]);
  for (int layer = 0; layer < LAYERS; layer++)
    cloud[AT(layer)] = spreadCloud(depth[AT(layer)], fraction[AT(layer)], cover[cloudGroup(layer)]);
  for (int sky = 0; sky < SKIES; sky++)
    share[AT(sky)] = skyShare(sky, cover);
}

// Once for each spectral interval.

static void storeOptics(Optics optics, int i, global float *absorption, global float *scattering,
                        global float *asymmetry) {
  absorption[i] = optics.absorption;
  scattering[i] = optics.scattering;
  asymmetry[i] = optics.asymmetry;
}

// Range: columns x layers.
kernel void soluv_optics(int band, global const float *thickness, global const float *water,
                         global const float *ozone, global const float *aerosol,
                         global const float *cloud, global float *absorption,
                         global float *scattering, global float *asymmetry) {
  int column = get_global_id(0);
  int layer = get_global_id(1);
  int i = AT(layer);
  Optics clear = uvClear(band, thickness[i], water[i], ozone[i], aerosol[i]);
  Optics cloudy = uvCloudy(clear, cloud[i]);
  storeOptics(clear, AT(CLEAR * LAYERS + layer), absorption, scattering, asymmetry);
  storeOptics(cloudy, AT(CLOUDY * LAYERS + layer), absorption, scattering, asymmetry);
}

// Range: columns x layers.
kernel void solir_optics(int band, int term, global const float *thickness,
                         global const float *water, global const float *aerosol,
                         global const float *cloud, global float *absorption,
                         global float *scattering, global float *asymmetry) {
  int column = get_global_id(0);
  int layer = get_global_id(1);
  int i = AT(layer);
  Optics clear = irClear(band, term, thickness[i], water[i], aerosol[i]);
  Optics cloudy = irCloudy(band, clear, cloud[i]);
  storeOptics(clear, AT(CLEAR * LAYERS + layer), absorption, scattering, asymmetry);
  storeOptics(cloudy, AT(CLOUDY * LAYERS + layer), absorption, scattering, asymmetry);
}

// Range: columns x layers x states. `absorbing` is 1, or 0 to test the conservation of energy.
kernel void delta_eddington(float absorbing, global const float *absorption,
                            global const float *scattering, global const float *asymmetry,
                            global const float *cosZenith, global float *R, global float *T,
                            global float *D, global float *Rd, global float *Td) {
  int column = get_global_id(0);
  int layer = get_global_id(1);
  int state = get_global_id(2);
  int i = AT(state * LAYERS + layer);
  Optics optics = {absorbing * absorption[i], scattering[i], asymmetry[i]};
  Response response = deltaEddington(optics, cosZenith[column]);
  R[i] = response.R;
  T[i] = response.T;
  D[i] = response.D;
  Rd[i] = response.Rd;
  Td[i] = response.Td;
}

// Range: columns x skies.
kernel void cldflx_up(global const float *R, global const float *T, global const float *D,
                      global const float *Rd, global const float *Td, global const float *albedo,
                      global float *B, global float *Bd) {
  int column = get_global_id(0);
  int sky = get_global_id(1);
  Below below = {albedo[column], albedo[column]};
  for (int level = LAYERS; level >= 0; level--) {
    if (level < LAYERS) {
      int i = AT(stateIn(sky, cloudGroup(level)) * LAYERS + level);
      below = addOnTop(below, (Response){R[i], T[i], D[i], Rd[i], Td[i]});
    }
    B[AT(sky * LEVELS + level)] = below.B;
    Bd[AT(sky * LEVELS + level)] = below.Bd;
  }
}

// Range: columns x skies.
kernel void cldflx_down(global const float *R, global const float *T, global const float *D,
                        global const float *Rd, global const float *Td, global float *S,
                        global float *A, global float *Ad) {
  int column = get_global_id(0);
  int sky = get_global_id(1);
  Above above = {1.0f, 1.0f, 0.0f};
  for (int level = 0; level < LEVELS; level++) {
    S[AT(sky * LEVELS + level)] = above.S;
    A[AT(sky * LEVELS + level)] = above.A;
    Ad[AT(sky * LEVELS + level)] = above.Ad;
    if (level < LAYERS) {
      int i = AT(stateIn(sky, cloudGroup(level)) * LAYERS + level);
      above = addUnderneath(above, (Response){R[i], T[i], D[i], Rd[i], Td[i]});
    }
  }
}

// Range: columns x levels. `sunlight` is the interval's share of the incoming flux.
kernel void cldflx_reduce(float sunlight, global const float *S, global const float *A,
                          global const float *Ad, global const float *B, global const float *Bd,
                          global const float *share, global float *allSky,
                          global float *clearSky) {
  int column = get_global_id(0);
  int level = get_global_id(1);
  float sum = 0.0f;
  for (int sky = 0; sky < SKIES; sky++) {
    int i = AT(sky * LEVELS + level);
    float net = netFlux((Above){S[i], A[i], Ad[i]}, (Below){B[i], Bd[i]});
    if (sky == 0) clearSky[AT(level)] += sunlight * net;
    sum += share[AT(sky)] * net;
  }
  allSky[AT(level)] += sunlight * sum;
}

// After the last interval.

// Range: columns. Under cloud, the gases take as much less as there is less light.
kernel void gas_reduction(global const float *scaled, global const float *cosZenith,
                          global float *allSky, global float *clearSky) {
  int column = get_global_id(0);
  float path = 0.0f;
  for (int level = 1; level < LEVELS; level++) {
    path += scaled[AT(level - 1)];
    float taken = oxygenAndCarbonDioxide(path / cosZenith[column]);
    allSky[AT(level)] -= taken * allSky[AT(level)] / clearSky[AT(level)];
    clearSky[AT(level)] -= taken;
  }
}

// Range: columns x layers.
kernel void heating_rates(global const float *flux, global const float *thickness,
                          global const float *cosZenith, global float *heating) {
  int column = get_global_id(0);
  int layer = get_global_id(1);
  float absorbed = flux[AT(layer)] - flux[AT(layer + 1)];
  heating[AT(layer)] = heatingRate(absorbed, thickness[AT(layer)], cosZenith[column]);
}
