"""pyopencl, a client written elsewhere, computes with arrays on the driver."""

import unittest

import numpy
import pyopencl  # type: ignore[import]
from pyopencl import array, scan

# Odd, and many groups long, so that reductions and scans take several passes.
COUNT = 100_003


class ArrayTest(unittest.TestCase):
    def setUp(self) -> None:
        (platform,) = pyopencl.get_platforms()
        self.queue = pyopencl.CommandQueue(pyopencl.Context(platform.get_devices()))
        self.random = numpy.random.default_rng(seed=1)

    def test_adds_arrays(self) -> None:
        left, right = self.random.random((2, COUNT), dtype=numpy.float32)
        total = array.to_device(self.queue, left) + array.to_device(self.queue, right)
        numpy.testing.assert_array_equal(total.get(), left + right)

    def test_reduces_integers(self) -> None:
        values = self.random.integers(-1000, 1000, COUNT, dtype=numpy.int32)
        on_device = array.to_device(self.queue, values)
        self.assertEqual(array.sum(on_device).get(), values.sum())
        self.assertEqual(array.max(on_device).get(), values.max())

    def test_reduces_doubles(self) -> None:
        values = self.random.random(COUNT)
        on_device = array.to_device(self.queue, values)
        numpy.testing.assert_allclose(array.dot(on_device, on_device).get(), values @ values, 1e-12)

    def test_scans_integers(self) -> None:
        values = self.random.integers(-1000, 1000, COUNT, dtype=numpy.int32)
        running_sum = scan.InclusiveScanKernel(self.queue.context, numpy.int32, "a + b", "0")
        scanned = running_sum(array.to_device(self.queue, values))
        numpy.testing.assert_array_equal(scanned.get(), values.cumsum())


if __name__ == "__main__":
    unittest.main()
