#include "compiler/workgroup/entry_point.h"

#include "compiler/analysis/primitives.h"
#include "compiler/workgroup/yields.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

using Values3 = std::array<Value *, 3>;

class EntryBuilder {
public:
  EntryBuilder(Function &entry, const Regions &regions, const Specialization &facts,
               const Plan &plan)
      : entry(entry), regions(regions), facts(facts), plan(plan), builder(newBlock("entry")) {}

  void build(const KernelSignature &signature, const FrameLayout &locals,
             const FrameLayout &gangFrame) {
    readArguments(signature);
    readGeometry();
    Value *start =
        builder.CreatePtrAdd(scratch(), readField(offsetof(Geometry, localArgumentBytes)));
    start = alignUp(start, locals.alignment());
    localFrame = inSpace(start, builder.getPtrTy(kLocal));
    // With a spare byte, a pointer just past the last local variable still counts as local.
    firstFrame = alignUp(builder.CreatePtrAdd(start, builder.getInt64(locals.bytes() + 1)),
                         gangFrame.alignment());
    geometry = inSpace(entry.getArg(1), builder.getPtrTy(kConstant));
    Value *end = builder.CreatePtrAdd(scratch(), readField(offsetof(Geometry, scratchBytes)));
    scratchBounds = {scratch(), firstFrame, end};
    for (Value *&bound : scratchBounds)
      bound = builder.CreatePtrToInt(bound, builder.getInt64Ty());
    frameStride = regions.needFramePerGang() ? gangFrame.bytes() : 0;
    for (AllocaInst *&copy : groupState) {
      copy = newVariable(ArrayType::get(builder.getInt8Ty(), regions.groupState.bytes()));
      copy->setAlignment(regions.groupState.alignment());
    }
    loopOverGroups();
    builder.CreateRetVoid();
  }

private:
  Value *scratch() const { return entry.getArg(2); }

  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(entry.getContext(), name, &entry);
  }

  AllocaInst *newVariable(Type *type) {
    return IRBuilder<>(&entry.getEntryBlock(), entry.getEntryBlock().begin()).CreateAlloca(type);
  }

  Value *load(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  /// Alias analysis looks through an addrspacecast, and would find that the result cannot overlap
  /// the rest of its own address space.
  Value *inSpace(Value *pointer, Type *type) {
    if (pointer->getType() == type) return pointer;
    return builder.CreateIntToPtr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), type);
  }

  Value *alignUp(Value *pointer, Align alignment) {
    Value *excess = builder.CreateNeg(builder.CreatePtrToInt(pointer, builder.getInt64Ty()));
    return builder.CreatePtrAdd(pointer, builder.CreateAnd(excess, alignment.value() - 1));
  }

  void readArguments(const KernelSignature &signature) {
    for (auto [slot, parameter] : zip_first(signature.arguments, regions.functions[0]->args())) {
      Value *address = builder.CreatePtrAdd(entry.getArg(0), builder.getInt64(slot.offset));
      Type *type = parameter.getType();
      bool isInBlock = slot.kind == ArgumentKind::Image ||
                       (slot.kind == ArgumentKind::Value && type->isPointerTy());
      if (slot.kind == ArgumentKind::LocalPointer)
        address =
            builder.CreatePtrAdd(scratch(), builder.CreateLoad(builder.getInt64Ty(), address));
      arguments.push_back(isInBlock || slot.kind == ArgumentKind::LocalPointer
                              ? inSpace(address, type)
                              : builder.CreateAlignedLoad(type, address, Align(1), slot.name));
    }
  }

  Value *readField(size_t offset) {
    return builder.CreateLoad(builder.getInt64Ty(),
                              builder.CreatePtrAdd(entry.getArg(1), builder.getInt64(offset)));
  }

  void readGeometry() {
    dimensions = readField(offsetof(Geometry, dimensions));
    for (unsigned d = 0; d < 3; ++d) {
      auto read = [&](size_t field) { return readField(field + d * sizeof(uint64_t)); };
      Value *one = builder.getInt64(1);
      bool isUnused = facts.globalSize[d] == 1;
      globalSize[d] = isUnused ? one : read(offsetof(Geometry, globalSize));
      groupCount[d] = isUnused ? one : read(offsetof(Geometry, groupCount));
      offset[d] = facts.zeroOffset ? builder.getInt64(0) : read(offsetof(Geometry, globalOffset));
      fullSize[d] = facts.localSize && !facts.ownTiles ? builder.getInt64((*facts.localSize)[d])
                                                       : read(offsetof(Geometry, localSize));
    }
  }

  /// Runs `body` for begin, begin + step, ... below `end`, which must be above `begin`.
  void loop(Value *begin, Value *end, unsigned step, function_ref<void(Value *)> body) {
    if (auto *count = dyn_cast<ConstantInt>(end); count && count->getZExtValue() <= step)
      return body(begin);
    BasicBlock *head = newBlock("items");
    BasicBlock *before = builder.CreateBr(head)->getParent();
    builder.SetInsertPoint(head);
    PHINode *index = builder.CreatePHI(builder.getInt64Ty(), 2);
    body(index);
    Value *next = builder.CreateAdd(index, builder.getInt64(step), "", true, true);
    index->addIncoming(begin, before);
    index->addIncoming(next, builder.GetInsertBlock());
    BasicBlock *after = newBlock("items.done");
    builder.CreateCondBr(builder.CreateICmpULT(next, end), head, after);
    builder.SetInsertPoint(after);
  }

  void loopOverGroups() {
    // Divide once, then count like an odometer.
    std::array<AllocaInst *, 3> digits{};
    Value *rest = entry.getArg(3);
    for (unsigned d = 0; d < 3; ++d) {
      digits[d] = newVariable(builder.getInt64Ty());
      builder.CreateStore(builder.CreateURem(rest, groupCount[d]), digits[d]);
      rest = builder.CreateUDiv(rest, groupCount[d]);
    }
    loop(entry.getArg(3), entry.getArg(4), 1, [&](Value *) {
      for (unsigned d = 0; d < 3; ++d) {
        groupId[d] = facts.globalSize[d] == 1 ? builder.getInt64(0) : load(digits[d]);
        Value *start = builder.CreateNUWMul(groupId[d], fullSize[d]);
        groupStart[d] = builder.CreateNUWAdd(start, offset[d]);
        size[d] = fullSize[d];
        if (facts.ownTiles || !facts.uniformGroups)
          size[d] = builder.CreateBinaryIntrinsic(Intrinsic::umin, fullSize[d],
                                                  builder.CreateNUWSub(globalSize[d], start));
        if (facts.globalSize[d] == 1) size[d] = builder.getInt64(1);
      }
      extent = size;
      if (plan.flatGroups)
        extent = {builder.CreateNUWMul(builder.CreateNUWMul(size[0], size[1]), size[2]),
                  builder.getInt64(1), builder.getInt64(1)};
      runGroup();
      Value *carry = builder.getTrue();
      for (unsigned d = 0; d < 3; ++d) {
        Value *next =
            builder.CreateAdd(groupId[d], builder.CreateZExt(carry, builder.getInt64Ty()));
        carry = builder.CreateICmpEQ(next, groupCount[d]);
        builder.CreateStore(builder.CreateSelect(carry, builder.getInt64(0), next), digits[d]);
      }
    });
  }

  void runGroup() {
    if (regions.functions.size() == 1) return runRegion(0);
    SmallVector<BasicBlock *> starts;
    for (size_t i = 0; i < regions.functions.size(); ++i)
      starts.push_back(newBlock("region"));
    BasicBlock *done = newBlock("group.done");
    builder.CreateBr(starts.front());
    auto goOnAt = [&](auto &&candidates) {
      SwitchInst *next =
          builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), groupState[1]), done);
      for (unsigned candidate : candidates)
        next->addCase(builder.getInt32(candidate), starts[candidate]);
    };
    // Work-items that earlier regions left behind may be waiting at any barrier.
    BasicBlock *anywhere = newBlock("next.region");
    builder.SetInsertPoint(anywhere);
    goOnAt(seq<unsigned>(1, regions.resumeOffset ? starts.size() : 1));
    for (auto [number, start] : enumerate(starts)) {
      builder.SetInsertPoint(start);
      builder.CreateStore(builder.getInt32(0), groupState[1]);
      runRegion(number);
      builder.CreateMemCpy(groupState[0], groupState[0]->getAlign(), groupState[1],
                           groupState[1]->getAlign(), regions.groupState.bytes());
      if (regions.resumeOffset)
        builder.CreateBr(anywhere);
      else
        goOnAt(regions.successors[number]);
    }
    builder.SetInsertPoint(done);
  }

  /// Gangs that yield get their turn again and again, until all have finished.
  void runRegion(unsigned number) {
    if (!regions.progressOffset) return runGangs(number, builder.getTrue());
    BasicBlock *round = newBlock("round");
    BasicBlock *before = builder.CreateBr(round)->getParent();
    builder.SetInsertPoint(round);
    PHINode *isFirstTurn = builder.CreatePHI(builder.getInt1Ty(), 2);
    anyYielded = newVariable(builder.getInt1Ty());
    builder.CreateStore(builder.getFalse(), anyYielded);
    runGangs(number, isFirstTurn);
    isFirstTurn->addIncoming(builder.getTrue(), before);
    isFirstTurn->addIncoming(builder.getFalse(), builder.GetInsertBlock());
    BasicBlock *after = newBlock("rounds.done");
    builder.CreateCondBr(load(anyYielded), round, after);
    builder.SetInsertPoint(after);
  }

  void runGangs(unsigned number, Value *isFirstTurn) {
    AllocaInst *frame = newVariable(builder.getPtrTy());
    builder.CreateStore(firstFrame, frame);
    unsigned inner = plan.laneDimension, middle = plan.rowDimension(),
             outer = plan.layerDimension();
    Values3 id{};
    Value *zero = builder.getInt64(0);
    loop(zero, extent[outer], 1, [&](Value *layer) {
      loop(zero, extent[middle], plan.rows, [&](Value *row) {
        loop(zero, extent[inner], plan.width, [&](Value *column) {
          std::tie(id[outer], id[middle], id[inner]) = std::tuple(layer, row, column);
          Value *current = load(frame);
          runGang(number, id, current, isFirstTurn);
          builder.CreateStore(builder.CreatePtrAdd(current, builder.getInt64(frameStride)), frame);
        });
      });
    });
  }

  void clearIf(Value *condition, Value *address, Type *type) {
    Value *value = Constant::getNullValue(type);
    if (!isa<Constant>(condition))
      value = builder.CreateSelect(condition, value,
                                   builder.CreateAlignedLoad(type, address, Align(4)));
    builder.CreateAlignedStore(value, address, Align(4));
  }

  void runGang(unsigned number, const Values3 &id, Value *frame, Value *isFirstTurn) {
    Type *resumeType = FixedVectorType::get(builder.getInt32Ty(), plan.width);
    Value *resume = builder.CreatePtrAdd(frame, builder.getInt64(regions.resumeOffset.value_or(0)));
    if (regions.resumeOffset && number == 0) clearIf(isFirstTurn, resume, resumeType);
    Value *progress =
        builder.CreatePtrAdd(frame, builder.getInt64(regions.progressOffset.value_or(0)));
    if (regions.progressOffset) clearIf(isFirstTurn, progress, builder.getInt32Ty());

    Values3 globalId{};
    for (unsigned d = 0; d < 3; ++d)
      globalId[d] = builder.CreateNUWAdd(groupStart[d], id[d]);
    Function &gang = *regions.functions[number];
    replacePrimitives(gang, [&](IRBuilderBase &, PrimitiveCall call) {
      return resolve(call, id, globalId, frame);
    });
    Value *remaining = builder.CreateNUWSub(extent[plan.laneDimension], id[plan.laneDimension]);
    Value *active =
        builder.CreateBinaryIntrinsic(Intrinsic::umin, remaining, builder.getInt64(plan.width));
    gang.getArg(arguments.size())
        ->replaceAllUsesWith(builder.CreateTrunc(active, builder.getInt32Ty()));
    absorb(gang);
    if (regions.resumeOffset)
      noteWaitingLanes(builder.CreateAlignedLoad(resumeType, resume, Align(4)));
    if (regions.progressOffset) {
      Value *yielded = builder.CreateICmpNE(builder.CreateLoad(builder.getInt32Ty(), progress),
                                            builder.getInt32(kFinished));
      builder.CreateStore(builder.CreateOr(load(anyYielded), yielded), anyYielded);
    }
  }

  /// Moves the function's body to the insertion point: each region runs in one place only.
  void absorb(Function &gang) {
    for (auto [value, parameter] : zip_first(arguments, gang.args()))
      parameter.replaceAllUsesWith(value);
    for (Instruction &instruction : make_early_inc_range(gang.getEntryBlock()))
      if (isa<AllocaInst>(instruction))
        instruction.moveBefore(entry.getEntryBlock(), entry.getEntryBlock().begin());
    builder.CreateBr(&gang.getEntryBlock());
    BasicBlock *after = newBlock("gang.done");
    for (BasicBlock &block : gang)
      if (isa<ReturnInst>(block.getTerminator()))
        ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(after));
    entry.splice(after->getIterator(), &gang);
    builder.SetInsertPoint(after);
  }

  /// The group goes on at the earliest barrier where any lane waits. Less 1, "none" is the latest.
  void noteWaitingLanes(Value *barriers) {
    Value *one = builder.getInt32(1);
    Value *inGang = builder.CreateIntMinReduce(
        builder.CreateSub(barriers, builder.CreateVectorSplat(plan.width, one)));
    Value *before = builder.CreateSub(builder.CreateLoad(builder.getInt32Ty(), groupState[1]), one);
    Value *earliest = builder.CreateBinaryIntrinsic(Intrinsic::umin, inGang, before);
    builder.CreateStore(builder.CreateAdd(earliest, one), groupState[1]);
  }

  Value *resolve(PrimitiveCall call, const Values3 &id, const Values3 &globalId, Value *frame) {
    switch (call.primitive) {
    case Primitive::WorkDim: return dimensions;
    case Primitive::GlobalSize: return globalSize[call.dimension];
    case Primitive::GlobalOffset: return offset[call.dimension];
    case Primitive::GlobalId: return globalId[call.dimension];
    case Primitive::LocalSize: return size[call.dimension];
    case Primitive::EnqueuedLocalSize: return fullSize[call.dimension];
    case Primitive::LocalId: return id[call.dimension];
    case Primitive::GroupCount: return groupCount[call.dimension];
    case Primitive::GroupId: return groupId[call.dimension];
    case Primitive::GangFrame: return frame;
    case Primitive::GroupState: return groupState[call.dimension];
    case Primitive::LocalFrame: return localFrame;
    case Primitive::LinearId: return id[0]; // Only flat groups still have it.
    case Primitive::Geometry: return geometry;
    case Primitive::ScratchBound: return scratchBounds[call.dimension];
    case Primitive::SubGroupSize:
    case Primitive::GroupSlot:
    case Primitive::Barrier:
    case Primitive::Yield:
    case Primitive::Lane: break;
    }
    return nullptr;
  }

  Function &entry;
  const Regions &regions;
  const Specialization &facts;
  const Plan &plan;
  IRBuilder<> builder;

  SmallVector<Value *> arguments;
  Value *dimensions = nullptr, *localFrame = nullptr, *firstFrame = nullptr, *geometry = nullptr;
  Values3 scratchBounds{};
  uint64_t frameStride = 0;
  std::array<AllocaInst *, 2> groupState{};
  AllocaInst *anyYielded = nullptr;
  Values3 globalSize{}, offset{}, groupCount{}, fullSize{};
  Values3 groupId{}, groupStart{}, size{};
  Values3 extent{}; ///< What the loops over gangs cover.
};

} // namespace

EntryPoint buildEntryPoint(const Regions &regions, const KernelSignature &signature,
                           const Specialization &facts, const Plan &plan, const FrameLayout &locals,
                           const FrameLayout &gangFrame) {
  Module &module = *regions.functions.front()->getParent();
  IRBuilder<> types(module.getContext());
  Type *pointer = types.getPtrTy(), *index = types.getInt64Ty();
  Function *entry = Function::Create(
      FunctionType::get(types.getVoidTy(), {pointer, pointer, pointer, index, index}, false),
      Function::ExternalLinkage, kEntrySymbol, module);
  EntryBuilder(*entry, regions, facts, plan).build(signature, locals, gangFrame);
  for (Function *gang : regions.functions)
    gang->eraseFromParent();

  // Each alignment is a byte more than aligning takes: the spare byte after either kind of memory.
  ScratchNeeds scratch{locals.alignment().value() + locals.bytes() + gangFrame.alignment().value()};
  (regions.needFramePerGang() ? scratch.bytesPerGang : scratch.fixedBytes) += gangFrame.bytes();
  return {entry, scratch};
}

} // namespace trefoil::compiler
