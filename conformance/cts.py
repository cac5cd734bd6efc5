"""Lists the sub-tests of a built OpenCL-CTS, and reads their verdicts."""

import re
import subprocess
from functools import partial
from itertools import product
from pathlib import Path

from .cases import Case, Outcome, Suite, UsageError, matches
from .cts_suites import SUITES, CtsSuite

_HARNESS_PASSED = re.compile(r" passed\nPASSED ")

# Many sub-tests give up with one of these notes and then report success. Notes about one type or
# format among many ("skipping half tests") do not match: the rest of such a sub-test ran.
_GAVE_UP = re.compile(
    r"skipping (the |long |atomic_flag )?test\b(?! for)|skipping function|skipping progvar"
    r"|test (not run|not executed|not supported|can not run)"
    r"|(^|\n)(extension )?cl_\w+ (extension )?is not supported\.?\n\S+ passed"
    r"|does not support CL_EXEC_NATIVE_KERNEL|not yet supported here"
    r"|non-uniform work-groups are not supported",
    re.IGNORECASE,
)


def classify(evidence: str, status: int, output: str) -> Outcome:
    if status != 0 or re.search(r"^FAILED( \d+ of \d+)? (sub-)?tests?\.$", output, re.MULTILINE):
        return Outcome.FAIL
    if not re.search(r"^(PASSED|SKIPPED) ", output, re.MULTILINE):
        return Outcome.FAIL  # Something ended the process before the harness gave its verdict.
    tested = _HARNESS_PASSED.search(output) and re.search(evidence, output)
    return Outcome.PASS if tested and not _GAVE_UP.search(output) else Outcome.SKIP


def _conversion_names() -> list[str]:
    """This suite lists itself as a single test, but accepts the name of each conversion."""
    integers = "char uchar short ushort int uint long ulong".split()
    types = integers + ["half", "float", "double"]
    roundings = ("", "_rte", "_rtp", "_rtn", "_rtz")
    return [
        f"{target}{saturation}{rounding}_{source}"
        for target, saturation, rounding, source in product(types, ("", "_sat"), roundings, types)
        if target in integers or not saturation
    ]


def _listed_names(program: Path) -> list[str]:
    listing = subprocess.run([program, "--list"], capture_output=True, text=True, timeout=60)
    names = re.findall(r"^\t(\S+)$", listing.stdout, re.MULTILINE)
    if not names:
        raise UsageError(f"{program} --list names no sub-test:\n{listing.stdout}{listing.stderr}")
    return names


def _list_cases(suite: CtsSuite, program: Path) -> list[Case]:
    names = _conversion_names() if suite.name == "conversions" else _listed_names(program)
    return [
        Case(name, (str(program), *suite.options.split(), name), matches(name, suite.quick.split()))
        for name in names
        if matches(name, suite.only.split())
    ]


def find_suites(build: Path) -> list[Suite]:
    """The suites that have been built under `build`."""
    programs = ((suite, build / "test_conformance" / suite.program) for suite in SUITES)
    suites = [
        Suite(suite.name, program.parent, partial(_list_cases, suite, program),
              partial(classify, suite.evidence))
        for suite, program in programs
        if program.is_file()
    ]
    if not suites:
        raise UsageError(f"{build} is not a build of OpenCL-CTS: test_conformance has no suite")
    return suites
