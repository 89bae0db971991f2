"""CuPy's arrays."""

from typing import Any

import cupy

from myscan import _native
from myscan._framework import Array, Plan, Scan
from myscan._numpy import NumPy


class CuPy(NumPy):
    module = cupy
    array_types = (cupy.ndarray,)

    def convert(self, x: Array, type_name: str) -> Array:
        with x.device:
            return super().convert(x, type_name)

    def from_python(self, value: Any, type_name: str, beside: Array) -> Array:
        on_host = super().from_python(value, type_name, beside)
        with beside.device:
            # A kernel writes a number, so that the call can be captured.
            return cupy.full((), on_host[()], type_name) if on_host.ndim == 0 else cupy.asarray(on_host, blocking=True)

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def is_on_gpu(self, x: Array) -> bool:
        return True

    def enqueue(self, plan: Plan, addresses: tuple[int, ...], x: Array) -> int:
        scratch = cupy.cuda.alloc(plan.scratch_bytes)
        return plan.function(_native.pack_call(*addresses, cupy.cuda.get_current_stream().ptr, scratch.ptr, plan.shape))

    def run(self, scan: Scan, x: Array, other: Array = None, initial: Array = None) -> Any:
        with x.device:
            return self.compute(scan, x, other, initial)


FRAMEWORK = CuPy()
