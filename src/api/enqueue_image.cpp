#include "api/places.h"
#include "api/transfers.h"

using namespace trefoil;

namespace {

/// A region of an image, in bytes.
struct ImagePart {
  Place place;
  Size3 box;
};

ImagePart partOf(Image &image, const size_t *origin, const size_t *region) {
  const ImageShape &shape = image.shape();
  const Size3 start = readSize3(origin, "origin"), size = readRegion(region);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    require(saturatingAdd(start[dimension], size[dimension]) <= shape.pixels[dimension],
            CL_INVALID_VALUE,
            "origin[{0}] is {1} and region[{0}] is {2}, but the image ends at {3}", dimension,
            start[dimension], size[dimension], shape.pixels[dimension]);
  Layout layout = image.layout();
  layout.offset = layout.offsetOf(shape.toBox(start));
  return {{.memory = &image, .layout = layout}, shape.toBox(size)};
}

Place pixelsOnHost(const void *pointer, const Image &image, const Size3 &box, size_t rowPitch,
                   size_t slicePitch) {
  require(image.shape().hasSlices() || slicePitch == 0, CL_INVALID_VALUE,
          "the slice pitch is {}; pass 0 for a 1-D or 2-D image", slicePitch);
  return placeOnHost(pointer, layoutWithPitches(box, rowPitch, slicePitch), box);
}

Place pixelsInBuffer(Memory &buffer, size_t offset, const Image &image, const Size3 &box) {
  require(image.shape().type != CL_MEM_OBJECT_IMAGE1D_BUFFER ||
              image.description().parent.get() != &buffer,
          CL_INVALID_MEM_OBJECT, "the 1-D image buffer was created from the buffer");
  Layout layout = layoutWithPitches(box, 0, 0);
  layout.offset = offset;
  return placeInBuffer(buffer, layout, box);
}

/// A 1-D array keeps its rows as slices. This shows them as rows, as every other image has them.
ImagePart layersAsRows(ImagePart part, const Image &image) {
  if (image.shape().type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    part.place.layout.rowPitch = part.place.layout.slicePitch;
    std::swap(part.box[1], part.box[2]);
  }
  return part;
}

} // namespace

Command trefoil::copyImage(const Operands &operands, cl_mem sourceHandle, cl_mem destinationHandle,
                           const size_t *sourceOrigin, const size_t *destinationOrigin,
                           const size_t *region) {
  Image &source = operands.image(sourceHandle);
  Image &destination = operands.image(destinationHandle);
  const cl_image_format &a = source.shape().format, &b = destination.shape().format;
  require(a.image_channel_order == b.image_channel_order &&
              a.image_channel_data_type == b.image_channel_data_type,
          CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  const ImagePart from = layersAsRows(partOf(source, sourceOrigin, region), source);
  const ImagePart to = layersAsRows(partOf(destination, destinationOrigin, region), destination);
  return {CL_COMMAND_COPY_IMAGE, copyWork(to.place, from.place, to.box)};
}

Command trefoil::copyImageToBuffer(const Operands &operands, cl_mem imageHandle, cl_mem buffer,
                                   const size_t *origin, const size_t *region, size_t offset) {
  Image &image = operands.image(imageHandle);
  const auto [from, box] = partOf(image, origin, region);
  const Place to = pixelsInBuffer(operands.buffer(buffer), offset, image, box);
  return {CL_COMMAND_COPY_IMAGE_TO_BUFFER, copyWork(to, from, box)};
}

Command trefoil::copyBufferToImage(const Operands &operands, cl_mem buffer, cl_mem imageHandle,
                                   size_t offset, const size_t *origin, const size_t *region) {
  Image &image = operands.image(imageHandle);
  const auto [to, box] = partOf(image, origin, region);
  const Place from = pixelsInBuffer(operands.buffer(buffer), offset, image, box);
  return {CL_COMMAND_COPY_BUFFER_TO_IMAGE, copyWork(to, from, box)};
}

Command trefoil::fillImage(const Operands &operands, cl_mem handle, const void *colour,
                           const size_t *origin, const size_t *region) {
  Image &image = operands.image(handle);
  requirePointer(colour, "fill_color");
  const auto [to, box] = partOf(image, origin, region);
  operands.announceWrite(to, box);
  return {CL_COMMAND_FILL_IMAGE, fillWork(to, encodePixel(image.shape().format, colour), box)};
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t rowPitch,
                          size_t slicePitch, void *pointer, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    Image &image = submission.image(handle, HostAccess::Read);
    const auto [from, box] = partOf(image, origin, region);
    const Place to = pixelsOnHost(pointer, image, box, rowPitch, slicePitch);
    submission.submit({CL_COMMAND_READ_IMAGE, copyWork(to, from, box), !!blocking});
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t rowPitch,
                           size_t slicePitch, const void *pointer, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    Image &image = submission.image(handle, HostAccess::Write);
    const auto [to, box] = partOf(image, origin, region);
    const Place from = pixelsOnHost(pointer, image, box, rowPitch, slicePitch);
    submission.announceWrite(to, box);
    submission.submit({CL_COMMAND_WRITE_IMAGE, copyWork(to, from, box), !!blocking});
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem sourceHandle, cl_mem destinationHandle,
                          const size_t *sourceOrigin, const size_t *destinationOrigin,
                          const size_t *region, cl_uint waitCount, const cl_event *waitList,
                          cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(copyImage(submission, sourceHandle, destinationHandle, sourceOrigin,
                                destinationOrigin, region));
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem imageHandle, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(copyImageToBuffer(submission, imageHandle, buffer, origin, region, offset));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem imageHandle,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(copyBufferToImage(submission, buffer, imageHandle, offset, origin, region));
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void *colour,
                          const size_t *origin, const size_t *region, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return apiCall(__func__, queue, [&] {
    Submission submission(queue, waitCount, waitList, event);
    submission.submit(fillImage(submission, handle, colour, origin, region));
  });
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *rowPitch,
                        size_t *slicePitch, cl_uint waitCount, const cl_event *waitList,
                        cl_event *event, cl_int *status) {
  return apiCall(__func__, queue, status, [&] {
    Submission submission(queue, waitCount, waitList, event);
    Image &image = submission.image(handle);
    const Layout layout = partOf(image, origin, region).place.layout;
    requirePointer(rowPitch, "image_row_pitch");
    if (image.shape().hasSlices()) requirePointer(slicePitch, "image_slice_pitch");
    *rowPitch = layout.rowPitch;
    if (slicePitch) *slicePitch = image.shape().hasSlices() ? layout.slicePitch : 0;
    return submission.submitMap(CL_COMMAND_MAP_IMAGE, image, flags, layout.offset, blocking);
  });
}
