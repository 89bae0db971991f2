#!/usr/bin/env python3
"""Rewrites the tables and pictures of the docs from the measurements in benchmarks/results."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import figures  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks/results"
BLOCK = re.compile(r"(<!-- figures: ([a-z ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
PICTURES = {
    "bars": ["all.csv", "--labelled", "--peers", "^myscan$|CUB 3.5"],
    "axes": ["axes.csv", "--filter", "^(?!columns/f32-reverse)"],
    "sizes": ["sizes.csv"],
}


def outdated_pages() -> dict[Path, str]:
    """The pages whose tables differ from the measurements, each with its new text."""
    tables = figures.blocks(RESULTS)
    pages = {}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        old = page.read_text(encoding="utf-8")
        new = BLOCK.sub(lambda block: f"{block[1]}{tables[block[2]]}\n{block[3]}", old)
        if new != old:
            pages[page] = new
    return pages


def draw_pictures() -> None:
    for kind, (name, *options) in PICTURES.items():
        command = [ROOT / "benchmarks/plot.py", kind, max(RESULTS.glob(f"*/{name}")), ROOT / f"docs/{kind}.png"]
        subprocess.run([sys.executable, *map(str, command), *options], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table is out of date")
    parser.add_argument(
        "--headline-filter", action="store_true", help="print the benchmark's filter for the README's rows"
    )
    arguments = parser.parse_args()
    if arguments.headline_filter:
        print(f"^({'|'.join(figures.HEADLINES)})$")
        return

    try:
        pages = outdated_pages()
        if arguments.check:
            sys.exit(f"run benchmarks/report.py to update {', '.join(p.name for p in pages)}" if pages else 0)
        draw_pictures()
        for page, text in pages.items():
            page.write_text(text, encoding="utf-8")
    except (OSError, KeyError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"report.py: {error!r}")


if __name__ == "__main__":
    main()
