"""clFFT, through its Python binding, gives the transforms that NumPy gives."""

from functools import partial
from typing import Any

import numpy
from gpyfft.fft import FFT  # type: ignore[import]
from numpy.typing import NDArray
from pyopencl import array  # type: ignore[import]

from .checks import RANDOM, main, require_close
from .device import context, queue


def transform(shape: tuple[int, ...], axes: tuple[int, ...], dtype: type, tolerance: float) -> None:
    is_real = dtype == numpy.float32
    noise = RANDOM.normal(size=shape) + 1j * RANDOM.normal(size=shape)
    signal: NDArray[Any] = (noise.real if is_real else noise).astype(dtype)
    expected = (numpy.fft.rfftn if is_real else numpy.fft.fftn)(signal, axes=axes)
    source = array.to_device(queue(), signal)
    spectrum = array.empty(queue(), expected.shape, numpy.result_type(dtype, numpy.complex64))

    plan = partial(FFT, context(), queue(), axes=axes[::-1])
    plan(source, spectrum).enqueue()
    require_close(spectrum.get(), expected, tolerance)
    source.fill(0)
    plan(spectrum, source, real=is_real).enqueue(forward=False)
    require_close(source.get(), signal, tolerance)


single = partial(transform, dtype=numpy.complex64, tolerance=1e-5)

main({
    "1024": partial(single, (64, 1024), (1,)),
    "4096-double": partial(transform, (4, 4096), (1,), numpy.complex128, 1e-13),
    "radix-3-5-7": partial(single, (16, 840), (1,)),
    "radix-11-13": partial(single, (16, 143), (1,)),
    "131072": partial(single, (131072,), (0,)),
    "256x256": partial(single, (256, 256), (0, 1)),
    "30x32x36": partial(single, (30, 32, 36), (0, 1, 2)),
    "real-96x128": partial(transform, (96, 128), (0, 1), numpy.float32, 1e-5),
})
