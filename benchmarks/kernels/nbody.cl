// A body is its position and, in w, its mass.
kernel void accelerations(global const float4 *bodies, global float4 *acceleration, int n,
                          float softening) {
  int i = get_global_id(0);
  float4 own = bodies[i];
  float4 sum = 0.0f;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float4 d = (float4)(other.xyz - own.xyz, 0.0f);
    float inverse = rsqrt(dot(d, d) + softening);
    sum += other.w * inverse * inverse * inverse * d;
  }
  acceleration[i] = sum;
}
