// The size and format of an image.
#include "image.h"

#define QUERY(Result, name, Type, field)                                                           \
  BUILTIN Result name(read_only Type image) { return DESCRIPTOR(image)->field; }                   \
  BUILTIN Result name(write_only Type image) { return DESCRIPTOR(image)->field; }

#define COMMON_QUERIES(Type, N, shape)                                                             \
  QUERY(int, get_image_width, Type, width)                                                         \
  QUERY(int, get_image_channel_order, Type, channelOrder)                                          \
  QUERY(int, get_image_channel_data_type, Type, channelType)
FOR_IMAGES(COMMON_QUERIES)

QUERY(int, get_image_height, image2d_t, height)
QUERY(int, get_image_height, image2d_array_t, height)
QUERY(int, get_image_height, image3d_t, height)
QUERY(int, get_image_depth, image3d_t, depth)
QUERY(size_t, get_image_array_size, image1d_array_t, layers)
QUERY(size_t, get_image_array_size, image2d_array_t, layers)

#define WIDTH_AND_HEIGHT(image) (int2)(get_image_width(image), get_image_height(image))
#define DIMENSIONS(ACCESS)                                                                         \
  BUILTIN int2 get_image_dim(ACCESS image2d_t image) { return WIDTH_AND_HEIGHT(image); }           \
  BUILTIN int2 get_image_dim(ACCESS image2d_array_t image) { return WIDTH_AND_HEIGHT(image); }     \
  BUILTIN int4 get_image_dim(ACCESS image3d_t image) {                                             \
    return (int4)(WIDTH_AND_HEIGHT(image), get_image_depth(image), 0);                             \
  }
DIMENSIONS(read_only)
DIMENSIONS(write_only)
