// The size and format of an image.
#include "image.h"

#define FUNCTION(ACCESS, Result, name, Type, value)                                                \
  BUILTIN Result name(ACCESS Type image) { return value; }
#define QUERY(Result, name, Type, field)                                                           \
  FOR_ACCESSES(FUNCTION, Result, name, Type, DESCRIPTOR(image)->field)

#define COMMON_QUERIES(Type, N, shape)                                                             \
  QUERY(int, get_image_width, Type, width)                                                         \
  QUERY(int, get_image_channel_order, Type, channelOrder)                                          \
  QUERY(int, get_image_channel_data_type, Type, channelType)
FOR_IMAGES(COMMON_QUERIES)
FOR_DEPTH_IMAGES(COMMON_QUERIES)

#define WIDTH_AND_HEIGHT (int2)(get_image_width(image), get_image_height(image))

#define PLANE_QUERIES(Type)                                                                        \
  QUERY(int, get_image_height, Type, height)                                                       \
  FOR_ACCESSES(FUNCTION, int2, get_image_dim, Type, WIDTH_AND_HEIGHT)
PLANE_QUERIES(image2d_t)
PLANE_QUERIES(image2d_array_t)
PLANE_QUERIES(image2d_depth_t)
PLANE_QUERIES(image2d_array_depth_t)

QUERY(int, get_image_height, image3d_t, height)
QUERY(int, get_image_depth, image3d_t, depth)
FOR_ACCESSES(FUNCTION, int4, get_image_dim, image3d_t,
             (int4)(WIDTH_AND_HEIGHT, get_image_depth(image), 0))

QUERY(size_t, get_image_array_size, image1d_array_t, layers)
QUERY(size_t, get_image_array_size, image2d_array_t, layers)
QUERY(size_t, get_image_array_size, image2d_array_depth_t, layers)
