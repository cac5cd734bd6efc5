// Estimates of running time, in cycles. They need only rank the plans of one kernel.
#pragma once

#include "compiler/analysis/row_dependence.h"
#include "compiler/plan/far_loops.h"
#include "compiler/plan/instruction_costs.h"
#include "compiler/plan/plan.h"
#include "compiler/plan/shuffle_costs.h"

namespace trefoil::compiler {

/// What is known of a kernel once its lanes lie along some dimension.
struct LaneLayout {
  const LaneShapes &shapes;
  /// Null if no plan may have rows or narrow tiles.
  const RowDependence *rows = nullptr;
  const LaneShapes *alongRows = nullptr;
  llvm::ArrayRef<BreadthFirstLoop> breadthFirstLoops;
};

/// The estimates for all plans of one layout and width. A gang's time is the sum of these terms:
///
/// - Issue: the instructions of each body, of which rows share some.
/// - Latency: what chains of dependent instructions leave the CPU waiting, beyond that.
/// - Spills: values in the hottest body that the registers cannot hold.
/// - Divergence: lanes that have left a loop wait for the slowest.
/// - Caches: the lines that accesses miss, in the order in which the plan visits memory.
///   Beyond the last cache, a store also reads its line.
/// - Code size: large code is decoded again and again, and is slow to compile.
class CostModel {
public:
  CostModel(const KernelProfile &profile, const LaneLayout &layout, unsigned width,
            const PackedValues &packed = {});

  /// Sets `cyclesPerItem`, as if no lane were idle, `shareOfFetches` and `codeSize`.
  void estimate(Plan &plan) const;

private:
  /// Of what all rows share, and of what each does for itself.
  struct Amount {
    double shared = 0, perRow = 0;
    double &operator[](bool differsByRow) { return differsByRow ? perRow : shared; }
    double with(unsigned rows) const { return shared + rows * perRow; }
  };
  struct BodyCosts {
    Amount cycles;     ///< For a gang, over all rounds.
    Amount operations; ///< Of one round.
    double divergence = 1;
    double carriedRegisters = 0;
    unsigned gathers = 0; ///< In buffers, with scatters and guessed strides.
    bool mayRunBreadthFirst = false;
  };
  struct Access {
    const llvm::Instruction *instruction;
    MemoryAccess how;
    unsigned body;
    double frequency;
    bool differsByRow;
    bool isAdjacentBetweenRows;
    double cycles;
  };

  void addBlock(const llvm::BasicBlock &block);
  double addAccess(const llvm::Instruction &access, bool differsByRow);
  bool differsByRow(const llvm::Value *value) const;
  bool rowsShareLanes(const llvm::Instruction &load) const;
  bool needsRegisters(const llvm::Value *value) const;
  void measurePressure();
  void considerPasses(const llvm::Loop &loop);

  double bodyCycles(unsigned position, const Plan &plan, double saved) const;
  double spillCycles(unsigned rows, double operations) const;
  double savedByMerging(const Access &access, unsigned rows) const;
  double missesOf(const Access &access, const Plan &plan) const;

  const KernelProfile &profile;
  const CpuCosts &costs;
  const LaneLayout &layout;
  const unsigned width;
  const PackedValues packed;
  const PackedCosts packedCosts{profile, layout.shapes, packed, width};
  bool hasRowsOfGathers = false; ///< See rowsShareLanes.
  std::vector<BodyCosts> bodies;
  std::vector<Access> accesses;
  llvm::DenseMap<const llvm::Instruction *, double> cyclesInHottest;
  /// If the hottest body runs in passes: the share of its registers that one needs, and the cycles
  /// that all add.
  double shareOfPass = 1, addedByPasses = 0;
  llvm::SmallPtrSet<const llvm::Instruction *, 16> inPlanes; ///< See splitLocalVectors.
  Amount pressure;                                           ///< Registers, in the hottest body.
  /// Of the code for gangs in which an access lacks lanes, or the stride that was guessed.
  double fallbackSize = 0;
  double updates = 0; ///< The operations on the variables of the hottest loop, in one round.
};

} // namespace trefoil::compiler
