"""The derivatives of each scan. They are made of scans, so they have derivatives too."""

import abc
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from myscan import _native
from myscan._framework import RECURRENCES, Scan
from myscan.torch._tensors import FRAMEWORK

Gradients = tuple[Tensor, Tensor | None, Tensor | None]


class Derivatives(abc.ABC):
    """Tangents and gradients are those of `x`, `other` and `initial`."""

    recurrence = "recurrence"

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.wide = _native.accumulator(scan.result_type)

    def needs(self, x: Tensor, other: Tensor | None, initial: Tensor | None, result: Any) -> tuple[Tensor | None, ...]:
        """What `forward` and `backward` get as `saved`."""
        return (x,)

    @abc.abstractmethod
    def forward(self, tangents: Sequence[Any], *saved: Any) -> Tensor: ...

    @abc.abstractmethod
    def backward(self, grad: Tensor, *saved: Any) -> Gradients: ...

    def run(self, *operands: Any, **changes: Any) -> Any:
        return FRAMEWORK.run(self.scan._replace(**changes), *operands)

    def widen(self, x: Tensor) -> Tensor:
        return FRAMEWORK.convert(x, self.wide)

    def first(self, x: Tensor, reverse: bool) -> Tensor:
        """The slice where a scan starts, which is empty if the axis is."""
        length = x.shape[self.scan.axis]
        count = 1 if length > 0 else 0
        return x.narrow(self.scan.axis, length - count if reverse else 0, count)

    def shift(self, x: Tensor, reverse: bool, start: Tensor | float | None = None) -> Tensor:
        """For each item the one that a scan meets before it, and for the first `start` or zero."""
        axis = self.scan.axis
        edge = self.first(x, reverse)
        if isinstance(start, Tensor):
            edge = start.unsqueeze(axis).to(x.dtype).expand_as(edge)
        else:
            edge = torch.full_like(edge, start or 0)
        rest = x.narrow(axis, edge.shape[axis] if reverse else 0, x.shape[axis] - edge.shape[axis])
        return torch.cat([rest, edge] if reverse else [edge, rest], axis)

    def recur(self, factors: Tensor, terms: Tensor, reverse: bool, initial: Tensor | None = None) -> Tensor:
        scan = Scan(self.recurrence, FRAMEWORK.type_name(factors.dtype), self.scan.axis, reverse)
        return FRAMEWORK.run(scan, terms, factors, initial)

    def recur_back(self, factors: Tensor, grad: Tensor) -> Tensor:
        """The gradient of the terms of a recurrence in the scan's direction."""
        back = not self.scan.reverse
        return self.recur(self.shift(factors, back), grad, back)


class Sum(Derivatives):
    def needs(self, x: Tensor, other: Tensor | None, initial: Tensor | None, result: Any) -> tuple[Tensor | None, ...]:
        return (other,)

    def forward(self, tangents: Sequence[Any], *offsets: Any) -> Tensor:
        return self.run(tangents[0], *offsets)

    def backward(self, grad: Tensor, *offsets: Any) -> Gradients:
        return self.run(grad, *offsets, reverse=not self.scan.reverse), None, None


class Linearized(Derivatives):
    """For a scan whose inclusive results y obey dy[t] = factors[t] * dy[t - 1] + weights[t] * dx[t]."""

    @abc.abstractmethod
    def coefficients(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The factors and the weights."""

    def forward(self, tangents: Sequence[Any], *saved: Any) -> Tensor:
        factors, weights = self.coefficients(self.widen(*saved))
        tangent = self.recur(factors, weights * self.widen(tangents[0]), self.scan.reverse)
        return self.shift(tangent, self.scan.reverse) if self.scan.exclusive else tangent

    def backward(self, grad: Tensor, *saved: Any) -> Gradients:
        factors, weights = self.coefficients(self.widen(*saved))
        if self.scan.exclusive:
            grad = self.shift(grad, not self.scan.reverse)
        return self.weigh(weights, self.recur_back(factors, grad)), None, None

    def weigh(self, weights: Tensor, sums: Tensor) -> Tensor:
        return weights * sums


class Product(Linearized):
    """The products of the items after a zero may overflow, and the zero must cancel those too."""

    recurrence = "absorbing_recurrence"

    def weigh(self, weights: Tensor, sums: Tensor) -> Tensor:
        return weights * torch.where(weights == 0, sums.nan_to_num(), sums)

    def coefficients(self, x: Tensor) -> tuple[Tensor, Tensor]:
        # There is no division, so zeros are no exception.
        return x, self.run(x, name="absorbing_product", result_type=self.wide, exclusive=True)


class LogSumExp(Linearized):
    def coefficients(self, x: Tensor) -> tuple[Tensor, Tensor]:
        y = self.run(x, result_type=self.wide)
        total = y.masked_fill(y.isneginf(), 0)  # so that items of -inf have no weight, even before all others
        return (self.shift(y, self.scan.reverse, -torch.inf) - total).exp(), (x - total).exp()


class Extreme(Derivatives):
    def needs(self, x: Tensor, other: Tensor | None, initial: Tensor | None, result: Any) -> tuple[Tensor | None, ...]:
        return (result[1] if self.scan.with_indices else x,)

    def indices(self, saved: Tensor) -> Tensor:
        return saved if self.scan.with_indices else self.run(saved.detach(), with_indices=True)[1]

    def forward(self, tangents: Sequence[Any], *saved: Any) -> Tensor:
        return tangents[0].gather(self.scan.axis, self.indices(*saved))

    def backward(self, grad: Tensor, *saved: Any) -> Gradients:
        grad = self.widen(grad)
        return torch.zeros_like(grad).scatter_add(self.scan.axis, self.indices(*saved), grad), None, None


class Recurrence(Derivatives):
    def needs(self, x: Tensor, other: Tensor | None, initial: Tensor | None, result: Any) -> tuple[Tensor | None, ...]:
        return other, initial, result

    def forward(self, tangents: Sequence[Any], *saved: Any) -> Tensor:
        factors, initial, states = saved
        before = self.shift(states, self.scan.reverse, initial)
        return self.recur(factors, tangents[0] + tangents[1] * before, self.scan.reverse, tangents[2])

    def backward(self, grad: Tensor, *saved: Any) -> Gradients:
        factors, initial, states = saved
        reverse = self.scan.reverse
        grad = self.recur_back(factors, grad)
        of_initial = None
        if initial is not None:
            of_initial = (self.widen(self.first(factors, reverse)) * self.first(grad, reverse)).sum(self.scan.axis)
        return grad, grad * self.shift(states, reverse, initial), of_initial


_BY_NAME: dict[str, type[Derivatives]] = {
    "sum": Sum,
    "segmented_sum": Sum,
    "product": Product,
    "absorbing_product": Product,
    "log_sum_exp": LogSumExp,
    "maximum": Extreme,
    "minimum": Extreme,
    **dict.fromkeys(RECURRENCES, Recurrence),
}


def of(scan: Scan) -> Derivatives:
    return _BY_NAME[scan.name](scan)
