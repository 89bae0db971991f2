#!/usr/bin/env python3
"""Times the Python package beside PyTorch, torch.compile and CuPy, Python included. Needs all three, and a GPU."""

import argparse
import csv
import math
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy
import myscan
import torch

Call = Callable[[], Any]


@dataclass(frozen=True)
class Case:
    function: str
    shape: tuple[int, ...]
    axis: int
    type_name: str = "float32"

    @property
    def name(self) -> str:
        return f"{self.function}/{self.type_name}/{'x'.join(map(str, self.shape))}/{self.axis}"


CASES = [
    *(Case("cumsum", (length,), 0) for length in (2**10, 2**20, 2**22, 2**27)),
    Case("cumsum", (32, 32), 1),
    *(Case("cumsum", (rows, 128256), 1) for rows in (8, 512)),
    *(Case("cumsum", (rows, 64), 0, "int64") for rows in (2**14, 2**19)),
    *(Case("cumsum", (batch, 4096, 1024), 1) for batch in (8, 16)),
    *(Case("cumsum", shape, axis) for shape in ((1024, 1024), (8192, 8192)) for axis in (0, 1)),
    *(Case("cumsum", (rows, 16), 1) for rows in (2**16, 2**22)),
    *(Case("cumsum", (16, width), 0) for width in (2**16, 2**22)),
    *(Case("cumsum", (8192, 8192), axis, name) for name in ("bfloat16", "bool") for axis in (0, 1)),
    *(
        Case(function, shape, axis)
        for function in ("cumprod", "cummax", "logcumsumexp")
        for shape, axis in (((1024, 1024), 1), ((8192, 8192), 1), ((16, 4096, 1024), 1), ((16, 2**22), 0))
    ),
    Case("cummax", (256, 2**18), 0),
    Case("cumsum", (64, 2**20), 0, "bool"),
    *(Case("logcumsumexp", shape, axis, "bfloat16") for shape, axis in (((8192, 8192), 1), ((64, 2**20), 0))),
]


def mean_seconds(peer: str, call: Call, count: int) -> float:
    """The time of a call in a stream of them, whether the host or the GPU is the slower."""
    with myscan.torch.reroute(peer == "rerouted"):
        call()
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count


def median_microseconds(calls: dict[str, Call]) -> dict[str, float]:
    """The peers take turns, since the speed of the host drifts."""
    counts = {peer: math.ceil(0.008 / mean_seconds(peer, call, 1)) for peer, call in calls.items()}
    rounds = [{peer: mean_seconds(peer, call, counts[peer]) for peer, call in calls.items()} for _ in range(7)]
    return {peer: 1e6 * statistics.median(times[peer] for times in rounds) for peer in calls}


def peers_of(case: Case, x: torch.Tensor) -> Iterator[tuple[str, Call]]:
    axis, ours, theirs = case.axis, getattr(myscan, case.function), getattr(torch, case.function)
    if case.function == "cummax":  # PyTorch's always gives indices
        yield "myscan", lambda: ours(x, axis, return_indices=True)
    else:
        yield "myscan", lambda: ours(x, axis)
    yield "torch", lambda: theirs(x, axis)
    torch.compiler.reset()
    compiled = torch.compile(lambda x: theirs(x, axis), dynamic=False)
    yield "torch.compile", lambda: compiled(x)
    if hasattr(cupy, case.function):
        array, cupys = cupy.from_dlpack(x), getattr(cupy, case.function)
        yield "myscan on CuPy", lambda: ours(array, axis)
        if case.type_name != "bfloat16":
            yield "CuPy", lambda: cupys(array, axis)
        yield "rerouted", lambda: theirs(x, axis)


def measure(case: Case, peers: str) -> dict[str, float]:
    x = torch.empty(case.shape, device="cuda").uniform_(0.999, 1.001).to(getattr(torch, case.type_name))
    actual, expected = (getattr(module, case.function) for module in (myscan, torch))
    results = actual(x, case.axis), expected(x.double(), case.axis)
    torch.testing.assert_close(
        results[0].double(), results[1][0] if case.function == "cummax" else results[1], rtol=1e-2, atol=0
    )
    return median_microseconds(
        {"clone": x.clone} | {peer: call for peer, call in peers_of(case, x) if re.search(peers, peer)}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="where to write the measurements")
    parser.add_argument("--filter", default="", help="a regular expression for the names of the cases")
    parser.add_argument("--peers", default="", help="the same for what is timed")
    arguments = parser.parse_args()
    rows: list[list[object]] = [
        ["card", "case", "peer", "items", "microseconds", "gigabytes_per_second", "percent_of_baseline"]
    ]
    for case in (case for case in CASES if re.search(arguments.filter, case.name)):
        times = measure(case, arguments.peers)
        print(case.name, *(f"| {peer} {us:.1f}" for peer, us in times.items()), flush=True)
        items = math.prod(case.shape)
        moved = 2 * items * getattr(torch, case.type_name).itemsize
        for peer, us in times.items():
            figures = (round(figure, 2) for figure in (us, moved / us / 1e3, 100 * times["clone"] / us))
            rows.append([torch.cuda.get_device_name(), case.name, peer, items, *figures])
    with arguments.csv.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
