// One step of the heat equation, with insulated borders.
kernel void diffuse(global const float *in, global float *out, int width, int height, float rate) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float centre = in[y * width + x];
  float west = in[y * width + max(x - 1, 0)];
  float east = in[y * width + min(x + 1, width - 1)];
  float north = in[max(y - 1, 0) * width + x];
  float south = in[min(y + 1, height - 1) * width + x];
  out[y * width + x] = centre + rate * (west + east + north + south - 4.0f * centre);
}
