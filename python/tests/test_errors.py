"""Bad arguments raise the usual exception, with a message that names the fix."""

import myscan
import numpy as np
import pytest
import torch

FUNCTIONS = [
    myscan.cumsum,
    myscan.cumprod,
    myscan.cummax,
    myscan.cummin,
    myscan.logcumsumexp,
    lambda x, *axis, **dim: myscan.linear_recurrence(x, x, *axis, **dim),
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_axes(arrays, function):
    x = arrays.make(np.ones((2, 3)))
    np.testing.assert_array_equal(arrays.read(function(x, dim=np.int8(1))), arrays.read(function(x, -1)))
    for axis in (2, -3, 2**70):
        with pytest.raises(np.exceptions.AxisError if arrays.follows_numpy else IndexError, match="from -2 to 1"):
            function(x, axis)
    for axis in (1.0, (0, 1), "0"):
        with pytest.raises(TypeError, match="one integer"):
            function(x, axis)
    with pytest.raises(TypeError, match="one of axis and dim"):
        function(x)
    with pytest.raises(TypeError, match="one of axis and dim"):
        function(x, 0, dim=0)


class LookAlike:
    """It has the attributes of every framework's arrays, as a proxy does."""

    def __getattr__(self, name):
        return None


@pytest.mark.parametrize("function", FUNCTIONS)
def test_kinds_of_array(function):
    for x, fix in [
        ([1, 2], "numpy.asarray"),
        (None, "numpy.asarray"),
        (LookAlike(), "numpy.asarray"),
        (np.ma.array([1, 2], mask=[0, 1]), "filled"),
        (np.array([1, None]), "float32"),
        (np.array(["a"]), "float32"),
        (np.ones(2, np.longdouble), "float32"),
        (torch.ones(2).to_sparse(), "to_dense"),
    ]:
        with pytest.raises(TypeError, match=fix):
            function(x, 0)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_complex_items(arrays, function):
    with pytest.raises(TypeError, match="complex64. Use one of"):
        function(arrays.make(np.ones(2, "complex64")), 0)


def test_dtypes(arrays):
    for dtype in (arrays.dtype("complex64"), "a word", [], torch.float32 if arrays.follows_numpy else np.float32):
        with pytest.raises(TypeError):
            myscan.cumsum(arrays.make([1]), 0, dtype=dtype)
    with pytest.raises(TypeError, match="complex"):
        myscan.cumsum(arrays.make([1j]), 0, dtype=arrays.dtype("float32"))


def test_offsets(arrays):
    x = arrays.make(np.ones(4))
    for offsets in (arrays.make([0.0, 4.0]), arrays.make([False, True]), [0, 1.5]):
        with pytest.raises(TypeError, match="must be integers"):
            myscan.cumsum(x, 0, offsets=offsets)
    for offsets in (arrays.make([[0, 4]]), arrays.make(0), []):
        with pytest.raises(ValueError, match="pass m"):
            myscan.cumsum(x, 0, offsets=offsets)


BAD_OFFSETS = [[0, 3, 2, 4], [-1, 4], [0, 5], [2**63 - 1], [-(2**63)]]


@pytest.mark.parametrize("offsets", BAD_OFFSETS)
def test_offsets_out_of_order(arrays, offsets):
    """A list is checked. An array on the GPU is not, since the call would have to wait."""
    x = arrays.make(np.ones((3, 4)))
    with pytest.raises(ValueError, match="must ascend"):
        myscan.cumsum(x, 1, offsets=offsets)
    if str(x.device) == "cpu":
        with pytest.raises(ValueError, match="must ascend"):
            myscan.cumsum(x, 1, offsets=arrays.make(offsets))
    else:
        assert arrays.read(myscan.cumsum(x, 1, offsets=arrays.make(offsets))).shape == (3, 4)
    assert arrays.read(myscan.cumsum(x, 1))[2].tolist() == [1, 2, 3, 4]


def test_shapes_of_a_recurrence(arrays):
    b = arrays.make(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"\(3, 2\), which must broadcast with b's \(2, 3\)"):
        myscan.linear_recurrence(b.T, b, 0)
    for initial in (b, b[:, 0]):
        with pytest.raises(ValueError, match=r"must broadcast to \(3,\)"):
            myscan.linear_recurrence(b, b, 0, initial=initial)


def each_second_operand(x, other):
    yield lambda: myscan.cumsum(x, 0, offsets=other)
    yield lambda: myscan.linear_recurrence(other, x, 0)
    yield lambda: myscan.linear_recurrence(x, x, 0, initial=other[0:1].reshape(()))


def test_mixed_frameworks(arrays):
    other = torch.tensor([0, 2]) if arrays.follows_numpy else np.array([0, 2])
    for call in each_second_operand(arrays.make([1, 2]), other):
        with pytest.raises(TypeError, match=f"{arrays.module.__name__}.asarray"):
            call()


def test_mixed_devices(device):
    x = torch.tensor([0, 2], device=device)
    other = x.to("meta" if device == "cpu" else "cpu")
    for call in [*each_second_operand(x, other), *each_second_operand(other, x)]:
        with pytest.raises(ValueError, match="Move it to"):
            call()
