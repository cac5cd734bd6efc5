"""The suites of the Khronos OpenCL-CTS, and the options with which each is run."""

from dataclasses import dataclass

COMMIT = "b8f8906c251926b1b3679323bfbf3df730b40fb8"


@dataclass(frozen=True)
class CtsSuite:
    name: str
    program: str
    """Relative to `test_conformance` in the build."""
    options: str = ""
    quick: str = ""
    """Patterns, separated by spaces, of the sub-tests in the quick tier."""
    only: str = "*"
    """Patterns of the sub-tests to which the options apply."""
    evidence: str = ""
    """A regular expression that a passing sub-test prints only if it really tested something."""


def _plain(name: str, options: str = "", quick: str = "", evidence: str = "") -> CtsSuite:
    return CtsSuite(name, f"{name}/test_{name}", options, quick, evidence=evidence)


def _extension(name: str) -> CtsSuite:
    return CtsSuite(name, f"extensions/{name}/test_{name}")


_STREAMS = "images/kernel_read_write/test_image_streams"
_SAMPLERLESS = "images/samplerlessReads/test_samplerless_reads"
_COPY = "images/clCopyImage/test_cl_copy_images"
_FILL = "images/clFillImage/test_cl_fill_images"
_TRANSFER = "images/clReadWriteImage/test_cl_read_write_images"

SUITES = (
    _plain("computeinfo", quick="*"),
    _plain("api", quick="get_* create_* release_* set_* kernel_* negative_* consistency_*"),
    _plain("basic", quick="if loop barrier sizeof constant* local_* kernel_call* global_work_* "
                          "arraycopy int2float hostptr parameter_types work_item_functions"),
    _plain("compiler", quick="load_* options_* preprocessor_* simple_* execute_after_simple_*"),
    _plain("buffers", quick="buffer_*_int buffer_copy sub_buffers_*"),
    _plain("events", quick="event_* userevents* callbacks"),
    _plain("profiling", quick="execute *_array_int"),
    _plain("mem_host_flags", quick="*_buffer"),
    _plain("device_partition"),
    _plain("device_timer"),
    CtsSuite("multiple_device_context", "multiple_device_context/test_multiples"),
    _plain("allocations", "single 1 2%"),
    _plain("thread_dimensions", "-n 128 -b 8388608", quick="quick_1d_*"),
    _plain("atomics", quick="atomic_add atomic_cmpxchg"),
    _plain("printf", quick="int float string vector"),
    _plain("vectors", quick="step_type"),
    _plain("commonfns", quick="clamp mix step"),
    _plain("geometrics", quick="geom_cross geom_dot"),
    _plain("relationals", quick="relational_a*"),
    _plain("select", quick="select_int_int", evidence=r"Testing\.\.\."),
    _plain("integer_ops", "--wimpy", quick="quick_int_* integer_clz"),
    _plain("contractions", quick="*_0"),
    _plain("half", "--wimpy -[4096]", quick="vload_half vstore_half"),
    _plain("conversions", "--wimpy -[4096] -t 1", quick="int*_float float*_ulong",
           evidence=r"Wimp pass"),
    CtsSuite("math", "math_brute_force/test_bruteforce", "--wimpy -[512] -t 1",
             quick="exp log pow sin sqrt", evidence=r"Wimp pass|math_edge_cases passed"),
    CtsSuite("images_info", "images/clGetInfo/test_cl_get_info", quick="2D"),
    CtsSuite("images_methods", "images/kernel_image_methods/test_kernel_image_methods"),
    CtsSuite("images_transfer", _TRANSFER, quick="2D"),
    CtsSuite("images_transfer_pitches", _TRANSFER, "use_pitches"),
    CtsSuite("images_copy", _COPY, quick="2D"),
    CtsSuite("images_fill", _FILL, quick="2D"),
    CtsSuite("images_fill_pitches", _FILL, "use_pitches"),
    CtsSuite("images_samplerless", _SAMPLERLESS, quick="2D"),
    CtsSuite("images_samplerless_read_write", _SAMPLERLESS, "read_write"),
    # Every format times every sampler is affordable in one dimension. The larger shapes share
    # that code, so they run every sampler on fewer formats.
    CtsSuite("images_kernel", _STREAMS, only="1D cl* image* mem*"),
    CtsSuite("images_kernel_write", _STREAMS, "write", only="1Darray 2D 2Darray 3D"),
    CtsSuite("images_kernel_rgba", _STREAMS, "read CL_RGBA", only="1Darray 2D"),
    CtsSuite("images_kernel_unorm8", _STREAMS, "read use_pitches CL_RGBA CL_UNORM_INT8",
             quick="2D", only="[123]D*"),
    CtsSuite("images_kernel_read_write", _STREAMS, "read_write CL_RGBA CL_UNORM_INT8",
             only="[123]D*"),
    CtsSuite("images_kernel_srgb", _STREAMS, "CL_sRGBA", only="2D"),
    CtsSuite("images_kernel_depth", _STREAMS, "CL_DEPTH", only="2D*"),
    _plain("c11_atomics", evidence=r"\(thread count|producer:"),
    _plain("device_execution", "--wimpy"),
    _plain("generic_address_space"),
    _plain("non_uniform_work_group"),
    _plain("pipes"),
    _plain("spirv_new"),
    _plain("subgroups"),
    CtsSuite("svm", "SVM/test_svm"),
    _plain("workgroups"),
    _extension("cl_ext_buffer_device_address"),
    _extension("cl_ext_cxx_for_opencl"),
    _extension("cl_khr_command_buffer"),
    CtsSuite("cl_khr_mutable_dispatch", "extensions/cl_khr_command_buffer/"
             "cl_khr_command_buffer_mutable_dispatch/test_cl_khr_mutable_dispatch"),
    _extension("cl_khr_external_memory_dma_buf"),
    _extension("cl_khr_kernel_clock"),
    _extension("cl_khr_semaphore"),
)
