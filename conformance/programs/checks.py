"""What the scripts share: their command line, and the comparison of results."""

import argparse
from collections.abc import Callable, Mapping

import numpy
from numpy.typing import ArrayLike

RANDOM = numpy.random.default_rng(seed=1)


def require(condition: object, failure: str) -> None:
    if not condition:
        raise AssertionError(failure)


def require_close(got: ArrayLike, expected: ArrayLike, tolerance: float) -> None:
    """No element may be further off than `tolerance` times the largest that is expected."""
    numpy.testing.assert_allclose(numpy.asarray(got), numpy.asarray(expected), rtol=0,
                                  atol=tolerance * float(numpy.abs(expected).max()))


def main(checks: Mapping[str, Callable[[], None]]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help="the checks to run; without any, they are listed")
    names = parser.parse_args().names
    if not names:
        print(*checks, sep="\n")
    for name in names:
        checks[name]()
        print("passed:", name, flush=True)
