// Each work-item makes 4 x 4 results from half4 loads; products are rounded to half, sums are float.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define H4 half4
#define GET(p, i) ((global const half4*)p)[i]
#else // PoCL has no half arithmetic, and does less work
#define H4 float4
#define GET(p, i) vload_half4(i, p)
#endif
#define ROW(sum, a) sum += convert_float4(a.x * b0) + convert_float4(a.y * b1) + convert_float4(a.z * b2) + convert_float4(a.w * b3)
kernel void half_tiles(global const half* A, global const half* B, global float4* C) {
  int r = (get_group_id(1) * 8 + get_local_id(0)) * 4, c = get_group_id(0) * 16 + get_local_id(1);
  float4 s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (int i = 0; i < 128; i++) {
    H4 a0 = GET(A, r * 128 + i), a1 = GET(A, r * 128 + 128 + i), a2 = GET(A, r * 128 + 256 + i), a3 = GET(A, r * 128 + 384 + i);
    H4 b0 = GET(B, i * 512 + c), b1 = GET(B, i * 512 + 128 + c), b2 = GET(B, i * 512 + 256 + c), b3 = GET(B, i * 512 + 384 + c);
    ROW(s0, a0); ROW(s1, a1); ROW(s2, a2); ROW(s3, a3);
  }
  C[r * 128 + c] = s0; C[r * 128 + 128 + c] = s1; C[r * 128 + 256 + c] = s2; C[r * 128 + 384 + c] = s3;
}
