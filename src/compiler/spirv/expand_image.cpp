// Image instructions, as calls of OpenCL C's functions.
#include "compiler/ir/spir.h"
#include "compiler/spirv/bypassed.h"
#include "compiler/spirv/handles.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

// OpenCL numbers these as SPIR-V does, from another start.
constexpr std::uint32_t kFirstChannelOrder = 0x10b0;
constexpr std::uint32_t kFirstChannelType = 0x10d0;

unsigned componentCount(const Type *type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

/// Cuts a value to `count` components, or fills it up with zeros. One component is a scalar.
Value *resize(IRBuilder<> &builder, Value *value, unsigned count) {
  Type *type = value->getType();
  if (componentCount(type) == count) return value;
  if (count == 1) return builder.CreateExtractElement(value, std::uint64_t{0});
  Value *resized = Constant::getNullValue(FixedVectorType::get(type->getScalarType(), count));
  for (unsigned index = 0; index < std::min(count, componentCount(type)); ++index)
    resized = builder.CreateInsertElement(
        resized, type->isVectorTy() ? builder.CreateExtractElement(value, index) : value, index);
  return resized;
}

class Image {
public:
  Image(Bypassed &at, Value *image, Value *sampler = nullptr)
      : at(at), image(image), type(*cast<TargetExtType>(image->getType())), sampler(sampler) {}

  Value *query(StringRef name, unsigned bits = 32) {
    return at.callBuiltin(mangled("get_image_" + name, mangledType()), at.getIntNTy(bits), image);
  }

  Value *channelType() {
    return at.CreateSub(query("channel_data_type"), at.getInt32(kFirstChannelType));
  }

  Value *size() {
    constexpr StringLiteral kExtents[] = {"width", "height", "depth"};
    SmallVector<Value *> sizes;
    for (StringRef extent : ArrayRef(kExtents).take_front(dimensions()))
      sizes.push_back(at.asResult(query(extent)));
    if (type.getIntParameter(kArrayed)) sizes.push_back(at.asResult(query("array_size", 64)));
    Value *result = resize(at, sizes[0], sizes.size());
    for (const auto &[index, size] : drop_begin(enumerate(sizes)))
      result = at.CreateInsertElement(result, size, index);
    return result;
  }

  Value *read() {
    Value *texel = nullptr;
    if (at.resultType->isFPOrFPVectorTy()) {
      texel = read("f", at.getFloatTy());
      texel =
          at.CreateFPCast(texel, texel->getType()->getWithNewType(at.resultType->getScalarType()));
    } else {
      Value *isUnsigned = hasUnsignedTexels(2);
      Value *asUnsigned = read("ui", at.getInt32Ty());
      texel = at.asResult(at.CreateSelect(isUnsigned, asUnsigned, read("i", at.getInt32Ty())));
    }
    return resize(at, texel, componentCount(at.resultType));
  }

  Value *write() {
    Value *texel = resize(at, at.operand(2), channels());
    Type *given = texel->getType();
    if (given->isFPOrFPVectorTy())
      return write("f", at.CreateFPCast(texel, given->getWithNewType(at.getFloatTy())), "f");
    at.require(given->isIntOrIntVectorTy(32));
    Instruction *ifUnsigned = nullptr, *ifSigned = nullptr;
    SplitBlockAndInsertIfThenElse(hasUnsignedTexels(3), at.GetInsertPoint(), &ifUnsigned,
                                  &ifSigned);
    at.SetInsertPoint(ifUnsigned);
    write("ui", texel, "j");
    at.SetInsertPoint(ifSigned);
    return write("i", texel, "i");
  }

  /// The block functions of cl_intel_subgroups.
  Value *transferBlock(bool isWrite) {
    Type *data = isWrite ? at.operand(2)->getType() : at.resultType;
    at.require(data->isIntOrIntVectorTy());
    const unsigned bits = data->getScalarSizeInBits();
    std::string name = isWrite ? "intel_sub_group_block_write" : "intel_sub_group_block_read";
    name += bits == 8 ? "_uc" : bits == 16 ? "_us" : bits == 64 ? "_ul" : "";
    if (data->isVectorTy()) name += std::to_string(componentCount(data));
    SmallVector<Value *> arguments = {image, coordinates()};
    if (isWrite) arguments.push_back(at.operand(2));
    return at.callBuiltin(mangled(name, mangledType() + "Dv2_i" + (isWrite ? mangled(data) : "")),
                          at.resultType, arguments);
  }

private:
  unsigned dimensions() const {
    const unsigned dimension = type.getIntParameter(kDimension);
    return dimension == spv::Dim3D ? 3 : dimension == spv::Dim2D ? 2 : 1;
  }
  unsigned channels() const { return type.getIntParameter(kDepth) ? 1 : 4; }

  std::string mangledType() const {
    constexpr const char *kAccessSuffixes[] = {"_ro", "_wo", "_rw"};
    const std::string name =
        "ocl_" + imageKind(type) + kAccessSuffixes[type.getIntParameter(kAccess)];
    return std::to_string(name.size()) + name;
  }

  Value *coordinates() {
    Type *given = at.operand(1)->getType();
    at.require(given->isIntOrIntVectorTy(32) || (sampler && given->getScalarType()->isFloatTy()));
    return resize(at, at.operand(1), PowerOf2Ceil(dimensions() + type.getIntParameter(kArrayed)));
  }

  static std::string mangledCoordinates(const Value *position) {
    std::string text = mangled(position->getType());
    if (text.back() == 'j') text.back() = 'i';
    return text;
  }

  /// SPIR-V's integers have no sign. Unless an image operand says which is meant, the format does.
  Value *hasUnsignedTexels(unsigned maskIndex) {
    const std::uint64_t mask = maskIndex < at.operandCount() ? at.constant(maskIndex) : 0;
    if (mask & (spv::ImageOperandsSignExtendMask | spv::ImageOperandsZeroExtendMask))
      return at.getInt1(mask & spv::ImageOperandsZeroExtendMask);
    return at.CreateICmpUGE(channelType(), at.getInt32(spv::ImageChannelDataTypeUnsignedInt8));
  }

  Value *read(StringRef suffix, Type *channel) {
    Value *position = coordinates();
    SmallVector<Value *> arguments = {image, position};
    if (sampler) arguments.insert(arguments.begin() + 1, sampler);
    return at.callBuiltin(
        mangled("read_image" + suffix,
                mangledType() + (sampler ? "11ocl_sampler" : "") + mangledCoordinates(position)),
        channels() == 1 ? channel : FixedVectorType::get(channel, 4), arguments);
  }

  Value *write(StringRef suffix, Value *texel, StringRef mangledChannel) {
    Value *position = coordinates();
    const std::string place = mangledCoordinates(position);
    std::string colour = ((channels() == 1 ? "" : "Dv4_") + mangledChannel).str();
    if (colour == place) colour = "S0_";
    return at.callBuiltin(mangled("write_image" + suffix, mangledType() + place + colour),
                          at.getVoidTy(), {image, position, texel});
  }

  Bypassed &at;
  Value *image;
  const TargetExtType &type;
  Value *sampler;
};

/// The image and the sampler of the sampled image that is the first operand.
std::pair<Value *, Value *> sampledParts(Bypassed &at) {
  at.require(bypassedOpcode(*at.operand(0)) == spv::OpSampledImage);
  const Bypassed sampled(*cast<CallInst>(at.operand(0)), spv::OpSampledImage);
  return {sampled.handle(0, "Image"), sampled.handle(1, "Sampler")};
}

Value *sample(Bypassed &at) {
  const auto [image, sampler] = sampledParts(at);
  return Image(at, image, sampler).read();
}

/// The bits are those of CLK_ADDRESS_*, CLK_NORMALIZED_COORDS_* and CLK_FILTER_*.
Value *constantSampler(Bypassed &at) {
  const std::uint32_t bits = at.constant(0) << 1 | (at.constant(1) & 1) | (at.constant(2) + 1) << 4;
  return at.callBuiltin("__translate_sampler_initializer", at.resultType, at.getInt32(bits));
}

} // namespace

Value *expandImage(Bypassed &at) {
  const auto image = [&] { return Image(at, at.handle(0, "Image")); };
  switch (at.opcode) {
  case spv::OpConstantSampler:
    at.require(spir::isSampler(at.resultType));
    return constantSampler(at);
  case spv::OpImage: return sampledParts(at).first;
  case spv::OpImageSampleExplicitLod: return sample(at);
  case spv::OpImageRead: return image().read();
  case spv::OpImageWrite: return image().write();
  case spv::OpImageQueryFormat: return at.asResult(image().channelType());
  case spv::OpImageQueryOrder:
    return at.asResult(
        at.CreateSub(image().query("channel_order"), at.getInt32(kFirstChannelOrder)));
  case spv::OpImageQuerySize:
  case spv::OpImageQuerySizeLod: return image().size();
  case spv::OpImageQueryLevels: return at.asResult(at.getInt32(1));
  case spv::OpSubgroupImageBlockReadINTEL: return image().transferBlock(false);
  case spv::OpSubgroupImageBlockWriteINTEL: return image().transferBlock(true);
  default: return nullptr;
  }
}

} // namespace trefoil::compiler::spirv
