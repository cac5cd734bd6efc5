#pragma once

#include "contract/kernel_abi.h"
#include "core/context.h"

namespace trefoil {

class Sampler : public ContextObject<cl_sampler, ObjectKind::Sampler, CL_INVALID_SAMPLER> {
public:
  static constexpr std::string_view kName = "sampler";

  struct Description {
    cl_bool normalizedCoordinates = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    std::vector<cl_sampler_properties> properties;
  };

  Sampler(Context &context, Description description)
      : ContextObject(context), description_(std::move(description)) {}

  const Description &description() const { return description_; }

  /// The sampler as a kernel sees it.
  std::uint32_t bits() const {
    constexpr SamplerBits kAddressing[] = {kSamplerAddressNone, kSamplerAddressClampToEdge,
                                           kSamplerAddressClamp, kSamplerAddressRepeat,
                                           kSamplerAddressMirroredRepeat};
    return kAddressing[description_.addressing - CL_ADDRESS_NONE] |
           (description_.filter == CL_FILTER_LINEAR ? kSamplerFilterLinear
                                                    : kSamplerFilterNearest) |
           (description_.normalizedCoordinates ? +kSamplerNormalizedCoordinates : 0U);
  }

private:
  Description description_;
};

} // namespace trefoil
