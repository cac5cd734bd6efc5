// Generated code pairs a local id with the group id of another dimension, and guards each load.
kernel void crossed_ids(global const float* in, global float* out) {
  int gx = get_group_id(0), gy = get_group_id(1), lx = get_local_id(0), ly = get_local_id(1);
  int column = gx * 16 + ly, start = gy * 2048 + lx * 256;
  float s = 0;
  for (int j = 0; j < 64; j++) {
    int reach = column + 4 * j, at = start + reach;
    float a = reach > 254 ? in[at - 255] : 0, b = reach > 253 ? in[at - 254] : 0;
    float c = reach > 252 ? in[at - 253] : 0, d = reach > 251 ? in[at - 252] : 0;
    s = s + a + b + c + d;
  }
  out[start + column] = s;
}
