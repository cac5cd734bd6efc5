#include "compiler/link/blocks.h"

#include "compiler/ir/builtin_names.h"
#include "compiler/ir/spir.h"
#include "compiler/link/block_kernel.h"
#include "compiler/link/enqueue_handles.h"
#include "contract/device_enqueue.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

// Program binaries call these two, so their names and parameters must stay.
constexpr StringLiteral kEnqueueBlock = "__trefoil_enqueue_block";
constexpr StringLiteral kDescribeBlock = "__trefoil_describe_block";

constexpr StringLiteral kLauncherFunctions[] = {
    kEnqueueBlock,   kDescribeBlock,      "get_default_queue",     "enqueue_marker",
    "retain_event",  "create_user_event", "set_user_event_status", "capture_event_profiling_info",
    "release_event", "is_valid_event"};

/// Its parameters: queue, flags, range, [count, wait list, event], entry, literal, [count, sizes].
struct EnqueueForm {
  StringLiteral name;
  bool hasEvents, hasLocals;
};
constexpr EnqueueForm kEnqueueForms[] = {{"__enqueue_kernel_basic", false, false},
                                         {"__enqueue_kernel_basic_events", true, false},
                                         {"__enqueue_kernel_varargs", false, true},
                                         {"__enqueue_kernel_events_varargs", true, true}};

/// Its parameters: [range], entry, literal.
struct QueryForm {
  StringLiteral name;
  BlockQuery query;
  bool hasRange;
};
constexpr QueryForm kQueryForms[] = {
    {"__get_kernel_work_group_size_impl", BlockQuery::GroupSize, false},
    {"__get_kernel_preferred_work_group_size_multiple_impl", BlockQuery::GroupSizeMultiple, false},
    {"__get_kernel_sub_group_count_for_ndrange_impl", BlockQuery::SubGroupCount, true},
    {"__get_kernel_max_sub_group_size_for_ndrange_impl", BlockQuery::SubGroupSize, true}};

SmallVector<CallInst *> callsOf(Function *declaration) {
  SmallVector<CallInst *> calls;
  if (!declaration || !declaration->isDeclaration()) return calls;
  for (User *user : declaration->users())
    if (auto *call = dyn_cast<CallInst>(user); call && call->getType()->isIntegerTy(32))
      calls.push_back(call);
  return calls;
}

/// The specification lets only a program that is built with -g learn why a call has failed.
void hideCauseOfFailure(CallInst &call) {
  const DISubprogram *caller = call.getFunction()->getSubprogram();
  if (caller && caller->getUnit()->getEmissionKind() == DICompileUnit::FullDebug) return;
  const auto uses = to_vector(make_pointer_range(call.uses()));
  IRBuilder<> builder(call.getNextNode());
  Value *status = builder.CreateSelect(
      builder.CreateIsNull(&call), builder.getInt32(0),
      ConstantInt::getSigned(call.getType(), static_cast<int>(EnqueueStatus::Failure)));
  for (Use *use : uses)
    use->set(status);
}

/// Replaces calls that name a block by its address. One that it does not understand stays, and is
/// then reported as a call of an undefined function.
class BlockCalls {
public:
  explicit BlockCalls(Module &module) : module(module), builder(module.getContext()) {}

  void replace(CallInst &call, const EnqueueForm &form) {
    const unsigned entryAt = form.hasEvents ? 6 : 3;
    if (call.arg_size() != entryAt + (form.hasLocals ? 4 : 2)) return;
    Value *number = numberOf(call.getArgOperand(entryAt));
    if (!number) return;
    builder.SetInsertPoint(&call);
    number = builder.CreateOr(
        number, builder.CreateSelect(builder.CreateIsNull(call.getArgOperand(1)),
                                     builder.getInt32(BlockCall::kNoWait), builder.getInt32(0)));
    auto countAt = [&](bool isThere, unsigned index) {
      return isThere ? call.getArgOperand(index) : builder.getInt32(0);
    };
    Value *literal = pointerAt(call, true, entryAt + 1);
    hideCauseOfFailure(
        callInstead(call, kEnqueueBlock,
                    {call.getArgOperand(0), pointerAt(call, true, 2), countAt(form.hasEvents, 3),
                     pointerAt(call, form.hasEvents, 4), pointerAt(call, form.hasEvents, 5), number,
                     literal, bytesOf(literal), countAt(form.hasLocals, entryAt + 2),
                     pointerAt(call, form.hasLocals, entryAt + 3)}));
  }

  void replace(CallInst &call, const QueryForm &form) {
    if (call.arg_size() != (form.hasRange ? 3 : 2)) return;
    Value *number = numberOf(call.getArgOperand(form.hasRange ? 1 : 0));
    if (!number) return;
    builder.SetInsertPoint(&call);
    callInstead(call, kDescribeBlock,
                {number, builder.getInt32(static_cast<unsigned>(form.query)),
                 pointerAt(call, form.hasRange, 0)});
  }

  void addKernels() const {
    for (const auto [entry, number] : numbers)
      addBlockKernel(*entry, number);
  }

private:
  Value *numberOf(Value *address) {
    auto *entry = dyn_cast<Function>(address->stripPointerCasts());
    if (!entry || entry->isDeclaration() || !hasBlockParameters(*entry)) return nullptr;
    return builder.getInt32(numbers.try_emplace(entry, numbers.size()).first->second);
  }

  Value *pointerAt(const CallInst &call, bool isThere, unsigned index) {
    PointerType *generic = builder.getPtrTy(kGeneric);
    if (!isThere || !call.getArgOperand(index)->getType()->isPointerTy())
      return ConstantPointerNull::get(generic);
    return builder.CreateAddrSpaceCast(call.getArgOperand(index), generic);
  }

  /// A literal of Clang's starts with its size. One in other SPIR-V need not.
  Value *bytesOf(Value *literal) {
    if (const std::optional<TypeSize> bytes =
            getBaseObjectSize(literal->stripPointerCasts(), module.getDataLayout(), nullptr))
      return builder.getInt32(bytes->getFixedValue());
    return builder.CreateLoad(builder.getInt32Ty(), literal);
  }

  CallInst &callInstead(CallInst &old, StringRef name, ArrayRef<Value *> arguments) {
    const auto types = map_to_vector(arguments, [](const Value *each) { return each->getType(); });
    FunctionCallee callee =
        module.getOrInsertFunction(name, FunctionType::get(old.getType(), types, false));
    CallInst *call = builder.CreateCall(callee, arguments);
    old.replaceAllUsesWith(call);
    old.eraseFromParent();
    return *call;
  }

  Module &module;
  IRBuilder<> builder;
  MapVector<Function *, unsigned> numbers;
};

/// Clang calls every block by its name, but also puts its address in the literal.
void forgetAddress(Function &function) {
  function.removeDeadConstantUsers();
  if (!hasBlockParameters(function)) return;
  for (User *user : to_vector(function.users()))
    if (isa<ConstantExpr>(user) && isa<AddrSpaceCastOperator>(user))
      user->replaceAllUsesWith(Constant::getNullValue(user->getType()));
}

} // namespace

void normalizeBlocks(Module &module) {
  mendHandles(module);
  SmallVector<Function *> entries;
  Attribute uniformGroups;
  for (Function &function : module) {
    if (!spir::isKernel(function)) continue;
    if (hasBlockParameters(function) && function.hasAddressTaken())
      entries.push_back(&function);
    else
      uniformGroups = function.getFnAttribute(spir::kUniformGroupsAttribute);
  }
  for (Function *entry : entries) {
    entry->setCallingConv(CallingConv::SPIR_FUNC);
    entry->setLinkage(GlobalValue::InternalLinkage);
    // Clang notes this option of the build only on the kernels that the source names.
    if (uniformGroups.isValid()) entry->addFnAttr(uniformGroups);
  }
}

void makeBlockKernels(Module &module) {
  BlockCalls calls(module);
  for (const EnqueueForm &form : kEnqueueForms)
    for (CallInst *call : callsOf(module.getFunction(form.name)))
      calls.replace(*call, form);
  for (const QueryForm &form : kQueryForms)
    for (CallInst *call : callsOf(module.getFunction(form.name)))
      calls.replace(*call, form);
  for (Function &function : module) {
    forgetAddress(function);
    if (sourceName(function.getName()) == "enqueue_marker")
      for (CallInst *call : callsOf(&function))
        hideCauseOfFailure(*call);
  }
  calls.addKernels();
}

bool enqueuesKernels(const Function &kernel) {
  SmallSetVector<const Function *, 16> reached;
  reached.insert(&kernel);
  for (size_t i = 0; i < reached.size(); ++i)
    for (const Instruction &instruction : instructions(reached[i]))
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        if (const auto *callee =
                dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases()))
          reached.insert(callee);
  return any_of(reached, [](const Function *function) {
    return function->isDeclaration() &&
           is_contained(kLauncherFunctions, sourceName(function->getName()));
  });
}

} // namespace trefoil::compiler
