"""pyopencl's arrays and algorithms give what NumPy gives."""

import math
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
import pyopencl  # type: ignore[import]
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom, scan

from .checks import RANDOM, main, require, require_close
from .device import context, queue

COUNT = 100_003
REALS = RANDOM.uniform(0.1, 10, COUNT)
INTEGERS = RANDOM.integers(0, 10_000, COUNT, dtype=numpy.int32)


def arrays() -> None:
    for values in (REALS.astype(numpy.float32), REALS + 1j * REALS[::-1]):
        on_device = array.to_device(queue(), values)
        result = 2 * on_device + on_device ** 2 / 3
        require_close(result.get(), 2 * values + values ** 2 / 3, 1e-6)
    taken = array.take(array.to_device(queue(), REALS), array.to_device(queue(), INTEGERS))
    require_close(taken.get(), REALS[INTEGERS], 0)


def reduction() -> None:
    reals, integers = array.to_device(queue(), REALS), array.to_device(queue(), INTEGERS)
    require_close(array.sum(integers).get(), INTEGERS.sum(), 0)
    require_close(array.min(reals).get(), REALS.min(), 0)
    require_close(array.dot(reals, reals).get(), REALS @ REALS, 1e-12)


def scans() -> None:
    running_sum = scan.InclusiveScanKernel(context(), numpy.int32, "a + b", "0")
    require_close(running_sum(array.to_device(queue(), INTEGERS)).get(), INTEGERS.cumsum(), 0)
    kept, count, _ = algorithm.copy_if(array.to_device(queue(), INTEGERS), "ary[i] > 300")
    require_close(kept.get()[:count.get()], INTEGERS[INTEGERS > 300], 0)


def sorting() -> None:
    radix_sort = algorithm.RadixSort(context(), "int *keys", "keys[i]", ["keys"])
    (keys,), _ = radix_sort(array.to_device(queue(), INTEGERS), key_bits=14)
    require_close(keys.get(), numpy.sort(INTEGERS), 0)
    reals, _ = bitonic_sort.BitonicSort(context())(array.to_device(queue(), REALS[:512]))
    require_close(reals.get(), numpy.sort(REALS[:512]), 0)


def random_numbers() -> None:
    for kind in (clrandom.PhiloxGenerator, clrandom.ThreefryGenerator):
        generator = kind(context(), seed=1)
        uniform = generator.uniform(queue(), COUNT, numpy.float32).get()
        require_close(numpy.sort(uniform), numpy.linspace(0, 1, COUNT), 0.01)
        normal = generator.normal(queue(), COUNT, numpy.float64).get()
        require_close([normal.mean(), normal.std()], [0, 1], 0.02)


def special_functions() -> None:
    reals = array.to_device(queue(), REALS)
    for function, reference in ((clmath.erf, math.erf), (clmath.tgamma, math.gamma),
                                (clmath.lgamma, math.lgamma), (clmath.sinh, math.sinh)):
        require_close(function(reals).get(), [reference(x) for x in REALS], 1e-14)
    j0, j1 = (clmath.bessel_jn(order, reals).get() for order in (0, 1))
    y0, y1 = (clmath.bessel_yn(order, reals).get() for order in (0, 1))
    require_close(j1 * y0 - j0 * y1, 2 / (math.pi * REALS), 1e-12)  # Their Wronskian.


def binary_cache() -> None:
    source = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }"
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            program = pyopencl.Program(context(), source).build(cache_dir=cache)
            values = array.to_device(queue(), INTEGERS)
            program.twice(queue(), values.shape, None, values.data)
            require_close(values.get(), 2 * INTEGERS, 0)
        require(any(Path(cache).rglob("binary")), "no binary was stored")
        require(not program.source, "the second program was not made from the binary")


def kernel_per_thread() -> None:
    """Threads share a program, and each has a kernel object, a queue and a size of its own."""
    source = "kernel void fill(global int *v, int x) { v[get_global_id(0)] = x; }"
    program = pyopencl.Program(context(), source).build()

    def work(kernel: Any, size: int) -> None:
        values = array.empty(pyopencl.CommandQueue(context()), size, numpy.int32)
        for value in range(1, 100):
            kernel(values.queue, values.shape, None, values.data, numpy.int32(size * value))
            require_close(values.get(), size * value, 0)

    sizes = (1, 50, 4096, COUNT)
    with ThreadPoolExecutor(len(sizes)) as pool:
        list(pool.map(work, [pyopencl.Kernel(program, "fill") for _ in sizes], sizes))


main({"arrays": arrays, "reduction": reduction, "scan": scans, "sort": sorting,
      "random-numbers": random_numbers, "special-functions": special_functions,
      "binary-cache": binary_cache, "kernel-per-thread": kernel_per_thread})
