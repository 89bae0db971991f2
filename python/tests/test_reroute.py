"""myscan.torch.reroute. On the CPU, these tests point it at the CPU's kernels, so that they can run anywhere."""

import warnings

import myscan
import pytest
import torch
from myscan.torch._tensors import FRAMEWORK

OPERATORS = pytest.mark.parametrize("name", ["cumsum", "cumprod"])


@pytest.fixture
def calls(monkeypatch, device):
    """The scans that myscan's kernels have run."""
    monkeypatch.setattr(myscan.torch.reroute, "_key", device.upper())
    names = []
    compute = FRAMEWORK.compute
    monkeypatch.setattr(FRAMEWORK, "compute", lambda scan, x, **out: names.append(scan.name) or compute(scan, x, **out))
    yield names
    myscan.torch.reroute(False)


def test_it_can_be_undone(device, calls):
    def is_rerouted():
        calls.clear()
        assert torch.ones(3, device=device).cumsum(0).tolist() == [1, 2, 3]
        return calls == ["sum"]

    assert not is_rerouted()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        myscan.torch.reroute()
    myscan.torch.reroute()
    assert is_rerouted()
    with myscan.torch.reroute(False):
        assert not is_rerouted()
    assert is_rerouted()
    myscan.torch.reroute(False)
    assert not is_rerouted()
    with myscan.torch.reroute():
        assert is_rerouted()
    assert not is_rerouted()


def test_tensors_on_the_cpu_stay_pytorchs(monkeypatch):
    monkeypatch.setattr(FRAMEWORK, "compute", None)
    with myscan.torch.reroute():
        assert torch.ones(2).cumsum(0).tolist() == [1, 2]


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_a_build_for_the_cpu_alone_leaves_the_gpu_to_pytorch(device, calls, monkeypatch, tmp_path):
    monkeypatch.setattr("myscan._native.GPU_LIBRARY", tmp_path / "missing")
    with pytest.warns(UserWarning, match="nvcc on the PATH"):
        myscan.torch.reroute()
    assert torch.ones(2, device=device).cumsum(0).tolist() == [1, 2] and not calls


@OPERATORS
def test_each_form_gives_pytorchs_results(device, calls, name):
    function = getattr(torch, name)

    def new(*shape, dtype=torch.float32):
        return (torch.arange(torch.Size(shape).numel(), device=device) % 3 + 1).reshape(shape).to(dtype)

    def into_the_same_memory():
        x = new(12)
        return function(x[:8], 0, out=x[:8].view(8)), x

    forms = [
        lambda: function(new(3, 4).t(), -1),
        lambda: function(new(4, dtype=torch.bool), 0),
        lambda: function(new(4), dim=0, dtype=torch.int8),
        lambda: function(new(), 0),
        lambda: function(new(0, 2), 1),
        lambda: function(new(3, 4), 0, out=new(3, 4, dtype=torch.float64)),
        lambda: function(new(3, 4), 0, out=new(3, 4, dtype=torch.int16)),
        lambda: function(new(3, 4), 0, out=new(4, 3).t()),
        lambda: function(new(3, 4), 0, out=new(0)),
        lambda: getattr(new(3, 4, dtype=torch.int32), f"{name}_")(0),
        lambda: getattr(new(3, 4).t(), f"{name}_")(0),
        into_the_same_memory,
    ]
    for form in forms:
        expected = form()
        with myscan.torch.reroute():
            torch.testing.assert_close(form(), expected, check_stride=True)
    assert len(calls) == len(forms)


@OPERATORS
def test_the_rest_goes_on_to_pytorch(device, calls, name):
    function, x = getattr(torch, name), torch.full((2,), 2, device=device)
    myscan.torch.reroute()
    assert function(x * 1j, 0)[1] == (4j if name == "cumsum" else -4)
    with pytest.raises(IndexError, match="Dimension out of range"):
        function(x, 1)
    with pytest.raises(RuntimeError, match="dtype"):
        function(x, 0, dtype=torch.float32, out=x.double())
    with pytest.raises(RuntimeError, match="not implemented"):
        function(x, 0, dtype=torch.bool)
    with pytest.warns(UserWarning, match="resized"):
        assert function(x, 0, out=x.new_empty(5)).tolist() == [2, 4]
    assert not calls


@OPERATORS
def test_autograd_still_works(device, calls, name):
    x = torch.randn(3, 4, dtype=torch.float64, device=device, requires_grad=True)
    myscan.torch.reroute()
    assert torch.autograd.gradcheck(lambda x: getattr(x, name)(0), x, check_forward_ad=True, check_batched_grad=True)
    assert calls


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
@OPERATORS
def test_pytorchs_own_samples(device, calls, name):
    from torch.testing._internal.common_methods_invocations import op_db

    (info,) = (info for info in op_db if info.name == name)
    for dtype in info.supported_dtypes(device):
        has_grad = dtype in info.supported_backward_dtypes(device)
        for sample in info.reference_inputs(device, dtype, requires_grad=has_grad):
            for variant in (sample, sample.noncontiguous()):
                x, arguments, options = variant.input, variant.args, variant.kwargs
                expected = info.op(x, *arguments, **options)
                if expected.dtype in (torch.float16, torch.bfloat16):  # which PyTorch rounds at each step
                    expected = info.op(x.to(expected.dtype).float(), *arguments).to(expected.dtype)
                with myscan.torch.reroute():
                    torch.testing.assert_close(info.op(x, *arguments, **options), expected, check_stride=True)
                    if dtype == expected.dtype == torch.float64:
                        assert torch.autograd.gradcheck(info.op, (x, *arguments), fast_mode=True)
    assert len(calls) > 100
