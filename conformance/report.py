"""Writes the tables of docs/conformance.md from the committed results."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from . import cts_suites, piglit, results
from .cases import Outcome, UsageError
from .execution import write_atomically

_COLUMNS = ("Passed", "Failed", "Faulty test", "Skipped", "Not run")


def _column(outcome: Outcome, is_known_fault: bool) -> str:
    if outcome.is_failure:
        return "Faulty test" if is_known_fault and outcome == Outcome.FAIL else "Failed"
    return {Outcome.PASS: "Passed", Outcome.SKIP: "Skipped", Outcome.NOT_RUN: "Not run"}[outcome]


def _row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |\n"


def table(root: Path, source: str, options_by_suite: dict[str, str]) -> str:
    text = _row(("Suite", *_COLUMNS)) + "|---" + "|--:" * len(_COLUMNS) + "|\n"
    total: Counter[str] = Counter()
    for suite, options in options_by_suite.items():
        title = f"{suite} `{options}`" if options else suite
        outcomes = results.load(results.results_path(root, source, suite))
        faults = results.known_faults(source, suite)
        counts = Counter(_column(outcome, name in faults) for name, outcome in outcomes.items())
        total += counts
        *ran, not_run = (counts[column] for column in _COLUMNS)
        text += _row((title, *ran, not_run if outcomes else "all"))
    return text + _row(("**Total**", *(total[column] for column in _COLUMNS)))


def update(page: Path, root: Path) -> None:
    """Replaces what stands between `<!-- SOURCE -->` and `<!-- end -->` with that table."""
    text = page.read_text()
    for source, options in (
        ("cts", {suite.name: suite.options for suite in cts_suites.SUITES}),
        ("piglit", dict.fromkeys(piglit.SUITE_PREFIXES, "")),
    ):
        place = re.search(f"<!-- {source} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        if not place:
            raise UsageError(f"{page} has no place marked <!-- {source} -->")
        text = text[:place.start(1)] + table(root, source, options) + text[place.end(1):]
    write_atomically(page, text)
