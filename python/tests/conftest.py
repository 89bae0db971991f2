"""Each kind of array that myscan takes. A kind that this machine lacks is skipped."""

import os

import ml_dtypes
import numpy as np
import pytest
import torch


def needs_gpu():
    if not torch.cuda.is_available():
        (pytest.fail if os.environ.get("MYSCAN_REQUIRE_GPU") else pytest.skip)("needs a GPU")


class NumPyArrays:
    follows_numpy = True
    module = np

    def make(self, x):
        return np.array(x)

    def read(self, x):
        assert type(x) is np.ndarray
        return x

    def dtype(self, name):
        return np.dtype(name)


class CuPyArrays(NumPyArrays):
    def __init__(self):
        import cupy

        self.module = cupy

    def make(self, x):
        return self.module.array(np.array(x))

    def read(self, x):
        assert type(x) is self.module.ndarray
        return x.get()


class Tensors:
    follows_numpy = False
    module = torch

    def __init__(self, device):
        self.device = device

    def make(self, x):
        x = np.array(x)
        if x.dtype == ml_dtypes.bfloat16:
            return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16).to(self.device)
        return torch.from_numpy(x).to(self.device)

    def read(self, x):
        assert type(x) is torch.Tensor and x.device.type == self.device
        if x.dtype == torch.bfloat16:
            return x.cpu().view(torch.int16).numpy().view(ml_dtypes.bfloat16)
        return x.cpu().numpy()

    def dtype(self, name):
        return getattr(torch, name)


def arrays_of(kind):
    if kind in ("cupy", "cuda"):
        needs_gpu()
    return NumPyArrays() if kind == "numpy" else CuPyArrays() if kind == "cupy" else Tensors(kind)


@pytest.fixture(params=["numpy", "cpu", "cupy", "cuda"])
def arrays(request):
    return arrays_of(request.param)


@pytest.fixture(params=["cupy", "cuda"])
def gpu_arrays(request):
    return arrays_of(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    torch.manual_seed(0)
    return arrays_of(request.param).device


@pytest.fixture
def gpu():
    needs_gpu()
    torch.manual_seed(0)
