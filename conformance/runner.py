"""Chooses the cases to run, runs them, and compares them with the committed results."""

import os
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import results
from .cases import Case, Outcome, Suite, UsageError, matches
from .execution import Journal, run_case


@dataclass(frozen=True)
class Request:
    source: str
    selectors: list[str]
    """SUITE or SUITE/CASE, with wildcards. None means every case."""
    quick: bool
    failures: bool
    resume: bool
    record: bool
    icd: Path
    logs: Path
    results: Path
    timeout: float


@dataclass(frozen=True)
class Plan:
    suite: Suite
    journal: Journal
    recorded: dict[str, Outcome]
    """Has every case of the suite."""
    cases: list[Case]


def _plan(request: Request, suite: Suite, patterns: list[str]) -> Plan:
    journal = Journal(request.logs / request.source / suite.name)
    committed = results.load(results.results_path(request.results, request.source, suite.name))
    listed = suite.list_cases()
    recorded = {case.name: committed.get(case.name, Outcome.NOT_RUN) for case in listed}
    cases = [case for case in listed if matches(case.name, patterns)]
    if request.quick:
        cases = [case for case in cases if case.is_quick]
    if request.failures:
        cases = [c for c in cases if (journal.outcome(c) or recorded[c.name]).is_failure]
    return Plan(suite, journal, recorded, cases)


def make_plans(request: Request, suites: list[Suite]) -> list[Plan]:
    selectors = [selector.partition("/") for selector in request.selectors or ["*"]]
    plans = []
    for suite in suites:
        patterns = [case or "*" for name, _, case in selectors if matches(suite.name, [name])]
        if patterns:
            plans.append(_plan(request, suite, patterns))
    for name, slash, case in selectors:
        if not any(matches(plan.suite.name, [name]) and matches(listed, [case or "*"])
                   for plan in plans for listed in plan.recorded):
            raise UsageError(f"nothing matches '{name}{slash}{case}'; the suites are "
                             + ", ".join(suite.name for suite in suites))
    return [plan for plan in plans if plan.cases]


def _run_suite(request: Request, plan: Plan) -> int:
    """Returns the number of regressions."""
    environment = {**os.environ, "OCL_ICD_VENDORS": str(request.icd)}
    faults = results.known_faults(request.source, plan.suite.name)
    outcomes = {}
    regressions = 0
    start = time.monotonic()
    for case in plan.cases:
        log = plan.journal.log_path(case)
        outcome = plan.journal.outcome(case)
        if outcome is None:
            outcome = run_case(plan.suite, case, log, environment, request.timeout)
            plan.journal.remember(case, outcome)
        outcomes[case.name] = outcome
        before = plan.recorded[case.name]
        regressed = results.is_regression(before, outcome, case.name in faults)
        regressions += regressed
        if regressed or outcome.is_failure or before not in (outcome, Outcome.NOT_RUN):
            note = "REGRESSION, " if regressed else "faulty test, " if case.name in faults else ""
            print(f"{outcome:8}{plan.suite.name}/{case.name} ({note}recorded: {before}) {log}",
                  flush=True)
    counts = ", ".join(f"{count} {kind}" for kind, count in Counter(outcomes.values()).items())
    print(f"{plan.suite.name}: {counts} in {time.monotonic() - start:.1f} s", flush=True)
    if request.record:
        path = results.results_path(request.results, request.source, plan.suite.name)
        results.save(path, plan.recorded | outcomes)
    return regressions


def run(request: Request, plans: list[Plan]) -> int:
    """Returns the number of regressions."""
    if not request.icd.exists():
        raise UsageError(f"there is no driver at {request.icd}: build it, or pass --icd")
    if not request.resume:
        # All at once, so that resuming this run cannot pick up an earlier run's outcomes.
        for plan in plans:
            for case in plan.cases:
                plan.journal.forget(case)
    return sum(_run_suite(request, plan) for plan in plans)
