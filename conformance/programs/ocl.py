"""Kernels and calls of the kind that the `ocl` library makes from Python functions.

The library needs a decompiler that no current Python runs. It declares all variables first, writes
constants as double literals and loop counters as `long`, and never gives a local size.
"""

from typing import Any

import numpy
import pyopencl  # type: ignore[import]

from .checks import RANDOM, main, require_close
from .device import context, queue

RELAXATION = """
__kernel void relax(__global float* next, __global const float* last, __global const float* charge);
__kernel void relax(__global float* next, __global const float* last, __global const float* charge){
    int cell; int row; int column;
    row = get_global_id(0);
    column = get_global_id(1);
    cell = ((row * 300) + column);
    if (((row > 0) && ((row < (300 - 1)) && ((column > 0) && (column < (300 - 1)))))) {
        next[cell] = (0.25 * ((((last[(cell - 300)] + last[(cell + 300)]) + last[(cell - 1)])
                               + last[(cell + 1)]) - charge[cell]));
    }
}"""

SERIES = """
float series(float x);
float series(float x) {
    long k; float term; float total;
    term = 1.0;
    total = 1.0;
    for (k=1; k<100; k+=1) {
        term = ((term * x) / k);
        total = (total + term);
        if ((fabs(term) < 1e-09)) {
            break;
        }
    }
    return total;
}
__kernel void apply(__global float* values) {
    values[get_global_id(0)] = series(values[get_global_id(0)]);
}"""


def upload(values: Any) -> Any:
    return pyopencl.Buffer(context(), pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=values)


def download(buffer: Any, shape: tuple[int, ...]) -> Any:
    values = numpy.empty(shape, numpy.float32)
    pyopencl.enqueue_copy(queue(), values, buffer)
    return values


def relaxation() -> None:
    """Every step makes a new kernel object, as `program.relax` does."""
    charge = RANDOM.normal(size=(300, 300)).astype(numpy.float32)
    field = numpy.zeros_like(charge)
    program = pyopencl.Program(context(), RELAXATION).build()
    last, following, charges = upload(field), upload(field), upload(charge)
    for _ in range(1000):
        program.relax(queue(), field.shape, None, following, last, charges)
        last, following = following, last
        field[1:-1, 1:-1] = (field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2]
                             + field[1:-1, 2:] - charge[1:-1, 1:-1]) / 4
    require_close(download(last, field.shape), field, 1e-5)


def series() -> None:
    values = RANDOM.uniform(0, 5, 10_007).astype(numpy.float32)
    buffer = upload(values)
    pyopencl.Program(context(), SERIES).build().apply(queue(), values.shape, None, buffer)
    require_close(download(buffer, values.shape), numpy.exp(values), 1e-5)


main({"relaxation": relaxation, "series": series})
