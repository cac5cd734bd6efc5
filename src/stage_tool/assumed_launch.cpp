#include "stage_tool/assumed_launch.h"

#include "compiler/analysis/memory_access.h"
#include "compiler/driver/assumptions.h"
#include "contract/capabilities.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

constexpr uint64_t kDefaultSide = 4096;

Size3 parseSize(StringRef text) {
  Size3 size{1, 1, 1};
  for (auto [dimension, side] : enumerate(to_vector_of<StringRef>(split(text, 'x'))))
    if (dimension >= size.size() || side.getAsInteger(10, size[dimension]) || size[dimension] == 0)
      refuse("'" + text + "' is not a size such as 64 or 1024x768");
  return size;
}

Size3 parseLocalSize(StringRef text) {
  const Size3 size = parseSize(text);
  if (SaturatingMultiply(SaturatingMultiply(size[0], size[1]), size[2]) > kMaxWorkGroupSize)
    refuse("a group of " + text + " has more than " + Twine(kMaxWorkGroupSize) + " work-items");
  return size;
}

KnownArgument parseScalar(StringRef text, const Compilation &c) {
  const auto [name, number] = text.split('=');
  for (auto [argument, slot] : zip(c.kernel->args(), c.signature.arguments)) {
    if (slot.name != name || slot.kind != ArgumentKind::Value || !argument.getType()->isIntegerTy())
      continue;
    const unsigned bits = std::min(8 * slot.size, 64U);
    int64_t value = 0;
    if (number.getAsInteger(0, value) || !(isIntN(bits, value) || isUIntN(bits, value)))
      refuse("'" + number + "' is not an integer that fits " + name);
    return {slot.offset, slot.size, value & maxUIntN(bits)};
  }
  refuse("the kernel has no integer argument named '" + name + "'");
}

} // namespace

LaunchRequest assumeRequest(const LaunchOptions &options, const Compilation &c,
                            const KernelTraits &traits, std::vector<std::byte> &arguments) {
  arguments.resize(c.signature.argumentBlockBytes);
  for (const std::string &scalar : options.scalars) {
    const KnownArgument known = parseScalar(scalar, c);
    std::memcpy(&arguments[known.offset], &known.value,
                std::min<size_t>(known.bytes, sizeof known.value));
  }
  LaunchRequest request{.arguments = arguments, .dimensions = traits.idDimensions};
  std::fill_n(request.globalSize.begin(), request.dimensions, kDefaultSide);
  if (!options.globalSize.empty()) {
    request.globalSize = parseSize(options.globalSize);
    request.dimensions = count(options.globalSize, 'x') + 1;
  }
  if (!options.localSize.empty()) request.localSize = parseLocalSize(options.localSize);
  if (options.hasOffset) request.globalOffset[0] = 1;
  return request;
}

Specialization assumeLaunch(const LaunchOptions &options, const Compilation &c) {
  const KernelTraits traits = c.traits();
  std::vector<std::byte> arguments;
  const LaunchFacts launch(assumeRequest(options, c, traits, arguments), c.signature, traits);
  const Assumptions assumptions{traits, c.target.naturalWidth()};
  Specialization facts = c.isDebugged || options.effort == Effort::Normal
                             ? assumptions.general(launch)
                             : assumptions.tuned(launch.exactFacts());
  facts.disjointBuffers = !options.buffersOverlap;
  facts.smallBuffers = !options.buffersAreLarge;
  facts.exceedsCache = options.exceedsCache;
  facts.arguments.clear();
  for (const std::string &scalar : options.scalars)
    facts.arguments.push_back(parseScalar(scalar, c));
  return facts;
}

} // namespace trefoil::compiler
