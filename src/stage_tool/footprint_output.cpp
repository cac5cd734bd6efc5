#include "stage_tool/footprint_output.h"

#include "compiler/driver/chains/kernel_footprints.h"
#include "compiler/driver/pipeline.h"
#include "stage_tool/assumed_launch.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace trefoil::compiler {
namespace {

std::string describe(const Spread &offset, const ItemBox &box) {
  std::string text;
  const auto add = [&](Wide factor, StringRef id, unsigned dimension) {
    if (factor != 0) text += formatv("{0} {1}{2} + ", int64_t(factor), id, "xyz"[dimension]);
  };
  for (unsigned d = 0; d < 3; ++d)
    if (const std::optional<Wide> stride = box.strideOf(offset, d)) {
      add(*stride, "", d);
    } else {
      add(offset.perGroup[d], "group ", d);
      add(offset.perItem[d], "local ", d);
    }
  if (offset.low == offset.high) return text + std::to_string(int64_t(offset.low));
  return formatv("{0}({1} to {2} by {3})", text, int64_t(offset.low), int64_t(offset.high),
                 int64_t(offset.step));
}

} // namespace

void printFootprint(const LaunchOptions &options, Compilation &c) {
  runSteps(sharedSteps(), c, {});
  const KernelTraits traits = c.traits();
  std::vector<std::byte> arguments;
  const LaunchFacts launch(assumeRequest(options, c, traits, arguments), c.signature, traits);
  AccessModel model = loadPart(c, c.bitcode, c.signature, {}).modelled.model;
  if (const std::vector<Pin> pins = pinsOf(model, c.signature, arguments, {}); !pins.empty())
    model = loadPart(c, c.bitcode, c.signature, pins).modelled.model;
  const Footprint footprint = findFootprint(model, rangeOf(launch), arguments);
  if (!footprint.obstacle.empty()) {
    outs() << c.signature.name << " " << footprint.obstacle << "\n";
    return;
  }
  const auto [x, y, z] = footprint.box.extent;
  outs() << formatv("{0}x{1}x{2} {3}{4}\n", x, y, z, model.isOneRound ? "rounds" : "work-items",
                    footprint.isSeparable ? ", separable" : "");
  for (const LaunchTouch &touch : footprint.touches)
    outs() << formatv("{0}: {1}{2} {3} bytes {4}\n", c.signature.arguments[touch.argument].name,
                      touch.isCertain ? "always " : "",
                      touch.writes ? touch.reads ? "updates" : "writes" : "reads", touch.bytes,
                      touch.isBounded ? "at " + describe(touch.offset, footprint.box) : "anywhere");
}

} // namespace trefoil::compiler
