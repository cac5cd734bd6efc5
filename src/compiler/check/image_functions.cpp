#include "compiler/check/image_functions.h"

#include "compiler/ir/builtin_names.h"

using namespace llvm;

namespace trefoil::compiler::check {
namespace {

/// What a symbol such as `_Z11read_imagef20ocl_image2d_array_ro11ocl_samplerDv4_f` says.
std::optional<Site> siteFor(const Function &function) {
  StringRef name = sourceName(function.getName());
  const StringRef type = function.getName().split("ocl_image").second;
  const bool isWrite = name.consume_front("write_image");
  if (type.empty() || (!isWrite && !name.consume_front("read_image"))) return std::nullopt;
  const bool hasSampler = type.contains("ocl_sampler");
  return Site{.action = isWrite ? Action::Write : Action::Read,
              .image = {.dimensions = uint8_t(type.front() - '0'),
                        .isArray = type.contains("_array"),
                        .texel = name == "i"    ? Texel::Signed
                                 : name == "ui" ? Texel::Unsigned
                                                : Texel::Float,
                        .hasSampler = hasSampler,
                        .hasFloatCoordinates =
                            function.getArg(hasSampler ? 2 : 1)->getType()->isFPOrFPVectorTy()}};
}

/// The bits of a component, or 0 if the value has no such one.
Value *wordOf(IRBuilder<> &builder, Value *value, unsigned index) {
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  if (index >= (vector ? vector->getNumElements() : 1)) return builder.getInt32(0);
  if (vector) value = builder.CreateExtractElement(value, index);
  value = builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
  return builder.CreateFreeze(builder.CreateZExt(value, builder.getInt32Ty()));
}

/// SPIR-V's integers have no sign, so a pixel is read both ways, and its format picks one.
Value *isResultUsed(IRBuilder<> &builder, CallInst &read) {
  auto *choice = read.hasOneUse() ? dyn_cast<SelectInst>(read.user_back()) : nullptr;
  auto *condition = choice ? dyn_cast<Instruction>(choice->getCondition()) : nullptr;
  if (choice && choice->getCondition() == builder.getInt1(choice->getTrueValue() != &read))
    return builder.getFalse();
  if (!condition || condition->getType()->isVectorTy() ||
      condition->getParent() != read.getParent() || !condition->comesBefore(&read))
    return builder.getInt1(!read.use_empty());
  return choice->getTrueValue() == &read ? condition : builder.CreateNot(condition);
}

} // namespace

void checkImageCall(Instruction &instruction, PointerOrigins &origins, TableBuilder &table,
                    HostCalls &host) {
  auto *call = dyn_cast<CallInst>(&instruction);
  const std::optional<Site> site =
      call && call->getCalledFunction() ? siteFor(*call->getCalledFunction()) : std::nullopt;
  if (!site) return;

  const Origin image = origins.of(call->getArgOperand(0));
  IRBuilder<> builder(call);
  Value *isUsed = builder.getTrue(), *colour = builder.getInt64(0);
  if (site->action == Action::Write) {
    origins.noteWrite(image);
    Type *words = ArrayType::get(builder.getInt32Ty(), 4);
    colour = host.slotFor(words);
    for (unsigned channel : seq(4U))
      builder.CreateStore(wordOf(builder, call->getArgOperand(2), channel),
                          builder.CreateConstGEP2_32(words, colour, 0, channel));
  } else {
    isUsed = isResultUsed(builder, *call);
  }
  Value *coordinate = call->getArgOperand(site->image.hasSampler ? 2 : 1);
  host.tell(builder, kImageSymbol,
            {builder.getInt32(table.addSite(*site, *call)), image.object,
             site->image.hasSampler ? call->getArgOperand(1) : builder.getInt32(0),
             wordOf(builder, coordinate, 0), wordOf(builder, coordinate, 1),
             wordOf(builder, coordinate, 2), builder.CreateZExt(isUsed, builder.getInt32Ty()),
             colour});
}

} // namespace trefoil::compiler::check
