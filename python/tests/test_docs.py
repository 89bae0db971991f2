"""The examples in the docs run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples(device, monkeypatch, page):
    monkeypatch.setattr("myscan.torch.reroute._key", device.upper())
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("".join(blocks).replace('"cuda"', f'"{device}"'), names)
    assert names["sums"].device.type == device
