"""OpenCV computes the same on a UMat, which is in OpenCL, as on an ordinary matrix."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy

from .checks import RANDOM, main, require

# OpenCV reads these as it loads. It wants a GPU unless told otherwise.
BINARIES = tempfile.TemporaryDirectory()
os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:", OPENCV_OPENCL_RAISE_ERROR="1",
                  OPENCV_OPENCL_CACHE_DIR=BINARIES.name)

import cv2  # type: ignore[import]  # noqa: E402

Operation = Callable[[Any], Any]

COLOUR = cv2.resize(RANDOM.integers(0, 256, (30, 40, 3), numpy.uint8), (640, 480),
                    interpolation=cv2.INTER_CUBIC)
GREY = COLOUR[:, :, 0].copy()
REAL = GREY.astype(numpy.float32) / 255
TURN = cv2.getRotationMatrix2D((320, 240), 20, 0.9)
SHIFT = numpy.array([[1, 0, 2], [0, 1, 1]], numpy.float32)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def shifted(image: Any) -> Any:
    return cv2.warpAffine(image, SHIFT, (640, 480), flags=cv2.INTER_NEAREST,
                          borderMode=cv2.BORDER_REPLICATE)


def compare(image: Any, tolerance: float, share: float, **operations: Operation) -> None:
    """`share` of the values may be further off than `tolerance` times the largest."""
    require(cv2.ocl.useOpenCL(), "OpenCV has found no device")
    for name, operation in operations.items():
        result = operation(cv2.UMat(image))
        got = numpy.array(result.get() if isinstance(result, cv2.UMat) else result, float)
        expected = numpy.array(operation(image), float)
        differing = numpy.mean(~(abs(got - expected) <= tolerance * abs(expected).max()))
        print(f"{name}: {differing:.2%} of the values differ", flush=True)
        require(differing <= share, f"at most {share:.0%} may differ")
    # OpenCV falls back to the CPU in silence. It stores a binary of each program that it builds.
    require(any(Path(BINARIES.name).rglob("*.bin")), "OpenCV has built no program")


exactly = partial(compare, tolerance=0, share=0)
rounded = partial(compare, tolerance=0.01, share=0.001)

main({
    "arithmetic": partial(
        exactly, GREY,
        add=lambda m: cv2.add(m, m),
        difference=lambda m: cv2.absdiff(m, cv2.flip(m, -1)),
        transpose=cv2.transpose,
        threshold=lambda m: cv2.threshold(m, 99, 255, cv2.THRESH_BINARY)[1],
        border=lambda m: cv2.copyMakeBorder(m, 3, 4, 5, 6, cv2.BORDER_REFLECT)),
    "statistics": partial(
        exactly, GREY,
        sum=cv2.sumElems,
        count=cv2.countNonZero,
        extremes=lambda m: cv2.minMaxLoc(m)[:2],
        rows=lambda m: cv2.reduce(m, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S),
        integral=cv2.integral,
        histogram=lambda m: cv2.calcHist([m], [0], None, [256], [0, 256])),
    "colour": partial(
        rounded, COLOUR,
        grey=lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2GRAY),
        hsv=lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2HSV),
        lab=lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2Lab),
        yuv=lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2YUV_I420)),
    "filters": partial(
        rounded, GREY,
        gaussian=lambda m: cv2.GaussianBlur(m, (7, 7), 1.5),
        box=lambda m: cv2.blur(m, (5, 5)),
        median=lambda m: cv2.medianBlur(m, 5),
        bilateral=lambda m: cv2.bilateralFilter(m, 5, 30, 3),
        sobel=lambda m: cv2.Sobel(m, cv2.CV_16S, 1, 0),
        convolution=lambda m: cv2.filter2D(m, -1, DISC / DISC.sum()),
        erode=lambda m: cv2.erode(m, DISC),
        equalize=cv2.equalizeHist,
        clahe=cv2.createCLAHE().apply),
    "geometry": partial(
        compare, COLOUR, 0.02, 0.01,
        linear=lambda m: cv2.resize(m, (500, 333)),
        area=lambda m: cv2.resize(m, (200, 150), interpolation=cv2.INTER_AREA),
        turn=lambda m: cv2.warpAffine(m, TURN, (640, 480), flags=cv2.INTER_CUBIC),
        down=cv2.pyrDown,
        up=cv2.pyrUp),
    "linear-algebra": partial(
        compare, REAL, 1e-4, 0,
        product=lambda m: cv2.gemm(m, m, 1, m, 0, flags=cv2.GEMM_2_T),
        fourier=lambda m: cv2.dft(m, flags=cv2.DFT_COMPLEX_OUTPUT),
        exp=cv2.exp,
        power=lambda m: cv2.pow(m, 2.5),
        harris=lambda m: cv2.cornerHarris(m, 3, 3, 0.04)),
    "vision": partial(
        compare, GREY, 0.05, 0.02,
        canny=lambda m: cv2.Canny(m, 40, 120),
        corners=lambda m: len(cv2.FastFeatureDetector_create(10).detect(m)),
        denoise=lambda m: cv2.fastNlMeansDenoising(m, None, 10, 3, 7),
        background=cv2.createBackgroundSubtractorMOG2().apply,
        flow=lambda m: cv2.calcOpticalFlowFarneback(
            m, shifted(m), cv2.UMat() if isinstance(m, cv2.UMat) else None,
            0.5, 2, 13, 2, 5, 1.1, 0)),
})
