// Locks and flags. Any work-item may wait for any other of its group, and for lower groups.
#include "writer.h"

#include <algorithm>

namespace trefoil::generator {
namespace {

constexpr int kBins = 3;

} // namespace

template <typename WaitForm> int Writer::chooseForm(std::span<const WaitForm> forms) {
  int index = random_.below(forms.size());
  program_.isOpenCl2 |= forms[index].needsOpenCl2;
  return index;
}

/// An update of a sum under its lock, with the work-item's own business around it.
Stmt Writer::section(const Scope &scope, const Expr &locks, const Expr &sums, const Expr &bin) {
  missingKinds_.erase(Kind::Locks);
  Scope inner = scope;
  inner.isConvergent = inner.mayMeet = inner.mayLock = false;
  inner.jumps.clear();
  Expr sum = element(sums, bin);
  Op op = random_.pick({Op::Add, Op::Add, Op::Subtract, Op::Xor});
  Block body = {{Stmt::Update, {sum, value(scope, sum.type, random_.percent(20), 1)}, {}, int(op)}};
  if (random_.percent(35)) append(body, nested(inner));
  return {Stmt::Locked, {locks + bin * 2}, {body}, chooseForm(lockForms())};
}

void Writer::globalLock(const Scope &scope, Block &out) {
  if (!scope.isKernel || !scope.mayLock || scope.loopDepth > 1) return assignment(scope, out);
  Expr bin = temporary("bin", kInt), chosen = smallNumber(scope, random_.between(1, kBins), false);
  if (seesGroups_ && random_.percent(30)) chosen = chosen + scope[GroupId] * kBins;
  Expr locks = newBuffer(kInt, false, Contents::Zero);
  Expr sums = newBuffer(random_.pick({kUInt, kULong}), false);
  append(out, {assign(bin, chosen), section(scope, locks, sums, bin)});
}

void Writer::localLock(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return assignment(scope, out);
  Expr locks = declare({"locks", kInt, Space::Local, 2 * kBins});
  Expr sums = declare({"sums", random_.pick({kUInt, kULong}), Space::Local, kBins});
  Expr bin = temporary("bin", kInt), zero = constant(kInt, 0);
  Stmt clear =
      countedLoop(bin, kBins,
                  {assign(element(locks, bin * 2), zero), assign(element(locks, bin * 2 + 1), zero),
                   assign(element(sums, bin), literal(sums.type.pointee()))});
  Stmt turn = section(scope, locks, sums, bin);
  if (scope.loopDepth > 0) out.push_back(kBarrier);
  append(out, {assign(bin, zero), when(equal(scope[LocalId], 0), {clear}), kBarrier,
               assign(bin, smallNumber(scope, random_.between(1, kBins), false)),
               random_.percent(40) ? when(condition(scope, false), {turn}) : turn, kBarrier});
  accumulate(scope, out, element(sums, smallNumber(scope, kBins, false)));
}

/// Writes plain data, and then sets the flag that vouches for it.
Block Writer::send(const Scope &scope, const Expr &flags, const Expr &data, const Expr &slot) {
  missingKinds_.erase(Kind::Flags);
  Expr news = binary(Op::Or, leaf(scope, kInt, false), 1);
  return {assign(element(data, slot), digest(scope, data.type.pointee())),
          {Stmt::Publish, {news, flags + slot}, {}, chooseForm(publishForms())}};
}

Block Writer::receive(const Scope &scope, const Expr &flags, const Expr &data, const Expr &slot,
                      FlagForm::Waiter waiter) {
  auto forms = std::ranges::equal_range(awaitForms(), waiter, {}, &FlagForm::waiter);
  int form = int(forms.begin() - awaitForms().begin()) + chooseForm(std::span(forms));
  Expr news = temporary("news", kInt);
  Block block = {{Stmt::Await, {news, flags + slot}, {}, form}};
  if (waiter != FlagForm::OneItem) block[0].exprs.push_back(newTile(kInt));
  accumulate(scope, block, element(data, slot));
  accumulate(scope, block, news);
  return block;
}

void Writer::flagsInGroup(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 1) return assignment(scope, out);
  const Expr &lid = scope[LocalId], &size = scope[GroupSize];
  bool isLocal = scope.loopDepth > 0 || random_.percent(55);
  Expr start = scope[GroupId] * size, source = temporary("source", indexType_);
  Expr flags = isLocal ? newTile(kInt) : newBuffer(kInt, false, Contents::Zero) + start;
  Expr data = isLocal || random_.percent(30) ? newTile(randomType())
                                             : newBuffer(randomType(), false) + start;
  if (scope.loopDepth > 0) out.push_back(kBarrier);
  if (isLocal) append(out, {assign(element(flags, lid), constant(kInt, 0)), kBarrier});

  Block sends = send(scope, flags, data, lid);
  auto receives = [&](FlagForm::Waiter waiter = FlagForm::OneItem) {
    return receive(scope, flags, data, source, waiter);
  };
  Expr leader = random_.pick({size - 1, size - 1, size / 2, constant(size.type, 0)});
  switch (random_.below(4)) {
  case 0: { // A chain, in which each waits for a neighbour before it sets its own flag.
    int distance = random_.pick({1, 1, 3, 16, 17});
    bool rises = random_.percent(35);
    append(out, {assign(source, rises ? lid - distance : lid + distance),
                 when(rises ? less(constant(lid.type, distance - 1), lid) : less(source, size),
                      receives())});
    return append(out, sends);
  }
  case 1: // All set their flags first, so each can wait for any.
    append(out, sends);
    if (random_.percent(50)) append(out, straightLine(scope));
    out.push_back(assign(source, tileIndex(scope)));
    return append(out, receives());
  case 2: { // One side of a branch waits for the other.
    Stmt sides{Stmt::If, {equal(lid, source)}, {sends, receives()}};
    if (random_.percent(50))
      sides = {Stmt::If, {binary(Op::NotEqual, lid, source)}, {sides.blocks[1], sends}};
    return append(out, {assign(source, leader), sides});
  }
  default:
    append(out, {assign(source, leader), when(equal(lid, source), sends)});
    append(out,
           receives(scope.mayMeet && random_.percent(70) ? FlagForm::SubGroup : FlagForm::OneItem));
  }
}

/// Each group waits for one with a lower number, as in a scan with one pass.
void Writer::chainOfGroups(const Scope &scope, Block &out) {
  if (!scope.isKernel || scope.loopDepth > 0) return flagsInGroup(scope, out);
  const Expr &group = scope[GroupId];
  Expr flags = newBuffer(kInt, false, Contents::Zero), data = newBuffer(randomType(), false);
  Expr source = random_.pick({group - 1, group - 1, group / 2});
  Expr leads = equal(scope[LocalId], random_.pick({constant(kInt, 0), scope[GroupSize] - 1}));
  Expr waits = less(constant(group.type, 0), group);
  bool allWait = random_.percent(50);
  auto waiter = FlagForm::Waiter(allWait ? random_.below(3) : 0);
  out.push_back(
      when(allWait ? waits : both(waits, leads), receive(scope, flags, data, source, waiter)));
  if (hasBarriers_ && random_.percent(50)) exchange(scope, out);
  out.push_back(when(leads, send(scope, flags, data, group)));
}

} // namespace trefoil::generator
