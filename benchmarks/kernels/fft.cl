// One radix-2 pass of Stockham's FFT. Dimension 1 picks the transform, and `span` doubles from 1.
kernel void fft_pass(global const float2 *in, global float2 *out, int span) {
  int i = get_global_id(0);
  int pairs = get_global_size(0);
  in += get_global_id(1) * 2 * pairs;
  out += get_global_id(1) * 2 * pairs;

  int k = i & (span - 1);
  float angle = -M_PI_F * k / span;
  float2 twiddle = (float2)(cos(angle), sin(angle));
  float2 even = in[i];
  float2 odd = in[i + pairs];
  odd = (float2)(odd.x * twiddle.x - odd.y * twiddle.y, odd.x * twiddle.y + odd.y * twiddle.x);
  out[2 * i - k] = even + odd;
  out[2 * i - k + span] = even - odd;
}
