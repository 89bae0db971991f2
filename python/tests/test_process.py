"""What a call does to the process around it: imports, threads, streams, memory and graphs."""

import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import myscan
import numpy as np
import pytest
import torch


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)


def test_importing_starts_no_framework_and_the_cpu_no_cuda():
    run_python("""
import sys, myscan
assert not {"torch", "cupy", "numpy"} & set(sys.modules) and myscan.__version__
import numpy
assert myscan.cumsum(numpy.ones(3), 0)[-1] == 3
assert not {"torch", "cupy"} & set(sys.modules) and "cuda" not in open("/proc/self/maps").read().replace(sys.prefix, "")
""")


def test_the_first_call_may_be_compiled():
    run_python("""
import torch, myscan
f = torch.compile(lambda x: myscan.cumsum(x, 0), fullgraph=True, backend="eager")
assert f(torch.ones(3)).tolist() == [1, 2, 3]
""")


def test_modules_may_be_imported_while_a_call_is_compiled():
    """Other threads and finalizers do that. Here every garbage collection does."""
    run_python("""
import gc, sys, types, numpy, torch, myscan
f = torch.compile(lambda x: myscan.cumsum(x, 0), backend="eager")
gc.callbacks.append(lambda *_: sys.modules.setdefault(f"new_{len(sys.modules)}", types.ModuleType("new")))
assert f(torch.ones(3)).tolist() == f(numpy.ones(3)).tolist() == [1, 2, 3]
gc.callbacks.pop()
""")


def test_the_cpu_scans_without_the_gil():
    x = np.zeros(10_000_000)
    started, others_ran = threading.Event(), threading.Event()
    myscan.logcumsumexp(x[:1], 0)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if this one lets it
    try:
        threading.Thread(target=lambda: started.wait() and others_ran.set()).start()
        started.set()
        myscan.logcumsumexp(x, 0)
        assert others_ran.is_set()
    finally:
        sys.setswitchinterval(interval)


def test_threads_scan_at_once(arrays):
    def total(i):
        return arrays.read(myscan.cumsum(arrays.make(np.full(500_000, i)), 0))[-1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(40))) == [500_000 * i for i in range(40)]


def every_scan(x, offsets):
    return [
        myscan.cumsum(x, 0),
        myscan.cumsum(x.reshape(-1), 0, reverse=True),
        myscan.cumsum(x, 1, offsets=offsets),
        myscan.cumsum(x.T, 1, exclusive=True, offsets=offsets),
        myscan.cumprod(x, 1),
        myscan.logcumsumexp(x, 0),
        myscan.linear_recurrence(0.5, x, 0, initial=1.0),
        *myscan.cummax(x, 0, return_indices=True),
    ]


@pytest.fixture
def operands(gpu_arrays):
    items = np.random.default_rng(1).uniform(-1, 1, (3000, 1000)).astype("float32")
    return gpu_arrays.make(items), gpu_arrays.make([0, 10, 1000])


def assert_same(arrays, actual, expected):
    torch.cuda.synchronize()
    for a, b in zip(actual, expected, strict=True):
        assert arrays.read(a).tobytes() == arrays.read(b).tobytes()


@contextlib.contextmanager
def new_stream(arrays):
    """Makes a stream the current one of both frameworks."""
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        with arrays.module.cuda.Stream.from_external(stream) if arrays.follows_numpy else contextlib.nullcontext():
            yield stream


def test_the_bits_repeat(gpu_arrays, operands):
    expected = every_scan(*operands)
    for _ in range(5):
        assert_same(gpu_arrays, every_scan(*operands), expected)


def test_a_call_follows_the_current_stream_and_does_not_wait(gpu_arrays, operands):
    x, offsets = operands
    with new_stream(gpu_arrays) as stream:
        expected = every_scan(x * 2, offsets)
        every_scan(x * 3, offsets)  # so the allocator need not wait
        x *= 1
        torch.cuda._sleep(2_000_000_000)
        x *= 2
        actual = every_scan(x, offsets)
        assert not stream.query()
    assert_same(gpu_arrays, actual, expected)


def test_calls_can_be_captured(gpu_arrays, operands):
    x, offsets = operands
    with new_stream(gpu_arrays) as stream:
        every_scan(x, offsets)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(
            graph, stream=stream, capture_error_mode="relaxed" if gpu_arrays.follows_numpy else "global"
        ):
            captured = every_scan(x, offsets)
    for _ in range(2):
        x *= -0.5
        graph.replay()
        assert_same(gpu_arrays, captured, every_scan(x, offsets))


def test_scratch_memory_comes_from_pytorch_and_goes_back(gpu):
    x = torch.ones(2**24, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    y = myscan.cumsum(x, 0)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() == before + y.nbytes


def test_scratch_memory_comes_from_cupy(gpu):
    import cupy

    x, pool = cupy.ones(2**24), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        y = myscan.cumsum(x, 0)
    assert pool.total_bytes() > pool.used_bytes() == y.nbytes


def test_compiled_graphs_with_gradients(gpu):
    def f(x):
        return myscan.linear_recurrence(x.sigmoid(), myscan.cumsum(x, 1), 0).sum()

    compiled = torch.compile(f, fullgraph=True, mode="reduce-overhead")
    for _ in range(4):
        x = torch.randn(2000, 500, dtype=torch.float64, device="cuda", requires_grad=True)
        torch.testing.assert_close(torch.autograd.grad(compiled(x), x), torch.autograd.grad(f(x), x))


def test_another_device_than_the_current_one(gpu):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    import cupy

    x = torch.ones(2**20, device="cuda:1")
    assert myscan.cumsum(x, 0)[-1] == 2**20 and myscan.cumsum(cupy.from_dlpack(x), 0).get()[-1] == 2**20
    assert torch.cuda.current_device() == 0


def test_lengths_past_2_to_the_32(gpu):
    size = 2**32 + 6
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info()[0] < 14 * size:
        pytest.skip("needs 60 GB")
    ones = torch.ones(size, dtype=torch.bool, device="cuda")
    assert myscan.cumsum(ones, 0)[-2:].tolist() == [size - 1, size]
    assert myscan.cumsum(ones.view(-1, 2), 0, reverse=True)[0].tolist() == [size // 2] * 2
    assert myscan.cumsum(ones.view(2, -1), 1)[:, -1].tolist() == [size // 2] * 2
    torch.cuda.empty_cache()
    x = torch.zeros(size, dtype=torch.bfloat16, device="cuda")
    x[-4:] = torch.tensor([1, 1, 1, 0])
    assert myscan.cummax(x, 0, return_indices=True)[1][-1] == size - 2
    for rows in (2**31 // 3, 2**31 // 3 + 1):  # positions fit 32 bits only in the first
        last = myscan.cummax(x[-3 * rows :].view(rows, 3), 0, return_indices=True)[1][-1].tolist()
        assert last == [rows - 1, rows - 1, rows - 2]
    assert myscan.cumsum(x, 0, offsets=[0, size - 3, size])[-4:].tolist() == [1, 1, 2, 2]
    assert myscan.linear_recurrence(x, x, 0)[-4:].tolist() == [1, 2, 3, 0]
    torch.cuda.empty_cache()
