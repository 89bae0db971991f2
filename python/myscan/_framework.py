"""How a scan runs on the arrays of any framework, and the little that each must supply for that."""

import abc
import functools
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from myscan import _native

Array = Any

RECURRENCES = ("recurrence", "absorbing_recurrence")


class Scan(NamedTuple):
    """What to do with the operands `x`, `other` and `initial`.

    `other` is the factors of a recurrence, in the shape and type of `x`, or int64 offsets. `initial` is the states
    before a recurrence, in the shape of `x` without the axis.
    """

    name: str  # of a function in native/scans.hpp
    result_type: str
    axis: int  # not negative
    reverse: bool
    exclusive: bool = False
    with_indices: bool = False


class Plan(NamedTuple):
    """All of a call that follows from shapes and types, since a short scan takes less time than working it out."""

    function: Callable[[bytes], int]
    shape: bytes
    scratch_bytes: int
    is_simple: bool  # whether it fills one array like its input
    converts: bool  # whether the results need another type than the kernel writes
    reads: Any  # the framework's dtypes
    writes: Any
    states: Any


class Framework(abc.ABC):
    """Types go by NumPy's names."""

    module: ModuleType
    array_types: tuple[type, ...]
    axis_error: type[Exception]
    first_extreme_wins: bool

    @abc.abstractmethod
    def type_name(self, dtype: Any) -> str:
        """Raises `TypeError` for one that has no scans."""

    @abc.abstractmethod
    def dtype(self, type_name: str) -> Any: ...

    @abc.abstractmethod
    def sum_type(self, x: Array) -> str:
        """The type of the framework's own cumsum and cumprod."""

    @abc.abstractmethod
    def float_type(self, x: Array) -> str:
        """The type of its own exp."""

    @abc.abstractmethod
    def product_dtype(self, operand: Any, x: Array) -> Any:
        """That of `operand * x`, whatever their shapes. The operand may be a number."""

    @abc.abstractmethod
    def convert(self, x: Array, type_name: str) -> Array:
        """`x` itself if it has that type."""

    @abc.abstractmethod
    def packed(self, x: Array, dtype: Any) -> Array:
        """`x` in row-major order with no gaps."""

    @abc.abstractmethod
    def from_python(self, value: Any, type_name: str, beside: Array) -> Array:
        """A number or a list as an array, on the device of another."""

    @abc.abstractmethod
    def empty_like(self, x: Array, dtype: Any) -> Array:
        """For a packed `x`."""

    @abc.abstractmethod
    def address(self, x: Array) -> int: ...

    @abc.abstractmethod
    def is_on_gpu(self, x: Array) -> bool: ...

    def enqueue(self, plan: Plan, addresses: tuple[int, ...], x: Array) -> int:
        """Calls the plan's function. On a GPU, that is on the current stream, with memory from the allocator."""
        return plan.function(_native.pack_call(*addresses, 0, 0, plan.shape))

    def scan(self, x: Array, *fields: Any) -> Any:
        """`run` with one operand, and the fields of a `Scan`."""
        return self.run(Scan(*fields), x)

    def run(self, scan: Scan, x: Array, other: Array = None, initial: Array = None) -> Any:
        """The results, and their indices if the scan asks for those."""
        return self.compute(scan, x, other, initial)

    def compute(self, scan: Scan, x: Array, other: Array = None, initial: Array = None, out: Array = None) -> Any:
        """`run`, on the memory of the arrays. It writes to a packed `out` if that has the kernel's type."""
        offset_count = 0
        if scan.name == "segmented_sum":
            if scan.axis < x.ndim - 1:
                rows = self.compute(scan._replace(axis=x.ndim - 1), x.swapaxes(scan.axis, -1), other)
                return self.packed(rows.swapaxes(scan.axis, -1), rows.dtype)
            other, offset_count = self.packed(other, self.dtype("int64")), len(other)

        on_gpu = self.is_on_gpu(x)
        plan = plan_for(self, scan, x.dtype, x.shape, offset_count, initial is not None, on_gpu)
        if plan.converts:
            x, out = self.convert(x, scan.result_type), None  # which may round or wrap
        x = self.packed(x, plan.reads)
        if scan.name in RECURRENCES:
            other = self.packed(other, plan.reads)
            initial = initial if initial is None else self.packed(initial, plan.states)
        if out is None:
            out = self.empty_like(x, plan.writes)
        indices = self.empty_like(x, self.dtype("int64")) if scan.with_indices else None

        address = self.address
        addresses = (
            address(x),
            0 if other is None else address(other),
            0 if initial is None else address(initial),
            address(out),
            0 if indices is None else address(indices),
        )
        if 0 not in x.shape and (outcome := self.enqueue(plan, addresses, x)):
            raise _native.error_for(outcome, on_gpu)

        if plan.converts:
            out = self.convert(out, scan.result_type)
        return out if indices is None else (out, indices)


@functools.lru_cache(maxsize=1024)
def plan_for(
    framework: Framework,
    fields: tuple[Any, ...],
    dtype: Any,
    shape: tuple[int, ...],
    offset_count: int,
    with_initial: bool,
    on_gpu: bool,
) -> Plan:
    scan, source = Scan(*fields), framework.type_name(dtype)
    function, reads, writes = _native.find_kernel(scan.name, source, scan.result_type, on_gpu)
    size, (length, *inner) = math.prod(shape), shape[scan.axis :] or (1,)
    flags = scan.reverse, scan.exclusive, scan.with_indices, with_initial, framework.first_extreme_wins
    packed = _native.pack_shape(size, length, math.prod(inner), offset_count, *flags)
    scratch_bytes = function(_native.pack_call(*[0] * 7, packed)) if size > 0 else 0
    dtypes = (framework.dtype(name) for name in (reads, writes, _native.accumulator(writes)))
    is_simple = size > 0 and source == reads == writes == scan.result_type and not scan.with_indices
    return Plan(function, packed, scratch_bytes, is_simple, writes != scan.result_type, *dtypes)


def type_error(dtype: Any) -> TypeError:
    return TypeError(f"myscan cannot scan {dtype}. Use one of {', '.join(_native.TYPES)}")
