"""The conformance runner, on a stand-in for a CTS suite that ends in every possible way."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from conformance import applications, piglit
from conformance.cases import Outcome

SUITE = r"""#!/bin/sh
[ "$1" = --list ] || echo "$1" >>../../started
case $1 in
--list) printf '\t%s\n' absent crashes fails gives_up hangs leaves passes skips_a_type ;;
absent) printf 'absent test not supported\nPASSED test.\n' ;;
crashes) kill -KILL $$ ;;
fails) printf 'fails FAILED\nFAILED test.\n'; exit 1 ;;
gives_up) printf 'No images. Skipping test.\ngives_up passed\nPASSED test.\n' ;;
hangs) exec sleep 60 ;;
leaves) exit 0 ;;
passes) printf 'passes passed\nPASSED test.\n' ;;
skips_a_type) printf 'No fp16; skipping half tests.\nskips_a_type passed\nPASSED test.\n' ;;
esac
"""


class RunnerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        program = self.root / "test_conformance/basic/test_basic"
        program.parent.mkdir(parents=True)
        program.write_text(SUITE)
        program.chmod(0o755)
        self.results = self.root / "cts/basic.txt"

    def run_cts(self, *arguments: str) -> int:
        (self.root / "started").write_text("")
        places = [f"--{name}={self.root}" for name in ("icd", "results")]
        command = [sys.executable, "-m", "conformance", "cts", str(self.root), *arguments,
                   *places, f"--logs={self.root}/logs", "--timeout=2"]
        return subprocess.run(command, capture_output=True).returncode

    def started(self) -> list[str]:
        return (self.root / "started").read_text().split()

    def recorded(self) -> dict[str, str]:
        return {name: kind for kind, name in map(str.split, self.results.read_text().splitlines())}

    def test_tells_all_endings_apart(self) -> None:
        self.assertEqual(self.run_cts("--record"), 1)
        self.assertEqual(self.recorded(), {
            "absent": "skip", "crashes": "crash", "fails": "fail", "gives_up": "skip",
            "hangs": "timeout", "leaves": "fail", "passes": "pass", "skips_a_type": "pass",
        })

    def test_recording_one_case_keeps_the_others(self) -> None:
        self.run_cts("basic/passes", "--record")
        self.run_cts("basic/fails", "--record")
        self.assertEqual([self.recorded()[name] for name in ("passes", "fails", "hangs")],
                         ["pass", "fail", "not-run"])

    def test_a_recorded_failure_is_no_regression_but_a_lost_pass_is(self) -> None:
        self.results.parent.mkdir()
        self.results.write_text("fail fails\npass gives_up\n")
        self.assertEqual(self.run_cts("basic/fails"), 0)
        self.assertEqual(self.run_cts("basic/gives_up"), 1)

    def test_resumes_and_repeats_only_what_is_asked(self) -> None:
        self.run_cts("basic/fails")
        self.run_cts("basic/fails", "basic/passes", "--resume")
        self.assertEqual(self.started(), ["passes"])
        self.run_cts("--failures")
        self.assertEqual(self.started(), ["fails"])

    def test_refuses_a_name_that_matches_nothing(self) -> None:
        self.assertEqual(self.run_cts("basic/passes", "basic/pases"), 2)

    def test_a_piglit_pass_needs_a_part_that_passed_and_none_that_failed(self) -> None:
        for part in (Outcome.PASS, Outcome.SKIP, Outcome.FAIL):
            output = f'PIGLIT: {{"subtest": {{"a": "{part}"}}}}\nPIGLIT: {{"result": "pass"}}\n'
            self.assertEqual(piglit.classify(0, output), part)


class ApplicationVerdictTest(unittest.TestCase):
    def test_pytest_passes_only_if_a_test_had_a_device(self) -> None:
        host_only = "test_a.py::test_parse[1] PASSED\n"
        self.assertEqual(applications.judge_pytest(0, host_only), Outcome.FAIL)
        on_device = host_only + "test_a.py::test_fill[Some CPU (Trefoil)] PASSED\n"
        self.assertEqual(applications.judge_pytest(0, on_device), Outcome.PASS)
        self.assertEqual(applications.judge_pytest(1, on_device), Outcome.FAIL)

    def test_clblast_passes_only_with_passes_and_no_failure(self) -> None:
        for passed, failed, outcome in ((10, 0, Outcome.PASS), (0, 0, Outcome.FAIL),
                                        (10, 10, Outcome.FAIL)):
            output = f"   {passed} test(s) passed\n   {failed} test(s) failed\n"
            self.assertEqual(applications.judge_clblast(0, output), outcome)


if __name__ == "__main__":
    unittest.main()
