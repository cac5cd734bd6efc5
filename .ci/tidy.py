"""tidy.py BUILD: runs clang-tidy on every file that the finished build in BUILD compiles.

Most of clang-tidy's time goes into walking the same headers again for each file. So files that
share a folder and their flags are joined and checked as one. A batch that fails, perhaps only
because two of its files define the same name, is halved until single files give the verdict.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Some tests are unity builds, which include .cpp files.
UNWANTED_CHECKS = "-bugprone-suspicious-include"


def tidy(file: Path, flags: list[str], unwanted: str) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy-22", "--quiet", f"--checks={unwanted}", str(file), "--", *flags]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def findings(build: Path, files: list[Path], flags: list[str]) -> str:
    """What clang-tidy objects to: nothing, if the files are clean."""
    if len(files) == 1:
        result = tidy(files[0], flags, UNWANTED_CHECKS)
        return f"{files[0]} fails:\n{result.stdout}" if result.returncode else ""
    with tempfile.NamedTemporaryFile("w", dir=build, suffix=".cpp") as joined:
        joined.write("\n".join(file.read_text() for file in files))
        joined.flush()
        result = tidy(Path(joined.name), [*flags, "-iquote", str(files[0].parent)],
                      UNWANTED_CHECKS + ",-readability-duplicate-include")
    if result.returncode == 0:
        return ""
    half = len(files) // 2
    return findings(build, files[:half], flags) + findings(build, files[half:], flags)


def batches(build: Path) -> list[tuple[list[Path], list[str]]]:
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file.is_relative_to(build) and file.parent.name != "Unity":
            continue
        command = shlex.split(entry["command"])
        groups[file.parent, tuple(command[1:command.index("-o")])].append(file)
    return [(files, list(flags)) for (_, flags), files in groups.items()]


def main() -> int:
    build = Path(sys.argv[1]).absolute()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: findings(build, *batch), batches(build)))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
