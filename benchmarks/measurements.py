"""Reads what myscan_benchmark wrote as CSV or JSON."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measurement:
    card: str
    case: str
    peer: str
    items: int
    microseconds: float
    gigabytes_per_second: float
    percent: float


def read(path: Path) -> list[Measurement]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = json.load(file) if path.suffix == ".json" else list(csv.DictReader(file))
    return [
        Measurement(
            row["card"],
            row["case"],
            row["peer"],
            int(row["items"]),
            float(row["microseconds"]),
            float(row["gigabytes_per_second"]),
            float(row["percent_of_baseline"]),
        )
        for row in rows
    ]
