"""The scans as PyTorch operators, under a function that gives them derivatives and a rule for vmap.

`torch.library.register_autograd` would drop forward-mode tangents, and `torch.func.grad` refuses it.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from myscan import _native
from myscan._framework import RECURRENCES, Scan
from myscan.torch import _derivatives
from myscan.torch._tensors import DTYPES, FRAMEWORK, are_plain


def differentiable_scan(x: Tensor, other: Tensor | None, initial: Tensor | None, *fields: Any) -> Any:
    """The `fields` are those of a `Scan`."""
    for operand in (x, other, initial):
        if operand is not None and (operand.layout != torch.strided or operand.is_nested):
            raise TypeError("myscan takes dense tensors. Convert this one with to_dense() or to_padded_tensor()")
    if not (x.is_cuda or x.is_cpu or x.is_meta):
        raise ValueError(f"myscan cannot scan on {x.device}. Move the tensor to the CPU or to a CUDA device")
    scan = Scan(*fields)
    if scan.result_type not in _native.FLOATS and x.is_floating_point():
        x = x.detach()
    apply: Any = (_Function if torch._C._are_functorch_transforms_active() else _QuickFunction).apply
    if x.ndim > 0:
        return apply(x, other, initial, scan)
    results = apply(x[None], other[None] if other is not None and other.ndim == 0 else other, initial, scan)
    return tuple(result[0] for result in results) if scan.with_indices else results[0]


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(x: Tensor, other: Tensor | None, initial: Tensor | None, scan: Scan) -> Any:
        if are_plain(x, other, initial):
            return _compute(x, other, initial, *scan)
        operator = torch.ops.myscan.scan_with_indices if scan.with_indices else torch.ops.myscan.scan
        with torch._C._AutoDispatchBelowAutograd():
            return operator.default(x, other, initial, *scan)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        x, other, initial, ctx.scan = inputs
        needed = _derivatives.of(ctx.scan).needs(x, other, initial, output)
        ctx.save_for_backward(*needed)
        ctx.save_for_forward(*needed)
        if ctx.scan.with_indices:
            ctx.mark_non_differentiable(output[1])

    @staticmethod
    def backward(ctx: Any, grad: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        return *_derivatives.of(ctx.scan).backward(grad, *ctx.saved_tensors), None

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        # PyTorch turns forward mode off here, which would lose the tangents of an outer `torch.func.jvp`.
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [t if t is None else forward_ad.unpack_dual(t, level=0).primal for t in ctx.saved_tensors]
            tangent = _derivatives.of(ctx.scan).forward(tangents[:3], *saved).to(DTYPES[ctx.scan.result_type])
        return (tangent, None) if ctx.scan.with_indices else tangent

    @staticmethod
    def vmap(
        info: Any, dims: tuple[int | None, ...], x: Tensor, other: Any, initial: Any, scan: Scan
    ) -> tuple[Any, Any]:
        def batch(operand: Any, dim: int | None) -> Any:
            if operand is None:
                return None
            return operand.expand(info.batch_size, *operand.shape) if dim is None else operand.movedim(dim, 0)

        x, initial = batch(x, dims[0]), batch(initial, dims[2])
        if scan.name != "segmented_sum":
            other = batch(other, dims[1])
        elif dims[1] is not None:
            samples = zip(x.unbind(), other.unbind(dims[1]), strict=True)
            return torch.stack([FRAMEWORK.run(scan, *sample) for sample in samples]), 0
        return FRAMEWORK.run(scan._replace(axis=scan.axis + 1), x, other, initial), (0, 0) if scan.with_indices else 0


class _QuickFunction(_Function):
    """The same in the older form, which `torch.func` refuses and PyTorch calls in half the time."""

    setup_context = torch.autograd.Function.setup_context

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Any:
        output = _Function.forward(*inputs)
        _Function.setup_context(ctx, inputs, output)
        return output


def _compute(x: Tensor, other: Tensor | None, initial: Tensor | None, *fields: Any) -> Any:
    scan = Scan(*fields)
    # A traced graph may have been given other inputs than those that were checked.
    fits = all(operand is None or operand.device == x.device for operand in (other, initial))
    if scan.name in RECURRENCES:
        fits &= other is not None and other.shape == x.shape
        fits &= initial is None or initial.shape == x.shape[: scan.axis] + x.shape[scan.axis + 1 :]
    if not fits:
        raise ValueError("myscan: the operands differ in shape or device. Trace the function again with these inputs")
    return FRAMEWORK.compute(scan, x, other, initial)


def _describe(x: Tensor, other: Tensor | None, initial: Tensor | None, *fields: Any) -> Any:
    scan = Scan(*fields)
    out = x.new_empty(x.shape, dtype=DTYPES[scan.result_type])
    return (out, x.new_empty(x.shape, dtype=torch.int64)) if scan.with_indices else out


_LIBRARY = torch.library.Library("myscan", "DEF")
for _name, _results in (("scan", "Tensor"), ("scan_with_indices", "(Tensor, Tensor)")):
    _LIBRARY.define(
        f"{_name}(Tensor x, Tensor? other, Tensor? initial, str name, str result_type, int axis, bool reverse, "
        f"bool exclusive, bool with_indices) -> {_results}",
        tags=(torch.Tag.pt2_compliant_tag,),
    )
    _LIBRARY.impl(_name, _compute, "CPU")
    _LIBRARY.impl(_name, _compute, "CUDA")
    _LIBRARY.impl(_name, differentiable_scan, "Autograd")  # for graphs that were traced or exported
    torch.library.register_fake(f"myscan::{_name}", _describe, lib=_LIBRARY)
