"""The tables of the docs, as Markdown, from the benchmark's CSV files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from statistics import median

import measurements
from measurements import Measurement

HEADLINES = {
    "type/f32-sum/inclusive": "Sum of `float`",
    "type/u8-sum/inclusive": "Sum of bytes",
    "key/k4-f32-run8/inclusive": "Sum of `float` by key",
    "select/copy_if/u32/keep-1-in-2": "`copy_if`, keeping half",
    "select/reduce_by_key/u32-f32/keep-1-in-8": "`reduce_by_key`, runs of 8",
}
FAMILIES = {
    "Numbers and structs up to 16 bytes": "type/",
    "Larger values and costly operators": "large/|operator/",
    "Classes with copy operations": "object/",
    "Iterators and misaligned arrays": "layout/|iterator/|output/",
    "By key": "key/",
    "`DeviceSegmentedScan`": "segmented/",
    "Selections": "select/(?!reduce_by_key)",
    "`reduce_by_key`": "select/reduce_by_key",
}
OURS = "myscan|myscan::DeviceScan"
THEIRS = r"Thrust.*|CUB|CUB \d.*|simple kernel"
COLUMNS = {
    "myscan": OURS,
    "Yielding": "myscan yielding",
    "With a pool": "myscan with a pool",
    "CUB": r"CUB|CUB \d.*",
    "Thrust": "Thrust.*",
}
TOLERANCE = 1.03


Points = list[Measurement]
Cell = Callable[[Points], str]


def read(results: Path, name: str) -> Points:
    """The file of this name in each card's folder, the latest card first."""
    paths = sorted(results.glob(f"*/{name}.csv"), reverse=True)
    points = [replace(point, card=path.parent.name) for path in paths for point in measurements.read(path)]
    if not points:
        raise ValueError(f"no folder in {results} has measurements in {name}.csv")
    return points


def having(points: Points, case: str = "", peer: str = ".*") -> Points:
    return [p for p in points if re.match(case, p.case) and re.fullmatch(peer, p.peer)]


def grouped(points: Points, key: Callable[[Measurement], str]) -> dict[str, Points]:
    groups: dict[str, Points] = defaultdict(list)
    for point in points:
        groups[key(point)].append(point)
    return groups


def table(corner: str, rows: dict[str, Points], columns: dict[str, Cell]) -> str:
    """A cell has a figure for each card. Columns with no figure are left out."""
    cards = list(dict.fromkeys(p.card for points in rows.values() for p in points))
    if not cards:
        raise ValueError(f"the table of {corner!r} has no measurements")

    def cell(points: Points, figure: Cell) -> str:
        figures = [figure([p for p in points if p.card == card]) for card in cards]
        return " / ".join(text or "–" for text in figures) if any(figures) else ""

    filled = {name: f for name, f in columns.items() if any(cell(points, f) for points in rows.values())}
    lines = [[f"{corner} ({' / '.join(cards)})", *filled], ["---"] * (len(filled) + 1)]
    lines += [[name, *(cell(points, f) for f in filled.values())] for name, points in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def figure(
    peer: str,
    pick: Callable[[list[float]], float],
    value: Callable[[Measurement], float] = lambda p: p.percent,
    digits: int = 0,
) -> Cell:
    def cell(points: Points) -> str:
        values = [value(p) for p in having(points, peer=peer)]
        return f"{pick(values):,.{digits}f}" if values else ""

    return cell


def where(test: Callable[[Measurement], bool], cell: Cell) -> Cell:
    return lambda points: cell([p for p in points if test(p)])


def across(points: Points, key: Callable[[Measurement], str], cell: Cell) -> dict[str, Cell]:
    """A column for each value of `key`."""

    def column(name: str) -> Cell:
        return where(lambda p: key(p) == name, cell)

    return {name: column(name) for name in grouped(points, key)}


def peer_columns(names: Iterable[str] = COLUMNS) -> dict[str, Cell]:
    """myscan's worst figure, and each peer's best."""
    return {name: figure(COLUMNS[name], min if "myscan" in COLUMNS[name] else max) for name in names}


def without_variant(point: Measurement) -> str:
    return "`" + re.sub(r"(-run\d+)?/(in|ex)clusive$", "", point.case) + "`"


def by_peer(points: Points, case: str) -> str:
    return table("Case", grouped(having(points, case), without_variant), peer_columns())


def grid(points: Points, pattern: str, row: str, column: str, corner: str) -> str:
    """myscan's worst figures. `row` and `column` are templates for the groups of `pattern`."""
    chosen = having(points, pattern, "myscan")
    rows = grouped(chosen, lambda p: re.sub(pattern, row, p.case))
    return table(corner, rows, across(chosen, lambda p: re.sub(pattern, column, p.case), figure("myscan", min)))


def by_length(points: Points, value: Callable[[Measurement], float] = lambda p: p.microseconds, digits: int = 1) -> str:
    rows = grouped(points, lambda p: f"`{p.case}`, {p.peer}")
    return table("Items", rows, across(points, lambda p: f"{p.items:,}", figure(".*", min, value, digits)))


def races(points: Points) -> list[tuple[Measurement, Measurement]]:
    """For each case and length that has a peer, myscan's slower front end and the fastest peer."""
    found = []
    for race in grouped(points, lambda p: f"{p.card} {p.case} {p.items}").values():
        ours, theirs = having(race, peer=OURS), having(race, peer=THEIRS)
        if ours and theirs:
            found.append((max(ours, key=lambda p: p.microseconds), min(theirs, key=lambda p: p.microseconds)))
    return found


def over_races(summary: Callable[[list[tuple[Measurement, Measurement]]], str]) -> Cell:
    return lambda points: summary(found) if (found := races(points)) else ""


def lost(found: list[tuple[Measurement, Measurement]]) -> list[tuple[Measurement, Measurement]]:
    return [(ours, theirs) for ours, theirs in found if ours.microseconds > TOLERANCE * theirs.microseconds]


def ratios(points: Points) -> str:
    """myscan's time over the fastest peer's at each length. It is bold if that is more than 5% plus 1 µs behind."""
    lengths = sorted({p.items for p in points})

    def length(point: Measurement) -> str:
        """Cases round their lengths down to whole rows, so this takes the longest that is nearby."""
        return f"{max(items for items in lengths if items < 1.25 * point.items):,}"

    def ratio(found: list[tuple[Measurement, Measurement]]) -> str:
        ours, theirs = (p.microseconds for p in found[0])
        return f"**{ours / theirs:.2f}**" if ours > 1.05 * theirs + 1 else f"{ours / theirs:.2f}"

    rows = grouped(points, lambda p: f"`{p.case.split('/', 1)[1]}`")
    return table("Items", rows, across(points, length, over_races(ratio)))


def families(points: Points) -> dict[str, Points]:
    return {name: having(points, pattern) for name, pattern in FAMILIES.items()}


def blocks(results: Path) -> dict[str, str]:
    """Each table by the name that its place in the docs has."""
    scans, selections, axes = read(results, "all"), read(results, "selections"), read(results, "axes")
    short, segments, kept = (read(results, name) for name in ("short", "short_segmented", "short_selections"))
    headline, groups, sharing = read(results, "headline"), read(results, "groups"), read(results, "sharing")
    stand_ins, frameworks = read(results, "stand_ins"), read(results, "frameworks")
    # A partition in place allocates a copy of its input, so there like is compared with like.
    unpooled = [p for p in selections if not (re.match("select/(stable_)?partition/", p.case) and "pool" in p.peer)]
    long = having(scans, "(?!call/|host/)") + unpooled
    behind = {ours.case for ours, _ in lost(races(long))}
    waits = {peer: figure(peer, sum, lambda p: p.microseconds > 1000) for peer in grouped(sharing, lambda p: p.peer)}

    return {
        "headline": table(
            "Percent of copy speed on 1 GiB",
            {label: having(headline, case + "$") for case, label in HEADLINES.items()},
            {"myscan": figure("myscan", min), **peer_columns(["CUB", "Thrust"])},
        ),
        "lead": table(
            "Median percent of copy speed",
            families(long),
            {
                "myscan": over_races(lambda found: f"{median(ours.percent for ours, _ in found):.0f}"),
                "Fastest peer": over_races(lambda found: f"{median(theirs.percent for _, theirs in found):.0f}"),
            },
        ),
        "behind": table(
            "Percent of copy speed",
            grouped([p for p in long if p.case in behind], without_variant),
            peer_columns(["myscan", "CUB", "Thrust"]),
        ),
        "behind when short": table(
            "Short inputs",
            families(short + segments + kept),
            {
                "Points behind": over_races(lambda found: f"{len(lost(found))} of {len(found)}"),
                "Median gap, µs": over_races(
                    lambda found: f"{median([a.microseconds - b.microseconds for a, b in lost(found)] or [0]):.1f}"
                ),
                "Largest gap, µs": over_races(
                    lambda found: f"{max([a.microseconds - b.microseconds for a, b in lost(found)] or [0]):.1f}"
                ),
            },
        ),
        "types": by_peer(scans, "type/|large/|operator/"),
        "lookahead": table(
            "Case",
            grouped(having(scans, "type/f32-sum/inclusive"), without_variant),
            {"myscan": figure(OURS, min), "CUB's lookahead kernel": figure("CUB lookahead.*", max)},
        ),
        "classes": by_peer(scans, "object/"),
        "iterators": by_peer(scans, "layout/|iterator/|output/"),
        "keys": by_peer(scans, "key/"),
        "options": by_peer(scans, "option/|segments/|axis/|accumulator/"),
        "totals": grid(
            scans, r"totals/(\w+)/mean(\d+)(-empties)?/\w+/(\w+)", r"\1, \2", r"\4 totals\3", "Type, mean length"
        ),
        "axes": table(
            "Case",
            grouped(axes, lambda p: f"`{p.case.rsplit('/', 1)[0]}`"),
            {
                "Median": figure("myscan", median),
                "Worst": figure("myscan", min),
                "Median of a thread per column": figure("thread per column", median),
            },
        ),
        "images": grid(scans, r"((?:pitched|packed)/\w+/axis\d)-width(\d+)", r"`\1`", r"\2", "Width"),
        "recurrences": grid(scans, r"recurrence/([^-/]+).*/(\d+)x(\d+)", r"\1, stride \3", r"\2", "Time steps"),
        "segmented": by_peer(scans, "segmented/"),
        "selections": by_peer(selections, "select/"),
        "short": by_length(having(short, "type/(u8|f32)-sum", "copy|myscan|myscan::DeviceScan|CUB 3.5")),
        "in a row": by_length(having(read(results, "in_a_row"), "type/f32", "copy|myscan|CUB 3.5")),
        "short segments": by_length(having(segments, r"segmented/(gaps-)?mean\d+", "myscan.*|CUB.*")),
        "enqueue": by_length(having(read(results, "enqueue"), peer="myscan.*|CUB.*")),
        "programs": ratios(read(results, "programs")),
        "stand ins": ratios(stand_ins),
        "segmented sums": table(
            "Percent of copy speed at 10^8 items",
            grouped(
                [p for p in having(stand_ins, "cub/SegmentedSum") if p.items > 5e7],
                lambda p: f"`{p.case.split('/', 2)[2]}`",
            ),
            peer_columns(["myscan", "CUB"]),
        ),
        "frameworks": table(
            "Microseconds",
            grouped(frameworks, lambda p: "`{}`, {}, {}, axis {}".format(*p.case.split("/"))),
            {peer: figure(peer, min, lambda p: p.microseconds) for peer in grouped(frameworks, lambda p: p.peer)},
        ),
        "host": grid(scans, r"host/(\w+)/(\w+)", r"\1", r"\2", "Length x stride"),
        "tensors": ratios(read(results, "tensors") + read(results, "large_tensors")),
        "short selections": table(
            "Items",
            grouped(having(kept, peer="myscan|Thrust.*"), lambda p: p.peer),
            across(kept, lambda p: f"{p.items:,}", figure(".*", median, lambda p: p.microseconds)),
        ),
        "calls": by_length(having(scans, "call/"), lambda p: 100 / p.percent, digits=2),
        "sharing": table(
            "Microseconds",
            grouped(having(sharing, "sharing/(f32/256-threads-16-KiB|high)"), without_variant),
            {peer: figure(peer, min, lambda p: p.microseconds) for peer in waits},
        ),
        "waits": table("Type", grouped(having(sharing, "sharing/.*/"), lambda p: p.case.split("/")[1]), waits),
        "warp and block": table(
            "Microseconds",
            grouped(groups, without_variant),
            {peer: figure(peer, max, lambda p: p.microseconds) for peer in ("myscan", "CUB", "CUB raking")},
        ),
    }
