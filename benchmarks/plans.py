"""Compares each workload's first guess at a plan, and the plan that trials settle on, with forced
plans. benchmarks/README.md describes the method."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass

VARIANT = re.compile(r"trefoil: (\w+): width .*; plan (\S+)")
TRIAL = re.compile(r"trefoil: (\w+): trial \w+: (\S+) took (\S+) times as long as (\S+)")
SETTLED = re.compile(r"trefoil: (\w+): settled on")
WARM_UP = "trefoil: increment:"  # The benchmark launches this kernel once, before any workload.
WIDTHS = (1, 4, 8, 16, 32, 64)


@dataclass
class Bench:
    program: str
    workload: str
    seconds: float

    def start(self, seconds: float, cache: str, **settings: str) -> subprocess.Popen[str]:
        environment = {f"TREFOIL_{name}": value for name, value in settings.items()}
        return subprocess.Popen(
            [self.program, "--probe", self.workload, f"--seconds={seconds}"], text=True,
            env={**os.environ, **environment, "XDG_CACHE_HOME": cache},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def time(self, cache: str, plan: str = "") -> float:
        """The milliseconds of one iteration without trials. The benchmark checks the results."""
        output, errors = self.start(self.seconds, cache, TUNE="off", PLAN=plan).communicate()
        found = re.search(r"iteration (\S+)", output)
        if not found:
            sys.exit(f"{self.workload} fails with the plan '{plan}': {errors}")
        return 1e3 * float(found[1])

    def settle(self, cache: str, tune: str, limit: float) -> dict[str, dict[str, float]]:
        """Runs until trials have ended. Gives each kernel's plans, with their relative times."""
        times: dict[str, dict[str, float]] = {}
        unsettled: set[str] = set()
        with self.start(limit, cache, TUNE=tune, EXPLAIN="on") as process:
            for line in process.stderr or ():
                if line.startswith(WARM_UP):
                    continue
                if found := VARIANT.match(line):
                    times.setdefault(found[1], {}).setdefault(found[2], 1)
                    unsettled.add(found[1])
                elif found := TRIAL.match(line):
                    known = times[found[1]]
                    known[found[2]] = float(found[3]) * known.get(found[4], 1)
                elif found := SETTLED.match(line):
                    unsettled.discard(found[1])
                    if not unsettled:
                        process.kill()
        return times


def promising_plans(times: dict[str, dict[str, float]], count: int) -> list[str]:
    """The best plan for all kernels together, then the second best, and so on."""
    ranked = {kernel: sorted(plans, key=plans.__getitem__) for kernel, plans in times.items()}
    return [";".join(f"{kernel}:{plans[min(rank, len(plans) - 1)]}"
                     for kernel, plans in ranked.items()) for rank in range(count)]


def compare(bench: Bench, limit: float, rounds: int) -> tuple[float, float, float]:
    """The times of the first guess, of the settled plan, and of the best forced plan."""
    with tempfile.TemporaryDirectory() as folder:
        plans = promising_plans(bench.settle(f"{folder}/all", "all", limit), 3)
        bench.settle(f"{folder}/on", "on", limit)
        forced = {plan: bench.time(f"{folder}/off", plan)
                  for plan in {*plans, *(f"width={width}" for width in WIDTHS)}}
        # The least of many noisy times is too low, so the best plan is timed afresh.
        best = min(forced, key=forced.__getitem__)
        runs = [("off", ""), ("on", ""), ("off", best)]
        turns = [[bench.time(f"{folder}/{cache}", plan) for cache, plan in runs]
                 for _ in range(rounds)]
    first, settled, fastest = (min(times) for times in zip(*turns))
    return first, settled, fastest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", help="the path of trefoil-benchmark")
    parser.add_argument("workloads", nargs="*", help="names or shell patterns (default: all)")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each timing")
    parser.add_argument("--limit", type=float, default=30, help="seconds for trials to settle")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    names = subprocess.run([options.benchmark, "--list", *options.workloads], check=True,
                           text=True, stdout=subprocess.PIPE).stdout.split()

    print("| Workload | Best forced plan (ms) | First guess / best | Settled / best |")
    print("|---|--:|--:|--:|")
    ratios = []
    for name in (name for name in names if name != "overheads"):
        bench = Bench(options.benchmark, name, options.seconds)
        first, settled, forced = compare(bench, options.limit, options.rounds)
        best = min(first, forced)
        ratios.append((first / best, settled / best))
        print(f"| {name} | {best:.2f} | {first / best:.2f} | {settled / best:.2f} |", flush=True)
    guess, final = (math.prod(column) ** (1 / len(column)) for column in zip(*ratios))
    print(f"| Geometric mean | | {guess:.2f} | {final:.2f} |")


if __name__ == "__main__":
    main()
