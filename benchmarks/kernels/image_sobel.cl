constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define PIXEL(dx, dy) read_imagef(in, nearest, at + (int2)(dx, dy))

// The strength of the edge at each pixel, over all four channels.
kernel void sobel(read_only image2d_t in, global float *out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 falling = PIXEL(1, 1) - PIXEL(-1, -1);
  float4 rising = PIXEL(1, -1) - PIXEL(-1, 1);
  float4 gx = falling + rising + 2.0f * (PIXEL(1, 0) - PIXEL(-1, 0));
  float4 gy = falling - rising + 2.0f * (PIXEL(0, 1) - PIXEL(0, -1));
  out[at.y * get_image_width(in) + at.x] = sqrt(dot(gx, gx) + dot(gy, gy));
}
