#include "common/checks.h"
#include "common/command_line.h"
#include "common/timing.h"
#include "solar/picture.h"
#include "solar/scheme.h"
#include "solar/serial.h"

namespace {

using namespace solar;

struct DeviceRun {
  double firstSeconds, seconds;
  Radiation radiation;
  Radiation unabsorbed; ///< With all absorption switched off.
};

DeviceRun runOnDevice(const ocl::Device &device, const Atmosphere &atmosphere, Math math,
                      int runs) {
  const double start = now();
  const Scheme scheme({device, kernelSource(), buildOptions(atmosphere.columns, math)}, atmosphere);
  const auto once = [&] {
    scheme.enqueue();
    device.finish();
  };
  once();
  const double firstSeconds = now() - start;
  once();
  const double seconds = medianSeconds(once, runs);
  Radiation radiation = scheme.download();
  scheme.enqueue(Absorption::Off);
  return {firstSeconds, seconds, std::move(radiation), scheme.download()};
}

/// How far the net flux at any level is from that at the top of its column.
double variationWithHeight(const Field &flux) {
  const std::span<const float> rows = flux.values;
  double largest = 0;
  for (int level = 1; level < LEVELS; ++level)
    largest =
        std::max(largest, largestDifference(rows.first(flux.columns),
                                            rows.subspan(level * flux.columns, flux.columns)));
  return largest;
}

void report(const DeviceRun &run, Math math, double limit, const Radiation &reference,
            double serialSeconds, Checks &checks) {
  fmt::print(
      "\nOpenCL, {}: {:.2f} ms, {:.1f} times as fast as serial (build and first run: {:.0f} ms)\n",
      math == Math::Fast ? "fast math" : "strict math", run.seconds * 1e3,
      serialSeconds / run.seconds, run.firstSeconds * 1e3);
  checks.atMost("largest flux difference from serial",
                difference(run.radiation, reference, &Profile::flux), limit);
  // The top layer is so thin that an error of 1e-6 in flux is one of 0.3 K/day.
  checks.atMost("largest heating difference from serial, K/day",
                difference(run.radiation, reference, &Profile::heating),
                std::min(1e5 * limit, 10.0));
  checks.atMost("change of flux with height, without absorption",
                std::max(variationWithHeight(run.unabsorbed.allSky.flux),
                         variationWithHeight(run.unabsorbed.clearSky.flux)),
                2 * limit);
}

int run(const ApplicationOptions &options, int columns, double fastLimit) {
  const ocl::Device device(options.platform);
  fmt::print("SOLAR: {} columns of {} layers, {} spectral intervals\n{}\n", columns, LAYERS,
             UV_BANDS + IR_BANDS * IR_TERMS, device.description());
  const Atmosphere atmosphere(columns, options.seed);

  Radiation reference(columns);
  const double serialSeconds =
      medianSeconds([&] { reference = runSerially(atmosphere); }, std::min(options.runs, 3));
  fmt::print("\nSerial C++: {:.2f} ms\n", serialSeconds * 1e3);

  Checks checks;
  const DeviceRun strict = runOnDevice(device, atmosphere, Math::Strict, options.runs);
  report(strict, Math::Strict, kStrictLimit, reference, serialSeconds, checks);
  const DeviceRun fast = runOnDevice(device, atmosphere, Math::Fast, options.runs);
  report(fast, Math::Fast, fastLimit, reference, serialSeconds, checks);
  if (checks.exitCode() != 0) return checks.exitCode();

  const std::string path = options.output + "/solar.svg";
  drawProfiles(atmosphere, fast.radiation).save(path);
  fmt::print("\nPicture: {}\n", path);
  return 0;
}

} // namespace

int main(int argc, char **argv) {
  CommandLine commandLine("Computes sunlight in the atmosphere with OpenCL, checks it against "
                          "serial C++, and draws solar.svg.");
  int columns = 1024;
  commandLine.option("--columns", columns, 1, 65'536, "Columns of air, each of 72 layers");
  double fastLimit = kFastLimit;
  commandLine.option("--fast-math-limit", fastLimit, 0.0, 1.0,
                     "Flux difference allowed with the fast-math options");
  ApplicationOptions options(commandLine);
  return commandLine.run(argc, argv, [&] { return run(options, columns, fastLimit); });
}
