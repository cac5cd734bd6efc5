#include "compiler/driver/chains/chain_piece.h"

#include "compiler/analysis/memory_access.h"
#include "compiler/driver/variant.h"

#include <cstring>

using namespace llvm;

namespace trefoil::compiler {
namespace {

const Code &ownCodeOf(const Member &member) {
  return *static_cast<const Code *>(member.command->dispatch.tuning.code);
}

} // namespace

Specialization ChainPiece::facts() const {
  Specialization facts{.ownTiles = true,
                       .uniformGroups = true,
                       .zeroOffset = true,
                       .smallRange = true,
                       .smallBuffers = true,
                       .disjointBuffers = true};
  for (const auto [d, extent] : enumerate(last().footprint->box.extent)) {
    facts.globalSize[d] = facts.gangRoom[d] = extent == 1;
    facts.globalSizeMultiple[d] = std::min<uint64_t>(extent & -extent, kMaxWidth);
  }
  if (keepsGroups()) facts = ownCodeOf(last()).variant.facts;
  facts.effort = Effort::High;
  facts.exceedsCache = false;
  for (const Member *member : draft->members)
    for (const Operand &operand : member->command->operands)
      if (member->bindingOf(operand.argument).array != Binding::kNowhere)
        facts.smallBuffers &= operand.bytes <= kSmallBufferBytes;
  return facts;
}

double ChainPiece::seconds() const {
  double sum = 0;
  for (const Member *member : draft->members)
    sum += 1e-9 * double(member->command->expectedNanoseconds);
  return sum;
}

ChainPiece::Launch ChainPiece::launch() const {
  const Geometry &own = last().command->dispatch.geometry;
  const Footprint &footprint = *last().footprint;
  const LaunchRequest request{.dimensions = keepsGroups() ? unsigned(own.dimensions) : 3,
                              .globalSize = keepsGroups() ? own.globalSize : footprint.box.extent,
                              .globalOffset = own.globalOffset,
                              .localArgumentBytes = own.localArgumentBytes,
                              .computeUnits = tools->threads};
  const Code &code = ownCodeOf(last());
  const CodeLayout &layout = derived ? derived->layout : code.layout;
  const bool runsInTiles = layout.plan.runsInTiles(derived ? derived->facts : code.variant.facts);
  return {derived ? derived->entry : code.entry, layout, runsInTiles, request,
          runsInTiles ? chooseTile(request, {}, layout.plan) : footprint.range.localSize};
}

Stage ChainPiece::makeStage(const Launch &launch, const Size3 &groupSize,
                            const Schedule &schedule) const {
  const Dispatch whole =
      makeDispatch(launch.request, groupSize, launch.layout, launch.entry, tools->costs);
  const Member *own = &last();
  const KernelSignature &signature =
      derived ? derived->signature : own->command->kernel->signature();
  Stage stage{launch.entry, whole.geometry, std::vector<std::byte>(signature.argumentBlockBytes)};
  const ArgumentSignature *slot = signature.arguments.data();
  const auto pass = [&](const void *value, Binding binding) {
    std::memcpy(stage.arguments.data() + slot->offset, value, slot->size);
    if (binding.array != Binding::kNowhere)
      schedule.relocate(stage, slot->offset, tools->members.arrays[binding.array].begin);
    ++slot;
  };
  for (const Member *member : derived ? ArrayRef(draft->members) : ArrayRef(own))
    for (const auto [index, parameter] : enumerate(member->command->kernel->signature().arguments))
      pass(member->command->arguments.data() + parameter.offset, member->bindingOf(index));
  for (const Binding start : derived ? ArrayRef(draft->starts) : ArrayRef<Binding>()) {
    const uintptr_t address = uintptr_t(tools->members.arrays[start.array].begin) + start.offset;
    pass(&address, start);
  }
  return stage;
}

TileStore::Start startOfReleased(const Members &members, uint32_t array) {
  if (members.isOverwritten(array)) return TileStore::Start::Anything;
  return members.arrays[array].isBlank() ? TileStore::Start::Zeros : TileStore::Start::Copy;
}

} // namespace trefoil::compiler
