"""Lists the tests of piglit's `cl` profile, and reads their verdicts."""

import ast
import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

from .cases import Case, Outcome, Suite, UsageError, matches

# A test belongs to the first suite whose prefix its name has.
SUITE_PREFIXES = {
    "api": "api@",
    "build": "program@build@",
    "builtin": "program@execute@builtin@",
    "store": "program@execute@store@",
    "vload": "program@execute@vload@",
    "vstore": "program@execute@vstore@",
    "execute": "program@execute@",
    "other": "",
}

_QUICK = {
    "api": "*",
    "build": "*",
    "builtin": "builtin-float-exp-* builtin-float-pow-* builtin-int-rotate-*",
    "store": "store-char16-local store-float4-global",
    "vload": "vload-int-global",
    "vstore": "vstore-short-private",
    "execute": "get-* global-* local-memory for-loop switch-case calls-* image-* sampler "
               "atomic_add-* v3i32-stack* pyrit-* sha256-* constant-load",
    "other": "custom@*",
}


def classify(status: int, output: str) -> Outcome:
    reports = [json.loads(line) for line in re.findall(r"^PIGLIT: (.*)$", output, re.MULTILINE)]
    verdicts = [report["result"] for report in reports if "result" in report]
    parts = {part for report in reports for part in report.get("subtest", {}).values()}
    if status != 0 or not verdicts or (parts | {verdicts[-1]}) - {"pass", "skip"}:
        return Outcome.FAIL
    return Outcome.SKIP if verdicts[-1] == "skip" or parts == {"skip"} else Outcome.PASS


def _command(root: Path, test: ElementTree.Element) -> tuple[str, ...]:
    options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in test}
    if "filename" in options:
        return str(root / "bin/cl-program-tester"), str(root / options["filename"])
    program, *arguments = options["command"]
    return str(root / "bin" / program), *arguments


def find_suites(root: Path) -> list[Suite]:
    profile = root / "tests/cl.xml.gz"
    if not profile.is_file():
        raise UsageError(f"{root} is not an installation of piglit: it has no tests/cl.xml.gz")
    cases: dict[str, list[Case]] = {suite: [] for suite in SUITE_PREFIXES}
    for test in ElementTree.fromstring(gzip.decompress(profile.read_bytes())):
        path = test.attrib["name"]
        suite = next(name for name, prefix in SUITE_PREFIXES.items() if path.startswith(prefix))
        name = path.removeprefix(SUITE_PREFIXES[suite])
        cases[suite].append(Case(name, _command(root, test), matches(name, _QUICK[suite].split())))
    return [Suite(name, root, cases[name].copy, classify) for name in cases]
