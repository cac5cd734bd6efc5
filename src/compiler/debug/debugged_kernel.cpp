#include "compiler/debug/debugged_kernel.h"

#include "compiler/debug/pinned_variables.h"
#include "compiler/debug/source_files.h"
#include "compiler/debug/work_item_view.h"
#include "compiler/ir/primitives.h"
#include "compiler/ir/source_lines.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

/// What gdb lists when a step leaves a work-item.
constexpr StringLiteral kEntryPointText =
    "// Trefoil runs each work-item in turn, up to its next barrier or its end.\n";
/// The operand of a DILocalVariable, which has no setter.
constexpr unsigned kVariableType = 3;

/// What LLVM makes of this freedom depends on the passes that run before.
bool mayRoundEitherWay(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    if (!isa<FPMathOperator>(instruction)) return false;
    return instruction.hasAllowReassoc() || instruction.hasNoSignedZeros() ||
           (instruction.hasAllowContract() && instruction.getOpcode() == Instruction::FMul);
  });
}

/// gdb would show symbols in place of the source's names, miss functions that are inlined from
/// another unit, and not know of address spaces.
void adaptToGdb(Function &function, DICompileUnit *unit) {
  if (DISubprogram *description = function.getSubprogram(); description && !function.empty()) {
    description->replaceLinkageName(nullptr);
    if (DISubprogram *method = description->getDeclaration()) method->replaceLinkageName(nullptr);
    description->replaceUnit(unit);
  }
  for (Instruction &instruction : instructions(function))
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      ArrayRef<uint64_t> operations = record.getExpression()->getElements();
      if (operations.size() >= 4 && operations[3] == dwarf::DW_OP_xderef)
        record.setExpression(DIExpression::get(function.getContext(), operations.drop_front(4)));
    }
}

/// Turns locations in the kernel into locations in one copy of it, inlined into the entry point.
class InlinedCopy {
public:
  explicit InlinedCopy(DILocation *call) : call(call) {}

  DILocation *translate(const DILocation *location) {
    if (!location->getInlinedAt()) return call;
    return DILocation::get(location->getContext(), location->getLine(), location->getColumn(),
                           location->getScope(), enter(location));
  }

  struct Call {
    DISubprogram *callee;
    DILocation *location;
  };
  /// The inlined calls that the copy has code of, by their location in the kernel.
  MapVector<const DILocation *, Call> calls;

private:
  DILocation *enter(const DILocation *location) {
    const DILocation *original = location->getInlinedAt();
    if (const auto *known = calls.find(original); known != calls.end())
      return known->second.location;
    // Distinct, or two calls in one macro would be one.
    DILocation *copy = MDNode::replaceWithDistinct(translate(original)->clone());
    calls[original] = {location->getScope()->getSubprogram(), copy};
    return copy;
  }

  DILocation *call;
};

bool hasLine(const Instruction &instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

/// Code without a line of its own belongs to the statement before, or else to its block's first.
/// A block of nothing else gets line 0, where gdb never stops.
void translateLocations(Function &gang, InlinedCopy &copy, DILocation *current) {
  for (BasicBlock &block : gang) {
    if (auto first = find_if(block, hasLine); first != block.end())
      current = copy.translate(first->getDebugLoc());
    else if (current->getInlinedAt())
      current =
          DILocation::get(gang.getContext(), 0, 0, current->getScope(), current->getInlinedAt());
    for (Instruction &instruction : block) {
      if (hasLine(instruction)) current = copy.translate(instruction.getDebugLoc());
      instruction.setDebugLoc(current);
      instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    }
  }
}

} // namespace

bool prepareDebugInfo(Function &kernel, const CompilerSettings &settings) {
  Module &module = *kernel.getParent();
  DICompileUnit *unit = kernel.getSubprogram() ? kernel.getSubprogram()->getUnit() : nullptr;
  // A binary that an application stored under TREFOIL_DEBUG has the information, but not the flag.
  if (unit && unit->getEmissionKind() == DICompileUnit::FullDebug &&
      (settings.debug || unit->getFlags() == "-g")) {
    for (Function &function : module)
      adaptToGdb(function, unit);
    // Results must not change, and the checks follow pointers only through registers.
    if (!settings.check && none_of(module, mayRoundEitherWay)) pinVariables(module);
    return true;
  }
  if (unit && settings.needsSourceLines())
    nameBuiltinCalls(module);
  else
    StripDebugInfo(module);
  return false;
}

DebuggedKernel::DebuggedKernel(Function &kernel)
    : kernel(kernel), wrapper(kernel.getSubprogram()),
      describer(*kernel.getParent(), false, wrapper->getUnit()) {
  DIFile *file = describer.createFile("work-items", "", std::nullopt, kEntryPointText);
  entryPoint = describer.createFunction(
      file, "run_work_groups", "", file, 1,
      describer.createSubroutineType(describer.getOrCreateTypeArray({nullptr})), 1,
      DINode::FlagZero, DISubprogram::SPFlagDefinition);
  workItemType = describeWorkItemType(describer);
}

void DebuggedKernel::placeVariables(unsigned width, FrameLayout &frame) {
  inLanes = width > 1;
  storeVariableValues(kernel);
  const DataLayout &layout = kernel.getDataLayout();
  struct Place {
    uint64_t offset, stride;
  };
  MapVector<Value *, Place> places;
  for (Instruction &instruction : instructions(kernel))
    if (auto *memory = dyn_cast<AllocaInst>(&instruction))
      if (std::optional<TypeSize> size = memory->getAllocationSize(layout)) {
        uint64_t stride = alignTo(size->getFixedValue(), memory->getAlign());
        places[memory] = {frame.reserve(stride * width, memory->getAlign()), stride};
      }

  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (!record.isDbgDeclare() || record.isKillLocation() || record.getFragment()) continue;
      APInt inner(64, 0);
      Value *memory = record.getAddress()->stripAndAccumulateConstantOffsets(layout, inner, true);
      if (const auto *place = places.find(memory); place != places.end())
        noteVariable(record, place->second.offset + inner.getZExtValue(), place->second.stride,
                     width);
    }
    instruction.dropDbgRecords();
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }

  for (auto [memory, place] : places) {
    IRBuilder<> builder(cast<Instruction>(memory));
    builder.SetCurrentDebugLocation({});
    Value *offset = builder.getInt64(place.offset);
    if (width > 1)
      offset = builder.CreateAdd(builder.CreateMul(callPrimitive(builder, Primitive::Lane),
                                                   builder.getInt64(place.stride)),
                                 offset);
    memory->replaceAllUsesWith(
        builder.CreatePtrAdd(callPrimitive(builder, Primitive::GangFrame), offset));
    cast<Instruction>(memory)->eraseFromParent();
  }
  keepSharedAddresses(frame);
}

void DebuggedKernel::noteVariable(DbgVariableRecord &record, uint64_t offset, uint64_t stride,
                                  unsigned width) {
  DILocalVariable *description = record.getVariable();
  ArrayRef<uint64_t> rest = record.getExpression()->getElements();
  if (width > 1) {
    uint64_t bits = 8 * stride * width;
    if (!rest.empty()) return;
    if (description->getSizeInBits() == 8 * stride && madeArrays.insert(description).second)
      description->replaceOperandWith(
          kVariableType, describer.createArrayType(
                             bits, 0, description->getType(),
                             describer.getOrCreateArray(describer.getOrCreateSubrange(0, width))));
    if (description->getSizeInBits() != bits) return;
  }
  Variable variable{description, {dwarf::DW_OP_plus_uconst, offset}};
  append_range(variable.path, rest);
  variables[record.getDebugLoc().getInlinedAt()].push_back(std::move(variable));
}

void DebuggedKernel::keepSharedAddresses(FrameLayout &frame) {
  IRBuilder<> builder(&*kernel.getEntryBlock().begin());
  builder.SetCurrentDebugLocation(DILocation::get(kernel.getContext(), 1, 0, wrapper));
  for (GlobalVariable &global : kernel.getParent()->globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> descriptions;
    global.getDebugInfo(descriptions);
    global.eraseMetadata(LLVMContext::MD_dbg);
    if (descriptions.empty() || descriptions[0]->getVariable()->getName().empty()) continue;
    uint64_t offset = frame.reserve(sizeof(void *), Align::Of<void *>());
    sharedVariables.push_back({descriptions[0]->getVariable(), offset});
    builder.CreateStore(&global,
                        builder.CreatePtrAdd(callPrimitive(builder, Primitive::GangFrame),
                                             builder.getInt64(offset)),
                        /*isVolatile=*/true);
  }
  for (DICompileUnit *unit : kernel.getParent()->debug_compile_units())
    unit->replaceGlobalVariables({});
}

DILocation *DebuggedKernel::newEntryLocation() {
  return DILocation::getDistinct(entryPoint->getContext(), entryPoint->getLine(), 0, entryPoint);
}

void DebuggedKernel::describeGang(Function &gang) {
  // Regions share code, and gdb sets a line's breakpoint only once in each copy of a function.
  DILocation *start = newEntryLocation();
  InlinedCopy copy(start);
  translateLocations(gang, copy, start);
  gang.setSubprogram(nullptr);

  IRBuilder<> builder(&*gang.getEntryBlock().begin());
  builder.SetCurrentDebugLocation(start);
  AllocaInst *frame = builder.CreateAlloca(builder.getPtrTy());
  builder.CreateStore(callPrimitive(builder, Primitive::GangFrame), frame);
  AllocaInst *workItem = storeWorkItem(builder, inLanes);

  for (const auto &[original, call] : copy.calls) {
    auto declare = [&](Value *memory, DILocalVariable *variable, ArrayRef<uint64_t> operations) {
      DILocation *scope = DILocation::get(gang.getContext(), variable->getLine(), 0,
                                          variable->getScope(), call.location);
      describer.insertDeclare(memory, variable, describer.createExpression(operations), scope,
                              builder.GetInsertPoint());
    };
    auto newVariable = [&](StringRef name, DIType *type, DINode::DIFlags flags) {
      return describer.createAutoVariable(call.callee, name, nullptr, 0, type, false, flags);
    };
    SmallDenseSet<StringRef, 16> ownNames;
    for (const Variable &variable : variables.lookup(original)) {
      SmallVector<uint64_t, 8> operations{dwarf::DW_OP_deref};
      append_range(operations, variable.path);
      declare(frame, variable.description, operations);
      if (variable.description->getScope() == call.callee)
        ownNames.insert(variable.description->getName());
    }
    for (auto [shared, offset] : sharedVariables) {
      const auto *scope = dyn_cast_if_present<DILocalScope>(shared->getScope());
      if ((!scope || scope->getSubprogram() == call.callee) &&
          !ownNames.contains(shared->getName()))
        declare(frame, newVariable(shared->getName(), shared->getType(), DINode::FlagZero),
                {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset, dwarf::DW_OP_deref});
    }
    declare(workItem, newVariable(kWorkItemVariable, workItemType, DINode::FlagArtificial), {});
  }
}

void DebuggedKernel::describeEntryPoint(Function &entry) {
  DILocation *location = newEntryLocation();
  for (Instruction &instruction : instructions(entry))
    if (!instruction.getDebugLoc()) instruction.setDebugLoc(location);
  describer.finalizeSubprogram(entryPoint);
  entry.setSubprogram(entryPoint);
  entry.addFnAttr(Attribute::OptimizeNone);
  entry.addFnAttr(Attribute::NoInline);
  // gdb does not know the text that version 5 would embed.
  entry.getParent()->setModuleFlag(Module::Max, "Dwarf Version", uint32_t(4));
  defineWorkItemMacros(*wrapper->getUnit(), writeSourceFiles(*entry.getParent(), *wrapper));
}

} // namespace trefoil::compiler
