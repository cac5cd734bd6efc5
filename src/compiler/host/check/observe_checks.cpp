#include "compiler/host/check/observe_checks.h"

#include "compiler/host/check/group_checker.h"

#include <thread>

namespace trefoil::compiler::check {
namespace {

/// What the threads of a launch share.
struct Run {
  Run(Launch known, const std::string &logFile)
      : launch(std::move(known)), globalShadow(RaceFinder::globalWords(launch)),
        reports(launch, logFile) {}

  const Launch launch;
  ShadowMemory globalShadow;
  Reports reports;
  std::map<std::thread::id, GroupChecker> checkers;
};

std::atomic<std::uint64_t> lastSerial = 0;

class Observer final : public LaunchObserver {
public:
  Observer(const LaunchRequest &request, const KernelSignature &signature,
           const std::string &logFile)
      : signature(signature), logFile(logFile),
        arguments(findPointerArguments(request, signature)) {}

  void beforeFirstGroup() noexcept override { serial = ++lastSerial; }

  void afterLastGroup() noexcept override {
    if (!run) return;
    bool isIncomplete = run->globalShadow.isIncomplete();
    for (const auto &[thread, checker] : run->checkers) {
      checker.countRepeats();
      isIncomplete |= checker.isIncomplete();
    }
    run->reports.summarize();
    static std::atomic_flag hasWarned;
    if (isIncomplete && !hasWarned.test_and_set())
      run->reports.note("shadow memory ran out, so part of its memory was not checked for races");
    run.reset();
  }

  /// The first work-item brings the table, which is part of the kernel's code.
  GroupChecker &checkerOfThread(const Geometry &geometry, const Table &table) {
    thread_local struct {
      std::uint64_t serial = 0;
      GroupChecker *checker = nullptr;
    } last;
    if (last.serial == serial) return *last.checker;
    std::scoped_lock lock(mutex);
    if (!run) run = std::make_unique<Run>(Launch(table, signature, geometry, arguments), logFile);
    auto [entry, isNew] = run->checkers.try_emplace(std::this_thread::get_id(), run->launch,
                                                    run->globalShadow, run->reports);
    last = {serial, &entry->second};
    return entry->second;
  }

private:
  const KernelSignature &signature;
  const std::string &logFile;
  const std::vector<PointerArgument> arguments;
  std::uint64_t serial = ++lastSerial; ///< Tells this run from all others of the process.
  std::mutex mutex;
  std::unique_ptr<Run> run;
};

// The functions that checked kernels call.

WorkItem *enter(const Geometry *geometry, const Table *table, std::uint64_t group,
                std::uint64_t item, std::uintptr_t localBegin, std::uintptr_t localEnd) noexcept {
  GroupChecker &checker =
      static_cast<Observer *>(geometry->observer)->checkerOfThread(*geometry, *table);
  return &checker.enter(group, item, localBegin, localEnd);
}

void declare(WorkItem *item, std::uint32_t object, std::uintptr_t address) noexcept {
  item->variables.push_back({object, address});
}

Verdict read(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
             std::uintptr_t address, std::uint64_t bytes) noexcept {
  GroupChecker &checker = *item->checker;
  return checker.read(checker.resolve({*item, site, object, offset, address, bytes}));
}

Verdict write(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
              std::uintptr_t address, std::uint64_t bytes, const void *value) noexcept {
  GroupChecker &checker = *item->checker;
  return checker.write(checker.resolve({*item, site, object, offset, address, bytes}), value);
}

/// In a variable whose address the kernel keeps to itself, and which is aligned for any access.
void misaligned(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                std::uintptr_t, std::uint64_t bytes) noexcept {
  item->checker->checkAlignment({*item, site, object, offset, offset, bytes});
}

void image(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint32_t sampler,
           std::uint32_t x, std::uint32_t y, std::uint32_t z, std::uint32_t isUsed,
           const Colour *colour) noexcept {
  item->checker->accessImage(*item, site, object, {sampler, {x, y, z}}, isUsed, colour);
}

void loadSpoiled(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                 std::uintptr_t address, std::uint64_t bytes, SpoiledValue *value) noexcept {
  GroupChecker &checker = *item->checker;
  checker.loadSpoiled(checker.resolve({*item, site, object, offset, address, bytes}), *value);
}

void storeSpoiled(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                  std::uintptr_t address, std::uint64_t bytes, const SpoiledValue *value) noexcept {
  GroupChecker &checker = *item->checker;
  checker.storeSpoiled(checker.resolve({*item, site, object, offset, address, bytes}), *value);
}

void copySpoiled(WorkItem *item, std::uint32_t site, std::uint32_t object, std::uint64_t offset,
                 std::uintptr_t address, std::uint64_t bytes, std::uint32_t toObject,
                 std::uint64_t toOffset, std::uintptr_t toAddress) noexcept {
  GroupChecker &checker = *item->checker;
  checker.copySpoiled(checker.resolve({*item, site, object, offset, address, bytes}),
                      checker.resolve({*item, site, toObject, toOffset, toAddress, bytes}));
}

void useUnwritten(WorkItem *item, Trace trace) noexcept { item->checker->useUnwritten(trace); }

void divideByZero(WorkItem *item, std::uint32_t site) noexcept {
  item->checker->divideByZero(*item, site);
}

void arrive(WorkItem *item, std::uint32_t site) noexcept { item->waitsAt = site; }

void resume(WorkItem *item, Fences fences) noexcept {
  if (item->waitsAt != kNoSite) item->checker->passBarrier(*item, fences);
}

void subGroupBarrier(WorkItem *item, std::uint32_t site, Fences fences) noexcept {
  item->checker->passSubGroupBarrier(*item, site, fences);
}

} // namespace
} // namespace trefoil::compiler::check

namespace trefoil::compiler {

void addCheckSymbols(llvm::StringMap<void *> &symbols) {
  auto add = [&](const char *name, auto *function) {
    symbols[name] = reinterpret_cast<void *>(function);
  };
  add(check::kEnterSymbol, check::enter);
  add(check::kDeclareSymbol, check::declare);
  add(check::kReadSymbol, check::read);
  add(check::kWriteSymbol, check::write);
  add(check::kMisalignedSymbol, check::misaligned);
  add(check::kImageSymbol, check::image);
  add(check::kLoadSpoiledSymbol, check::loadSpoiled);
  add(check::kStoreSpoiledSymbol, check::storeSpoiled);
  add(check::kCopySpoiledSymbol, check::copySpoiled);
  add(check::kUseUnwrittenSymbol, check::useUnwritten);
  add(check::kDivideByZeroSymbol, check::divideByZero);
  add(check::kArriveSymbol, check::arrive);
  add(check::kResumeSymbol, check::resume);
  add(check::kSubGroupBarrierSymbol, check::subGroupBarrier);
}

void observeChecks(Dispatch &dispatch, const LaunchRequest &request,
                   const KernelSignature &signature, const CompilerSettings &settings) {
  dispatch.observer = std::make_shared<check::Observer>(request, signature, settings.checkLog);
  dispatch.geometry.observer = dispatch.observer.get();
}

} // namespace trefoil::compiler
