// SOLAR over MPI. Columns are independent, so ranks exchange nothing but their results.
#include "common/checks.h"
#include "common/command_line.h"
#include "common/timing.h"
#include "solar/scheme.h"

#include <mpi.h>

namespace {

using namespace solar;

struct World {
  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }

  int rank = 0, ranks = 1;
};

Radiation compute(const ocl::Device &device, const Atmosphere &air) {
  const Scheme scheme({device, kernelSource(), buildOptions(air.columns, Math::Strict)}, air);
  scheme.enqueue();
  return scheme.download();
}

/// Puts the ranks' columns side by side on rank 0, and drops those beyond `columns`.
std::vector<float> gather(const World &world, const Field &part, int columns) {
  std::vector<float> whole, row(size_t(part.columns) * world.ranks);
  for (size_t start = 0; start < part.values.size(); start += part.columns) {
    MPI_Gather(&part.values[start], part.columns, MPI_FLOAT, row.data(), part.columns, MPI_FLOAT, 0,
               MPI_COMM_WORLD);
    if (world.rank == 0) whole.insert(whole.end(), row.begin(), row.begin() + columns);
  }
  return whole;
}

Profile gather(const World &world, const Profile &part, int columns) {
  Profile whole(columns);
  whole.flux.values = gather(world, part.flux, columns);
  whole.heating.values = gather(world, part.heating, columns);
  return whole;
}

int run(const std::string &platform, int columns, int seed, double limit) {
  const World world;
  const ocl::Device device(platform);
  const Atmosphere atmosphere(columns, seed);

  // With equal shares all ranks build the same program, so they can use each other's cache entries.
  const int share = (columns + world.ranks - 1) / world.ranks;
  const double start = now();
  const Radiation part = compute(device, atmosphere.slice(world.rank * share, share));
  Radiation gathered(columns);
  gathered.allSky = gather(world, part.allSky, columns);
  gathered.clearSky = gather(world, part.clearSky, columns);
  if (world.rank != 0) return 0;

  fmt::print("SOLAR: {} columns on {} ranks, {:.0f} ms with the build\n{}\n", columns, world.ranks,
             (now() - start) * 1e3, device.description());
  const Radiation alone = compute(device, atmosphere);
  Checks checks;
  checks.atMost("largest flux difference from one process",
                difference(gathered, alone, &Profile::flux), limit);
  checks.atMost("largest heating difference, K/day", difference(gathered, alone, &Profile::heating),
                1e5 * limit);
  return checks.exitCode();
}

} // namespace

int main(int argc, char **argv) {
  int threading = 0; // OpenCL drivers start threads, which never call MPI.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  CommandLine commandLine("Splits SOLAR's columns over MPI ranks, and checks the result against "
                          "that of one process.");
  std::string platform;
  int columns = 1024, seed = 5;
  double limit = kStrictLimit;
  commandLine.option("--platform", platform, "Part of an OpenCL platform's name");
  commandLine.option("--columns", columns, 1, 65'536, "Columns of air, on all ranks together");
  commandLine.option("--seed", seed, 0, 1'000'000'000, "Seed of the generated input");
  commandLine.option("--limit", limit, 0.0, 1.0, "Flux difference allowed");
  const int exitCode =
      commandLine.run(argc, argv, [&] { return run(platform, columns, seed, limit); });
  if (exitCode != 0) {
    std::fflush(stdout);
    MPI_Abort(MPI_COMM_WORLD, exitCode); // Other ranks may be waiting for this one.
  }
  MPI_Finalize();
  return exitCode;
}
