#!/usr/bin/env python3
"""Checks the extension against PyTorch in float64, gradients included, and prints its times beside torch.cumsum."""

import statistics
import sys
from collections.abc import Callable
from functools import partial

try:
    import torch
except ModuleNotFoundError:
    print("SKIPPED: PyTorch is not installed")
    sys.exit()
if not torch.cuda.is_available():
    print("SKIPPED: there is no GPU")
    sys.exit()

import myscan_torch

# Of the largest result. A gradient in bfloat16 is a product of two rounded numbers, rounded again.
TOLERANCES = {torch.float32: 1e-5, torch.bfloat16: 2e-2}


def looped_recurrence(a: torch.Tensor, b: torch.Tensor, start: torch.Tensor, dim: int) -> torch.Tensor:
    states = [start]
    for factor, term in zip(a.unbind(dim), b.unbind(dim), strict=True):
        states.append(factor * states[-1] + term)
    return torch.stack(states[1:], dim)


def check(ours: Callable[..., torch.Tensor], reference: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> None:
    def results(function: Callable[..., torch.Tensor], arguments: list[torch.Tensor]) -> list[torch.Tensor]:
        out = function(*(x.requires_grad_() for x in arguments))
        return [out, *torch.autograd.grad(out, arguments, weights.to(out.dtype))]

    weights = torch.randn_like(inputs[0])
    found = results(ours, [x.detach() for x in inputs])
    expected = results(reference, [x.detach().double() for x in inputs])
    for own, exact in zip(found, expected, strict=True):
        margin = TOLERANCES[inputs[0].dtype] * exact.abs().max().item()
        torch.testing.assert_close(own.double(), exact, rtol=0, atol=margin)


def check_shape(shape: tuple[int, ...], dtype: torch.dtype) -> None:
    for dim in range(-1, len(shape) - 1):
        a = (1 - torch.rand(shape, device="cuda") ** 4).to(dtype)
        b = torch.randn(shape[::-1], device="cuda", dtype=dtype).permute(*reversed(range(len(shape))))
        start = torch.randn(a.select(dim, 0).shape, device="cuda")
        check(partial(myscan_torch.cumsum, dim=dim), partial(torch.cumsum, dim=dim), b)
        check(partial(myscan_torch.recurrence, dim=dim), partial(looped_recurrence, dim=dim), a, b, start)


def microseconds(call: Callable[[], torch.Tensor]) -> float:
    times = []
    for _ in range(7):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(1000 * float(start.elapsed_time(stop)))
    return statistics.median(times)


def print_times(shape: tuple[int, ...], dim: int, dtype: torch.dtype) -> None:
    a, b = (torch.rand(shape, device="cuda", dtype=dtype) for _ in range(2))
    start = torch.zeros(a.select(dim, 0).shape, device="cuda")
    calls = (
        b.clone,
        partial(torch.cumsum, b, dim),
        partial(myscan_torch.cumsum, b, dim),
        partial(myscan_torch.recurrence, a, b, start, dim),
    )
    print(f"{dtype!s:15}{shape!s:20}{dim:4}", *(f"{microseconds(call):13.0f}" for call in calls))


def main() -> None:
    torch.manual_seed(0)
    with torch.cuda.stream(torch.cuda.Stream()):
        for dtype in TOLERANCES:
            for shape in ((7,), (3, 8001), (4, 1024, 48), (2, 5, 33, 17)):
                check_shape(shape, dtype)
    print("The results and the gradients are right.")

    print(f"\nMicroseconds on {torch.cuda.get_device_name()}, the median of 7")
    print(f"{'type':15}{'shape':20} dim", *(f"{name:>13}" for name in ("copy", "torch.cumsum", "cumsum", "recurrence")))
    for dtype in TOLERANCES:
        for shape, dim in (((16, 2048, 4096), 2), ((16, 4096, 2048), 1), ((2048, 50257), 1), ((4, 131072, 256), 1)):
            print_times(shape, dim, dtype)


if __name__ == "__main__":
    main()
