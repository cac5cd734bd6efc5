"""Each OpenCL filter of ffmpeg gives the frames that its software twin gives."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy
from numpy.typing import NDArray

from .checks import main, require

SOURCE = "testsrc2=size=320x240:rate=10:duration=0.5"
DEVICE = ["-init_hw_device", "opencl=device", "-filter_hw_device", "device"]
SHARPEN = ":".join(["0 -1 0 -1 5 -1 0 -1 0"] * 3)
NEGATE = """kernel void negate(write_only image2d_t out, uint index, read_only image2d_t in) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, 1 - read_imagef(in, at));
}"""


def render(graph: str, pixels: str, *options: str) -> NDArray[numpy.int32]:
    frames = subprocess.check_output(
        ["ffmpeg", "-loglevel", "warning", *options, "-filter_complex",
         f"{SOURCE},format={pixels},{graph},format={pixels}", "-f", "rawvideo", "-"])
    return numpy.frombuffer(frames, "u2" if "16" in pixels else "u1").astype(numpy.int32)


def compare(graph: str, twin: str = "", pixels: str = "yuv420p", share: float = 0) -> None:
    """The twins round and treat borders differently: `share` of the values may differ by over 1."""
    got = render(f"hwupload,{graph},hwdownload", pixels, *DEVICE)
    expected = render(twin or graph.replace("_opencl", ""), pixels)
    require(got.size == expected.size > 0, f"{got.size} values, expected {expected.size}")
    differing = numpy.mean(abs(got - expected) > 1)
    print(f"{differing:.2%} of the values differ")
    require(differing <= share, f"at most {share:.0%} may differ")


def compare_program() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "negate.cl")
        source.write_text(NEGATE)
        compare(f"program_opencl=source={source}:kernel=negate", "lut=c0=255-val", "gray")


def mirror(upload: str, name: str) -> str:
    maps = "".join(f"color=size=320x240:rate=10:duration=0.5,format=gray16,geq={place}{upload}"
                   f"[{label}];" for label, place in (("x", "319-X"), ("y", "Y")))
    return f"null[a];{maps}[a][x][y]{name}"


main({
    "transpose": partial(compare, "transpose_opencl=clock"),
    "transpose-nv12": partial(compare, "transpose_opencl=cclock", pixels="nv12"),
    "transpose-rgba": partial(compare, "transpose_opencl=clock", pixels="rgba"),
    "transpose-16-bit": partial(compare, "transpose_opencl=clock", pixels="yuv444p16le"),
    "avgblur": partial(compare, "avgblur_opencl=3", share=0.01),
    "boxblur": partial(compare, "boxblur_opencl=2:2", share=0.01),
    "convolution": partial(compare, f"convolution_opencl={SHARPEN}", share=0.01),
    "sobel": partial(compare, "sobel_opencl", share=0.01),
    "prewitt": partial(compare, "prewitt_opencl", share=0.01),
    "roberts": partial(compare, "roberts_opencl", share=0.01),
    "erosion": partial(compare, "erosion_opencl", share=0.01),
    "dilation": partial(compare, "dilation_opencl", share=0.01),
    "unsharp": partial(compare, "unsharp_opencl", share=0.07),
    "nlmeans": partial(compare, "nlmeans_opencl=s=4:p=3:r=5", share=0.05),
    "pad": partial(compare, "pad_opencl=400:300:20:30:red", pixels="rgba"),
    "colorkey": partial(compare, "colorkey_opencl=red:0.3", pixels="rgba", share=0.01),
    "overlay": partial(compare, "split[a][b];[a][b]overlay_opencl=40:20"),
    "remap": partial(compare, mirror(",hwupload", "remap_opencl=interp=near"), mirror("", "remap"),
                     pixels="yuv444p", share=0.01),
    "program": compare_program,
    "xfade": partial(compare, "split[a][b];[b]transpose_opencl,transpose_opencl=clock[c];"
                              "[a][c]xfade_opencl=fade:duration=0.4", pixels="yuv444p"),
})
