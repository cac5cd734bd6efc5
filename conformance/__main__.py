"""Runs the Khronos OpenCL-CTS, piglit or applications on the driver, and keeps the results."""

import argparse
import os
import signal
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

from . import applications, cts, piglit, report, results, runner
from .cases import Suite, UsageError

_PROJECT = Path(__file__).parent.parent


def _absolute(text: str) -> Path:
    return Path(text).resolve()


def _add_run_options(parser: argparse.ArgumentParser, timeout: int) -> None:
    add = parser.add_argument
    add("selectors", nargs="*", metavar="SUITE[/CASE]",
        help="what to run, with wildcards (default: everything)")
    add("--quick", action="store_true", help="only the quick tier")
    add("--failures", action="store_true", help="only what failed when it last ran")
    add("--resume", action="store_true", help="keep the outcomes of an interrupted run")
    add("--record", action="store_true", help="write the outcomes to the committed results")
    add("--list", action="store_true", help="print the chosen cases and their commands")
    add("--timeout", type=float, default=timeout, metavar="SECONDS",
        help="limit for each case (default: %(default)s)")
    add("--icd", type=_absolute, default=_PROJECT / "build/etc/OpenCL/vendors",
        help="the driver's ICD file, or its folder (default: the one in build/)")
    add("--logs", type=_absolute, default=Path.home() / ".cache/trefoil-conformance",
        help="folder for logs (default: %(default)s)")
    add("--results", type=_absolute, default=results.RESULTS,
        help="folder of results to compare with (default: the committed ones)")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m conformance", description=__doc__)
    commands = parser.add_subparsers(dest="source", required=True)
    cts_parser = commands.add_parser("cts", help="run a built OpenCL-CTS")
    cts_parser.add_argument("root", type=_absolute, metavar="BUILD", help="its build folder")
    _add_run_options(cts_parser, timeout=900)
    piglit_parser = commands.add_parser("piglit", help="run piglit's cl profile")
    piglit_parser.add_argument("--root", type=_absolute, help="piglit's folder (default: Debian's)",
                               default=next(Path("/usr/lib").glob("*/piglit"), "/usr/lib/piglit"))
    _add_run_options(piglit_parser, timeout=120)
    applications_parser = commands.add_parser("applications", help="run programs written elsewhere")
    add = applications_parser.add_argument
    add("--pyopencl", type=_absolute, metavar="CHECKOUT", help="of the installed version")
    add("--katsdpsigproc", type=_absolute, metavar="CHECKOUT", help="its source folder")
    add("--arraymancer", type=_absolute, metavar="PROGRAM", help="its built tests_opencl")
    _add_run_options(applications_parser, timeout=900)
    commands.add_parser("report", help="rewrite the tables in docs/conformance.md")
    return parser


def _find_suites(arguments: argparse.Namespace) -> list[Suite]:
    if arguments.source == "applications":
        return applications.find_suites(arguments.pyopencl, arguments.katsdpsigproc,
                                        arguments.arraymancer)
    return (cts.find_suites if arguments.source == "cts" else piglit.find_suites)(arguments.root)


def _execute(arguments: argparse.Namespace) -> int:
    if arguments.source == "report":
        report.update(_PROJECT / "docs/conformance.md", results.RESULTS)
        return 0
    request = runner.Request(**{f.name: getattr(arguments, f.name) for f in fields(runner.Request)})
    plans = runner.make_plans(request, _find_suites(arguments))
    if arguments.list:
        for plan in plans:
            for case in plan.cases:
                print(f"{plan.suite.name}/{case.name}:", *case.command)
        return 0
    # Every run starts with empty caches, the applications' own too, so that its times compare.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch)
        regressions = runner.run(request, plans)
    print(f"{regressions} regressions in {sum(len(plan.cases) for plan in plans)} cases")
    return 1 if regressions else 0


def main() -> int:
    # Unwinding ends the running case, which has its own session and gets no signal of ours.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _execute(_parser().parse_args())
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted: repeat the command with --resume to go on", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
