// The variants that one kernel has, and those that it has on order.
#pragma once

#include "compiler/driver/variant.h"

namespace trefoil::compiler {

class VariantTable {
public:
  struct Order {
    Specialization facts;
    std::shared_ptr<CompileJob> job;
  };

  /// `epoch` is raised with each new variant.
  VariantTable(CodeFactory &factory, std::atomic<std::uint32_t> &epoch)
      : factory(factory), epoch(epoch) {}

  /// Whoever owns this table, the factory and the epoch. Jobs do nothing once it is gone.
  std::weak_ptr<void> owner;

  // These need no lock.

  /// Null before learnTraits.
  const KernelTraits *traits() const { return knownTraits.load(std::memory_order_acquire); }
  /// The best variant that can serve the launch, or null.
  Variant *find(const LaunchFacts &launch) const;

  // The rest needs the compile queue's lock. Those that take it release it for a while.

  /// Throws CompileError.
  const KernelTraits &learnTraits(CompileQueue::Lock &lock);
  bool isUntouched() const { return !traitsJob; }

  /// For a new variant. With `fewestLaunches`, it disregards the variants that served fewer.
  Assumptions assumptions(std::uint64_t fewestLaunches = 0);
  std::size_t size() const { return variants.size(); }

  /// Whether it has such a variant, has one on order, or has failed to compile one.
  bool knows(const Specialization &facts);
  /// Lets the variants that have failed to compile be ordered again.
  void forgetFailures();
  /// Adds the variant if the kernel cache has its code.
  bool loadFromCache(CompileQueue::Lock &lock, const Specialization &facts,
                     bool isInherited = false);
  /// Adds the best variant in the cache that suits the launch, if there is one.
  void inherit(CompileQueue::Lock &lock, const LaunchFacts &launch);
  /// The job adds the variant. The caller must submit it, or finish it.
  std::shared_ptr<CompileJob> order(const Specialization &facts);
  /// An order whose job has not ended, or null.
  const Order *findOrder(llvm::function_ref<bool(const Order &)> selects);
  bool hasOpenOrder() {
    return findOrder([](const Order &) { return true; });
  }

  /// A job that runs `body` while the owner lives.
  std::shared_ptr<CompileJob> makeJob(std::function<void()> body) const;

private:
  std::unique_ptr<Variant> makeVariant(const Specialization &facts, CompiledCode firstGuess) const;
  void add(std::unique_ptr<Variant> &variant);
  void forgetEndedOrders();

  CodeFactory &factory;
  std::atomic<std::uint32_t> &epoch;
  std::atomic<const KernelTraits *> knownTraits = nullptr;
  std::atomic<Variant *> first = nullptr;

  KernelTraits ownTraits;
  std::shared_ptr<CompileJob> traitsJob;
  std::vector<std::unique_ptr<Variant>> variants;
  std::list<Order> orders;
};

} // namespace trefoil::compiler
