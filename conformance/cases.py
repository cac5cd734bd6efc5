"""What the runners share: a case is one process, and an outcome is how it ended."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path


class UsageError(Exception):
    """The command line names something that is missing or unusable."""


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    CRASH = "crash"
    TIMEOUT = "timeout"
    SKIP = "skip"
    NOT_RUN = "not-run"

    @property
    def is_failure(self) -> bool:
        return self in (Outcome.FAIL, Outcome.CRASH, Outcome.TIMEOUT)


@dataclass(frozen=True)
class Case:
    name: str
    command: tuple[str, ...]
    is_quick: bool


@dataclass(frozen=True)
class Suite:
    name: str
    directory: Path
    """Where the cases run."""
    list_cases: Callable[[], list[Case]]
    classify: Callable[[int, str], Outcome]
    """Judges a process that exited by itself, from its exit status and output."""


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
