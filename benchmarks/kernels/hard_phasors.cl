// sin and cos of one angle, in a loop.
kernel void phasors(global const float* where, global const float2* source, global float* out, int sources) {
  int i = get_global_id(0); float x = where[i], re = 0, im = 0;
  for (int s = 0; s < sources; s++) {
    float angle = source[s].x * x;
    re += source[s].y * cos(angle); im += source[s].y * sin(angle);
  }
  out[i] = re; out[i + get_global_size(0)] = im;
}
