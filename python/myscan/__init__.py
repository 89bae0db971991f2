"""Prefix scans for PyTorch, CuPy and NumPy, at the speed of a copy and with the same bits on every run."""

import importlib
from typing import Any

from myscan._functions import cummax, cummin, cumprod, cumsum, linear_recurrence, logcumsumexp

__all__ = ["cummax", "cummin", "cumprod", "cumsum", "linear_recurrence", "logcumsumexp"]


def __getattr__(name: str) -> Any:
    # Both are slow to import.
    if name == "torch":
        return importlib.import_module("myscan.torch")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("myscan")
    raise AttributeError(f"module 'myscan' has no attribute '{name}'")
