"""Which works no model is trained on. A work's name alone decides, so it stays on its side when others are added."""

import csv
import zlib
from functools import cache
from pathlib import Path

HELD_OUT = 25  # one work in this many. The shipped models were trained by this rule, so it must not change


def place_of(work: str) -> float:
    """From 0 to 1, evenly spread. Test sets are taken from the low end, so a larger one holds every smaller one."""
    code = zlib.crc32(work.encode(errors="replace"))
    return (code % HELD_OUT + code / 2**32) / HELD_OUT


def is_held_out(work: str) -> bool:
    return place_of(work) < 1 / HELD_OUT


def work_name(path: Path) -> str:
    """A name shared by a score and the parts cut from it, so that they fall on one side of the split."""
    return Path(_sources(path.parent).get(path.name) or path.name).stem


@cache
def _sources(folder: Path) -> dict[str | None, str | None]:
    if not (folder / "index.tsv").exists():
        return {}
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as file:
        return {row.get("file"): row.get("source_file") for row in csv.DictReader(file, delimiter="\t")}
