"""coverage_test.py TREFOIL_STAGE: checks that the file tests leave nothing out."""

import re
import subprocess
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
TOOL = sys.argv[1]


def commands() -> Iterator[tuple[Path, str]]:
    """Each use of the tool on a test's own text, apart from those that are meant to fail."""
    for path in [*HERE.rglob("*.cl"), *HERE.rglob("*.ll")]:
        text = re.sub(r"\\\n.*RUN:", "", path.read_text())
        for command in re.findall(r"RUN: (trefoil-stage .*)", text):
            yield path.relative_to(HERE), command


class Coverage(unittest.TestCase):
    def test_each_step_is_the_last_of_some_test(self) -> None:
        """The tool fails if its last step does not apply, so such a test has run it."""
        steps = subprocess.check_output([TOOL, "--list-steps"], text=True).split()
        tested = {step for _, command in commands() if "FileCheck" in command
                  for step in re.findall(r"--(?:step|to) (\S+)", command)}
        self.assertEqual([step for step in steps if step not in tested], [])

    def test_no_test_depends_on_this_machine(self) -> None:
        self.assertEqual([str(path) for path, command in commands()
                          if not re.search(r"--cpu |--step (front-end|link) ", command)], [])

    def test_each_workaround_is_listed_with_its_test(self) -> None:
        page = (ROOT / "docs/llvm-workarounds.md").read_text()
        self.assertEqual(set(re.findall(r"\| `([\w-]+\.(?:cl|ll))`", page)),
                         {path.name for path in (HERE / "llvm-faults").iterdir()})

    def test_each_listed_workaround_exists(self) -> None:
        page = (ROOT / "docs/llvm-workarounds.md").read_text()
        places = re.findall(r"`(\w+)` in `([\w/.]+)`", page)
        self.assertTrue(places)
        self.assertEqual([name for name, file in places
                          if name not in (ROOT / "src/compiler" / file).read_text()], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
