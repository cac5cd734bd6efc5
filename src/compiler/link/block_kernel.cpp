#include "compiler/link/block_kernel.h"

#include "compiler/ir/address_spaces.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/spir.h"
#include "contract/device_enqueue.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// Any more are read from memory.
constexpr std::size_t kMaxCaptureArguments = 64;

using Capture = std::pair<uint64_t, Type *>; ///< An offset in the literal, and what is read there.
using CaptureLoads = MapVector<Capture, SmallVector<LoadInst *>>;

bool pointsInto(const Argument &argument, AddressSpace space) {
  return argument.getType() == PointerType::get(argument.getContext(), space);
}

/// Clang's entry only forwards to the function that has the block's code and source lines.
Function &bodyOf(Function &entry) {
  auto *call = dyn_cast<CallInst>(&entry.front().front());
  const bool forwards = call && call->getCalledFunction() && entry.getInstructionCount() == 2 &&
                        equal(call->args(), make_pointer_range(entry.args()));
  return forwards ? *call->getCalledFunction() : entry;
}

/// As in "block.2.sort", for Clang's "__sort_block_invoke_3".
std::string kernelName(const Function &body, unsigned number) {
  const StringRef owner = body.getName().split("_block_invoke").first.ltrim('_');
  return (Twine(kBlockPrefix) + Twine(number) + "." + owner).str();
}

bool suitsArgument(Type *type) {
  return type == PointerType::get(type->getContext(), kGlobal) ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

/// The function's first parameter points to the literal.
CaptureLoads findCaptureLoads(Function &function) {
  CaptureLoads loads;
  const DataLayout &layout = function.getDataLayout();
  for (Instruction &instruction : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple() || !suitsArgument(load->getType())) continue;
    APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    if (load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true) ==
        function.getArg(0))
      loads[{offset.getZExtValue(), load->getType()}].push_back(load);
  }
  return loads;
}

void describeArguments(Function &kernel, ArrayRef<Capture> captures) {
  LLVMContext &context = kernel.getContext();
  auto describe = [&](StringRef kind, StringRef ofFirst, StringRef ofOthers) {
    SmallVector<Metadata *> texts(kernel.arg_size(), MDString::get(context, ofOthers));
    texts.front() = MDString::get(context, ofFirst);
    if (kind == spir::kArgumentNames)
      for (auto [text, capture] : zip(reverse(texts), reverse(captures)))
        text = MDString::get(context, captureName(capture.first));
    kernel.setMetadata(kind, MDNode::get(context, texts));
  };
  describe(spir::kArgumentNames, "captures", "local");
  describe(spir::kArgumentTypes, "void*", "");
  describe(spir::kArgumentBaseTypes, "void*", "");
  describe(spir::kArgumentQualifiers, "const", "");
  describe(spir::kArgumentAccess, "none", "none");
}

void readCapturesFromArguments(Function &kernel, ArrayRef<Capture> captures) {
  CaptureLoads loads = findCaptureLoads(kernel);
  for (auto [argument, capture] : zip(reverse(kernel.args()), reverse(captures)))
    for (LoadInst *load : loads[capture]) {
      load->replaceAllUsesWith(&argument);
      load->eraseFromParent();
    }
}

/// Source lines survive inlining only into a function that has a line of its own.
DebugLoc placeInSource(Function &kernel, const DISubprogram *body) {
  if (!body) return {};
  DIBuilder builder(*kernel.getParent(), false, body->getUnit());
  DISubprogram *place = builder.createFunction(
      body->getFile(), kernel.getName(), "", body->getFile(), body->getLine(), body->getType(),
      body->getLine(), DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
  builder.finalizeSubprogram(place);
  kernel.setSubprogram(place);
  return DILocation::get(kernel.getContext(), body->getLine(), 0, place);
}

} // namespace

bool hasBlockParameters(const Function &function) {
  return !function.arg_empty() && pointsInto(*function.arg_begin(), kGeneric) &&
         all_of(drop_begin(function.args()),
                [](const Argument &argument) { return pointsInto(argument, kLocal); });
}

void addBlockKernel(Function &entry, unsigned number) {
  Function &body = bodyOf(entry);
  IRBuilder<> builder(entry.getContext());
  SmallVector<Type *> parameters(entry.getFunctionType()->params());
  // No store can change constant memory, so each capture is loaded once.
  parameters.front() = builder.getPtrTy(kConstant);
  const CaptureLoads loads = findCaptureLoads(body);
  auto captures = to_vector(make_first_range(loads));
  captures.truncate(std::min(captures.size(), kMaxCaptureArguments));
  append_range(parameters, make_second_range(captures));
  Function *kernel =
      Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                       GlobalValue::ExternalLinkage, kernelName(body, number), entry.getParent());
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  kernel->setDoesNotThrow();
  kernel->setConvergent();
  const Attribute uniform = entry.getFnAttribute(spir::kUniformGroupsAttribute);
  kernel->addFnAttr(spir::kUniformGroupsAttribute,
                    uniform.isValid() ? uniform.getValueAsString() : "false");
  describeArguments(*kernel, captures);

  builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", kernel));
  builder.SetCurrentDebugLocation(placeInSource(*kernel, body.getSubprogram()));
  auto arguments = map_to_vector(kernel->args(), [](Argument &each) -> Value * { return &each; });
  arguments.truncate(body.arg_size());
  arguments.front() = builder.CreateAddrSpaceCast(arguments.front(), builder.getPtrTy(kGeneric));
  CallInst *call = builder.CreateCall(&body, arguments);
  call->setCallingConv(body.getCallingConv());
  builder.CreateRetVoid();
  InlineFunctionInfo inlining;
  InlineFunction(*call, inlining);
  readCapturesFromArguments(*kernel, captures);
}

} // namespace trefoil::compiler
