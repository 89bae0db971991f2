"""A cumulative sum and a linear recurrence for PyTorch, with gradients. The first import builds the extension."""

from pathlib import Path
from typing import Any

import torch
import torch.utils.cpp_extension

HERE = Path(__file__).resolve().parent

torch.utils.cpp_extension.load(
    "myscan_torch",
    [str(HERE / name) for name in ("extension.cpp", "cumsum.cu", "recurrence.cu")],
    extra_include_paths=[str(HERE.parents[1] / "include")],
    is_python_module=False,
)


def cumsum(x: torch.Tensor, dim: int) -> torch.Tensor:
    return torch.ops.myscan.cumsum(x, dim, False)


def recurrence(a: torch.Tensor, b: torch.Tensor, start: torch.Tensor, dim: int) -> torch.Tensor:
    """The states h[t] = a[t] * h[t - 1] + b[t] along `dim`, where h[-1] is `start`."""
    return torch.ops.myscan.recurrence(a, b, start, dim)


def _remember_cumsum(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    _, ctx.dim, ctx.reverse = inputs


def _cumsum_backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, None, None]:
    return torch.ops.myscan.cumsum(grad, ctx.dim, not ctx.reverse), None, None


def _remember_recurrence(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    a, _, start, ctx.dim = inputs
    ctx.save_for_backward(a, start, output)


def _recurrence_backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, None]:
    a, start, h = ctx.saved_tensors
    dim, length = ctx.dim, a.size(ctx.dim)
    # g[t] = a[t + 1] * g[t + 1] + grad[t]. The factor that rolls round to the end meets no state.
    g = torch.ops.myscan.reverse_recurrence(a.roll(-1, dim), grad, dim)
    before = torch.cat([start.unsqueeze(dim).to(h.dtype), h], dim).narrow(dim, 0, length)
    first = min(length, 1)
    grad_start = (a.narrow(dim, 0, first).to(start.dtype) * g.narrow(dim, 0, first)).sum(dim)
    return g * before, g, grad_start, None


torch.library.register_autograd("myscan::cumsum", _cumsum_backward, setup_context=_remember_cumsum)
torch.library.register_autograd("myscan::recurrence", _recurrence_backward, setup_context=_remember_recurrence)
