"""NumPy's arrays, and what CuPy's share with them."""

from types import ModuleType
from typing import Any

import numpy

from myscan import _native
from myscan._framework import Array, Framework, type_error

_NAMES: dict[Any, str] = {}  # since NumPy is slow to name a type


class NumPy(Framework):
    module: ModuleType = numpy
    array_types: tuple[type, ...] = (numpy.ndarray, numpy.generic)
    axis_error = numpy.exceptions.AxisError
    first_extreme_wins = True  # as in argmax

    def type_name(self, dtype: Any) -> str:
        if dtype not in _NAMES:
            if (name := numpy.dtype(dtype).name) not in _native.TYPES:
                raise type_error(name)
            _NAMES[dtype] = name
        return _NAMES[dtype]

    def dtype(self, type_name: str) -> Any:
        return numpy.dtype(type_name)

    def sum_type(self, x: Array) -> str:
        name = self.type_name(x.dtype)
        return name if name in _native.FLOATS else "uint64" if name.startswith("uint") else "int64"

    def float_type(self, x: Array) -> str:
        name = self.type_name(x.dtype)
        return name if name in _native.FLOATS else numpy.promote_types(name, "float16").name

    def product_dtype(self, operand: Any, x: Array) -> Any:
        return numpy.result_type(getattr(operand, "dtype", operand), x.dtype)

    def convert(self, x: Array, type_name: str) -> Array:
        return x.astype(type_name, copy=False)

    def packed(self, x: Array, dtype: Any) -> Array:
        x = self.module.asarray(x, dtype, order="C")
        return x if self.address(x) % x.itemsize == 0 else x.copy()

    def from_python(self, value: Any, type_name: str, beside: Array) -> Array:
        return numpy.asarray(value, type_name)

    def empty_like(self, x: Array, dtype: Any) -> Array:
        return self.module.empty(x.shape, dtype)

    def address(self, x: Array) -> int:
        return int(x.ctypes.data)

    def is_on_gpu(self, x: Array) -> bool:
        return False


FRAMEWORK = NumPy()
