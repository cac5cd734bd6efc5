// Evaluates expressions and assignments for one work-item at a time.
#pragma once

#include "memory.h"

namespace trefoil::generator {

std::size_t subGroupSize(const Program &program, const Launch &launch);

class Evaluator {
public:
  Evaluator(const Program &program, const Launch &launch, Memory &memory)
      : program_(program), launch_(launch), memory_(memory) {}

  void switchTo(const Extent &group, const Extent &local) {
    group_ = group;
    local_ = local;
  }

  Value evaluate(const Expr &expr);
  Address pointer(const Expr &expr);
  Address locate(const Expr &place);
  void store(const Expr &place, const Value &value);
  void storeVector(const Expr &value, const Expr &offset, const Expr &base);

private:
  /// Where `vloadN` or `vstoreN` finds one of its lanes.
  Address vectorLane(const Expr &offset, const Expr &base, Type type, int lane);
  bool isTrue(const Expr &condition) { return evaluate(condition)[0] != 0; }
  Address advance(const Expr &base, const Expr &index);
  Lane workItemQuery(Op query, Lane dimension) const;
  Lane subGroupQuery(Op query) const;
  Value rearrange(const Expr &expr);
  Value computeLanes(const Expr &expr);

  const Program &program_;
  const Launch &launch_;
  Memory &memory_;
  Extent group_{}, local_{};
};

} // namespace trefoil::generator
