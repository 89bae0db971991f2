"""Replaces the CUDA kernels of PyTorch's own cumsum and cumprod."""

import functools
import warnings
from typing import Any

import torch
from torch import Tensor

from myscan import _native
from myscan._framework import Scan
from myscan.torch._tensors import FRAMEWORK, NAMES

_SCANS = {"cumsum": "sum", "cumprod": "product"}
_RESULT_TYPES = {dtype for dtype, name in NAMES.items() if name not in ("bool", "uint16", "uint32", "uint64")}


class reroute:
    """Makes `torch.cumsum` and `torch.cumprod` on CUDA tensors run myscan's kernels, in all threads.

    `reroute(False)` undoes that. In a `with` statement, it lasts until the end of the block.
    """

    _key = "CUDA"
    _library: torch.library.Library | None = None

    def __init__(self, enabled: bool = True) -> None:
        self._was_enabled = reroute._library is not None
        if enabled and reroute._library is None:
            reroute._library = _override(self._key)
        elif not enabled and reroute._library is not None:
            reroute._library._destroy()
            reroute._library = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        reroute(self._was_enabled)


def _override(key: str) -> torch.library.Library:
    library = torch.library.Library("aten", "IMPL")
    if key == "CUDA" and torch.version.cuda is None:
        return library
    if key == "CUDA" and not _native.GPU_LIBRARY.exists():
        warnings.warn(f"PyTorch keeps its own kernels, since {_native.NO_GPU_LIBRARY}", stacklevel=3)
        return library
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for operator, name in _SCANS.items():
            for form in (operator, f"{operator}.out", f"{operator}_"):
                original = torch.library.get_kernel(f"aten::{form}", key)
                kernel = functools.partial(_kernel, name, form.endswith("_"), original)
                library.impl(form, kernel, key, with_keyset=True)
    return library


def _kernel(name: str, in_place: bool, original: Any, keys: Any, x: Tensor, dim: int, **options: Any) -> Tensor:
    out = x if in_place else options.get("out")
    dtype = options.get("dtype") or (
        out.dtype if out is not None else x.dtype if x.is_floating_point() else torch.int64
    )
    rank = x.ndim or 1
    supported = x.dtype in NAMES and dtype in _RESULT_TYPES and -rank <= dim < rank
    if out is not None:
        supported &= out.dtype == dtype and out.device == x.device and (out.shape == x.shape or out.numel() == 0)
    if not supported:
        return original.call_boxed(keys, x, dim, **options)  # which also raises PyTorch's own errors

    scan = Scan(name, NAMES[dtype], dim % rank, False)
    if out is None:
        return FRAMEWORK.compute(scan, x)
    if out.shape != x.shape:
        out.resize_(x.shape)
    is_direct = out.is_contiguous() and (out is x or _are_apart(out, x))
    result = FRAMEWORK.compute(scan, x, out=out if is_direct else None)
    return out if result is out else out.copy_(result)


def _are_apart(a: Tensor, b: Tensor) -> bool:
    """By address, since tensors that came through DLPack share memory but no storage."""
    first, second = sorted((a.untyped_storage(), b.untyped_storage()), key=torch.UntypedStorage.data_ptr)
    return bool(first.data_ptr() + first.nbytes() <= second.data_ptr())
