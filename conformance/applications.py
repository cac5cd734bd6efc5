"""Lists what to run of each application, and reads the verdicts of those with tests of their own.

Several of these exit with status 0 when they find no device, so a pass needs a count of passes.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from .cases import Case, Outcome, Suite, UsageError

_PROJECT = Path(__file__).parent.parent
_PYTHON = (sys.executable, "-B")
_PYTEST = (*_PYTHON, "-m", "pytest", "--verbose", "-p", "no:cacheprovider")

_SCRIPTS = ("pyopencl", "clfft", "hashcat", "ffmpeg", "opencv", "openmm", "ocl")
_CLPEAK_TESTS = ("kernel-latency", "transfer-bandwidth", "global-bandwidth", "compute-sp",
                 "compute-dp", "compute-integer")
# The first needs CUDA, and the others use no device.
_KATSDPSIGPROC_OMITTED = ("fft", "resource", "tune", "twodflag")


def _judge(success: str, failure: str, status: int, output: str) -> Outcome:
    passed = status == 0 and re.search(success, output) and not re.search(failure, output)
    return Outcome.PASS if passed else Outcome.FAIL


# OpenCV prints the log of a failed build, and goes on without OpenCL.
judge_script = partial(_judge, r"(?m)^passed: ", r"OpenCL program build log")
judge_clblast = partial(_judge, r"\b[1-9]\d* test\(s\) passed", r"[1-9]\d* test\(s\) failed")
judge_clpeak = partial(_judge, r"(?m)^ {4,}\w.*: \d+\.\d+", r"Tests skipped|Build Log")
judge_nim = partial(_judge, r"\[OK\]", r"\[FAILED\]")
# Tests that take a device have it in their names, in brackets of either kind.
judge_pytest = partial(_judge, r"\[.*(<pyopencl\.Device|\(.*\)).*\] PASSED", r"No matching device")


def _cases(commands: Iterable[tuple[str, tuple[str, ...]]]) -> list[Case]:
    """The first case of each application is the quick tier."""
    return [Case(name, command, index == 0) for index, (name, command) in enumerate(commands)]


def _list_script(name: str) -> list[Case]:
    command = (*_PYTHON, "-m", f"conformance.programs.{name}")
    listing = subprocess.run(command, cwd=_PROJECT, text=True, capture_output=True)
    if listing.returncode != 0:
        raise UsageError(f"{name} cannot run: {listing.stderr.splitlines()[-1]}")
    return _cases((check, (*command, check)) for check in listing.stdout.split())


def _installed(program: str) -> Path:
    path = shutil.which(program)
    if not path:
        raise UsageError(f"{program} is not installed")
    return Path(path)


def _list_clblast() -> list[Case]:
    programs = sorted(_installed("clblast_test_xaxpy").parent.glob("clblast_test_x*"))
    return _cases((path.name.removeprefix("clblast_test_x"), (str(path), "-q"))
                  for path in programs)


def _list_clpeak() -> list[Case]:
    return _cases((test, (str(_installed("clpeak")), f"--{test}")) for test in _CLPEAK_TESTS)


def _test_files(checkout: Path) -> dict[str, str]:
    files = sorted(checkout.glob("test/**/test_*.py"))
    if not files:
        raise UsageError(f"{checkout} has no test/test_*.py")
    return {path.stem.removeprefix("test_"): str(path) for path in files}


def _list_pyopencl(checkout: Path) -> list[Case]:
    return _cases((name, (*_PYTEST, path)) for name, path in _test_files(checkout).items())


def _list_katsdpsigproc(checkout: Path) -> list[Case]:
    """The tests that tune kernels take far longer than all others, and are a case of their own."""
    files = {name: path for name, path in _test_files(checkout).items()
             if name not in _KATSDPSIGPROC_OMITTED}
    pytest = ("env", f"PYTHONPATH={checkout / 'src'}", *_PYTEST, "-m")
    commands = [(name, (*pytest, "not force_autotune", path)) for name, path in files.items()]
    return _cases([*commands, ("autotune", (*pytest, "force_autotune", *files.values()))])


def find_suites(pyopencl: Path | None, katsdpsigproc: Path | None,
                arraymancer: Path | None) -> list[Suite]:
    suites = [Suite(name, _PROJECT, partial(_list_script, name), judge_script) for name in _SCRIPTS]
    suites += [Suite("clblast", _PROJECT, _list_clblast, judge_clblast),
               Suite("clpeak", _PROJECT, _list_clpeak, judge_clpeak)]
    if pyopencl:
        # Not in the checkout itself, whose package would hide the installed one.
        suites.append(Suite("pyopencl_tests", pyopencl / "test", partial(_list_pyopencl, pyopencl),
                            judge_pytest))
    if katsdpsigproc:
        suites.append(Suite("katsdpsigproc", katsdpsigproc,
                            partial(_list_katsdpsigproc, katsdpsigproc), judge_pytest))
    if arraymancer:
        suites.append(Suite("arraymancer", arraymancer.parent,
                            _cases([("opencl", (str(arraymancer),))]).copy, judge_nim))
    return suites
