"""Seeded property tests of the results, against NumPy in float64 or int64."""

import itertools
import zlib

import myscan
import numpy as np
import pytest
import torch

FLOATS = ["float16", "bfloat16", "float32", "float64"]
TYPES = [*FLOATS, "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TOLERANCE = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 2e-5, "float64": 1e-12}

# With the axis. They reach short and long rows, and short and long columns.
SHAPES = [
    ((1,), 0),
    ((70_001,), 0),
    ((3, 20_000), 1),
    ((300, 37), -1),
    ((9_000, 5), 0),
    ((2, 7, 1_031), 1),
    ((2, 120, 40), 1),
    ((3, 400, 2, 33), -3),
]
FLAGS = list(itertools.product([False, True], repeat=2))

each_type = pytest.mark.parametrize("type_name", TYPES)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


def draw(rng, shape, type_name, low=-1.0, high=1.0):
    if type_name in FLOATS:
        return rng.uniform(low, high, shape).astype(type_name)
    return rng.integers(0, 2 if type_name == "bool" else 2**64, shape, np.uint64).astype(type_name)


def widened(x):
    return x.astype("float64" if x.dtype.name in FLOATS else "int64")


def accumulate(ufunc, x, axis, reverse=False, exclusive=False):
    x = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
    if exclusive:
        x = np.concatenate([np.full_like(x[:1], ufunc.identity), x[:-1]])
    with np.errstate(invalid="ignore"):
        return np.moveaxis(ufunc.accumulate(x, 0, x.dtype)[:: -1 if reverse else 1], 0, axis)


def recur(a, b, axis, initial, reverse):
    a, b = (np.moveaxis(x, axis, 0) for x in np.broadcast_arrays(a, b))
    states = np.empty_like(b)
    with np.errstate(over="ignore"):
        for t in range(len(b))[:: -1 if reverse else 1]:
            initial = states[t] = a[t] * initial + b[t]
    return np.moveaxis(states, 0, axis)


def assert_close(actual, expected, type_name, slack=1.0):
    """Floats may be off by their own rounding, and by `slack` times that of their accumulator."""
    assert (actual.dtype.name, actual.shape) == (type_name, expected.shape)
    if type_name in FLOATS:
        off = slack * TOLERANCE["float64" if type_name == "float64" else "float32"]
        np.testing.assert_allclose(widened(actual), expected, rtol=TOLERANCE[type_name] + off, atol=off)
    else:
        np.testing.assert_array_equal(actual, expected.astype(type_name))


def sum_type(arrays, type_name):
    if arrays.follows_numpy:
        return np.cumsum(np.ones(1, type_name)).dtype.name
    return str(torch.ones(1, dtype=arrays.dtype(type_name)).cumsum(0).dtype).removeprefix("torch.")


@each_type
def test_cumsum(arrays, rng, type_name):
    for (shape, axis), (reverse, exclusive) in itertools.product(SHAPES, FLAGS):
        x = draw(rng, shape, type_name)
        y = myscan.cumsum(arrays.make(x), axis, reverse=reverse, exclusive=exclusive)
        assert_close(
            arrays.read(y), accumulate(np.add, widened(x), axis, reverse, exclusive), sum_type(arrays, type_name), 10
        )


@each_type
def test_cumprod(arrays, rng, type_name):
    for (shape, axis), (reverse, exclusive) in itertools.product(SHAPES, FLAGS):
        x = draw(rng, shape, type_name, 0.995, 1.005)
        if type_name not in (*FLOATS, "bool"):
            x |= 1  # or the product soon wraps to zero
        y = myscan.cumprod(arrays.make(x), axis, reverse=reverse, exclusive=exclusive)
        expected = accumulate(np.multiply, widened(x), axis, reverse, exclusive)
        assert_close(arrays.read(y), expected, sum_type(arrays, type_name), 10)


@each_type
@pytest.mark.parametrize("function, ufunc", [(myscan.cumsum, np.add), (myscan.cumprod, np.multiply)])
def test_items_are_converted_to_the_dtype_first(arrays, rng, function, ufunc, type_name):
    for target, (reverse, exclusive) in itertools.product(TYPES, FLAGS):
        x = rng.uniform(1, 3, (5, 3)).astype(type_name)
        y = function(arrays.make(x), 0, dtype=arrays.dtype(target), reverse=reverse, exclusive=exclusive)
        assert_close(arrays.read(y), accumulate(ufunc, widened(x.astype(target)), 0, reverse, exclusive), target)


@each_type
def test_segments(arrays, rng, type_name):
    for (shape, axis), (reverse, exclusive) in itertools.product(SHAPES, FLAGS):
        x = draw(rng, shape, type_name)
        offsets = np.sort(rng.integers(0, shape[axis] + 1, rng.choice([1, 3, 60]))).astype(
            rng.choice(["int32", "int64"])
        )
        y = myscan.cumsum(arrays.make(x), axis, offsets=arrays.make(offsets), reverse=reverse, exclusive=exclusive)
        parts = [accumulate(np.add, part, axis, reverse, exclusive) for part in np.split(widened(x), offsets, axis)]
        assert_close(arrays.read(y), np.concatenate(parts, axis), sum_type(arrays, type_name), 10)


def test_many_segments_and_a_list_of_offsets(arrays):
    y = myscan.cumsum(arrays.make(np.ones(300_000, "int32")), 0, offsets=list(range(0, 300_001, 3)))
    np.testing.assert_array_equal(arrays.read(y), np.arange(300_000) % 3 + 1)


def extreme_indices(x, values, axis, reverse, first_wins):
    x, values = (np.moveaxis(v, axis, -1)[..., :: -1 if reverse else 1] for v in (x, values))

    def same(a, b):
        return (a == b) | (a != a) & (b != b)

    found = ~same(values, np.roll(values, 1, -1)) if first_wins else same(x, values)
    indices = np.maximum.accumulate(np.where(found, np.arange(x.shape[-1]), 0), -1)
    return np.moveaxis((x.shape[-1] - 1 - indices)[..., ::-1] if reverse else indices, -1, axis)


@each_type
@pytest.mark.parametrize("function, ufunc", [(myscan.cummax, np.maximum), (myscan.cummin, np.minimum)])
def test_extremes(arrays, rng, function, ufunc, type_name):
    for (shape, axis), reverse in itertools.product(SHAPES, [False, True]):
        x = rng.choice(draw(rng, 1 + shape[axis] // 4, type_name), shape)  # with ties
        if type_name in FLOATS:
            x.flat[rng.integers(0, x.size, 5)] = [np.nan, np.inf, -np.inf, np.nan, np.nan]
        exact = widened(x) if type_name in FLOATS else x
        expected = accumulate(ufunc, exact, axis, reverse)
        values, indices = function(arrays.make(x), axis, reverse=reverse, return_indices=True)
        for y in (values, function(arrays.make(x), axis, reverse=reverse)):
            assert arrays.read(y).dtype == x.dtype
            np.testing.assert_array_equal(arrays.read(y).astype(exact.dtype), expected)
        assert_close(
            arrays.read(indices), extreme_indices(exact, expected, axis, reverse, arrays.follows_numpy), "int64"
        )


def test_ties_and_nan_follow_the_framework(arrays):
    x = np.array([1, 3, 3, 2, 3, np.nan, 5, np.nan, 0])
    indices = arrays.read(myscan.cummax(arrays.make(x), 0, return_indices=True)[1]).tolist()
    if arrays.follows_numpy:
        assert indices == [np.argmax(x[: i + 1]) for i in range(len(x))]
    else:
        assert indices == torch.cummax(arrays.make(x), 0).indices.tolist()


@each_type
def test_logcumsumexp(arrays, rng, type_name):
    result_type = (
        type_name
        if type_name in FLOATS
        else np.exp(np.ones(1, type_name)).dtype.name
        if arrays.follows_numpy
        else "float32"
    )
    for (shape, axis), reverse in itertools.product(SHAPES, [False, True]):
        x = draw(rng, shape, type_name, -5, 5)
        y = myscan.logcumsumexp(arrays.make(x), axis, reverse=reverse)
        assert_close(
            arrays.read(y), accumulate(np.logaddexp, widened(x.astype(result_type)), axis, reverse), result_type
        )


@pytest.mark.parametrize("type_name", FLOATS)
def test_logcumsumexp_of_extreme_items(arrays, type_name):
    specials = [-np.inf, -1000, 0, 1000, np.inf, np.nan]
    x = np.array(list(itertools.product(specials, repeat=4))).astype(type_name)
    assert_close(
        arrays.read(myscan.logcumsumexp(arrays.make(x), 1)), accumulate(np.logaddexp, widened(x), 1), type_name
    )
    small = arrays.read(myscan.logcumsumexp(arrays.make(np.float32([0, -30])), 0))
    np.testing.assert_allclose(small[1], np.exp(-30), rtol=1e-5)


@each_type
def test_recurrence(arrays, rng, type_name):
    shapes = [(shape, axis) for shape, axis in SHAPES if shape[axis] < 10_000] + [((2, 9_000), 1)]
    for (shape, axis), (reverse, has_initial) in itertools.product(shapes, FLAGS):
        a, b = draw(rng, shape, type_name), draw(rng, shape, type_name)
        initial = np.array(draw(rng, np.delete(shape, axis), type_name))
        given = arrays.make(initial) if has_initial else None
        y = myscan.linear_recurrence(arrays.make(a), arrays.make(b), axis, initial=given, reverse=reverse)
        assert_close(
            arrays.read(y), recur(widened(a), widened(b), axis, widened(initial) * has_initial, reverse), type_name
        )


def test_a_recurrence_broadcasts_and_promotes(arrays, rng):
    a, b, initial = draw(rng, 4, "float64"), draw(rng, (3, 50, 1), "float32"), draw(rng, 4, "float32")
    y = myscan.linear_recurrence(arrays.make(a), arrays.make(b), dim=1, initial=arrays.make(initial))
    assert_close(arrays.read(y), recur(a, widened(b), 1, widened(initial), False), "float64")

    ones = np.ones(900, "float16")
    y = myscan.linear_recurrence(0.999, arrays.make(ones), 0, initial=2.5)
    assert_close(arrays.read(y), recur(0.999, widened(ones), 0, 2.5, False), "float16")

    y = myscan.linear_recurrence(np.float32(0.5), arrays.make(np.float32([4, 4])), 0, initial=np.int8(2))
    assert_close(arrays.read(y), np.array([5.0, 6.5]), "float32")

    y = myscan.linear_recurrence(0.5, arrays.make([4, 4]), 0)
    assert_close(arrays.read(y), np.array([4.0, 6.0]), "float64" if arrays.follows_numpy else "float32")


@pytest.mark.parametrize("type_name", ["float16", "bfloat16"])
def test_16_bit_floats_accumulate_in_float32(arrays, type_name):
    halves = arrays.make(np.full((4096, 3), 0.5, type_name))
    assert arrays.read(myscan.cumsum(halves, 0))[-1].tolist() == [2048] * 3


def test_a_long_sum_of_float32_does_not_stall(arrays):
    assert arrays.read(myscan.cumsum(arrays.make(np.ones(2**24 + 2**20, "float32")), 0))[-1] == 2**24 + 2**20


def test_sums_do_not_step_down(arrays, rng):
    x = (rng.random(3_000_000) ** 30).astype("float32")
    for items in (x, x.reshape(-1, 30)):
        assert (np.diff(arrays.read(myscan.cumsum(arrays.make(items), 0)), axis=0) >= 0).all()


EACH_FORM = [
    myscan.cumsum,
    myscan.cumprod,
    myscan.cummax,
    myscan.logcumsumexp,
    lambda x, axis: myscan.cummin(x, axis, return_indices=True)[1],
    lambda x, axis: myscan.cumsum(x, axis, offsets=[0], reverse=True),
    lambda x, axis: myscan.linear_recurrence(x, x, axis, initial=1),
]


@pytest.mark.parametrize("form", EACH_FORM)
def test_a_view_gives_the_results_of_its_copy(arrays, rng, form):
    x = arrays.make(draw(rng, (6, 40, 9), "float32"))
    views = [x.swapaxes(0, 2), x[1:, ::3, 2:], x[1:], x[:, 5:6], arrays.module.broadcast_to(x[:, :1], x.shape)]
    if arrays.follows_numpy:
        views.append(x[::-1, :, ::-2])
    for view, axis in itertools.product(views, range(3)):
        before = arrays.read(view).copy()
        np.testing.assert_array_equal(arrays.read(form(view, axis)), arrays.read(form(arrays.make(before), axis)))
        np.testing.assert_array_equal(arrays.read(view), before)


@pytest.mark.parametrize("form", EACH_FORM)
def test_empty_and_0d_arrays(arrays, form):
    for shape, axis in itertools.product([(0,), (0, 3), (3, 0), (2, 0, 2)], [0, -1]):
        assert arrays.read(form(arrays.make(np.ones(shape, "float16")), axis)).shape == shape
    for axis in (0, -1):
        y = arrays.read(form(arrays.make(np.float16(3)), axis))
        assert y.shape == () and y == arrays.read(form(arrays.make(np.float16([3])), 0))[0]


def test_unusual_numpy_arrays():
    swapped = np.arange(5, dtype=">f8")
    misaligned = np.frombuffer(b"\0" + np.arange(5.0).tobytes(), offset=1)
    for x in (swapped, misaligned):
        assert myscan.cumsum(x, 0).tolist() == [0, 1, 3, 6, 10]
    assert myscan.cumsum(np.int8(3), 0, exclusive=True) == 0


def test_tensors_whose_memory_does_not_hold_their_values(device):
    negated = torch.tensor([1j, 2j], device=device).conj().imag
    assert negated.is_neg() and myscan.cumsum(negated, 0).tolist() == [-1, -3]
    assert myscan.cumsum(torch._neg_view(torch.ones(2, device=device)), 0).tolist() == [-1, -2]
    assert myscan.cumsum(torch._efficientzerotensor(2, device=device), 0).tolist() == [0, 0]
    assert myscan.cumsum(torch.ones(2, 3, dtype=torch.bool, device="meta"), 0).dtype == torch.int64


@pytest.mark.parametrize("form", EACH_FORM)
def test_results_do_not_take_the_strides_of_dimensions_of_one(device, form):
    x = torch.ones(2, 1, 3, 3, device=device).to(memory_format=torch.channels_last)
    assert x.is_contiguous() and x.stride() != form(x, 3).stride() == (9, 9, 3, 1)
