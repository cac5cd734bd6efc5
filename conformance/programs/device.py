"""The queue of the scripts that use pyopencl. Listing their checks needs no driver."""

from functools import cache
from typing import Any

import pyopencl  # type: ignore[import]


@cache
def context() -> Any:
    return pyopencl.create_some_context(interactive=False)


@cache
def queue() -> Any:
    return pyopencl.CommandQueue(context())
