#include "core/memory/sampler.h"

#include "api/entry.h"
#include "api/reply.h"

using namespace trefoil;

namespace {

void setProperty(Sampler::Description &sampler, cl_sampler_properties name,
                 cl_sampler_properties value) {
  switch (name) {
  case CL_SAMPLER_NORMALIZED_COORDS:
    require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_VALUE,
            "normalized_coords is {}; pass CL_TRUE or CL_FALSE", value);
    sampler.normalizedCoordinates = value;
    break;
  case CL_SAMPLER_ADDRESSING_MODE:
    require(value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
            "the addressing mode {:#x} is not a CL_ADDRESS_ value", value);
    sampler.addressing = value;
    break;
  case CL_SAMPLER_FILTER_MODE:
    require(value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR, CL_INVALID_VALUE,
            "the filter mode is {:#x}; pass CL_FILTER_NEAREST or CL_FILTER_LINEAR", value);
    sampler.filter = value;
    break;
  default: fail(CL_INVALID_VALUE, "{:#x} is not a supported property of a sampler", name);
  }
}

void describe(const Sampler &sampler, cl_sampler_info param, Reply reply) {
  const Sampler::Description &description = sampler.description();
  switch (param) {
  case CL_SAMPLER_REFERENCE_COUNT: return reply.with<cl_uint>(sampler.referenceCount());
  case CL_SAMPLER_CONTEXT: return reply.with<cl_context>(sampler.context().handle());
  case CL_SAMPLER_NORMALIZED_COORDS: return reply.with<cl_bool>(description.normalizedCoordinates);
  case CL_SAMPLER_ADDRESSING_MODE: return reply.with<cl_addressing_mode>(description.addressing);
  case CL_SAMPLER_FILTER_MODE: return reply.with<cl_filter_mode>(description.filter);
  case CL_SAMPLER_PROPERTIES: return reply.withList<cl_sampler_properties>(description.properties);
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_sampler clCreateSampler(cl_context handle, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    Sampler::Description description;
    setProperty(description, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    setProperty(description, CL_SAMPLER_ADDRESSING_MODE, addressing);
    setProperty(description, CL_SAMPLER_FILTER_MODE, filter);
    return create<Sampler>(context, std::move(description));
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties *properties,
                                         cl_int *status) {
  return apiCall(__func__, handle, status, [&] {
    auto &context = unwrap<Context>(handle);
    Sampler::Description description;
    description.properties =
        readProperties(properties, CL_INVALID_VALUE,
                       [&](auto name, auto value) { setProperty(description, name, value); });
    return create<Sampler>(context, std::move(description));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainHandle<Sampler>(__func__, sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return releaseHandle<Sampler>(__func__, sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param, size_t capacity, void *value,
                        size_t *size) {
  return apiCall(__func__, sampler,
                 [&] { describe(unwrap<Sampler>(sampler), param, {capacity, value, size}); });
}
