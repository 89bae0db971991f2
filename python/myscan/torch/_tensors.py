"""PyTorch's tensors. A call goes straight to their memory, unless autograd or another transform must see it."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from myscan import _native
from myscan._framework import Framework, Plan, Scan, plan_for, type_error

DTYPES = {name: getattr(torch, name) for name in _native.TYPES}
NAMES = {dtype: name for name, dtype in DTYPES.items()}

_C = torch._C
_PLAIN_TYPES = (Tensor, torch.nn.Parameter)


def is_plain(x: Tensor) -> bool:
    """Whether memory holds the values of a tensor, and no derivative, transform or tracer need see a call on it."""
    return bool(
        type(x) in _PLAIN_TYPES
        and not (x.requires_grad and torch.is_grad_enabled())
        and not (_C._len_torch_dispatch_stack() or _C._are_functorch_transforms_active() or _C._is_tracing())
        and (x.is_cuda or x.is_cpu)
        and not (x.is_nested or x.is_neg())
        and _C._has_storage(x)
        and x.data_ptr()
    )


def are_plain(*operands: Tensor | None) -> bool:
    return all(operand is None or is_plain(operand) for operand in operands)


class PyTorch(Framework):
    module = torch
    array_types = (Tensor,)
    axis_error = IndexError
    first_extreme_wins = False

    def type_name(self, dtype: Any) -> str:
        if dtype not in NAMES:
            if isinstance(dtype, torch.dtype):
                raise type_error(dtype)
            raise TypeError(f"myscan: dtype must be a torch.dtype, not {dtype!r}")
        return NAMES[dtype]

    def dtype(self, type_name: str) -> Any:
        return DTYPES[type_name]

    def sum_type(self, x: Tensor) -> str:
        name = self.type_name(x.dtype)
        if name in _native.HALVES and x.is_cuda and torch.is_autocast_enabled("cuda"):
            return "float32"
        return name if name in _native.FLOATS else "int64"

    def float_type(self, x: Tensor) -> str:
        name = self.type_name(x.dtype)
        return name if name in _native.FLOATS else NAMES[torch.get_default_dtype()]

    def product_dtype(self, operand: Any, x: Tensor) -> Any:
        if is_dynamo_compiling():  # which cannot trace result_type, and drops the product
            return (operand * x.new_empty([1] * x.ndim)).dtype
        return torch.result_type(operand, x)

    def convert(self, x: Tensor, type_name: str) -> Tensor:
        return x if x.dtype == DTYPES[type_name] else x.to(DTYPES[type_name])

    def packed(self, x: Tensor, dtype: Any) -> Tensor:
        return (x if x.dtype is dtype else x.to(dtype, memory_format=torch.contiguous_format)).contiguous()

    def from_python(self, value: Any, type_name: str, beside: Tensor) -> Tensor:
        if isinstance(value, (list, tuple, range)):
            return torch.tensor(value, dtype=DTYPES[type_name], device=beside.device)
        return torch.full((), value, dtype=DTYPES[type_name], device=beside.device)

    def empty_like(self, x: Tensor, dtype: Any) -> Tensor:
        return torch.empty_like(x, dtype=dtype, memory_format=torch.contiguous_format)

    def address(self, x: Tensor) -> int:
        return x.data_ptr()

    def is_on_gpu(self, x: Tensor) -> bool:
        return x.is_cuda

    def enqueue(self, plan: Plan, addresses: tuple[int, ...], x: Tensor) -> int:
        if (device := x.get_device()) < 0:
            return super().enqueue(plan, addresses, x)
        # The public forms of these functions take longer than a short scan.
        if device != _C._cuda_getDevice():
            with torch.cuda.device(device):
                return self.enqueue(plan, addresses, x)
        stream = _C._cuda_getCurrentRawStream(device)
        scratch = plan.scratch_bytes and _C._cuda_cudaCachingAllocator_raw_alloc(plan.scratch_bytes, stream)
        try:
            return plan.function(_native.pack_call(*addresses, stream, scratch, plan.shape))
        finally:
            if scratch:
                _C._cuda_cudaCachingAllocator_raw_delete(scratch)

    def scan(self, x: Tensor, *fields: Any) -> Any:
        # The general way takes longer than a short scan by PyTorch, so the usual call has a way of its own.
        if not is_dynamo_compiling() and forward_ad._current_level < 0 and is_plain(x) and x.is_contiguous():
            plan = plan_for(self, fields, x.dtype, x.shape, 0, False, x.is_cuda)
            if plan.is_simple:
                out = torch.empty_like(x, memory_format=torch.contiguous_format)
                if outcome := self.enqueue(plan, (x.data_ptr(), 0, 0, out.data_ptr(), 0), x):
                    raise _native.error_for(outcome, x.is_cuda)
                return out
        return self.run(Scan(*fields), x)

    def run(self, scan: Scan, x: Tensor, other: Tensor | None = None, initial: Tensor | None = None) -> Any:
        if is_dynamo_compiling():
            import myscan.torch._dynamo as dynamo

            return dynamo.differentiable_scan(x, other, initial, *scan)
        if forward_ad._current_level < 0 and are_plain(x, other, initial):
            return self.compute(scan, x, other, initial)
        import myscan.torch._autograd as autograd

        return autograd.differentiable_scan(x, other, initial, *scan)


FRAMEWORK = PyTorch()
