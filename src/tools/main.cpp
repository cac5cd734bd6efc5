// The command line of `trefoil`. Its texts make --help and the manual page.
#include "tools/files.h"
#include "tools/manual.h"
#include "tools/registration.h"
#include "tools/subcommands.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <charconv>

using namespace trefoil::tool;

namespace {

/// Runs the subcommand that was named, once the whole line is known to be valid.
using Action = std::function<int()>;

/// Stricter than CLI11, which reads 010 as eight and lets -1 wrap around.
template <typename T> T parseNumber(std::string_view text, const std::string &option) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    throw CLI::ValidationError(option, fmt::format("'{}' is not a whole number in range", text));
  return number;
}

void addSize(CLI::App &app, const std::string &option, std::vector<std::size_t> &sides,
             const std::string &help) {
  const auto parse = [option, &sides](const std::string &text) {
    for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
      end = text.find_first_of("x,", start);
      sides.push_back(parseNumber<std::size_t>(text.substr(start, end - start), option));
      if (sides.back() == 0 || sides.size() > 3)
        throw CLI::ValidationError(option, "give 1 to 3 sizes above 0, such as 64x4");
    }
  };
  app.add_option_function<std::string>(option, parse, help)->option_text("X[xY[xZ]]");
}

/// An option that may be given many times, with one value each time.
CLI::Option *addList(CLI::App &app, const std::string &option, const std::string &valueName,
                     const std::function<void(const std::string &)> &add, const std::string &help) {
  return app.add_option(option, help)->expected(1)->take_all()->each(add)->option_text(valueName);
}

auto appendTo(std::vector<std::string> &list) {
  return [&list](const std::string &value) { list.push_back(value); };
}

/// CLI11 would take the next option for a file that was left out, and so drop that option.
std::string requireName(const std::string &file) {
  if (file.starts_with('-'))
    return fmt::format("give a file; for one named {0}, write ./{0}", file);
  return file.empty() ? "the name is empty" : "";
}

void addInfo(CLI::App &parent, Action &action) {
  CLI::App &app = *parent.add_subcommand(
      "info", "Show whether the loader finds the driver, the device, and the settings");
  const CLI::Option *verbose = app.add_flag("-v,--verbose")->description("Explain each setting");
  app.callback([&action, verbose] { action = [verbose] { return info(verbose->count() > 0); }; });
}

void addRun(CLI::App &parent, Action &action, RunOptions &options) {
  CLI::App &app = *parent.add_subcommand("run", "Run a program with Trefoil as its only driver");
  app.add_flag("--check", options.check, "Report faults in kernels, and explain failed API calls");
  app.add_flag("--tune", options.tune, "Try every plan of each kernel, and cache the fastest");
  app.add_flag("--explain", options.explain, "Report how each kernel was vectorized");
  app.add_flag("--profile", options.profile, "Report the time of each kernel and source line");
  app.add_option("--trace", options.traceFile,
                 "Write a timeline for Perfetto, and print the time per kernel")
      ->option_text("FILE")
      ->check(requireName);
  app.add_flag("--debug", options.debug, "Build kernels with -g, for gdb");
  app.add_flag("--perf", options.perf, "Tell perf the names of kernels");
  app.add_flag("--as-gpu", options.asGpu, "Answer as a GPU, for programs that ignore CPUs");
  app.add_option("PROGRAM", options.program, "The program, followed by its own arguments")
      ->option_text("[ARGUMENT...]")
      ->required();
  app.footer(
      "The exit status or signal is the program's own; 126 or 127 if it cannot be started.\n"
      "With --check, a fault in a kernel turns a status of 0 into 1. A failed API call does\n"
      "not, since correct programs probe with calls that fail.");
  app.callback([&] { action = [&] { return run(options); }; });
}

void addCompile(CLI::App &parent, Action &action, CompileOptions &options) {
  CLI::App &app = *parent.add_subcommand(
      "compile", "Build a file of kernels, and show the compiler's messages");
  app.add_option("FILE", options.file, "OpenCL C, C++ for OpenCL, or a SPIR-V module")
      ->option_text(" ")
      ->required();
  const auto addMacro = [&](const char *option) {
    return
        [&options, option](const std::string &text) { options.macros.emplace_back(option, text); };
  };
  addList(app, "-D", "NAME[=VALUE]", addMacro("-D"), "Define a macro")->trigger_on_parse();
  addList(app, "-U", "NAME", addMacro("-U"), "Undefine a macro")->trigger_on_parse();
  addList(app, "-I", "FOLDER", appendTo(options.includes), "Look for headers there");
  addList(app, "--options", "TEXT", appendTo(options.buildOptions),
          "Build options; one such as -cl-std=CL3.0 may also stand alone");
  app.add_option("-o,--output", options.output, "Write a binary for clCreateProgramWithBinary")
      ->option_text("FILE")
      ->check(requireName);
  app.add_flag("--explain", options.explain, "Print how each kernel is vectorized");
  app.add_flag("-S,--assembly", options.assembly, "Print each kernel's assembly");
  addList(app, "--kernel", "NAME", appendTo(options.kernels), "Explain or print only this kernel");
  addSize(app, "--global", options.launch.globalSize,
          "The global size (default: about a million work-items)");
  addSize(app, "--local", options.launch.localSize, "The local size (default: none)");
  const auto addArgument = [&](const std::string &text) {
    const std::size_t equals = text.find('=');
    if (equals == text.npos) throw CLI::ValidationError("give NAME=INTEGER");
    options.launch.arguments[text.substr(0, equals)] =
        parseNumber<std::int64_t>(text.substr(equals + 1), text.substr(0, equals));
  };
  addList(app, "--arg", "NAME=INTEGER", addArgument, "An integer argument (default: 1024)");
  app.footer(
      "The driver fits machine code to a launch, so --explain and --assembly show the code for\n"
      "the one that --global, --local and --arg describe. No kernel runs. A binary fits any\n"
      "launch and any CPU. The exit status is 1 if the file has errors.");
  app.allow_extras();
  app.callback([&] {
    for (const std::string &extra : app.remaining()) {
      if (extra == "--") continue;
      if (!extra.starts_with('-') || extra.starts_with("--")) throw CLI::ExtrasError({extra});
      options.buildOptions.push_back(extra);
    }
    for (const char *option : {"--kernel", "--global", "--local", "--arg"})
      if (app.count(option) > 0 && !options.showsKernels())
        throw CLI::RequiresError(option, "--explain or --assembly");
    action = [&] { return compile(options); };
  });
}

void addScale(CLI::App &parent, Action &action, double &seconds) {
  CLI::App &app =
      *parent.add_subcommand("scale", "Measure how launches speed up with this machine's threads");
  app.add_option("--seconds", seconds, "The time for each figure (default: 0.3)")
      ->option_text("S")
      ->check(CLI::Range(0.0, 3600.0));
  app.callback([&] { action = [&] { return scale(seconds); }; });
}

void addCache(CLI::App &parent, Action &action) {
  CLI::App &app = *parent.add_subcommand("cache", "Show or empty the cache of compiled kernels");
  app.require_subcommand(0, 1);
  app.add_subcommand("size", "Show its folder and size (the default)");
  const CLI::App *clear = app.add_subcommand("clear", "Remove its entries, and no other file");
  app.callback([&action, clear] { action = clear->parsed() ? clearCache : showCache; });
}

void addRegistration(CLI::App &parent, Action &action, RegistrationOptions &options) {
  const auto add = [&](const char *name, const char *help, auto *function) {
    CLI::App &app = *parent.add_subcommand(name, help);
    CLI::Option *machine = app.add_flag("--machine", options.isForMachine,
                                        "For the machine, even in a conda environment");
    app.add_option("--folder", options.folder, "In this folder of .icd files")
        ->option_text("FOLDER")
        ->check(requireName)
        ->excludes(machine);
    app.footer("The file is trefoil.icd. Its folder is $CONDA_PREFIX/etc/OpenCL/vendors in an\n"
               "active conda environment, and otherwise /etc/OpenCL/vendors, which needs sudo.");
    app.callback([&, function] { action = [&, function] { return function(options); }; });
  };
  add("register", "Let all programs of the active conda environment or the machine find the driver",
      registerDriver);
  add("unregister", "Remove the file that `trefoil register` wrote", unregisterDriver);
}

void addManual(CLI::App &parent, Action &action) {
  parent.add_subcommand("manual", "Print the manual page, for `man -l -`")->callback([&] {
    action = [&] { return std::fputs(manualPage(parent).c_str(), stdout) < 0 ? kCannotRun : 0; };
  });
}

/// How many of the arguments are ours. Those of a program to run must not pass through CLI11, which
/// would take one such as [1,2] for a list.
int countOwnArguments(const CLI::App &run, int argc, char **argv) {
  if (argc < 2 || argv[1] != run.get_name()) return argc;
  for (int index = 2; index < argc; ++index) {
    const std::string argument = argv[index];
    if (argument == "--") return std::min(index + 2, argc);
    if (!argument.starts_with('-')) return index + 1;
    if (const CLI::Option *option = run.get_option_no_throw(argument))
      index += option->get_items_expected_min();
  }
  return argc;
}

int parseAndRun(int argc, char **argv) {
  CLI::App app("Inspect, debug and profile OpenCL programs on the Trefoil CPU driver", "trefoil");
  app.set_version_flag("--version", "trefoil " TREFOIL_VERSION);
  app.require_subcommand(0, 1);
  Action action;
  RunOptions runOptions;
  CompileOptions compileOptions;
  RegistrationOptions registrationOptions;
  double scaleSeconds = 0.3;
  addInfo(app, action);
  addRun(app, action, runOptions);
  addCompile(app, action, compileOptions);
  addScale(app, action, scaleSeconds);
  addCache(app, action);
  addRegistration(app, action, registrationOptions);
  addManual(app, action);
  // Last, or the subcommands would inherit it.
  app.footer(
      "The driver's settings are environment variables: `trefoil info --verbose` lists them.\n"
      "The exit status is 2 if the command line is wrong, or the command cannot do its work.");
  const int ownArguments = countOwnArguments(*app.get_subcommand("run"), argc, argv);
  runOptions.arguments.assign(argv + ownArguments, argv + argc);
  try {
    app.parse(ownArguments, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : kCannotRun;
  }
  if (action) return action();
  std::fputs(app.help().c_str(), stderr);
  return kCannotRun;
}

} // namespace

int main(int argc, char **argv) {
  try {
    const int status = parseAndRun(argc, argv);
    if (std::fflush(stdout) != 0) failOn("write", "the output");
    return status;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "trefoil: %s\n", error.what());
    return kCannotRun;
  }
}
