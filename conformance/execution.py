"""Runs one case in a process of its own, and remembers its output and outcome on disk."""

import os
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .cases import Case, Outcome, Suite


@dataclass(frozen=True)
class Journal:
    """One suite's logs. An outcome is written only once its case has ended."""

    directory: Path

    def log_path(self, case: Case) -> Path:
        return self.directory / f"{quote(case.name, safe='@')}.log"

    def outcome(self, case: Case) -> Outcome | None:
        path = self._outcome_path(case)
        return Outcome(path.read_text()) if path.exists() else None

    def remember(self, case: Case, outcome: Outcome) -> None:
        write_atomically(self._outcome_path(case), outcome)

    def forget(self, case: Case) -> None:
        self._outcome_path(case).unlink(missing_ok=True)

    def _outcome_path(self, case: Case) -> Path:
        return self.log_path(case).with_suffix(".outcome")


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}")
    partial.write_text(text)
    partial.replace(path)


def run_case(
    suite: Suite, case: Case, log_path: Path, environment: Mapping[str, str], seconds: float
) -> Outcome:
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("wb") as log, subprocess.Popen(
        case.command, cwd=suite.directory, env=environment, stdin=subprocess.DEVNULL,
        stdout=log, stderr=subprocess.STDOUT, start_new_session=True,
    ) as process:
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return Outcome.TIMEOUT
        finally:
            if process.returncode is None:  # Out of time, or the runner was interrupted.
                os.killpg(process.pid, signal.SIGKILL)
    if status < 0:
        return Outcome.CRASH
    return suite.classify(status, log_path.read_text(errors="replace"))
