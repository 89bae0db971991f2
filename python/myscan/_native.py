"""The compiled scans. native/call.hpp has the other side of this interface."""

import ctypes
import functools
import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
INTEGERS = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
TYPES = FLOATS + INTEGERS

_WIDER = {
    **dict.fromkeys(HALVES, "float32"),
    **dict.fromkeys(["bool", "int8", "int16", "uint8", "uint16"], "int32"),
    **dict.fromkeys(["int32", "uint32", "uint64"], "int64"),
}

GPU_LIBRARY = Path(__file__).with_name("libmyscan_cuda.so")
_CPU_LIBRARY = Path(__file__).with_name("libmyscan_cpu.so")

NO_GPU_LIBRARY = "myscan was built for the CPU alone. To scan on a GPU, install it again with nvcc on the PATH"
BAD_OFFSETS = "myscan: offsets must ascend, and lie between 0 and the length of the axis"
_BAD_VALUE = -1

# The two halves of `native::call`.
pack_shape = struct.Struct("4q5?3x").pack
pack_call = struct.Struct("7P40s").pack


class Kernel(NamedTuple):
    function: Callable[[bytes], int]
    reads: str
    writes: str


def accumulator(type_name: str) -> str:
    """The type in which results of a type are computed."""
    return "float32" if type_name in HALVES else type_name


@functools.cache
def find_kernel(name: str, source: str, target: str, on_gpu: bool) -> Kernel:
    """The kernel for these types, or else for the nearest that the items can be converted to."""
    library = _load(on_gpu)
    reads, writes = source, target
    while not hasattr(library, symbol := f"myscan_{name}_{reads}_{writes}"):
        reads = writes = writes if reads != writes else _WIDER[writes]
    function = library[symbol]
    function.restype = ctypes.c_int64
    return Kernel(function, reads, writes)


def error_for(outcome: int, on_gpu: bool) -> Exception:
    message = _load(on_gpu).myscan_last_error().decode()
    if outcome == _BAD_VALUE:
        return ValueError(BAD_OFFSETS)
    if "cudaErrorNoKernelImageForDevice" in message:
        message += ". Install myscan again on this machine, or with this GPU's architecture in CUDAARCHS"
    return RuntimeError(message)


@functools.cache
def _load(on_gpu: bool) -> ctypes.CDLL:
    if on_gpu and not GPU_LIBRARY.exists():
        raise RuntimeError(NO_GPU_LIBRARY)
    library = ctypes.CDLL(str(GPU_LIBRARY if on_gpu else _CPU_LIBRARY))  # whose calls release the GIL
    library.myscan_last_error.restype = ctypes.c_char_p
    return library
