#include "api/memory_calls.h"
#include "api/places.h"
#include "api/reply.h"

using namespace trefoil;

namespace {

struct Extents {
  Size3 pixels, limits;
};

/// Fails with `error` if the type is not that of an image.
Extents extentsOf(const cl_image_desc &image, cl_int error) {
  const std::uint64_t width = image.image_width, height = image.image_height;
  switch (image.image_type) {
  case CL_MEM_OBJECT_IMAGE1D: return {{width, 1, 1}, {kMaxImageSide, 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {{width, 1, 1}, {maxBufferImageWidth(), 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    return {{width, image.image_array_size, 1}, {kMaxImageSide, kMaxImageLayers, 1}};
  case CL_MEM_OBJECT_IMAGE2D: return {{width, height, 1}, {kMaxImageSide, kMaxImageSide, 1}};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return {{width, height, image.image_array_size},
            {kMaxImageSide, kMaxImageSide, kMaxImageLayers}};
  case CL_MEM_OBJECT_IMAGE3D:
    return {{width, height, image.image_depth},
            {kMax3dImageSide, kMax3dImageSide, kMax3dImageSide}};
  default: fail(error, "image_type {:#x} is not a CL_MEM_OBJECT_IMAGE type", image.image_type);
  }
}

ImageShape checkedShape(const cl_image_format *format, const cl_image_desc *image) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
  require(pixelBytes(*format) > 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "channel order {:#x} with data type {:#x} is not an image format",
          format->image_channel_order, format->image_channel_data_type);
  require(image != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
  const auto [pixels, limits] = extentsOf(*image, CL_INVALID_IMAGE_DESCRIPTOR);
  require(image->num_mip_levels == 0 && image->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels and num_samples must be 0");
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    require(pixels[dimension] >= 1 && pixels[dimension] <= limits[dimension], CL_INVALID_IMAGE_SIZE,
            "the size in dimension {} is {}; this type of image allows 1 to {}", dimension,
            pixels[dimension], limits[dimension]);
  require(isSupported(*format, image->image_type), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "clGetSupportedImageFormats does not list channel order {:#x} with data type {:#x}",
          format->image_channel_order, format->image_channel_data_type);
  return {image->image_type, *format, pixels};
}

Layout checkedHostLayout(const ImageShape &shape, const cl_image_desc &image, bool hasHostPointer,
                         cl_int error) {
  const size_t slicePitch = shape.hasSlices() ? image.image_slice_pitch : 0;
  require(hasHostPointer || (image.image_row_pitch == 0 && slicePitch == 0), error,
          "the pitches must be 0 when host_ptr is null");
  const Layout layout =
      layoutWithPitches(shape.toBox(shape.pixels), image.image_row_pitch, slicePitch, error);
  require(layout.rowPitch % pixelBytes(shape.format) == 0, error,
          "the row pitch {} is not a multiple of the pixel size {}", layout.rowPitch,
          pixelBytes(shape.format));
  require(layout.slicePitch % layout.rowPitch == 0, error,
          "the slice pitch {} is not a multiple of the row pitch {}", layout.slicePitch,
          layout.rowPitch);
  return layout;
}

Layout layoutInBuffer(const ImageShape &shape, const cl_image_desc &image, const Memory &buffer) {
  const Size3 box = shape.toBox(shape.pixels);
  const Layout layout =
      shape.type == CL_MEM_OBJECT_IMAGE2D
          ? checkedHostLayout(shape, image, true, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
          : layoutWithPitches(box, 0, 0);
  require(layout.slicePitch <= buffer.bytes(), CL_INVALID_IMAGE_DESCRIPTOR,
          "the image takes {} bytes, but its buffer has {}", layout.slicePitch, buffer.bytes());
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.description().hostPointer);
  require(shape.type != CL_MEM_OBJECT_IMAGE2D || address % pixelBytes(shape.format) == 0,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the buffer's host_ptr {:#x} is not a multiple of the pixel size {}", address,
          pixelBytes(shape.format));
  return layout;
}

Layout layoutInImage(const ImageShape &shape, const cl_image_desc &image, const Image &other) {
  require(shape.type == other.shape().type && shape.pixels == other.shape().pixels &&
              (image.image_row_pitch == 0 || image.image_row_pitch == other.layout().rowPitch),
          CL_INVALID_IMAGE_DESCRIPTOR,
          "an image of another image must have the same type, size and row pitch");
  require(haveSameLayout(shape.format, other.shape().format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "an image of another image must have the same channels and data type");
  return other.layout();
}

/// An image that shares the bytes of a buffer, or of another image.
cl_mem createView(Context &context, std::vector<cl_mem_properties> properties, cl_mem_flags flags,
                  const ImageShape &shape, const cl_image_desc &image) {
  auto &parent = unwrap<Memory>(image.mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
  require(&parent.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "mem_object belongs to another context");
  require(shape.type == CL_MEM_OBJECT_IMAGE2D
              ? parent.isBuffer() || parent.isImage()
              : shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER && parent.isBuffer(),
          CL_INVALID_IMAGE_DESCRIPTOR,
          "mem_object must be null, a buffer for a 1-D image buffer, or a buffer or image for a "
          "2-D image");
  const Layout layout = parent.isBuffer()
                            ? layoutInBuffer(shape, image, parent)
                            : layoutInImage(shape, image, static_cast<Image &>(parent));
  Memory::Description description = describeView(parent, flags, 0);
  description.type = shape.type;
  description.bytes = layout.slicePitch;
  description.properties = std::move(properties);
  return create<Image>(context, std::move(description), shape, layout);
}

/// `pitchError` is the code for a bad pitch, which OpenCL 1.2 changed.
cl_mem createImage(cl_context handle, const cl_mem_properties *properties, cl_mem_flags flags,
                   const cl_image_format *format, const cl_image_desc *image, void *hostPointer,
                   cl_int pitchError = CL_INVALID_IMAGE_DESCRIPTOR) {
  auto &context = unwrap<Context>(handle);
  Memory::Description description = describeNewMemory(properties, flags, hostPointer);
  require(!description.hasDeviceAddress, CL_INVALID_PROPERTY, "an image has no device address");
  const ImageShape shape = checkedShape(format, image);
  if (image->mem_object || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return createView(context, std::move(description.properties), flags, shape, *image);

  const Size3 box = shape.toBox(shape.pixels);
  const Layout onHost = checkedHostLayout(shape, *image, hostPointer, pitchError);
  const Layout layout = flags & CL_MEM_USE_HOST_PTR ? onHost : layoutWithPitches(box, 0, 0);
  description.type = shape.type;
  description.bytes = saturatingMultiply(layout.slicePitch, box[2]);
  require(description.bytes <= Device::maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image takes {} bytes; the limit is {}", description.bytes,
          Device::maxAllocationBytes());

  const auto created = std::make_shared<Image>(context, std::move(description), shape, layout);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    context.allocations.findHostPointer(hostPointer, onHost.endOf(box), CL_INVALID_IMAGE_SIZE);
    copyNow({.memory = created.get(), .layout = layout}, placeOnHost(hostPointer, onHost, box),
            box);
  }
  return created->publish();
}

void describe(const Image &image, cl_image_info param, Reply reply) {
  const ImageShape &shape = image.shape();
  const auto &parent = image.description().parent;
  switch (param) {
  case CL_IMAGE_FORMAT: return reply.with<cl_image_format>(shape.format);
  case CL_IMAGE_ELEMENT_SIZE: return reply.with<size_t>(pixelBytes(shape.format));
  case CL_IMAGE_ROW_PITCH: return reply.with<size_t>(image.layout().rowPitch);
  case CL_IMAGE_SLICE_PITCH:
    return reply.with<size_t>(shape.hasSlices() ? image.layout().slicePitch : 0);
  case CL_IMAGE_WIDTH: return reply.with<size_t>(shape.pixels[0]);
  case CL_IMAGE_HEIGHT: return reply.with<size_t>(shape.dimensions() > 1 ? shape.pixels[1] : 0);
  case CL_IMAGE_DEPTH: return reply.with<size_t>(shape.dimensions() > 2 ? shape.pixels[2] : 0);
  case CL_IMAGE_ARRAY_SIZE: return reply.with<size_t>(shape.isArray() ? shape.layers() : 0);
  case CL_IMAGE_BUFFER:
    return reply.with<cl_mem>(parent && parent->isBuffer() ? parent->handle() : nullptr);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return reply.with<cl_uint>(0);
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *image, void *hostPointer, cl_int *status) {
  return apiCall(__func__, context, status,
                 [&] { return createImage(context, nullptr, flags, format, image, hostPointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *image, void *hostPointer, cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    return createImage(context, properties, flags, format, image, hostPointer);
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t rowPitch, void *hostPointer,
                       cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    const cl_image_desc image{.image_type = CL_MEM_OBJECT_IMAGE2D,
                              .image_width = width,
                              .image_height = height,
                              .image_row_pitch = rowPitch};
    return createImage(context, nullptr, flags, format, &image, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t rowPitch,
                       size_t slicePitch, void *hostPointer, cl_int *status) {
  return apiCall(__func__, context, status, [&] {
    unwrap<Context>(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is {}; it must be at least 2", depth);
    const cl_image_desc image{.image_type = CL_MEM_OBJECT_IMAGE3D,
                              .image_width = width,
                              .image_height = height,
                              .image_depth = depth,
                              .image_row_pitch = rowPitch,
                              .image_slice_pitch = slicePitch};
    return createImage(context, nullptr, flags, format, &image, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count) {
  return apiCall(__func__, context, [&] {
    unwrap<Context>(context);
    requireValidFlags(flags);
    extentsOf({.image_type = type}, CL_INVALID_VALUE);
    require(!formats || capacity > 0, CL_INVALID_VALUE, "num_entries is 0, but a list is given");
    const std::vector<cl_image_format> supported = supportedImageFormats(type);
    if (formats)
      std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count) *count = supported.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param, size_t capacity, void *value,
                      size_t *size) {
  return apiCall(__func__, image,
                 [&] { describe(unwrapImage(image), param, {capacity, value, size}); });
}
