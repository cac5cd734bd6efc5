constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void rotate_image(read_only image2d_t in, global float4 *out, float cosine, float sine) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float2 centre = 0.5f * convert_float2(get_image_dim(in));
  float2 p = (float2)(x + 0.5f, y + 0.5f) - centre;
  float2 source = centre + (float2)(cosine * p.x - sine * p.y, sine * p.x + cosine * p.y);
  out[y * get_image_width(in) + x] = read_imagef(in, bilinear, source);
}
