// Replaces each value with the mean of itself and its neighbours. It has a fault, on purpose.
float mean(float a, float b, float c) {
  float sum = a + b + c;
  return sum / 3;
}

kernel void smooth(global const float *in, global float *out, int n) {
  int i = get_global_id(0);
  int left = max(i - 1, 0);
  int right = min(i + 1, n);
  out[i] = mean(in[left], in[i], in[right]);
}
