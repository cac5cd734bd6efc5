#include "compiler/device_enqueue/block_kernel.h"

#include "compiler/address_spaces.h"
#include "contract/device_enqueue.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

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

void describeArguments(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  auto describe = [&](StringRef kind, StringRef ofCaptures, StringRef ofLocals) {
    SmallVector<Metadata *> texts(kernel.arg_size(), MDString::get(context, ofLocals));
    texts.front() = MDString::get(context, ofCaptures);
    kernel.setMetadata(kind, MDNode::get(context, texts));
  };
  describe("kernel_arg_name", "captures", "local");
  describe("kernel_arg_type", "void*", "void*");
  describe("kernel_arg_base_type", "void*", "void*");
  describe("kernel_arg_type_qual", "const", "");
  describe("kernel_arg_access_qual", "none", "none");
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
  Function *kernel =
      Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                       GlobalValue::ExternalLinkage, kernelName(body, number), entry.getParent());
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  kernel->setDoesNotThrow();
  kernel->setConvergent();
  const Attribute uniform = entry.getFnAttribute(kUniformGroupsAttribute);
  kernel->addFnAttr(kUniformGroupsAttribute,
                    uniform.isValid() ? uniform.getValueAsString() : "false");
  describeArguments(*kernel);

  builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", kernel));
  builder.SetCurrentDebugLocation(placeInSource(*kernel, body.getSubprogram()));
  auto arguments = map_to_vector(kernel->args(), [](Argument &each) -> Value * { return &each; });
  arguments.front() = builder.CreateAddrSpaceCast(arguments.front(), builder.getPtrTy(kGeneric));
  builder.CreateCall(&body, arguments)->setCallingConv(body.getCallingConv());
  builder.CreateRetVoid();
}

} // namespace trefoil::compiler
