"""The public functions. They check their arguments, and settle the type of the result."""

import numbers
import operator
from collections.abc import Sequence
from typing import Any

from myscan import _native
from myscan._framework import Array, Framework, Scan


def cumsum(
    x: Array,
    axis: int | None = None,
    *,
    reverse: bool = False,
    exclusive: bool = False,
    dtype: Any = None,
    offsets: Array | Sequence[int] | None = None,
    dim: int | None = None,
) -> Array:
    """The running sum along `axis`, or `dim`, from the end if `reverse`.

    If `exclusive`, each result leaves its own item out. Items are converted to `dtype`, which is by default that of the
    framework's own cumsum. The sum starts again at each of the ascending `offsets` along the axis.
    """
    framework = _framework_of(x)
    result_type = framework.sum_type(x) if dtype is None else _given_type(framework, x, dtype)
    axis = _axis_of(framework, x, axis, dim)
    if offsets is None:
        return framework.scan(x, "sum", result_type, axis, bool(reverse), bool(exclusive))
    scan = Scan("segmented_sum", result_type, axis, bool(reverse), bool(exclusive))
    return framework.run(scan, x, _offsets_for(framework, x, axis, offsets))


def cumprod(
    x: Array,
    axis: int | None = None,
    *,
    reverse: bool = False,
    exclusive: bool = False,
    dtype: Any = None,
    dim: int | None = None,
) -> Array:
    """The running product. The arguments are those of `cumsum`."""
    framework = _framework_of(x)
    result_type = framework.sum_type(x) if dtype is None else _given_type(framework, x, dtype)
    axis = _axis_of(framework, x, axis, dim)
    return framework.scan(x, "product", result_type, axis, bool(reverse), bool(exclusive))


def cummax(
    x: Array, axis: int | None = None, *, reverse: bool = False, return_indices: bool = False, dim: int | None = None
) -> Any:
    """The running maximum, which is NaN from the first NaN on.

    With `return_indices`, a pair of it and where along the axis each was found. Among equal items that is the last one
    scanned, as in `torch.cummax`, or for NumPy and CuPy the first, as in `argmax`.
    """
    return _extremes("maximum", x, axis, dim, reverse, return_indices)


def cummin(
    x: Array, axis: int | None = None, *, reverse: bool = False, return_indices: bool = False, dim: int | None = None
) -> Any:
    """The running minimum. The arguments are those of `cummax`."""
    return _extremes("minimum", x, axis, dim, reverse, return_indices)


def logcumsumexp(x: Array, axis: int | None = None, *, reverse: bool = False, dim: int | None = None) -> Array:
    """`log(cumsum(exp(x)))`, with no overflow on the way."""
    framework = _framework_of(x)
    axis = _axis_of(framework, x, axis, dim)
    return framework.scan(x, "log_sum_exp", framework.float_type(x), axis, bool(reverse))


def linear_recurrence(
    a: Array | float,
    b: Array,
    axis: int | None = None,
    *,
    initial: Array | float | None = None,
    reverse: bool = False,
    dim: int | None = None,
) -> Array:
    """The states `h[t] = a[t] * h[t - 1] + b[t]` along `axis`, or with `reverse` `a[t] * h[t + 1] + b[t]`.

    `a` and `b` are broadcast together. The state before the first is `initial`, which is broadcast to their shape
    without the axis, or else zero. `a` and `initial` may be numbers.
    """
    framework = _framework_of(b)
    result_type = _common_type(framework, b, a=a, **({} if initial is None else {"initial": initial}))
    wide = _native.accumulator(result_type)
    # A factor such as 0.99 must not be rounded to 16 bits.
    work_type = result_type if getattr(a, "dtype", None) == framework.dtype(result_type) else wide
    factors, terms = _as_array(framework, a, work_type, b), framework.convert(b, work_type)
    if factors.shape != terms.shape:
        shape = _broadcast(factors.shape, terms.shape)
        if shape is None:
            raise ValueError(
                f"myscan: a has the shape {(*factors.shape,)}, which must broadcast with b's {(*terms.shape,)}"
            )
        factors, terms = framework.module.broadcast_to(factors, shape), framework.module.broadcast_to(terms, shape)
    axis = _axis_of(framework, terms, axis, dim)
    states = None
    if initial is not None:
        states = _as_array(framework, initial, wide, b)
        shape = (*terms.shape[:axis], *terms.shape[axis + 1 :])
        if _broadcast(states.shape, shape) != shape:
            raise ValueError(
                f"myscan: initial has the shape {(*states.shape,)}, which must broadcast to {shape}, "
                "the result's without the axis"
            )
        states = framework.module.broadcast_to(states, shape)
    results = framework.run(Scan("recurrence", work_type, axis, bool(reverse)), terms, factors, states)
    return framework.convert(results, result_type)


def _extremes(name: str, x: Array, axis: int | None, dim: int | None, reverse: bool, with_indices: bool) -> Any:
    framework = _framework_of(x)
    axis = _axis_of(framework, x, axis, dim)
    return framework.scan(x, name, framework.type_name(x.dtype), axis, bool(reverse), False, bool(with_indices))


def _framework_of(x: Array) -> Framework:
    """An attribute tells which to import and ask. A look at `sys.modules` can make torch.compile fail."""
    try:
        if hasattr(x, "is_meta"):
            import myscan.torch._tensors as tensors

            if isinstance(x, tensors.FRAMEWORK.array_types):
                return tensors.FRAMEWORK
        if hasattr(x, "reduced_view"):
            import myscan._cupy as cupy_arrays

            if isinstance(x, cupy_arrays.FRAMEWORK.array_types):
                return cupy_arrays.FRAMEWORK
        if hasattr(x, "__array_priority__"):
            import myscan._numpy as numpy_arrays

            if isinstance(x, numpy_arrays.FRAMEWORK.array_types):
                if hasattr(x, "filled"):
                    raise TypeError("myscan would ignore the mask of a masked array. Pass x.filled(value)")
                return numpy_arrays.FRAMEWORK
    except ModuleNotFoundError:
        pass  # it only resembles the arrays of a framework that is not installed
    raise TypeError(
        f"myscan takes a PyTorch tensor, a CuPy array or a NumPy array, not {type(x).__name__}. "
        "Convert it with torch.as_tensor, cupy.asarray or numpy.asarray"
    )


def _axis_of(framework: Framework, x: Array, axis: Any, dim: Any) -> int:
    if (axis is None) == (dim is None):
        raise TypeError("myscan needs one of axis and dim. To scan all items, pass x.reshape(-1) and axis=0")
    given = dim if axis is None else axis
    try:
        number = operator.index(given)
    except TypeError:
        raise TypeError(f"myscan: the axis must be one integer, not {type(given).__name__}") from None
    rank: int = x.ndim or 1
    if not -rank <= number < rank:
        raise framework.axis_error(f"myscan: axis {number} is out of range. Pass one from {-rank} to {rank - 1}")
    return number % rank


def _given_type(framework: Framework, x: Array, dtype: Any) -> str:
    framework.type_name(x.dtype)  # which refuses complex items, say
    return framework.type_name(dtype)


def _check_beside(framework: Framework, name: str, operand: Array, x: Array) -> str:
    """Returns the type of the operand."""
    if _framework_of(operand) is not framework:
        kind = framework.module.__name__
        raise TypeError(f"myscan: {name} must come from {kind}, as the items do. Convert it with {kind}.asarray")
    if getattr(operand, "device", None) != getattr(x, "device", None):  # which NumPy 1 lacks
        raise ValueError(f"myscan: {name} is on {operand.device}. Move it to {x.device}, where the items are")
    return framework.type_name(operand.dtype)


def _offsets_for(framework: Framework, x: Array, axis: int, offsets: Any) -> Array:
    if isinstance(offsets, (list, tuple, range)):
        if not all(isinstance(offset, numbers.Integral) for offset in offsets):
            raise TypeError("myscan: offsets must be integers")
        if any(a > b for a, b in zip([0, *offsets], [*offsets, x.shape[axis] if x.ndim else 1], strict=True)):
            raise ValueError(_native.BAD_OFFSETS)
        offsets = framework.from_python(offsets, "int64", x)
    if _check_beside(framework, "offsets", offsets, x) in ("bool", *_native.FLOATS):
        raise TypeError(f"myscan: offsets must be integers, not {offsets.dtype}")
    if offsets.ndim != 1 or offsets.shape[0] == 0:
        raise ValueError(
            f"myscan: offsets has the shape {(*offsets.shape,)}. For m segments, pass m + 1 in one dimension"
        )
    return offsets


def _common_type(framework: Framework, b: Array, **operands: Any) -> str:
    common = framework.dtype(framework.type_name(b.dtype))
    for name, operand in operands.items():
        if not isinstance(operand, numbers.Real):
            _check_beside(framework, name, operand, b)
        common = framework.module.promote_types(common, framework.product_dtype(operand, b))
    return framework.type_name(common)


def _as_array(framework: Framework, operand: Any, type_name: str, beside: Array) -> Array:
    if isinstance(operand, numbers.Real):
        return framework.from_python(operand, type_name, beside)
    return framework.convert(operand, type_name)


def _broadcast(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...] | None:
    rank = max(len(first), len(second))
    pairs = list(zip(*[(1,) * (rank - len(shape)) + tuple(shape) for shape in (first, second)], strict=True))
    if any(m != n and m != 1 and n != 1 for m, n in pairs):
        return None
    return tuple(n if m == 1 else m for m, n in pairs)
