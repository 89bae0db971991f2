#!/usr/bin/env python3
"""Draws the measurements that myscan_benchmark wrote as CSV or JSON."""

import argparse
import math
import re
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from measurements import Measurement, read

COLOURS = {
    "myscan": "#2a7f3f",
    "myscan::DeviceScan": "#8fc99a",
    "myscan yielding": "#4f9fb5",
    "Thrust": "#c98f2a",
    "copy": "#000000",
}
LABELS = {
    "type/u8-sum": "sum of bytes",
    "type/half-sum": "sum of half",
    "type/f32-sum": "sum of float",
    "type/f64-sum": "sum of double",
    "type/struct16-compose": "affine maps, 16 bytes",
    "key/k4v4-run8": "sum of int, by key",
    "key/k1v1-run8": "sum of bytes, by byte keys",
    "iterator/zip": "zip iterators",
    "iterator/gather-64KiB": "input gathered from a table",
    "iterator/costly-transform": "input through sin and log",
    "operator/softmax": "online softmax",
    "operator/log-sum-exp-f32": "log-sum-exp of float",
    "large/36-3x3-f32": "3x3 float matrices",
    "large/128-4x4-f64": "4x4 double matrices",
}
OTHER_COLOURS = ["#7a8796", "#b4bdc8"]


def label_of(case: str) -> str:
    return LABELS.get(case.removesuffix("/inclusive"), case)


def colours_of(rows: list[Measurement]) -> dict[str, str]:
    peers = list(dict.fromkeys(row.peer for row in rows))
    others = [peer for peer in peers if peer not in COLOURS]
    return {peer: COLOURS.get(peer) or OTHER_COLOURS[others.index(peer) % len(OTHER_COLOURS)] for peer in peers}


def draw_bars(axes: Axes, rows: list[Measurement]) -> None:
    """A group of bars per case, at the case's largest size."""
    cases = list(dict.fromkeys(row.case for row in rows))
    colours = colours_of([row for row in rows if row.peer != "copy"])
    height = 0.8 / max(len(colours), 1)
    for place, (peer, colour) in enumerate(colours.items()):
        percent = {row.case: row.percent for row in sorted(rows, key=lambda row: row.items) if row.peer == peer}
        positions = [cases.index(case) - 0.4 + (place + 0.5) * height for case in percent]
        bars = axes.barh(positions, list(percent.values()), height, color=colour, label=peer)
        axes.bar_label(bars, fmt="%.0f", label_type="center", color="white", fontsize=8)
    axes.axvline(100, color=COLOURS["copy"], linewidth=1)
    axes.set_yticks(range(len(cases)), [label_of(case) for case in cases])
    axes.set_ylim(len(cases) - 0.5, -0.5)
    axes.set_xlabel("speed, in % of a memcpy of the same bytes")


def draw_sizes(axes: Axes, rows: list[Measurement]) -> None:
    """A line per peer, of bandwidth against size."""
    for peer, colour in colours_of(rows).items():
        points = sorted((row.items, row.gigabytes_per_second) for row in rows if row.peer == peer)
        axes.plot([x for x, _ in points], [y for _, y in points], color=colour, label=peer)
    axes.set_xscale("log", base=2)
    axes.set_xlabel(f"items, {label_of(rows[0].case)}")
    axes.set_ylabel("GB/s read and written")


def draw_grid(axes: Axes, title: str, cells: dict[str, dict[str, float]]) -> None:
    """A line of percentages for each key of `cells`, over the lengths of the axis."""
    lengths = list(dict.fromkeys(length for line in cells.values() for length in line))
    percents = [[line.get(length, math.nan) for length in lengths] for line in cells.values()]
    axes.imshow(percents, cmap="RdYlGn", vmin=20, vmax=100, aspect="auto")
    for y, line in enumerate(percents):
        for x, percent in enumerate(line):
            colour = "white" if percent > 88 or percent < 30 else "black"
            axes.text(x, y, f"{percent:.0f}", ha="center", va="center", fontsize=8, color=colour)
    axes.set_xticks(range(len(lengths)), lengths, fontsize=8)
    axes.set_yticks(range(len(cells)), list(cells), fontsize=8)
    axes.set_title(title, fontsize=10)


def draw_grids(rows: list[Measurement]) -> Figure:
    """One grid for the rows of all types, and one for the columns of each."""
    grids: dict[str, dict[str, dict[str, float]]] = {}
    for row in rows:
        kind, item, shape = row.case.split("/")
        length, _, stride = shape.partition("x")
        title = f"columns of {item}, by stride" if stride else kind
        grids.setdefault(title, {}).setdefault(stride or item, {})[length] = row.percent
    columns = [title for title in grids if title != "rows"]
    has_rows = "rows" in grids
    lines = has_rows + (len(columns) + 2) // 3
    figure = plt.figure(figsize=(11, 0.6 + 2.3 * lines), layout="constrained")
    cells = figure.add_gridspec(lines, 3)
    if has_rows:
        draw_grid(figure.add_subplot(cells[0, :]), "rows", grids["rows"])
    for place, title in enumerate(columns, start=3 * has_rows):
        draw_grid(figure.add_subplot(cells[place]), title, grids[title])
    figure.suptitle(f"{rows[0].card}: % of a memcpy of the same bytes")
    figure.supxlabel("length of the axis")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "kind", choices=["bars", "sizes", "axes"], help="a bar per case, bandwidth against size, or a grid of shapes"
    )
    parser.add_argument("measurements", type=Path, help="a .csv or .json file")
    parser.add_argument("picture", type=Path, help="a .png or .svg file to write")
    parser.add_argument("--filter", default="", help="only the cases that match this regular expression")
    parser.add_argument("--peers", default="", help="only the peers that match this regular expression")
    parser.add_argument("--labelled", action="store_true", help="only the inclusive cases that have a plain label")
    arguments = parser.parse_args()

    try:
        rows = [
            row
            for row in read(arguments.measurements)
            if re.search(arguments.filter, row.case)
            and re.search(arguments.peers, row.peer)
            and not row.case.startswith(("call/", "sharing/"))
            and (arguments.kind != "axes" or (row.case.startswith(("rows/", "columns/")) and row.peer == "myscan"))
            and not (arguments.labelled and label_of(row.case) == row.case)
        ]
    except (OSError, KeyError, TypeError, ValueError, re.error) as error:
        parser.error(f"cannot use {arguments.measurements}: {error!r}")
    cases = list(dict.fromkeys(row.case for row in rows))
    if not cases:
        parser.error("no measurement matches")

    if arguments.kind == "axes":
        draw_grids(rows).savefig(arguments.picture, dpi=110)
        return
    if arguments.kind == "bars":
        figure = plt.figure(figsize=(8, 1.2 + 0.38 * len(cases)), layout="constrained")
        draw_bars(figure.add_subplot(), rows)
    else:
        figure = plt.figure(figsize=(8, 3.6 * len(cases)), layout="constrained")
        for place, case in enumerate(cases, start=1):
            draw_sizes(figure.add_subplot(len(cases), 1, place), [row for row in rows if row.case == case])
    figure.axes[0].set_title(rows[0].card)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    columns = 4 if max(map(len, labels)) > 12 else 6  # or long labels would leave the picture
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    figure.savefig(arguments.picture, dpi=110)


if __name__ == "__main__":
    main()
