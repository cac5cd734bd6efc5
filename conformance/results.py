"""The committed results: one file per suite, with one line of outcome and name per case."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from .cases import Outcome
from .execution import write_atomically

RESULTS = Path(__file__).parent / "results"
KNOWN_FAULTS = Path(__file__).parent / "known_faults.toml"


def results_path(root: Path, source: str, suite: str) -> Path:
    return root / source / f"{suite}.txt"


def load(path: Path) -> dict[str, Outcome]:
    if not path.exists():
        return {}
    rows = (line.split(maxsplit=1) for line in path.read_text().splitlines())
    return {name: Outcome(outcome) for outcome, name in rows}


def save(path: Path, outcomes: Mapping[str, Outcome]) -> None:
    write_atomically(path, "".join(f"{outcomes[name]:8}{name}\n" for name in sorted(outcomes)))


def known_faults(source: str, suite: str) -> set[str]:
    """The cases of a suite that contradict the specification."""
    faults = tomllib.loads(KNOWN_FAULTS.read_text()).get(source, [])
    return {fault["case"] for fault in faults if fault["suite"] == suite}


def is_regression(recorded: Outcome, now: Outcome, is_known_fault: bool) -> bool:
    """A pass that was lost, also to a skip, or a failure that nothing accounts for."""
    if recorded == Outcome.PASS:
        return now != Outcome.PASS
    return now.is_failure and now != recorded and not (is_known_fault and now == Outcome.FAIL)
