#include "core/settings.h"

#include "runtime/machine/topology.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace trefoil {
namespace {

std::optional<std::uint64_t> parseNumber(std::string_view text, std::uint64_t largest) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number > largest) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> parseBytes(std::string_view text) {
  const std::size_t unit = std::string_view("KMG").find(text.back());
  const unsigned shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  if (shift > 0) text.remove_suffix(1);
  const auto number = parseNumber(text, UINT64_MAX >> shift);
  return number ? std::optional(*number << shift) : std::nullopt;
}

std::optional<std::uint64_t> parseWidth(std::string_view text) {
  const auto width = parseNumber(text, 64);
  return width && std::popcount(*width) <= 1 ? width : std::nullopt;
}

std::optional<bool> parseSwitch(std::string_view text) {
  if (text == "on" || text == "1" || text == "true") return true;
  if (text == "off" || text == "0" || text == "false") return false;
  return std::nullopt;
}

/// A switch with a third position, which has a name. `values` are for off, on and that one.
template <typename T>
std::optional<T> parseSwitchOr(std::string_view text, std::string_view name,
                               const std::array<T, 3> &values) {
  if (text == name) return values[2];
  const std::optional<bool> isOn = parseSwitch(text);
  return isOn ? std::optional(values[*isOn]) : std::nullopt;
}

template <typename T> bool assign(auto &field, const std::optional<T> &value) {
  if (value) field = *value;
  return value.has_value();
}

constexpr const char *kSwitchValues = "on or off (also 1 or 0)";

constexpr SettingSpec kSpecs[] = {
    {"TREFOIL_THREADS", "0", "0 to 8192",
     "Threads that run commands, and so the device's compute units. 0 means one for each CPU that "
     "the affinity mask and the cgroup's quota allow.",
     [](std::string_view text, Settings &to) {
       return assign(to.threads, parseNumber(text, runtime::Topology::kMostSeats));
     }},
    {"TREFOIL_PIN", "off", kSwitchValues,
     "Bind each worker to one CPU. The application's own threads stay as they are.",
     [](std::string_view text, Settings &to) { return assign(to.pinsThreads, parseSwitch(text)); }},
    {"TREFOIL_AS_GPU", "off", kSwitchValues,
     "Give the device the type GPU in place of CPU, for programs that ignore CPUs. Its name, "
     "vendor and limits stay the same.",
     [](std::string_view text, Settings &to) {
       return assign(to.answersAsGpu, parseSwitch(text));
     }},
    {"TREFOIL_VECTOR_WIDTH", "0", "0, or a power of two up to 64",
     "Work-items that run side by side in SIMD lanes. 0 lets the compiler choose for each kernel.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.vectorWidth, parseWidth(text));
     }},
    {"TREFOIL_EFFORT", "0", "0 to 2",
     "How hard the compiler works on a kernel: 1 gives plain vector code, and 2 applies every "
     "optimisation from the first launch on. 0 chooses by the size and time of the launches.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.effort, parseNumber(text, 2));
     }},
    {"TREFOIL_PLAN", "", "choices such as `width=8,rows=2`, or `KERNEL:CHOICES;KERNEL:CHOICES`",
     "Force some or all choices of the plan, for every kernel or for the named ones. The choices "
     "are `width`, `dimension`, `rows`, `loops`, `tiles`, `gangs`, `vectors` and `lanes`.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.plans, parseForcedPlans(text));
     }},
    {"TREFOIL_TUNE", "on", "on, off or all",
     "Try other plans for kernels that stay hot, and keep the fastest. With `all`, try every plan "
     "at once, whatever that costs.",
     [](std::string_view text, Settings &to) {
       return assign(
           to.compiler.trials,
           parseSwitchOr<Trials>(text, "all", {Trials::None, Trials::WithinBudget, Trials::All}));
     }},
    {"TREFOIL_FUSE", "on", "on, off or always",
     "Run consecutive commands of a queue together where that is faster. With `always`, do so "
     "wherever it is safe, and wait for the code.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.fusion,
                     parseSwitchOr<Fusion>(text, "always",
                                           {Fusion::Off, Fusion::WhereFaster, Fusion::Always}));
     }},
    {"TREFOIL_CPU", "", "an LLVM CPU name, such as x86-64-v2",
     "Generate code for this CPU, less the instructions that the machine lacks. With an unknown "
     "name, builds fail.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.cpu, std::optional(text));
     }},
    {"TREFOIL_CACHE", "on", kSwitchValues,
     "Keep compiled programs and kernels in `$XDG_CACHE_HOME/trefoil`, or else `~/.cache/trefoil`.",
     [](std::string_view text, Settings &to) { return assign(to.cache, parseSwitch(text)); }},
    {"TREFOIL_CACHE_SIZE", "1G", "bytes, with an optional K, M or G",
     "The size beyond which old entries leave the cache.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.cacheBytes, parseBytes(text));
     }},
    {"TREFOIL_SPIRV_TRANSLATOR", "", "an absolute path",
     "Read SPIR-V with this `llvm-spirv`, in place of the one that the driver would find.",
     [](std::string_view text, Settings &to) {
       return text.starts_with('/') && assign(to.spirvTranslator, std::optional(text));
     }},
    {"TREFOIL_DUMP", "", "a directory", "Write each kernel's IR and assembly there.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.dumpDirectory, std::optional(text));
     }},
    {"TREFOIL_VERIFY", "off", kSwitchValues,
     "Verify the IR after every stage of the compiler, as the tests do.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.verify, parseSwitch(text));
     }},
    {"TREFOIL_EXPLAIN", "off", kSwitchValues, "Print on stderr how each kernel was vectorized.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.explain, parseSwitch(text));
     }},
    {"TREFOIL_CHECK", "off", kSwitchValues,
     "Compile checks into kernels, and report their faults and every failed API call on stderr.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.check, parseSwitch(text));
     }},
    {"TREFOIL_CHECK_LOG", "", "a file", "Append the faults that checks find in kernels there too.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.checkLog, std::optional(text));
     }},
    {"TREFOIL_DEBUG", "off", kSwitchValues, "Build every program as if its options had `-g`.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.debug, parseSwitch(text));
     }},
    {"TREFOIL_PERF", "off", kSwitchValues, "Tell `perf` the names of kernels.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.perf, parseSwitch(text));
     }},
    {"TREFOIL_PROFILE", "", "a directory",
     "Count the time of each kernel and source line in files there, for `trefoil run --profile`.",
     [](std::string_view text, Settings &to) {
       return assign(to.compiler.profileDirectory, std::optional(text));
     }},
    {"TREFOIL_TRACE", "", "a file",
     "Write a timeline there in Chrome's trace format, and the time per kernel on stderr.",
     [](std::string_view text, Settings &to) { return assign(to.traceFile, std::optional(text)); }},
    {"TREFOIL_LOG", "off", kSwitchValues, "Print on stderr why each failed API call failed.",
     [](std::string_view text, Settings &to) { return assign(to.log, parseSwitch(text)); }},
};

std::string cacheDirectory(const std::function<const char *(const char *)> &lookUp) {
  // The XDG specification says to ignore a relative path.
  if (const char *base = lookUp("XDG_CACHE_HOME"); base && base[0] == '/')
    return std::string(base) + "/trefoil";
  if (const char *home = lookUp("HOME"); home && home[0] == '/')
    return std::string(home) + "/.cache/trefoil";
  return {};
}

} // namespace

std::span<const SettingSpec> settingSpecs() { return kSpecs; }

Settings parseSettings(const std::function<const char *(const char *)> &lookUp,
                       std::string &complaints) {
  Settings parsed;
  for (const SettingSpec &spec : kSpecs) {
    spec.parse(spec.byDefault, parsed);
    const char *text = lookUp(spec.name);
    const bool isSet = text && *text, isValid = isSet && spec.parse(text, parsed);
    if (isSet && !isValid)
      complaints += fmt::format("Trefoil: ignoring {}={}; use {}\n", spec.name, text, spec.values);
    parsed.texts.emplace_back(isValid ? text : spec.byDefault);
  }
  parsed.cacheDirectory = cacheDirectory(lookUp);
  if (parsed.cache) parsed.compiler.cacheDirectory = parsed.cacheDirectory;
  parsed.log |= parsed.compiler.check;
  return parsed;
}

const Settings &settings() {
  static const Settings &settings = *[] {
    std::string complaints;
    auto *parsed = new Settings(parseSettings(secure_getenv, complaints));
    std::fputs(complaints.c_str(), stderr);
    return parsed;
  }();
  return settings;
}

} // namespace trefoil
