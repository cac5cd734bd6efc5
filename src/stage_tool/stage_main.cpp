// The command line of trefoil-stage. docs/testing.md describes it.
#include "compiler/support/build_error.h"
#include "compiler/support/compiler_thread.h"
#include "stage_tool/stage_job.h"
#include "stage_tool/step_range.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr const char *kOverview =
    "Runs steps of Trefoil's compiler on OpenCL C (.cl) or LLVM IR, and prints the result.\n";

cl::OptionCategory category("Options");

template <typename T> struct Option : cl::opt<T> {
  template <typename... More>
  Option(StringRef name, StringRef help, const More &...more)
      : cl::opt<T>(name, cl::desc(help), cl::cat(category), more...) {}
};
using Text = Option<std::string>;
using Flag = Option<bool>;

// LLVM's own options, such as --print-after-all for its back end, work too.
Text file("", "FILE", cl::Positional);
Flag listSteps("list-steps", "List the steps in their order");
Text from("from", "The first step, for which the IR is ready");
Text to("to", "The last step. It must apply. By default the result is assembly");
Text step("step", "For IR the only step, and for OpenCL C the last");
Text kernel("kernel", "The kernel, if there are several");
Text buildOptions("options", "Build options, such as -cl-std=CL2.0");
Flag check("check", "As TREFOIL_CHECK");
Flag debug("debug-info", "As TREFOIL_DEBUG");
Text cpu("cpu", "LLVM's name of an x86-64 or AArch64 CPU. By default this machine's");
Text triple("triple", "The target triple. By default that of Linux on the CPU");
Option<unsigned> sveBits("sve-bits", "The length of the CPU's SVE registers", cl::init(128));
Text plan("plan", "Choices that the plan must have, such as width=8,rows=2");
Text globalSize("global", "The global size, such as 1024x768. By default each side is 4096");
Text localSize("local", "The local size. By default the driver's choice");
cl::list<std::string> scalars("arg", cl::desc("Integer arguments to assume, such as n=16,k=3"),
                              cl::CommaSeparated, cl::cat(category));
Option<Effort> effort("effort", "How much compile time the launch repays", cl::init(Effort::High),
                      cl::values(clEnumValN(Effort::Normal, "normal", "As for a small launch"),
                                 clEnumValN(Effort::High, "high", "The default")));
Flag overlap("overlap", "The buffers may overlap");
Flag largeBuffers("large-buffers", "A buffer is over 1 GiB");
Flag offset("offset", "The launch has a global offset");
Flag exceedsCache("exceeds-cache", "The launch moves far more bytes than the caches hold");
Option<Printed> printed(
    "print", "What to print",
    cl::values(clEnumValN(Printed::Code, "code", "The variables and functions in use (default)"),
               clEnumValN(Printed::Module, "module", "The whole module, which can be read again"),
               clEnumValN(Printed::Footprint, "footprint", "The bytes that each access may touch"),
               clEnumValN(Printed::Shapes, "shapes", "The code, with the shape of each value"),
               clEnumValN(Printed::Plans, "plans", "The candidates, the chosen one first")));
Flag tidy("tidy", "Promote variables and drop dead code before printing");

StageRequest readRequest() {
  if (file.empty()) refuse("name a file; see --help");
  if (!step.empty() && !(from.empty() && to.empty())) refuse("--step replaces --from and --to");
  if (!from.empty() && file.ends_with(".cl")) refuse("--from is for IR, not for OpenCL C");
  return {.file = file,
          .kernel = kernel,
          .buildOptions = buildOptions,
          .firstStep = step.empty() ? from : step,
          .lastStep = step.empty() ? to : step,
          .cpu = cpu,
          .triple = triple,
          .plan = plan,
          .sveBits = sveBits,
          .launch = {globalSize, localSize, scalars, effort, overlap, largeBuffers, offset,
                     exceedsCache},
          .settings = {.check = check, .debug = debug, .verify = true},
          .printed = printed,
          .tidies = tidy};
}

void registerBackEnds() {
  LLVMInitializeAArch64TargetInfo(), LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC(), LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeX86TargetInfo(), LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC(), LLVMInitializeX86AsmPrinter();
}

/// The compiler's thread gets no SIGPIPE, so a reader that has left shows as an error.
void finishOutput() {
  outs().flush();
  const std::error_code error = outs().error();
  outs().clear_error();
  if (error && error != std::errc::broken_pipe) refuse("cannot print: " + error.message());
}

void run() {
  if (listSteps) {
    for (const StringRef name : stepNames())
      outs() << name << "\n";
    return;
  }
  const StageRequest request = readRequest();
  registerBackEnds();
  outs().SetBuffered(); // A job that is abandoned frees what it has allocated.
  runOnCompilerThread([&] {
    runStageJob(request);
    finishOutput();
  });
}

} // namespace
} // namespace trefoil::compiler

int main(int count, char **arguments) try {
  const InitLLVM stackTraces(count, arguments);
  setBugReportMsg("trefoil-stage crashed. Either the IR is not what the step's header says that it "
                  "needs, or the step has a fault.\n");
  cl::HideUnrelatedOptions(trefoil::compiler::category);
  cl::ParseCommandLineOptions(count, arguments, trefoil::compiler::kOverview);
  trefoil::compiler::run();
  return 0;
} catch (const trefoil::compiler::BuildError &error) {
  errs() << error.what();
  return 1;
} catch (const std::exception &error) {
  errs() << "trefoil-stage: " << error.what() << "\n";
  return 1;
}
