"""Derivatives, vmap, torch.compile and the other ways in which PyTorch sees a call."""

import functools
import itertools

import myscan
import pytest
import torch
from torch.func import grad, hessian, jacfwd, jacrev, vmap

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:There is a performance drop")


def segments(x, axis, **options):
    return myscan.cumsum(x, axis, offsets=torch.arange(0, 2, device=x.device), **options)


def with_indices(x, axis, **options):
    return myscan.cummin(x, axis, return_indices=True, **options)[0]


def recurrence(x, axis, **options):
    return myscan.linear_recurrence(x.cos(), x, axis, **options)


def from_state(x, axis, **options):
    return myscan.linear_recurrence(x.cos(), x, axis, initial=x.sum(axis), **options)


def discounted(x, axis, **options):
    return myscan.linear_recurrence(x.mean(), x, axis, initial=0.5, **options)


FORMS = {
    **{f.__name__: f for f in (myscan.cumsum, myscan.cumprod, myscan.cummax, myscan.logcumsumexp)},
    **{f.__name__: f for f in (segments, with_indices, recurrence, from_state, discounted)},
    **{
        f"exclusive {f.__name__}": functools.partial(f, exclusive=True)
        for f in (myscan.cumsum, myscan.cumprod, segments)
    },
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
each_direction = pytest.mark.parametrize("reverse", [False, True])


def check_derivatives(f, *inputs):
    options = {"check_batched_grad": True, "nondet_tol": 1e-12}
    assert torch.autograd.gradcheck(f, inputs, check_forward_ad=True, check_batched_forward_grad=True, **options)
    assert torch.autograd.gradgradcheck(f, inputs, check_fwd_over_rev=True, **options)


@each_form
@each_direction
def test_derivatives(device, form, reverse):
    for shape, axis in [((3, 2), 0), ((2, 3), 1), ((1,), 0), ((), 0)]:
        x = torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)
        check_derivatives(functools.partial(form, axis=axis, reverse=reverse), x)


@each_form
def test_gradients_of_empty_tensors(device, form):
    for shape in [(0, 2), (2, 0)]:
        x = torch.ones(shape, device=device, requires_grad=True)
        assert torch.autograd.grad(form(x, 0).sum(), x)[0].shape == shape


@each_direction
@pytest.mark.parametrize("exclusive", [False, True])
def test_cumprod_at_zeros(device, reverse, exclusive):
    x = torch.tensor([[2.0, 0, 3, 5], [0, 2, 0, 3], [2, 3, 0, 0]], dtype=torch.float64, device=device)
    check_derivatives(lambda x: myscan.cumprod(x, 1, reverse=reverse, exclusive=exclusive), x.requires_grad_())


@each_direction
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_a_zero_cancels_later_products_that_overflow(device, dtype, reverse):
    large = torch.finfo(dtype).max / 4
    order = (lambda items: items[::-1]) if reverse else list
    product = functools.partial(myscan.cumprod, axis=0, reverse=reverse)
    for items, expected in [([2, 0, 0], [1, 2, 0]), ([2, 0, large], [1, torch.inf, 0])]:
        x = torch.tensor(order([*items, large, large, large]), dtype=dtype, device=device)
        for jacobian in (jacrev, jacfwd):
            assert jacobian(lambda x: product(x).sum())(x).tolist() == order([*expected, 0, 0, 0])


@each_direction
@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
@pytest.mark.parametrize("shape", [(1, 100_000, 1), (3, 5000, 1), (2, 5000, 3), (2, 200, 300)], ids=str)
def test_a_zero_cancels_overflows_along_a_long_axis(device, shape, dtype, exclusive, reverse):
    x = torch.full(shape, 1000, dtype=dtype, device=device)
    x[:, 0], x[:, 1:3] = 2, 0
    expected = torch.zeros_like(x)
    expected[:, 0], expected[:, 1] = 1, 2
    if reverse:
        x, expected = x.flip(1), expected.flip(1)
    product = functools.partial(myscan.cumprod, axis=1, reverse=reverse, exclusive=exclusive)
    assert torch.equal(torch.func.grad(lambda x: product(x).sum())(x), expected)
    tangent = torch.func.jvp(product, (x,), (torch.ones_like(x),))[1]
    assert torch.equal(tangent.sum(1), expected.sum(1))


def test_logcumsumexp_gives_masked_items_no_gradient(device):
    x = torch.tensor([-torch.inf, -torch.inf, 0, -torch.inf, 0], device=device)
    for jacobian in (jacrev, jacfwd):
        rows = jacobian(lambda x: myscan.logcumsumexp(x, 0))(x)
        torch.testing.assert_close(rows[3:].cpu(), torch.tensor([[0, 0, 1, 0, 0], [0, 0, 0.5, 0, 0.5]]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@each_form
def test_gradients_of_narrower_floats(device, form, dtype):
    x = (1 + torch.randn(40, 3, device=device) / 20).to(dtype)
    actual, expected = (grad(lambda x: form(x, 0).sum())(items) for items in (x, x.double()))
    assert actual.dtype == dtype
    assert (actual - expected).abs().max() <= 40 * torch.finfo(dtype).eps * expected.abs().max()


def test_a_dtype_passes_derivatives_on_if_it_is_a_float(device):
    x = torch.ones(3, dtype=torch.bfloat16, device=device, requires_grad=True)
    for function in (myscan.cumsum, myscan.cumprod):
        widened = functools.partial(function, axis=0, dtype=torch.float32)
        assert torch.autograd.grad(widened(x).sum(), x)[0].tolist() == [3, 2, 1]
        assert torch.func.jvp(widened, (x.detach(),), (x.detach(),))[1].tolist() == [1, 2, 3]
        assert not function(x, 0, dtype=torch.int32).requires_grad


def test_a_sum_keeps_neither_its_input_nor_its_result(device):
    x = torch.ones(3, device=device, requires_grad=True)
    items = x * 1
    y = myscan.cumsum(items, 0)
    items += 1
    y *= 2
    assert torch.autograd.grad(y.sum(), x)[0].tolist() == [6, 4, 2]


@each_form
def test_nested_transforms_agree(device, form):
    x = torch.randn(4, dtype=torch.float64, device=device)

    def loss(x):
        return form(x.sin(), 0).square().sum()

    expected = torch.autograd.functional.hessian(loss, x)
    for transform in [
        hessian,
        *(lambda f, a=a, b=b: a(b(f)) for a, b in itertools.product([jacfwd, jacrev], repeat=2)),
    ]:
        torch.testing.assert_close(transform(loss)(x), expected)


@each_form
def test_vmap(device, form):
    x = torch.randn(3, 4, 5, device=device)
    for dim, axis in itertools.product(range(3), [0, -1]):
        f = functools.partial(form, axis=axis)
        torch.testing.assert_close(vmap(f, dim)(x), torch.stack([f(sample) for sample in x.unbind(dim)]))
    torch.testing.assert_close(vmap(vmap(f))(x[0]), torch.stack([f(item) for item in x[0].flatten()]).view(4, 5))


def test_vmap_over_one_operand(device):
    x, batch = torch.randn(5, 2, device=device), torch.randn(3, 5, 2, device=device)
    offsets = torch.tensor([[0, 1], [2, 4], [3, 3]], device=device)
    for f, samples in [
        (lambda a: myscan.linear_recurrence(a, x, 0), batch),
        (lambda b: myscan.linear_recurrence(x, b, 0, initial=x[0]), batch),
        (lambda initial: myscan.linear_recurrence(x, x, 0, initial=initial), batch[:, 0]),
        (lambda cuts: myscan.cumsum(x, 0, offsets=cuts), offsets),
        (lambda y: myscan.cummax(y, 0, return_indices=True)[1], batch),
    ]:
        torch.testing.assert_close(vmap(f)(samples), torch.stack([f(sample) for sample in samples]))


def all_forms(x):
    sums = sum(form(x.t(), axis, reverse=axis == 1) for form in FORMS.values() for axis in (0, 1))
    return sums + myscan.cummax(x.t(), dim=0, return_indices=True)[1] + myscan.cumsum(x.t() > 0, 1, offsets=[0, 2])


def value_and_gradient(f, x):
    y = f(x)
    return y, *torch.autograd.grad(y.square().sum(), x)


@pytest.mark.parametrize("dynamic", [False, True])
def test_compile(device, dynamic):
    torch.compiler.reset()
    # For the CPU, the default back end spends a minute in the C++ compiler.
    compiled = torch.compile(
        all_forms, fullgraph=True, dynamic=dynamic, backend="inductor" if device == "cuda" else "aot_eager"
    )
    for shape in [(5, 3), (7, 4)] if dynamic else [(5, 3)]:
        x = torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)
        with torch._dynamo.config.patch(error_on_recompile=True):
            torch.testing.assert_close(value_and_gradient(compiled, x), value_and_gradient(all_forms, x))


def test_compile_takes_parameters(device):
    a = torch.nn.Parameter(torch.rand(5, device=device))

    def f(x):
        return myscan.linear_recurrence(a, myscan.cumsum(a, 0) + x, 0)

    x = torch.randn(5, device=device, requires_grad=True)
    compiled = torch.compile(f, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(value_and_gradient(compiled, x), value_and_gradient(f, x))


def test_compile_takes_tensors_that_wrap_others(device):
    from torch.testing._internal.two_tensor import TwoTensor

    x = torch.ones(3, device=device)
    sums = torch.compile(lambda x: myscan.cumsum(x, 0), fullgraph=True, backend="aot_eager")(TwoTensor(x, x * 2))
    assert (sums.a.tolist(), sums.b.tolist()) == ([1, 2, 3], [2, 4, 6])


def test_compiled_transforms_keep_their_derivatives(device):
    def f(x):
        product = functools.partial(myscan.cumprod, axis=0)
        return torch.func.jvp(product, (x,), (x,))[1], grad(lambda x: product(x).sum())(x), vmap(product)(x)

    x = torch.randn(3, 4, device=device)
    torch.testing.assert_close(torch.compile(f, fullgraph=True, backend="aot_eager")(x), f(x))


class Recurrence(torch.nn.Module):
    def forward(self, a, b):
        return myscan.linear_recurrence(a, myscan.cumsum(b, 0), 0)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")
def test_tracers_record_the_call(device):
    from torch.fx.experimental.proxy_tensor import make_fx

    model, example = Recurrence(), (torch.ones(4, device=device), torch.ones(4, device=device))
    x = torch.randn(4, device=device, requires_grad=True)
    for traced in (
        make_fx(model)(*example),
        torch.export.export(model, example).module(),
        torch.jit.trace(model, example),
    ):
        expected = value_and_gradient(lambda x: model(x, x), x)
        torch.testing.assert_close(value_and_gradient(lambda x, traced=traced: traced(x, x), x), expected)
    with pytest.raises(ValueError, match="Trace the function again"):
        make_fx(model)(*example)(x[:2], x)


def test_inference_mode_and_autocast(device):
    x = torch.ones(3, dtype=torch.bfloat16, device=device)
    with torch.inference_mode():
        assert myscan.cumsum(x * 2, 0).tolist() == [2, 4, 6]
    with torch.autocast(device):
        assert myscan.cumsum(x, 0).dtype == torch.cumsum(x, 0).dtype
        assert myscan.cumprod(x, 0).dtype == torch.cumprod(x, 0).dtype
